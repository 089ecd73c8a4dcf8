"""Smoothers side by side on one projection, redrawn as their options move."""

from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import polars as pl
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QScrollArea, QToolButton, QWidget

from ppr.arrays import Floats
from ppr.data import Encoder
from ppr.explain.cards import GRID, term_cards
from ppr.explain.sample import sample_rows
from ppr.figures import Chart, Line, Points, show
from ppr.pipeline import Recipe, Trained, prepare
from ppr.plugin.registry import Registry
from ppr.report.drawing.axis import Axis
from ppr.task import Task
from ppr_gui.dialogs import explain
from ppr_gui.jobs import Jobs
from ppr_gui.options_form import OptionsForm
from ppr_gui.plots import BlockView
from ppr_gui.state import Change, Session
from ppr_gui.theme import MARGIN
from ppr_gui.views.base import View
from ppr_gui.views.latest import Latest
from ppr_gui.views.parts import Adder, describe
from ppr_gui.widgets import Banner, Choice, clear, column, holder, label, row, scrolling

FIRST = ("spline", "supersmoother", "hermite")
SLOW_MS = 400
WAITING = "Still working. You can change the options, or close this smoother."


@dataclass(frozen=True, eq=False)
class Projection:
    title: str
    x_label: str
    y_label: str
    x: Floats
    y: Floats
    w: Floats


def find_projections(frame: pl.DataFrame, recipe: Recipe, trained: Trained | None) -> list[Projection]:
    """The selected model's terms over their partial residuals, then the target against each numeric predictor."""
    found = []
    if trained and trained.path:
        x, y, w, rows, n_rows = sample_rows(frame, trained.recipe.roles, trained.encoder)
        for card in term_cards(trained.path.model, trained.encoder, x, y, rows, None, n_rows):
            chart = card.ridge
            points = next(layer for layer in chart.layers if isinstance(layer, Points))
            found.append(Projection(f"{card.title} of the model", chart.x_label, chart.y_label, points.x, points.y, w))
    used, _, roles = prepare(frame, recipe.roles)
    encoder = Encoder.fit(used, roles)
    x, y, w, _, _ = sample_rows(frame, roles, encoder)
    target = f"1 if {encoder.outputs[-1]}, else 0" if encoder.classes else encoder.outputs[-1]
    numbers = [(f.name, x[:, j]) for j, f in enumerate(encoder.features) if f.kind == "value" and np.ptp(x[:, j])]
    return found + [Projection(name, name, target, values, y[:, -1], w) for name, values in numbers]


def smooth(
    points: Projection, registry: Registry, name: str, options: dict[str, Any], colour: int, task: Task
) -> tuple[Chart, str]:
    """Exactly as the engine would call the smoother. Returns the chart and a line of figures."""
    from ppr.engine.backfit.smoothing import Scatter

    smoother, level = registry.create("smoother", name, options), np.average(points.y, weights=points.w)
    scatter = Scatter.of(np.array(points.x), points.y - level, points.w / points.w.mean())
    began = perf_counter()
    smoothed = scatter.smooth(smoother)
    seconds, curve = perf_counter() - began, scatter.curve(smoothed)
    df = smoothed.df or scatter.measure_df(smoother, task)
    error = np.average((points.y - level - curve(points.x)) ** 2, weights=points.w) ** 0.5
    grid = np.linspace(points.x.min(), points.x.max(), 3 * GRID)
    layers = [Points(points.x, points.y), Line(grid, level + curve(grid), colour=colour)]
    figures = f"{df:.1f} df · training RMSE {show(float(error))} · {1000 * seconds:,.1f} ms"
    chart = Chart(registry.title("smoother", name), points.x_label, points.y_label, layers)
    return chart, f"{figures}\n{smoothed.note}".strip()


