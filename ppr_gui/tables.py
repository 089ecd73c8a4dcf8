"""A frame of any length in a table. Only the cells on screen are ever turned into text."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
import polars as pl
from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QToolTip

from ppr.arrays import Bools, Ints
from ppr.data import as_labels, as_pasted, type_of
from ppr.digits import number_writer
from ppr_gui.theme import colours
from ppr_gui.widgets import tip

Index = QModelIndex | QPersistentModelIndex
Role, Align = Qt.ItemDataRole, Qt.AlignmentFlag
TOP = QModelIndex()
LEFT, RIGHT = Align.AlignLeft | Align.AlignVCenter, Align.AlignRight | Align.AlignVCenter
FLAG = "!"
BLOCK = 32  # rows fetched at a time
WIDEST = 260  # pixels
LONGEST = 300  # characters shown of a cell
MOST_COPIED = 200_000  # cells


def _cells(frame: pl.DataFrame, order: Ints | None, block: int, column: int) -> list[str | None]:
    series, rows = frame.to_series(column), slice(block * BLOCK, (block + 1) * BLOCK)
    shown = series[rows] if order is None else series.gather(order[rows])
    values = (as_labels(shown) if type_of(shown) in ("time", "duration") else shown).to_list()
    write = number_writer(series.head(8 * BLOCK).to_numpy()) if series.dtype.is_float() else _one_line
    return [None if value is None or value != value else write(value) for value in values]


def _one_line(value: Any) -> str:
    return " ".join(str(value)[:LONGEST].splitlines())


class RowsModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.marked: Bools | None = None  # by table row; drawn as selected
        self.dimmed: Bools | None = None
        self.remarks: Mapping[int, str] = {}  # by table row; such a row's number is flagged
        self.headings: list[str] = []
        self.stressed = 0  # how many leading columns stand out
        self.set_frame(pl.DataFrame())

    def set_frame(self, frame: pl.DataFrame, order: Ints | None = None) -> None:
        """Show the rows in `order`, or all of them."""
        self.beginResetModel()
        self.frame, self.order = frame, order
        self._shape = frame.height if order is None else len(order), frame.width
        self._aligns = [RIGHT if dtype.is_numeric() or dtype == pl.Duration else LEFT for dtype in frame.dtypes]
        self._cells = lru_cache(512)(partial(_cells, frame, order))
        self.endResetModel()

    def table_row(self, row: int) -> int:
        return row if self.order is None else int(self.order[row])

    def rowCount(self, parent: Index = TOP) -> int:
        return self._shape[0]

    def columnCount(self, parent: Index = TOP) -> int:
        return self._shape[1]

    def cell(self, row: int, column: int) -> str | None:
        return self._cells(row // BLOCK, column)[row % BLOCK]

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        answer = self._ANSWERS.get(role)
        return answer(self, index.row(), index.column()) if answer else None

    def _display(self, row: int, column: int) -> str:
        text = self.cell(row, column)
        return "missing" if text is None else text

    def _tooltip(self, row: int, column: int) -> str | None:
        text = self.cell(row, column) or ""
        return tip(text) if len(text) > 20 else None

    def _foreground(self, row: int, column: int) -> QColor | None:
        faint = self.cell(row, column) is None or (self.dimmed is not None and self.dimmed[self.table_row(row)])
        return QColor(colours().faint) if faint else None

    def _background(self, row: int, column: int) -> QColor | None:
        if self.marked is not None and self.marked[self.table_row(row)]:
            return QColor(colours().selection)
        return QColor(colours().window) if column < self.stressed else None

    _ANSWERS: dict[int, Any] = {  # noqa: RUF012
        Role.DisplayRole: _display,
        Role.ToolTipRole: _tooltip,
        Role.ForegroundRole: _foreground,
        Role.BackgroundRole: _background,
        Role.TextAlignmentRole: lambda self, _, column: self._aligns[column],
    }

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        if not 0 <= section < self._shape[across]:
            return None
        remark = "" if across else self.remarks.get(self.table_row(section), "")
        if remark and role == Role.ToolTipRole:
            return tip(remark)
        if remark and role == Role.DisplayRole:
            return f"{FLAG} {self.table_row(section) + 1}"
        if role == Role.DisplayRole:
            return self.headings[section] if across else str(self.table_row(section) + 1)
        if role == Role.TextAlignmentRole:
            return self._aligns[section] if across else RIGHT
        return tip(self.frame.to_series(section).name) if across and role == Role.ToolTipRole else None


class Grid(QTableView):
    """A table with even rows, which Tab leaves."""

    def __init__(self, name: str, padding: int = 8) -> None:
        super().__init__(wordWrap=False, cornerButtonEnabled=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + padding)

    def setModel(self, model: QAbstractItemModel | None) -> None:
        super().setModel(model)
        # Kept from the selection: to learn whether a whole column is selected, a header asks about every row of it.
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSelectionModel(QItemSelectionModel(self.model(), self))

    def paintEvent(self, event: QPaintEvent) -> None:
        # Painting from Python keeps the GIL throughout, instead of queueing behind a busy job for every cell.
        super().paintEvent(event)

    def selected_rows(self) -> Ints:
        """From the selection's ranges, because listing a million indexes takes seconds."""
        chosen = np.zeros(self.model().rowCount(), bool)
        selection = self.selectionModel().selection()
        for span in map(selection.at, range(selection.count())):
            chosen[span.top() : span.bottom() + 1] = True
        return np.flatnonzero(chosen)


class RowsView(Grid):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.rows = RowsModel()
        self.rows.setParent(self)
        self.setModel(self.rows)
        self.setProperty("role", "rows")

    def show_frame(self, frame: pl.DataFrame, notes: Sequence[str] = ()) -> None:
        """`notes` go under the column names."""
        metrics, width = self.fontMetrics(), self.fontMetrics().horizontalAdvance
        names = [metrics.elidedText(_one_line(name), Qt.TextElideMode.ElideMiddle, WIDEST) for name in frame.columns]
        self.rows.headings = [f"{name}\n{line}" for name, line in zip(names, notes, strict=True)] if notes else names
        self.rows.set_frame(frame)
        self.verticalHeader().setVisible(frame.width > 0)
        self.verticalHeader().setFixedWidth(width(f"{FLAG} " + "0" * max(3, len(str(frame.height)))) + 14)
        for column, heading in enumerate(self.rows.headings):
            # Cells of far columns are not looked at, so that a wide table opens as fast as a narrow one.
            cells = [self.rows.cell(row, column) or "missing" for row in range(min(frame.height, 20) * (column < 30))]
            longest = max([*cells, "0000"] if cells else ["0" * 9], key=len)
            widest = max(map(width, [*heading.splitlines(), longest]))
            self.setColumnWidth(column, min(widest, WIDEST) + 30)

    def widen(self, column: int, text: str) -> None:
        needed = min(self.fontMetrics().horizontalAdvance(text), WIDEST) + 30
        self.setColumnWidth(column, max(self.columnWidth(column), needed))

    def selected_table_rows(self) -> Ints:
        rows = self.selected_rows()
        return rows if self.rows.order is None else self.rows.order[rows]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        else:
            super().keyPressEvent(event)

    def _copy(self) -> None:
        frame, rows = self.rows.frame, self.selected_table_rows()
        if len(rows) * frame.width > MOST_COPIED:
            QToolTip.showText(self.mapToGlobal(self.rect().center()), f"At most {MOST_COPIED:,} cells can be copied.")
        elif len(rows):
            QGuiApplication.clipboard().setText(as_pasted(frame[rows]))
