"""A scrolling page of blocks."""

from collections.abc import Sequence
from itertools import takewhile

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QSizePolicy, QWidget

from ppr.arrays import Ints
from ppr.figures import Bars, Block, Chart, Surface, Table, Text, Tree
from ppr_gui.plots.view import BlockView
from ppr_gui.theme import GAP

AT_ONCE = 8  # new views, after which the window gets a turn: spectra have a hundred transforms
FRAME = 42  # the height of a panel's title and margins
TALL = 720
TALLEST = 4000  # pixels: about a screen, and a few hundred bars


class BlockList(QScrollArea):
    """Blocks in reading order. Narrow neighbours share a row, and a page of plots fills the height."""

    rows_selected = Signal(object)

    def __init__(self, narrowest: int = 350, lowest: int = 240, pairs: bool = True, columns: int = 2) -> None:
        """No chart is made smaller than `narrowest` by `lowest` pixels. Up to `columns` share a row, if `pairs`."""
        super().__init__(widgetResizable=True)
        self._narrowest = narrowest
        self._lowest = lowest
        self._columns = columns if pairs else 1
        self.views: list[BlockView] = []
        self._blocks: Sequence[Block] = ()
        self._more = QTimer(self, singleShot=True, interval=20)
        self._more.timeout.connect(lambda: self.set_blocks(self._blocks))
        self._selected: Ints | None = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        page = QWidget()
        self._grid = QGridLayout(page)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(GAP)
        self.setWidget(page)

    def set_blocks(self, blocks: Sequence[Block]) -> None:
        while len(self.views) > len(blocks):
            view = self.views.pop()
            view.hide()
            view.deleteLater()
        self._blocks = blocks
        for _ in range(min(len(blocks) - len(self.views), AT_ONCE)):
            view = BlockView()
            view.set_selected(self._selected)
            view.rows_selected.connect(self.rows_selected)
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self.views.append(view)
        for view, block in zip(self.views, blocks, strict=False):
            if view.block is not block:
                view.set_block(block)
        if len(self.views) < len(blocks):
            self._more.start()
        self._arrange()

    def set_message(self, text: str) -> None:
        self.set_blocks([Text(text)])

    def set_selected(self, rows: Ints | None) -> None:
        self._selected = rows
        for view in self.views:
            view.set_selected(rows)

    def _is_narrow(self, view: BlockView) -> bool:
        if isinstance(view.block, Table):
            return view.content.natural_width() < self.width() / 2 - 40
        if isinstance(view.block, Bars) and view.content.natural_width() > self.width() / 2 - 40:
            return False
        return isinstance(view.block, Chart | Bars) and self.width() >= 2 * self._narrowest

    def _arrange(self) -> None:
        while self._grid.takeAt(0):
            pass
        for row in range(self._grid.rowCount()):
            self._grid.setRowStretch(row, 0)
        across = max(min(self._columns, len(self.views), self.width() // self._narrowest), min(self._columns, 2))
        for column in range(self._columns):
            self._grid.setColumnStretch(column, column < across)
        waiting = list(self.views)
        row = 0
        filled = False
        while waiting:
            count = max(len(list(takewhile(self._is_narrow, waiting[:across]))), 1)
            span = 1 if count > 1 or (across > 2 and self._is_narrow(waiting[0])) else across
            here = waiting[:count]
            waiting = waiting[count:]
            for column, view in enumerate(here):
                view.setMinimumHeight(self._height(view, self.width() * span // across - 40))
                self._grid.addWidget(view, row, column, 1, span)
            grows = any(isinstance(view.block, Chart | Surface | Tree) for view in here)
            self._grid.setRowStretch(row, grows)
            row = row + 1
            filled = filled or grows
        self._grid.setRowStretch(row, not filled)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _height(self, view: BlockView, width: int) -> int:
        note = view.note.heightForWidth(width) + 3 if view.note.text() else 0
        match view.block:
            case Table():
                return view.content.height_at(width) + FRAME
            case Bars():  # rows close up before any is left out
                tight = view.content.height_for(view.content.look.line + 1)
                return max(min(view.content.sizeHint().height(), TALL), min(tight, TALLEST)) + FRAME + note
            case Tree():
                return min(view.content.sizeHint().height(), TALL) + FRAME
            case Surface():
                return 380
            case Chart():
                return self._lowest + note
        return 0
