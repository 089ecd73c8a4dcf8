"""One line for each column: its role, type and transform to choose, and its values at a glance."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QFont, QIcon, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QMenu, QStyledItemDelegate, QStyleOptionViewItem

from ppr.data import ColumnSummary, type_of
from ppr_gui.state import Session
from ppr_gui.state.roles import ROLES, TRANSFORM_NAMES, assign, role_by_column, with_kind, with_transform
from ppr_gui.tables import LEFT, RIGHT, TOP, Grid, Index, Role
from ppr_gui.theme import ASSETS, colours
from ppr_gui.widgets import tip

NAME, ROLE, KIND, TRANSFORM, HISTOGRAM, MISSING, SUMMARY = range(7)
HEADINGS = {
    "Name": "",
    "Role": "Target: what to predict. Predictor: what to predict it from. Weight: how much each row counts. "
    "Group: rows that must stay together in validation, such as one patient's. Ignored: left out.",
    "Type": "A number has order and distance. A category has levels, each with its own effect.",
    "Transform": "A log or square root evens out a column with a long tail of large values.",
    "Distribution": "A histogram, or the commonest levels.",
    "Missing": "Gaps in a predictor are filled and flagged. Rows without a target are left out of the fit.",
    "Summary": "",
}
CHOICES: dict[int, dict[Any, str]] = {
    ROLE: ROLES,
    KIND: {"number": "Number", "category": "Category"},
    TRANSFORM: TRANSFORM_NAMES,
}


class ColumnsModel(QAbstractTableModel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.names: list[str] = []
        self.summaries: Sequence[ColumnSummary] = ()
        self.roles: dict[str, str] = {}

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.names)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == Role.TextAlignmentRole:
            return RIGHT if section == MISSING else LEFT
        heading = list(HEADINGS)[section]
        return heading if role == Role.DisplayRole else tip(HEADINGS[heading]) if role == Role.ToolTipRole else None

    def choice(self, row: int, field: int) -> Any:
        """The key in `CHOICES[field]` that the column has now."""
        name, roles = self.names[row], self._session.roles
        if field == ROLE:
            return self.roles.get(name, "ignored")
        return roles.kind(self._session.frame[name]) if field == KIND else roles.transforms.get(name)

    def can_choose(self, row: int, field: int) -> bool:
        return field in CHOICES and (field != TRANSFORM or self.choice(row, KIND) == "number")

    def remark(self, name: str, field: int) -> str:
        """Why a column is set aside, which takes the place of its histogram and summary, or that it leaks."""
        review, role = self._session.review, self.roles.get(name)
        if review and field == SUMMARY and name in review.leaks and role == "predictor":
            return "May give the target away"
        if review and field == HISTOGRAM and name in review.set_aside and role is None:
            return f"Set aside: {review.set_aside[name]}"
        return ""

    def _text(self, row: int, field: int) -> str:
        name, summary = self.names[row], self.summaries[row] if self.summaries else None
        if field in CHOICES:
            if field == KIND and summary and summary.type == "date" and self.choice(row, KIND) == "number":
                return "Date"
            return CHOICES[field][self.choice(row, field)] if self.can_choose(row, field) else ""
        if remark := self.remark(name, field):
            return remark
        if field == SUMMARY:
            return summary.text if summary else ""
        if field == MISSING:
            return f"{summary.missing:,}" if summary else ""
        return name if field == NAME else ""

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, field = index.row(), index.column()
        if not self._session.is_open or role not in _ROLES_ANSWERED:
            return None
        name = self.names[row]
        if role == Role.DisplayRole:
            return self._text(row, field)
        if role == Role.ToolTipRole:
            return tip(self._text(row, field)) if field in (NAME, HISTOGRAM, SUMMARY) else None
        if role == Role.TextAlignmentRole:
            return RIGHT if field == MISSING else LEFT
        if role == Role.FontRole:
            return _bold() if field <= ROLE and self.roles.get(name) == "target" else None
        if self.remark(name, field):
            return QColor(colours().warning)
        quiet = name not in self.roles or field == SUMMARY or (field > KIND and self._text(row, field) in ("None", "0"))
        return QColor(colours().muted) if quiet else None


_ROLES_ANSWERED = {Role.DisplayRole, Role.ToolTipRole, Role.TextAlignmentRole, Role.FontRole, Role.ForegroundRole}


def _bold() -> QFont:
    font = QFont()
    font.setBold(True)
    return font


class _Marks(QStyledItemDelegate):
    """Adds the histogram, and a chevron to each cell that offers a choice."""

    def __init__(self, model: ColumnsModel) -> None:
        super().__init__(model)
        self._model, self._chevron = model, QIcon(str(ASSETS / "down.svg"))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        model, row, rect = self._model, index.row(), option.rect
        if model.can_choose(row, index.column()):
            self._chevron.paint(painter, QRect(rect.right() - 22, rect.center().y() - 4, 10, 10))
        elif index.column() == HISTOGRAM and model.summaries and not index.data():
            counts = model.summaries[row].counts
            area, most = QRectF(rect).adjusted(6, 4, -6, -4), counts.max(initial=1)
            colour = QColor(colours().accent if model.names[row] in model.roles else colours().faint)
            colour.setAlpha(190)
            step = min(int(area.width() / max(len(counts), 1)), 20)
            for k, rows in enumerate(counts.tolist()):
                height = max(round(area.height() * rows / most), rows > 0)
                painter.fillRect(QRectF(area.left() + k * step, area.bottom() - height, step - 1, height), colour)


class ColumnsView(Grid):
    numbers_wanted = Signal(object)  # the names of text columns that should be read as numbers

    def __init__(self, session: Session) -> None:
        super().__init__("Columns", padding=11)
        self._session, self.lines = session, ColumnsModel(session)
        self.lines.setParent(self)
        self.setModel(self.lines)
        marks = _Marks(self.lines)
        for field in (*CHOICES, HISTOGRAM):
            self.setItemDelegateForColumn(field, marks)
        self.setAccessibleDescription("Press Space to change the role, type or transform of the selected columns.")
        self.setProperty("role", "lines")
        self.setShowGrid(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setSectionsClickable(False)
        width = self.fontMetrics().horizontalAdvance
        for field, choices in CHOICES.items():
            self.setColumnWidth(field, max(map(width, choices.values())) + 40)
        self.setColumnWidth(HISTOGRAM, 112)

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
        self.lines.roles = role_by_column(self._session.roles)
        self.clearSpans()
        for row, name in enumerate(self.lines.names):
            if self.lines.remark(name, HISTOGRAM):
                self.setSpan(row, HISTOGRAM, 1, 3)
        self.viewport().update()

    def change(self, names: list[str], field: int, value: Any) -> None:
        """Give these columns a key of `CHOICES[field]`."""
        session, roles, frame = self._session, self._session.roles, self._session.frame
        if field == ROLE:
            session.edit_roles(assign(roles, frame.columns, names, value))
        elif field == TRANSFORM:
            session.edit_roles(with_transform(roles, [n for n in names if roles.kind(frame[n]) == "number"], value))
        elif value == "number" and session.source and (texts := [n for n in names if type_of(frame[n]) == "text"]):
            self.numbers_wanted.emit(texts)
        else:
            session.edit_roles(with_kind(roles, frame, names, value))

    def _offer(self, row: int, field: int, at: QPoint) -> None:
        """A menu for one field of the selected columns, or for all fields."""
        if row not in self.selected_rows():
            self.selectRow(row)
        names = [self.lines.names[each] for each in self.selected_rows()]
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for each in [field] if field in CHOICES else CHOICES:
            part = menu if each in (field, ROLE) else menu.addMenu(list(HEADINGS)[each])
            for value, text in CHOICES[each].items():
                action = part.addAction(text)
                action.setCheckable(True)
                action.setChecked(value == self.lines.choice(row, each))
                action.setEnabled(len(names) == 1 or value not in ("weight", "group"))
                action.triggered.connect(lambda _=False, each=each, value=value: self.change(names, each, value))
            menu.addSeparator()
        menu.popup(self.viewport().mapToGlobal(at))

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

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if index.isValid() and event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_F2):
            self._offer(index.row(), index.column(), self.visualRect(index).bottomLeft())
        else:
            super().keyPressEvent(event)
