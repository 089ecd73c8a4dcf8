"""The selected column against the target."""

from ppr.data.scatter import against_target
from ppr.figures import Bars, Block
from ppr_gui.dialogs import in_words
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, row, scrolling
from ppr_gui.plots import BlockView
from ppr_gui.state import Change, Session
from ppr_gui.views.base import View
from ppr_gui.widgets import Choice, describe, label

JOB = "column against target"
FRAME_LINES = 7  # of text, for a plot's title, axis and note


class ScatterPanel(View):
    watches = Change.DATA | Change.ROLES | Change.REVIEW

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self.column = Choice()
        self.column.setMinimumContentsLength(16)
        describe(self.column, "Column to plot", "The column to draw against the target. Or click its name above.")
        self.column.chosen.connect(self.show_column)
        self.plot = BlockView()
        self._name: str | None = None
        self._drawn: object = None  # the column and roles behind the plot
        area = scrolling(self.plot)  # a factor's levels may need more room than there is
        self.setLayout(column(row(label("Against the target", "heading"), None, self.column), area))

    def show_column(self, name: str) -> None:
        if name not in self.session.roles.targets[:1]:
            self._name = name
            self.refresh(Change.ROLES)

    def refresh(self, changes: Change) -> None:
        session = self.session
        if Change.DATA in changes:
            self._name = self._drawn = None
            self.plot.set_message("")
        frame, roles = session.frame, session.roles_in_force
        names = [name for name in frame.columns if name not in roles.targets[:1]]
        if self._name not in names:
            self._name = next((name for name in (*roles.predictors, *names) if name in names), None)
        self.column.offer((name, name) for name in names)
        self.column.set_value(self._name)
        name = self._name
        if name is None or not roles.targets:
            self._drawn = None
            self.jobs.drop(JOB)
            self.plot.set_message("Choose a target to see each column against it.")
        elif session.review and session.review.roles == session.roles and self._drawn != (name, roles):
            self._drawn = name, roles  # only now is it known whether the target holds classes
            self.jobs.start(
                JOB,
                lambda _: against_target(frame, roles, name),
                self._show,
                on_error=lambda error: self.plot.set_message(in_words(error)),
            )

    def _show(self, block: Block | None) -> None:
        if block is None:
            self.plot.set_message("No row has a value both here and in the target.")
        else:
            self.plot.set_block(block)
        # Room for every level's name, with a scroll bar if need be.
        lines = len(block.names) + FRAME_LINES if isinstance(block, Bars) else 0
        self.plot.setMinimumHeight(lines * (self.fontMetrics().height() + 1))
