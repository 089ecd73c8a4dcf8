"""One widget that draws any block."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QMenu, QPlainTextEdit, QScrollArea, QWidget

from ppr.arrays import Ints
from ppr.figures import Bars, Block, Chart, Surface, Table, Text, Tree
from ppr_gui.plots.bars import BarsPlot
from ppr_gui.plots.chart import ChartPlot
from ppr_gui.plots.panel import Panel
from ppr_gui.plots.style import BULLET, as_list, style_of
from ppr_gui.plots.surface import SurfaceView
from ppr_gui.plots.table import TableView
from ppr_gui.plots.tree import TreeCanvas

WIDGETS: dict[type, type] = {Chart: ChartPlot, Bars: BarsPlot, Surface: SurfaceView, Tree: TreeCanvas, Table: TableView}


class Paragraph(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setMinimumWidth(1)

    def set_block(self, block: Text) -> None:
        lines = block.text.split("\n")
        listed = any(line.startswith(BULLET) for line in lines)
        self.setTextFormat(Qt.TextFormat.RichText if listed else Qt.TextFormat.PlainText)
        self.setText(as_list(lines, self.fontMetrics().horizontalAdvance(BULLET)) if listed else block.text)


class Listing(QPlainTextEdit):
    """Text whose line breaks matter."""

    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setStyleSheet("QPlainTextEdit { border: none }")
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))

    def set_block(self, block: Text) -> None:
        self.setPlainText(block.text)
        self.setAccessibleName(block.title)
        lines = sum(1 + len(line) // 100 for line in block.text.split("\n"))
        self.setFixedHeight(min(lines + 1, 26) * self.fontMetrics().lineSpacing() + 8)


class BlockView(Panel):
    """Shows `empty` until it has a block. A block of the same kind is redrawn in place."""

    clicked = Signal(float)  # the x of a chart's marker, when `pickable`
    slid = Signal(float)
    rows_selected = Signal(object)
    boxed = Signal(object)
    row_picked = Signal(int)  # of a table, or of bars

    def __init__(self, block: Block | None = None, empty: str = "", pickable: bool = False, keyed: bool = True) -> None:
        super().__init__()
        self.block: Block | None = None
        self.content: Any = None  # the widget that draws the block
        self._holder: QWidget | None = None
        self._pickable = pickable
        self._keyed = keyed
        self._selected: Ints | None = None
        self._hint = Paragraph()
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._hint.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self._hint.setText(empty)
        self.body.addWidget(self._hint, 1)
        self.note = Paragraph()
        self.note.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.note.setFont(style_of(self).font)
        self.body.addWidget(self.note)
        self.set_block(block)

    def set_block(self, block: Block | None, detail: str = "", moving: bool = False) -> None:
        """A `moving` chart stays as it is drawn, until its content is advanced."""
        self.block = block
        if block is not None:
            kind = (Listing if block.fixed else Paragraph) if isinstance(block, Text) else WIDGETS[type(block)]
            if type(self.content) is not kind:
                self._install(kind())
            (self.content.aim if moving else self.content.set_block)(block)
        self.note.setText(block.note if isinstance(block, Chart | Bars) else "")
        self.note.setVisible(bool(self.note.text()))
        title = block.title if block else ""
        self.heading.set_text(title, detail)
        self.setAccessibleName(title)
        self.heading.setVisible(bool(title) or not isinstance(block, Text))
        self.menu_button.setVisible(block is not None and not isinstance(self.content, Paragraph))
        self._hint.setVisible(block is None)
        if self._holder:
            self._holder.setVisible(block is not None)

    def expect_chart(self, *kinds: type) -> None:
        """Make the plot for a chart with these kinds of layer, ahead of the chart."""
        if self.content is None:
            plot = ChartPlot()
            self._install(plot)
            plot.hide()
            plot.stock(*kinds)

    @property
    def message(self) -> str:
        return self._hint.text() if self.block is None else ""

    def set_message(self, text: str, title: str = "") -> None:
        """Show a hint or a failure in place of a block."""
        self._hint.setText(text)
        self.set_block(None)
        self.heading.set_text(title)

    def set_selected(self, rows: Ints | None) -> None:
        self._selected = rows
        if isinstance(self.content, ChartPlot):
            self.content.set_selected(rows)

    def set_mark(self, x: float | None) -> None:
        if isinstance(self.content, ChartPlot):
            self.content.set_mark(x)

    def _install(self, content: QWidget) -> None:
        if self._holder:
            self._holder.hide()
            self._holder.setParent(None)
            self._holder.deleteLater()
        self.content = self._holder = content
        if isinstance(content, ChartPlot):
            content.keyed = self._keyed
            content.set_selected(self._selected)
            content.clicked.connect(self.clicked)
            content.boxed.connect(self.boxed)
            content.slid.connect(self.slid)
            content.rows_selected.connect(self.rows_selected)
            if self._pickable:
                content.make_pickable()
        elif isinstance(content, TableView | BarsPlot):
            content.row_picked.connect(self.row_picked)
        elif isinstance(content, TreeCanvas):
            self._holder = area = QScrollArea(widgetResizable=True)
            area.setFrameShape(QFrame.Shape.NoFrame)
            area.setBackgroundRole(QPalette.ColorRole.Base)
            area.setWidget(content)
        self.body.insertWidget(1, self._holder, 1)
        self.watch_zoom()

    def copy(self) -> None:
        if isinstance(self.block, Table | Text):
            QApplication.clipboard().setText(
                self.block.text if isinstance(self.block, Text) else self.content.as_text()
            )
        else:
            super().copy()

    def fill_menu(self, menu: QMenu) -> None:
        if isinstance(self.block, Table | Text):
            menu.addAction("&Copy", self.copy)
        else:
            super().fill_menu(menu)
