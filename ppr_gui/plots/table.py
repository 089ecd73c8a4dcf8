"""A table of results."""

import csv
import io
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QSizePolicy, QTableView

from ppr.figures import Cell, Table, show
from ppr_gui.plots.canvas import LEFT, RIGHT
from ppr_gui.plots.ink import Ink, faded
from ppr_gui.widgets import tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
TOP = QModelIndex()
TALLEST = 28  # rows shown without scrolling
WIDEST = 420  # pixels that one column may ask for


class _Cells(QAbstractTableModel):
    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self.view, self.table = view, Table("", (), ())

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self.table.columns)

    def align(self, column: int) -> Qt.AlignmentFlag:
        numeric = any(isinstance(row[column], int | float) for row in self.table.rows[:50])
        return (RIGHT if numeric else LEFT) | Qt.AlignmentFlag.AlignVCenter

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return show(self.table.rows[index.row()][index.column()])
        if role == Role.TextAlignmentRole:
            return self.align(index.column())
        if role == Role.ToolTipRole:
            return tip(self.data(index))
        if role == Role.BackgroundRole and index.row() == self.table.highlight:
            return faded(Ink(self.view).accent, 0.16)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self.table.columns):
            if role == Role.DisplayRole:
                return self.table.columns[section]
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
        self.setModel(self._cells)
        self.selectionModel().selectionChanged.connect(self._announce)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setStyleSheet("QTableView { border: none }")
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
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)

    def set_block(self, block: Table) -> None:
        self._cells.beginResetModel()
        self._cells.table = block
        self._cells.endResetModel()
        self.setAccessibleName(block.title)
        measure, rows = self.fontMetrics().horizontalAdvance, block.rows[:100]
        self._widths = [
            min(max([int(1.1 * measure(name)), *(measure(show(row[i])) for row in rows)]) + 18, WIDEST)
            for i, name in enumerate(block.columns)
        ]
        self._fit_columns()
        self.updateGeometry()

    def as_text(self) -> str:
        """Tab-separated and in full precision, for pasting into a spreadsheet."""
        out, table = io.StringIO(), self._cells.table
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
        spare = max(self.viewport().width() - self.natural_width(), 0) // max(len(self._widths), 1)
        for i, width in enumerate(self._widths):
            self.setColumnWidth(i, width + spare)

    def sizeHint(self) -> QSize:
        rows = min(len(self._cells.table.rows), TALLEST) * self.verticalHeader().defaultSectionSize()
        return QSize(200, rows + self.horizontalHeader().sizeHint().height() + 16)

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
