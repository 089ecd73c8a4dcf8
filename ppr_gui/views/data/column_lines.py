"""One line for each column: its role, type, transform and effect, and its values at a glance."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from ppr.data import ColumnSummary, type_of
from ppr_gui.state import Session
from ppr_gui.state.roles import ROLES, TRANSFORM_NAMES, order_of
from ppr_gui.tables import LEFT, RIGHT, TOP, Index, Role
from ppr_gui.theme import ASSETS, colours
from ppr_gui.widgets import tip

NAME, ROLE, KIND, TRANSFORM, EFFECT, HISTOGRAM, MISSING, SUMMARY = range(8)
HEADINGS = {
    "Name": "Click a name to draw that column against the target.",
    "Role": "What the column is for. Rest the pointer on a role in the list to read what it does.",
    "Type": "A number has order and distance. A category has levels, each with its own effect. "
    "An ordered category has levels that run from low to high.",
    "Transform": "A log or square root evens out a column with a long tail of large values.",
    "Effect": "Holds the prediction to rise, or to fall, as this column rises, whatever the other columns are. "
    "For two classes, this is the probability of the positive class.",
    "Distribution": "A histogram, or the commonest levels.",
    "Missing": "Gaps in a predictor are filled and flagged. Rows without a target are left out of the fit.",
    "Summary": "",
}
CHOICES: dict[int, dict[Any, str]] = {
    ROLE: ROLES,
    KIND: {"number": "Number", "category": "Category", "ordered": "Ordered"},
    TRANSFORM: TRANSFORM_NAMES,
    EFFECT: {None: "Any", 1: "Increasing", -1: "Decreasing"},
}
_QUANTITY_NAMES = {"date": "Date", "time": "Time of day", "duration": "Duration"}
_ROLES_ANSWERED = {Role.DisplayRole, Role.ToolTipRole, Role.TextAlignmentRole, Role.FontRole, Role.ForegroundRole}


class ColumnsModel(QAbstractTableModel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.names: list[str] = []
        self.summaries: Sequence[ColumnSummary] = ()
        self.roles: dict[str, str] = {}
        self.set_aside: dict[str, str] = {}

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

    def is_current(self, row: int) -> bool:
        """A hidden view hears late that a column has gone, and may be asked about it meanwhile."""
        return self._session.is_open and self._session.frame.get_column(self.names[row], default=None) is not None

    def choice(self, row: int, field: int) -> Any:
        """The key in `CHOICES[field]` that the column has now."""
        name, roles = self.names[row], self._session.roles
        if field == ROLE:
            return self.roles.get(name, "ignored")
        if field == KIND:
            column = self._session.frame[name]
            return "ordered" if roles.kind(column) == "category" and order_of(roles, column) else roles.kind(column)
        return (roles.transforms if field == TRANSFORM else roles.monotone).get(name)

    def can_choose(self, row: int, field: int) -> bool:
        if field not in CHOICES or not self.is_current(row):
            return False
        if field in (ROLE, KIND) or self.choice(row, field) is not None:
            return True
        session, name = self._session, self.names[row]
        if field == TRANSFORM:
            fitted = name in session.roles.predictors or name in session.roles.targets
            return fitted and self.choice(row, KIND) == "number" and type_of(session.frame[name]) != "date"
        # With three classes or more there is no one prediction that could rise.
        return name in session.roles.predictors and not (session.review and len(session.review.classes) > 2)

    def wording(self, row: int, field: int, value: Any) -> str:
        if value == "number":
            return _QUANTITY_NAMES.get(type_of(self._session.frame[self.names[row]]), "Number")
        return CHOICES[field][value]

    def remark(self, name: str, field: int) -> str:
        """Why a column is set aside, which takes the place of its histogram and summary, or that it leaks."""
        review = self._session.review
        if review and field == SUMMARY and name in review.leaks and name in self._session.roles.predictors:
            return "May give the target away"
        if field == HISTOGRAM and name in self.set_aside and name not in self.roles:
            return f"Set aside: {self.set_aside[name]}"
        return ""

    def _text(self, row: int, field: int) -> str:
        name, summary = self.names[row], self.summaries[row] if self.summaries else None
        if field in CHOICES:
            return self.wording(row, field, self.choice(row, field)) if self.can_choose(row, field) else ""
        if remark := self.remark(name, field):
            return remark
        if field == SUMMARY:
            formula = self._session.roles.derived.get(name, name)
            return ("" if formula == name else f"= {formula};  ") + (summary.text if summary else "")
        if field == MISSING:
            return f"{summary.missing:,}" if summary else ""
        return name if field == NAME else ""

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, field = index.row(), index.column()
        if role not in _ROLES_ANSWERED or not self.is_current(row):
            return None
        name = self.names[row]
        if role == Role.DisplayRole:
            return self._text(row, field)
        if role == Role.ToolTipRole:
            return tip(self._text(row, field)) if field in (NAME, HISTOGRAM, SUMMARY) else None
        if role == Role.TextAlignmentRole:
            return RIGHT if field == MISSING else LEFT
        if role == Role.FontRole:
            return self._font(name, field) if field <= ROLE else None
        if self.remark(name, field):
            return QColor(colours().warning)
        plain = field > KIND and self._text(row, field) in ("None", "Any", "0")
        return QColor(colours().muted) if plain or name not in self.roles or field == SUMMARY else None

    def _font(self, name: str, field: int) -> QFont:
        font = QFont()
        font.setBold(self.roles.get(name) == "target")
        font.setItalic(field == NAME and name in self._session.roles.derived)
        return font


class Marks(QStyledItemDelegate):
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
