"""A PPR fit on show: its terms, its progress, and the timeline that moves through it."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from ppr.arrays import Ints
from ppr.explain.progress import criteria_chart, steps_chart
from ppr.figures import Chart, Line
from ppr.figures.axis import Axis
from ppr.model import CRITERIA
from ppr_gui.dialogs import in_words
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, row
from ppr_gui.plots import BlockView
from ppr_gui.plots.motion import Motion, blend_charts
from ppr_gui.views.fit.board import Board
from ppr_gui.views.fit.reel import Reel, Scene
from ppr_gui.views.fit.timeline import Timeline
from ppr_gui.views.latest import Latest
from ppr_gui.widgets import Banner, Choice, describe, label

EXPECTED = 6  # places laid out while a fit runs, so that most fits never move a card
CHOOSE = "Terms (click to choose)"
STEPS = (
    "How much of the target's variation was left in the training rows after each step. A refit can raise it, by "
    "smoothing away what looks like noise. Click a step to see it."
)
SIZES = (
    "How well each number of terms should do on new rows. A larger size is chosen only when it is clearly better. "
    "Click a size to use that model."
)
FLAT = "No term predicts better than the mean does, so the model is flat."


def _draw_errors(view: BlockView, chart: Chart) -> None:
    """Errors that fall a long way are drawn on a log scale, or all but the first would look like zero."""
    errors = next(layer.y for layer in chart.layers if isinstance(layer, Line))
    steep = 0 < 30 * errors.min() < errors.max()
    view.set_block(replace(chart, y_label=f"{chart.y_label} (log)") if steep else chart)
    view.content.y_axis = Axis.around([errors], log=True) if steep else None


class Theatre(QWidget):
    size_chosen = Signal(int)
    rows_selected = Signal(object)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.reel: Reel | None = None
        self.scene: Scene | None = None
        self._fitted_before: Chart | None = None
        self.notice = Banner()
        self._scenes = Latest(jobs, lambda error: self.notice.say(in_words(error), "error"), self)
        self.motion = Motion(self._advance, self)
        self.board, self.timeline = Board(), Timeline()
        self.steps, self.sizes, self.fitted = BlockView(pickable=True), BlockView(pickable=True), BlockView()
        self.caption, self.criterion, self.output = label(), Choice(CRITERIA.items()), Choice()
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.criterion.setStyleSheet("QComboBox { padding: 0 4px; min-height: 18px }")
        self.criterion.setFixedWidth(max(map(self.fontMetrics().horizontalAdvance, CRITERIA.values())) + 40)
        self.output.setMinimumContentsLength(12)
        describe(
            self.criterion, "Criterion", "Each estimates which size will predict new rows best; smaller is better."
        )
        describe(self.output, "Output shown", "The response or class that the curves and points are drawn for.")
        self.steps.explain(STEPS)
        self.sizes.explain(SIZES)
        self.fitted.explain("The training rows. Drag over points to select their rows in the table.")
        self.sizes.header.insertWidget(1, self.criterion)

        self.timeline.moved.connect(self._seek)
        self.output.chosen.connect(lambda: self._seek(0.3))
        self.criterion.chosen.connect(self._draw_sizes)
        self.steps.clicked.connect(lambda step: self.timeline.go(round(step) - 1))
        self.sizes.clicked.connect(lambda size: self.size_chosen.emit(round(size)))
        self.board.rows_selected.connect(self.rows_selected)
        self.fitted.rows_selected.connect(self.rows_selected)

        charts, self.footer = row(), row(gap=12)
        for view in (self.steps, self.sizes, self.fitted):
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            view.setMinimumHeight(150)
            charts.addWidget(view, 1)
        self.footer.addWidget(self.timeline, 9)
        self.footer.addWidget(self.caption, 10)
        self.footer.addWidget(self.output)
        self.board.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        layout = column()
        layout.addWidget(self.board, 13)
        layout.addWidget(self.notice)
        layout.addLayout(charts, 7)
        layout.addLayout(self.footer)
        self.setLayout(layout)

    def clear(self) -> None:
        self.reel = self.scene = None
        self._scenes.cancel()
        self.timeline.pause()
        self.timeline.set_steps(0, False)
        self.board.aim([], 0, {})
        self.notice.say("")
        self.caption.setText("")
        for view in (self.steps, self.sizes, self.fitted):
            view.set_message("")

    def set_reel(self, reel: Reel, positive: str | None) -> None:
        """A new reel, or a longer cut of the one on show; the timeline stays where it is."""
        earlier, self.reel = self.reel, reel
        path, encoder = reel.trained.path if reel.trained else None, reel.stage.encoder
        if earlier is None:
            several = [(None, "Strongest output")] if len(encoder.outputs) > 1 and len(encoder.classes) != 2 else []
            each = enumerate(f"For {name}" for name in encoder.outputs)
            self.output.offer([*several, *each] if len(encoder.outputs) > 1 else [])
            self.output.setVisible(len(encoder.outputs) > 1)
            if len(encoder.classes) == 2 and positive in encoder.outputs:
                self.output.set_value(encoder.outputs.index(positive))
        if path and not (earlier and earlier.trained):
            self.criterion.set_value(path.criterion)
        self.criterion.setVisible(path is not None)
        self.timeline.set_steps(len(reel.steps), path is not None)
        self._draw_sizes()
        self._draw_steps()

    def replay(self) -> None:
        self._seek(0.15)
        self.timeline.follow()

    def show_result(self, seconds: float = 0.0) -> None:
        self.timeline.blockSignals(True)
        self.timeline.go(self.timeline.slider.maximum())
        self.timeline.blockSignals(False)
        self._seek(seconds)

    def set_selected(self, rows: Ints | None) -> None:
        self.board.set_selected(rows)
        self.fitted.set_selected(rows)

    def _seek(self, seconds: float) -> None:
        reel, position, output = self.reel, self.timeline.position, self.output.value()
        if reel and position < len(reel.steps) + (reel.trained is not None):
            self._scenes.ask(lambda _: reel.scene(position, output), lambda scene: self._enter(scene, seconds))

    def _enter(self, scene: Scene, seconds: float) -> None:
        reel, self.scene = self.reel, scene
        assert reel is not None  # clearing the reel cancels its scenes
        final = scene.position >= len(reel.steps)
        if scene.ghosts is None:
            self.board.aim(scene.cards, len(scene.cards), {})
        else:
            places = reel.born(len(reel.steps))
            places = places if reel.trained else max(places, EXPECTED)
            self.board.aim(scene.cards, places, scene.ghosts, settled=final)
        if final and seconds:
            self.board.verticalScrollBar().setValue(0)
        self.notice.say(FLAT if final and not scene.cards else "")
        self.caption.setText(reel.caption(scene.position))
        self._fitted_before = self.fitted.block if isinstance(self.fitted.block, Chart) else None
        if self._fitted_before is None:
            self.fitted.set_block(scene.fitted)
        self.steps.set_mark(None if final else scene.position + 1)
        self.motion.start(seconds)

    def _advance(self, part: float) -> None:
        self.board.advance(part)
        if self.scene and self._fitted_before:
            self.fitted.set_block(blend_charts(self._fitted_before, self.scene.fitted, part))

    def _draw_steps(self) -> None:
        if self.reel and self.reel.steps:
            chart = steps_chart([replace(step, step=at + 1) for at, step in enumerate(self.reel.steps)])
            _draw_errors(self.steps, replace(chart, y_label="Percent"))
        else:
            self.steps.set_message("No steps were taken." if self.reel and self.reel.trained else "")

    def _draw_sizes(self) -> None:
        path = self.reel.trained.path if self.reel and self.reel.trained else None
        if path is None:
            return self.sizes.set_message("Shown when the fit ends.", "Score by size")
        chart = criteria_chart(path, self.criterion.value())
        _draw_errors(self.sizes, replace(chart, title="Score by size", y_label="Lower is better", x_label=CHOOSE))
        self.sizes.set_mark(path.chosen.n_terms)
