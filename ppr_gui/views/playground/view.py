"""Chooses the points, and keeps a lane open for each smoother."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QScrollArea

from ppr_gui.dialogs import in_words
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, holder, row
from ppr_gui.state import Change, Session
from ppr_gui.theme import MARGIN
from ppr_gui.views.base import View
from ppr_gui.views.latest import Latest
from ppr_gui.views.parts import Adder
from ppr_gui.views.playground.lane import Lane
from ppr_gui.views.playground.smoothing import Projection, find_projections
from ppr_gui.widgets import Banner, Choice, describe, label

FIRST = ("spline", "supersmoother", "hermite")


class Playground(View):
    watches = Change.DATA | Change.ROLES | Change.ENTRY | Change.PLUGINS

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self.lanes: list[Lane] = []
        self._known: list[str] | None = None  # the smoothers at the last look
        self._opened = 0
        self.problem = Banner()
        self._finding = Latest(jobs, lambda error: self.problem.say(in_words(error), "warning"), self)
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
        frame = self.session.frame
        recipe = self.session.recipe
        entry = self.session.entry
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
            if lane.name in names:
                lane.rebuild()
            else:
                self._close(lane)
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
