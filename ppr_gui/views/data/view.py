"""The columns above the rows and a plot, with what there is to know about the table."""

from dataclasses import replace

from PySide6.QtCore import QByteArray, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter

from ppr.data import ReadOptions, Roles, summarise
from ppr.data.wording import count
from ppr_gui.dialogs import Dialog, Message
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, holder, row
from ppr_gui.preferences import recall, remember
from ppr_gui.state import Change, Session
from ppr_gui.state.roles import SINGLE
from ppr_gui.theme import MARGIN
from ppr_gui.views.base import View
from ppr_gui.views.data.columns import ColumnsView
from ppr_gui.views.data.formula import FormulaDialog
from ppr_gui.views.data.levels import LevelsDialog
from ppr_gui.views.data.rows import RowsPanel
from ppr_gui.views.data.scatter import ScatterPanel
from ppr_gui.widgets import Banner, button, label

SHOWN = 2  # warnings above the tables; the rest are under Notes


class DataView(View):
    watches = Change.DATA | Change.COLUMNS | Change.ROLES | Change.REVIEW
    reimport_wanted = Signal(object)  # a Source

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self._types = Roles()  # the kinds and orders, as the summaries have them
        self.warnings = Banner()
        self.recognised = Banner()
        self.columns = ColumnsView(session)
        self.rows = RowsPanel(session, jobs)
        self.scatter = ScatterPanel(session, jobs)
        self.columns.column_picked.connect(self.scatter.show_column)
        self.columns.numbers_wanted.connect(self._read_as_numbers)
        self.summary = label(role="muted")
        self.summary.setMinimumWidth(1)
        self.notes = button("", self._show_notes, "link", "What reading did to the table, and which rows are left out.")
        self._reimport = button(
            "Import options…",
            lambda: self.reimport_wanted.emit(session.source),
            "link",
            "Read the file again with another sheet, separator, header or column type.",
        )
        self.add = button(
            "Add a column…", self.add_column, "link", "Derive a column from others by a formula (Ctrl+D)."
        )
        heading = row(label("Columns", "heading"), self.summary, None, self.notes, self.add, self._reimport, gap=12)
        top = column(heading, self.warnings, self.recognised, self.columns)
        below = QSplitter(handleWidth=12)
        below.setProperty("role", "bare")
        below.addWidget(self.rows)
        below.addWidget(self.scatter)
        below.setSizes([5600, 4400])  # in proportion
        top.setContentsMargins(0, 0, 0, 4)
        split = self._split = QSplitter(Qt.Orientation.Vertical, handleWidth=8)
        split.setProperty("role", "bare")
        split.addWidget(holder(top))
        split.addWidget(below)
        split.splitterMoved.connect(lambda: remember("data split", split.saveState()))
        layout = column(split)
        layout.setContentsMargins(MARGIN, 12, MARGIN, MARGIN)
        self.setLayout(layout)

    def add_column(self) -> None:
        self.columns.edit_formula()

    def refresh(self, changes: Change) -> None:
        session, frame = self.session, self.session.frame
        if Change.COLUMNS in changes:
            for dialog in self.window().findChildren(Dialog) if Change.DATA in changes else ():
                if isinstance(dialog, FormulaDialog | LevelsDialog):  # it speaks of the former table
                    dialog.reject()
            self.columns.show_table()
        types = Roles(kinds=session.roles.kinds, orders=session.roles.orders)
        if Change.COLUMNS in changes or self._types != types:
            self._types = types
            self.jobs.start("summaries", lambda task: summarise(frame, task, types), self.columns.show_summaries)
        if changes & (Change.COLUMNS | Change.REVIEW):
            QTimer.singleShot(0, self, self._divide)
        if Change.DATA in changes:
            self._reimport.setVisible(session.source is not None)
        self.columns.show_roles()
        roles = session.roles_in_force
        parts = [count(len(roles.targets), "target"), count(len(roles.predictors), "predictor")]
        parts += [f"1 {role}" for role in SINGLE if getattr(roles, role) not in (None, *roles.predictors)]
        if ignored := frame.width - len(set(roles.columns)):
            parts.append(f"{ignored:,} ignored")
        gaps = sum(frame[name].has_nulls() for name in set(roles.predictors).intersection(frame.columns))
        filled = f". Gaps in {count(gaps, 'predictor')} are filled in, and their rows kept." if gaps else ""
        self.summary.setText(", ".join(parts) + filled)
        warnings = [*(session.review.leaks.values() if session.review else ()), *session.project.table.warnings]
        self.warnings.say("\n".join(warnings[:SHOWN]), "warning")
        self.recognised.say("\n".join(session.review.recognised[:SHOWN]) if session.review else "")
        self.notes.setText(count(len(self._notes()), "note"))
        self.notes.setVisible(bool(self._notes()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._divide()

    def _divide(self) -> None:
        """Until the user moves the divider, the columns get what they need, up to about half."""
        if not self._split.restoreState(recall("data split", QByteArray())):
            total, needed = self._split.height(), self.columns.verticalHeader().length() + 110
            banners = sum(banner.height() for banner in (self.warnings, self.recognised) if banner.isVisible())
            share = min(needed + banners, int(0.52 * total))
            self._split.setSizes([share, total - share])

    def _notes(self) -> list[str]:
        review = self.session.review
        on_roles = (*review.recognised, *review.notes, *review.leaks.values()) if review else ()
        return [*self.session.project.table.notes, *on_roles]

    def _show_notes(self) -> None:
        Message(self, f"Notes on {self.session.name}", "\n\n".join(self._notes()), {"Close": None}).open()

    def _read_as_numbers(self, names: list[str]) -> None:
        """Text becomes numbers by reading it again, which knows about decimal commas and shows the cells it loses."""
        if source := self.session.source:
            options = source.options or ReadOptions()
            options = replace(options, types={**options.types, **dict.fromkeys(names, "number")})
            self.reimport_wanted.emit(replace(source, options=options))
