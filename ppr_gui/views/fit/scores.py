"""The small charts of how a fit went: its error by step, and its score by size and by number of loadings."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QMenu, QSizePolicy

from ppr.explain.progress import criteria_chart, loadings_chart, steps_chart
from ppr.figures import Chart, Line, Points
from ppr.model import CRITERIA
from ppr_gui.plots import BlockView
from ppr_gui.views.fit.recording import Recording

STEEP = 30  # errors that fall this many times are drawn on a log scale, or all but the first would look like zero
STEPS = (
    "How much of the target's variation was left in the training rows after each step. A refit can raise it, by "
    "smoothing away what looks like noise. The dots mark where it grew a term, pruned one, or dropped predictors. "
    "Click a step, or drag along, to see it."
)
SIZES = (
    "How well each number of terms should do on new rows; lower is better. A larger size is chosen only when it is "
    "clearly better. Click a size, or drag along, to use that model. The menu offers other criteria."
)
LOADINGS = (
    "How well the model should do on new rows as predictors are dropped from its terms; lower is better. "
    "Click, or drag along, for a simpler or a richer model."
)


def _scaled(chart: Chart) -> Chart:
    errors = next(layer.y for layer in chart.layers if isinstance(layer, Line))
    steep = 0 < STEEP * errors.min() < errors.max()
    return replace(chart, y_label=f"{chart.y_label} (log)", log_y=True) if steep else chart


class ScoreView(BlockView):
    """A chart whose menu offers the criteria."""

    criterion_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__(pickable=True)
        self.criterion = ""

    def fill_menu(self, menu: QMenu) -> None:
        for key, name in CRITERIA.items():
            action = menu.addAction(f"Score by {name}", partial(self.criterion_chosen.emit, key))
            action.setCheckable(True)
            action.setChecked(key == self.criterion)
        menu.addSeparator()
        super().fill_menu(menu)


class Scores(QHBoxLayout):
    def __init__(self) -> None:
        super().__init__()
        self.steps = BlockView(pickable=True)
        self.sizes = ScoreView()
        self.loadings = ScoreView()
        self._recording: Recording | None = None
        self._criterion: str | None = None  # unless the user has chosen, the one that the fit used
        for view, hint in ((self.steps, STEPS), (self.sizes, SIZES), (self.loadings, LOADINGS)):
            view.explain(hint)
            self.add(view)
        for view in (self.sizes, self.loadings):
            view.criterion_chosen.connect(self.score_by)
        self.loadings.hide()

    def add(self, view: BlockView) -> None:
        view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.addWidget(view, 9 if view is self.steps else 8)  # whose title is the longest

    def stock(self) -> Iterator[None]:
        """Makes the plots ahead of their charts, one at each turn."""
        self.steps.expect_chart(Line, Points, Points, Points)  # for growing, pruning and thinning
        yield
        for view in (self.sizes, self.loadings):
            view.expect_chart(Line, Points)
            yield

    def clear(self) -> None:
        self._recording = self._criterion = None
        for view in (self.steps, self.sizes, self.loadings):
            view.set_message("")
            view.zoom_out()

    def score_by(self, criterion: str) -> None:
        self._criterion = criterion
        if self._recording:
            list(self.draw_sizes(self._recording))

    def draw_steps(self, recording: Recording, link: str) -> None:
        if not recording.steps:
            return self.steps.set_message("No steps were taken." if recording.trained else "")
        steps = [replace(step, step=at + 1) for at, step in enumerate(recording.steps)]
        chart = steps_chart(steps, recording.rows.encoder, link)
        # The legend has one short line, so "Grew a term" becomes "Grew".
        layers = [
            replace(each, label=each.label.split(" ")[0]) if isinstance(each, Points) else each for each in chart.layers
        ]
        self.steps.set_block(_scaled(replace(chart, layers=layers)))

    def draw_sizes(self, recording: Recording) -> Iterator[None]:
        """One chart at each turn."""
        self._recording = recording
        trained = recording.trained
        if trained is None or (path := trained.path) is None:
            self.loadings.hide()
            self.sizes.set_message("Shown when the fit ends.", "Score by size")
            return
        criterion = self.sizes.criterion = self.loadings.criterion = self._criterion or path.criterion
        chart = criteria_chart(path, criterion, trained.recipe)
        name = CRITERIA[criterion]
        chart = replace(chart, title="Score by size", x_label="Terms (click to choose)", y_label=name)
        self.sizes.set_block(_scaled(chart))
        self.sizes.set_mark(path.chosen.n_terms)
        yield
        thinning = loadings_chart(path, criterion)
        self.loadings.setVisible(thinning is not None)
        if thinning:
            chart = replace(thinning, title="Score by loadings", x_label="Loadings (click to choose)", y_label=name)
            self.loadings.set_block(_scaled(chart))
            on_path = path.chosen.n_terms in {size.n_terms for size in path.thinned}
            self.loadings.set_mark(path.chosen.n_loadings if on_path else None)
