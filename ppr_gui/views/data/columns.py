"""The list of columns, in which their roles, types, transforms and effects are chosen."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMenu

from ppr.data import ColumnSummary, type_of
from ppr.data.wording import quote
from ppr.errors import InputError
from ppr_gui.dialogs import Message
from ppr_gui.state import Session
from ppr_gui.state import roles as edits
from ppr_gui.tables import Grid, Index
from ppr_gui.views.data.column_lines import (
    CHOICES,
    EFFECT,
    HEADINGS,
    HISTOGRAM,
    KIND,
    MISSING,
    NAME,
    ROLE,
    TRANSFORM,
    ColumnsModel,
    Marks,
)
from ppr_gui.views.data.formula import FormulaDialog
from ppr_gui.views.data.levels import MOST_LEVELS, LevelsDialog
from ppr_gui.widgets import tip

HINTS = {
    "target": "What to predict.",
    "predictor": "What to predict it from.",
    "weight": "How much each row matters beside the others, as in a survey.",
    "count": "How many identical cases each row stands for.",
    "exposure": "What the target grows in proportion to, such as years insured. The model is then of a rate.",
    "group": "Rows that share this value, such as one patient's, are held out together in validation.",
    "time": "Puts the rows in order, so that validation predicts later rows from earlier ones.",
    "predicting time": "As Time, and the model may also use it, for a trend, a season or a weekday.",
    "ignored": "Left out.",
    "ordered": "A category whose levels run from low to high. You set the order.",
}


class ColumnsView(Grid):
    numbers_wanted = Signal(object)  # the names of text columns that should be read as numbers
    column_picked = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__("Columns", padding=11)
        self._session, self.lines = session, ColumnsModel(session)
        self.lines.setParent(self)
        self.setModel(self.lines)
        marks = Marks(self.lines)
        for field in (*CHOICES, HISTOGRAM):
            self.setItemDelegateForColumn(field, marks)
        self.setAccessibleDescription(
            "Press Space to change the role, type, transform or effect of the selected columns."
        )
        self.setProperty("role", "lines")
        self.setShowGrid(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setSectionsClickable(False)
        width = self.fontMetrics().horizontalAdvance
        for field, choices in CHOICES.items():
            self.setColumnWidth(field, max(map(width, [*choices.values(), "Time of day" * (field == KIND)])) + 38)
        self.setColumnWidth(HISTOGRAM, 100)

    def currentChanged(self, current: Index, previous: Any) -> None:
        super().currentChanged(current, previous)
        if current.isValid():
            self.column_picked.emit(self.lines.names[current.row()])

    def point_at(self, name: str) -> None:
        self.selectRow(self.lines.names.index(name))
        self.scrollTo(self.currentIndex())

    def show_table(self) -> None:
        self.lines.beginResetModel()
        self.lines.names, self.lines.summaries = self._session.frame.columns, ()
        self.lines.endResetModel()
        width = self.fontMetrics().horizontalAdvance
        self.setColumnWidth(MISSING, max(width("Missing"), width(f"{self._session.frame.height:,}")) + 20)
        longest = max(self.lines.names, key=len, default="")
        self.setColumnWidth(NAME, min(max(int(width(longest) * 1.1) + 24, 110), 200))

    def show_summaries(self, summaries: Sequence[ColumnSummary]) -> None:
        self.lines.summaries = summaries
        self.viewport().update()

    def show_roles(self) -> None:
        review = self._session.review
        self.lines.roles = edits.role_by_column(self._session.roles_in_force)
        self.lines.set_aside = {**review.set_aside, **review.relatives} if review else {}
        self.clearSpans()
        for row, name in enumerate(self.lines.names):
            if self.lines.remark(name, HISTOGRAM):
                self.setSpan(row, HISTOGRAM, 1, 3)
        self.viewport().update()

    def change(self, names: list[str], field: int, value: Any) -> None:
        """Give these columns a key of `CHOICES[field]`."""
        session = self._session
        roles, frame = session.roles, session.frame
        if field == ROLE:
            roles = edits.overrule(roles, session.roles_in_force, frame, names, value)
            session.edit_roles(edits.without_relatives(roles, frame.columns) if value == "target" else roles)
        elif field == TRANSFORM:
            numbers = [name for name in names if roles.kind(frame[name]) == "number"]
            session.edit_roles(edits.with_transform(roles, numbers, value))
        elif field == EFFECT:
            self._direct([name for name in names if name in roles.predictors], value)
        elif value == "ordered":
            self._ask_order(names[0], roles.monotone.get(names[0]))
        elif value == "number" and session.source and (texts := [n for n in names if type_of(frame[n]) == "text"]):
            self.numbers_wanted.emit(texts)
        else:
            session.edit_roles(edits.with_kind(roles, frame, names, value))

    def _direct(self, names: list[str], sign: int | None) -> None:
        """A category can only rise along an order, so one that has none is asked for it."""
        roles, frame = self._session.roles, self._session.frame
        able = [n for n in names if not sign or roles.kind(frame[n]) == "number" or edits.order_of(roles, frame[n])]
        if names and not able:
            self._ask_order(names[0], sign)
        else:
            self._session.edit_roles(edits.with_direction(roles, able, sign))

    def _ask_order(self, name: str, sign: int | None) -> None:
        session = self._session
        if session.frame[name].n_unique() > MOST_LEVELS:
            text = f"{quote(name)} has more than {MOST_LEVELS} different values. Use it as a number instead."
            Message(self, "Too many levels to put in order", text, {"Close": None}).open()
            return

        def use(levels: list[str]) -> None:
            roles = edits.with_order(session.roles, session.frame, name, levels)
            session.edit_roles(edits.with_direction(roles, [name], sign))

        dialog = LevelsDialog(self, name, edits.levels_of(session.roles, session.frame[name]))
        dialog.ordered.connect(use)
        dialog.open()

    def edit_formula(self, name: str | None = None) -> None:
        """Of a derived column, or with no name of a new one."""
        dialog = FormulaDialog(self, self._session, name)
        dialog.accepted.connect(lambda: self.point_at(dialog.column_name))
        dialog.open()

    def remove(self, name: str) -> None:
        session = self._session
        try:
            session.edit_roles(edits.without_formula(session.roles, session.frame.columns, name))
        except InputError as error:
            Message(self, "The column is still needed", str(error), {"Close": None}).open()

    def _offer(self, row: int, field: int, at: QPoint) -> None:
        """A menu for one field of the selected columns, or for all fields."""
        if row not in self.selected_rows():
            self.selectRow(row)
        names = [self.lines.names[each] for each in self.selected_rows()]
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for each in [field] if self.lines.can_choose(row, field) else CHOICES:
            if self.lines.can_choose(row, each):
                self._fill(menu if each in (field, ROLE) else menu.addMenu(list(HEADINGS)[each]), row, each, names)
                menu.addSeparator()
        if field not in CHOICES and len(names) == 1 and names[0] in self._session.roles.derived:
            menu.addAction("Change the formula…", partial(self.edit_formula, names[0]))
            menu.addAction("Remove this column", partial(self.remove, names[0]))
        menu.popup(self.viewport().mapToGlobal(at))

    def _fill(self, menu: QMenu, row: int, field: int, names: list[str]) -> None:
        menu.setToolTipsVisible(True)
        for value in CHOICES[field]:
            action = menu.addAction(self.lines.wording(row, field, value) + "…" * (value == "ordered"))
            action.setToolTip(tip(HINTS.get(value, "")))
            action.setCheckable(True)
            action.setChecked(value == self.lines.choice(row, field))
            action.setEnabled(len(names) == 1 or value not in (*edits.SINGLE, "predicting time", "ordered"))
            action.triggered.connect(lambda _=False, value=value: self.change(names, field, value))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        if plain and index.isValid() and self.lines.can_choose(index.row(), index.column()):
            self._offer(index.row(), index.column(), self.visualRect(index).bottomLeft())
        else:
            super().mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (index := self.indexAt(event.pos())).isValid():
            self._offer(index.row(), NAME, event.pos())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and (name := self.lines.names[index.row()]) in self._session.roles.derived:
            self.edit_formula(name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if index.isValid() and event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_F2):
            self._offer(index.row(), index.column(), self.visualRect(index).bottomLeft())
        else:
            super().keyPressEvent(event)
