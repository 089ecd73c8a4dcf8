"""A table of results."""

import csv
import io
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QSizePolicy, QTableView

from ppr.digits import cell_writer
from ppr.figures import Cell, Table
from ppr_gui.plots.canvas import LEFT, RIGHT
from ppr_gui.plots.style import faded, halves, style_of
from ppr_gui.tables import TOP, Index, Role
from ppr_gui.widgets import tip

TALLEST = 28  # rows shown without scrolling
WIDEST = 420  # pixels that one column may ask for
PADDING = 18
SENTENCE = 36  # characters


class _Cells(QAbstractTableModel):
    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self.view = view
        self.table = Table("", (), ())
        self.wrapped = False
        self.text = cell_writer(self.table)

    def set_table(self, table: Table) -> None:
        self.beginResetModel()
        self.table = table
        self.text = cell_writer(table)
        self.endResetModel()

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self.table.columns)

    def align(self, column: int) -> Qt.AlignmentFlag:
        """Figures written as text, such as intervals, line up with numbers. Names and sentences do not."""
        texts = [row[column] for row in self.table.rows[:50] if isinstance(row[column], str)]
        worded = any(column == 0 or len(str(text)) > SENTENCE for text in texts)
        return (LEFT if worded else RIGHT) | Qt.AlignmentFlag.AlignVCenter

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.text(index.row(), index.column())
        if role == Role.TextAlignmentRole:
            return self.align(index.column())
        if role == Role.ToolTipRole:
            return tip(self.data(index))
        if role == Role.BackgroundRole and index.row() == self.table.highlight:
            return faded(style_of(self.view).accent, 0.16)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self.table.columns):
            if role == Role.DisplayRole:
                name = self.table.columns[section]
                return "\n".join(halves(name)) if self.wrapped else name
            if role == Role.ToolTipRole:
                return tip(self.table.columns[section])
            if role == Role.TextAlignmentRole:
                return self.align(section)
        return None


class TableView(QTableView):
    row_picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._cells = _Cells(self)
        self._widths: list[int] = []
        self._tight: list[int] = []
        self.setModel(self._cells)
        self.horizontalHeader().setFixedHeight(self.fontMetrics().height() + 10)
        self.selectionModel().selectionChanged.connect(self._announce)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setStyleSheet("QTableView { border: none } QTableView::item { padding: 0 3px }")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)  # Qt would measure two lines as one

    def set_block(self, block: Table) -> None:
        self._cells.set_table(block)
        self.setAccessibleName(block.title)
        measure = self.fontMetrics().horizontalAdvance
        rows = range(min(len(block.rows), 100))
        cells = [max((measure(self._cells.text(row, i)) for row in rows), default=0) for i in range(len(block.columns))]
        pairs = list(zip(cells, block.columns, strict=True))
        self._widths = [min(max(cell, measure(name)) + PADDING, WIDEST) for cell, name in pairs]
        self._tight = [min(max(cell, *map(measure, halves(name))) + PADDING, WIDEST) for cell, name in pairs]
        self._fit_columns()
        self.updateGeometry()

    def as_text(self) -> str:
        """Tab-separated and in full precision, for pasting into a spreadsheet."""
        out = io.StringIO()
        table = self._cells.table
        csv.writer(out, "excel-tab", lineterminator="\n").writerows(
            map(_pasted, r) for r in (table.columns, *table.rows)
        )
        return out.getvalue()

    def _announce(self) -> None:
        for index in self.selectionModel().selectedRows():
            self.row_picked.emit(index.row())

    def natural_width(self) -> int:
        return sum(self._widths)

    def _fit_columns(self) -> None:
        """Headings break into two lines before the table would need scrolling."""
        room = self.viewport().width()
        header = self.horizontalHeader()
        self._cells.wrapped = self.natural_width() > room
        widths = self._tight if self._cells.wrapped else self._widths
        spare = max(room - sum(widths), 0) // max(len(widths), 1)
        for i, width in enumerate(widths):
            self.setColumnWidth(i, width + spare)
        height = (1 + self._cells.wrapped) * self.fontMetrics().height() + 10
        if height != header.maximumHeight():
            header.setFixedHeight(height)
            self.updateGeometry()

    def height_at(self, width: int) -> int:
        """What the table needs, with its heading and any scroll bar, at this width."""
        rows = min(len(self._cells.table.rows), TALLEST) * self.verticalHeader().defaultSectionSize()
        heading = (1 + (self.natural_width() > width)) * self.fontMetrics().height() + 10
        return rows + heading + 2 + 12 * (sum(self._tight) > width)

    def sizeHint(self) -> QSize:
        return QSize(200, self.height_at(self.width()))

    def minimumSizeHint(self) -> QSize:
        return QSize(60, 40)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            QApplication.clipboard().setText(self.as_text())
        else:
            super().keyPressEvent(event)


def _pasted(cell: Cell) -> Cell:
    """Text that a spreadsheet would run as a formula is marked as text."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return cell if cell == cell else None