class Lane(QWidget):
    """One smoother: its curve, its figures and its options."""

    closed = Signal()

    def __init__(self, session: Session, jobs: Jobs, name: str, colour: int) -> None:
        super().__init__()
        self.name, self._session, self._colour = name, session, colour
        self._points: Projection | None = None
        self.latest = Latest(jobs, self._fail, self)
        self.view, self.figures = BlockView(), label(role="muted", wrap=True)
        self.view.setMinimumSize(300, 240)
        self.figures.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.figures.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        close = QToolButton(text="\N{MULTIPLICATION SIGN}")
        describe(close, f"Close {name}", "Close this smoother.")
        close.clicked.connect(self.closed)
        self.view.add_tool(close)
        self.form: OptionsForm | None = None
        self._options = column()
        self._slow = QTimer(self, singleShot=True, interval=SLOW_MS)
        self._slow.timeout.connect(lambda: self.figures.setText(WAITING))
        self.view.body.addWidget(self.figures)
        layout = column()
        layout.addWidget(self.view, 5)
        layout.addWidget(scrolling(holder(column(self._options, None))), 2)
        self.setLayout(layout)

    def rebuild(self) -> None:
        """Make the form from the plugin as it is now, keeping the options that it still has."""
        cls = self._session.registry.get("smoother", self.name)
        values = {key: value for key, value in (self.form.values() if self.form else {}).items() if hasattr(cls, key)}
        clear(self._options)
        self.form = OptionsForm(cls, values)
        self.form.changed.connect(self._redraw)
        self._options.addWidget(self.form)

    def set_points(self, points: Projection | None) -> None:
        self._points = points
        self.latest.cancel()
        self._say("")
        self._redraw()

    def _redraw(self) -> None:
        if self._points and self.form and not self.form.problem:
            work = partial(smooth, self._points, self._session.registry, self.name, self.form.values(), self._colour)
            self.latest.ask(work, self._draw)
            self._slow.start()

    def _draw(self, result: tuple[Chart, str]) -> None:
        self._slow.stop()
        self.view.set_block(result[0])
        if self._points:  # the same still frame in every lane, however wild a curve gets
            self.view.content.shared_y = Axis.around([self._points.y], margin=0.08)
        self.figures.setText(result[1])

    def _fail(self, error: BaseException) -> None:
        self._say(explain(error))

    def _say(self, text: str) -> None:
        self._slow.stop()
        self.figures.setText("")
        self.view.set_message(text, self._session.registry.title("smoother", self.name))


class Playground(View):
    watches = Change.DATA | Change.ROLES | Change.ENTRY | Change.PLUGINS

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self.lanes: list[Lane] = []
        self._known: list[str] | None = None  # the smoothers at the last look
        self._opened = 0
        self.problem = Banner()
        self._finding = Latest(jobs, lambda error: self.problem.say(explain(error), "warning"), self)
        self.projection = Choice()
        self.adder = Adder("Add a smoother", "Open another smoother, or the same one again with other options.")
        describe(self.projection, "Projection", "The points to smooth: a term of the model, or a single predictor.")
        for choice in (self.projection, self.adder):
            choice.setMinimumContentsLength(20)
        self.projection.chosen.connect(self._hand_out)
        self.adder.picked.connect(self.add)
        self._row = row(gap=12)
        self._area = QScrollArea(widgetResizable=True)
        self._area.setWidget(holder(self._row))
        top = row(label("Smooth along"), self.projection, None, self.adder)
        self.setLayout(column(top, self.problem, self._area, margin=MARGIN, gap=12))

    def refresh(self, changes: Change) -> None:
        if Change.PLUGINS in changes:
            self._load_plugins()
        frame, recipe, entry = self.session.frame, self.session.recipe, self.session.entry
        earlier = self.projection.currentText()
        self._finding.cancel()
        self.problem.say("")
        self.projection.offer([])
        self._hand_out(None)
        trained = entry.trained if entry else None
        self._finding.ask(lambda _: find_projections(frame, recipe, trained), partial(self._offer, earlier))

    def add(self, name: str) -> Lane:
        lane = Lane(self.session, self.jobs, name, self._opened)
        self._opened += 1
        lane.closed.connect(lambda: self._close(lane))
        lane.rebuild()
        lane.set_points(self.projection.value())
        self.lanes.append(lane)
        self._row.addWidget(lane, 1)
        QTimer.singleShot(50, lane, lambda: self._area.ensureWidgetVisible(lane))
        return lane

    def _close(self, lane: Lane) -> None:
        self.lanes.remove(lane)
        lane.latest.cancel()
        lane.hide()
        lane.deleteLater()

    def _load_plugins(self) -> None:
        """A smoother that has just been installed opens by itself; at first, so do the user's own."""
        registry = self.session.registry
        names = registry.names("smoother")
        for lane in list(self.lanes):
            lane.rebuild() if lane.name in names else self._close(lane)
        if self._known is None:
            own = [name for name in names if not registry.get("smoother", name).__module__.startswith("ppr_plugins.")]
            fresh = [name for name in (*own, *FIRST) if name in names][: len(FIRST)]
        else:
            fresh = [name for name in names if name not in self._known]
        self._known = names
        self.adder.set_items({name: registry.title("smoother", name) for name in names})
        for name in fresh:
            self.add(name)

    def _offer(self, earlier: str, projections: list[Projection]) -> None:
        self.projection.offer((projection, projection.title) for projection in projections)
        self.projection.setCurrentIndex(max(self.projection.findText(earlier), 0))
        self.problem.say(
            "" if projections else "There is nothing to smooth: fit a PPR model, or add a numeric predictor."
        )
        self._hand_out(self.projection.value())

    def _hand_out(self, points: Projection | None) -> None:
        for lane in self.lanes:
            lane.set_points(points)
