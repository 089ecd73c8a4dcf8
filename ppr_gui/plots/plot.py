"""The base of the plots that pyqtgraph draws."""

from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsScene, QSizePolicy, QToolTip, QWidget

from ppr.figures import Bars, Chart, Surface
from ppr.figures.axis import Axis
from ppr_gui import theme
from ppr_gui.plots.area import CONTROL, PlotArea
from ppr_gui.plots.axes import TICK, PlotAxis, Ticks, number_ticks
from ppr_gui.plots.style import PlotStyle, halves, style_of
from ppr_gui.widgets import tip


class Plot[B: (Chart, Bars, Surface)](pg.GraphicsView):
    """A view box between two axes. `pg.PlotItem` would add forty hidden controls, which take most of its making."""

    zoomed = Signal()

    def __init__(self, grid: bool = False) -> None:
        self.block: B | None = None
        self.stale = True
        self._painted = False
        super().__init__(background=None)
        self.look: PlotStyle = style_of(self)
        self._worn: PlotStyle | None = None  # the look that the items have
        self.setBackground(self.look.paper)
        self.x_axis = self.y_axis = Axis(0, 1)  # of the whole block, however it is zoomed
        self.area = PlotArea()
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)  # few items, and all move
        self.scene().addItem(self.area)
        self.left, self.bottom = PlotAxis("left", self.area, grid), PlotAxis("bottom", self.area)
        self._tips: list[tuple[QRectF, str]] = []
        self.area.moved.connect(self._follow_zoom)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setViewportUpdateMode(self.ViewportUpdateMode.BoundingRectViewportUpdate)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAcceptDrops(False)  # a dropped file is for the window
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # or the card is painted at each frame
        theme.events.changed.connect(self._follow_theme)

    def set_block(self, block: B) -> None:
        self.block = block
        self.setAccessibleName(block.title)
        self.redraw()

    def restyle(self) -> None:
        """Take colours and fonts from `look`."""
        for part in (self.area, self.left, self.bottom):
            part.restyle(self.look)

    def draw(self, block: B) -> None:
        """Lay everything out for the present size and zoom."""
        raise NotImplementedError

    def redraw(self) -> None:
        """A plot that is new or out of sight waits until it is painted, when its size is settled too."""
        self.stale = True
        if self._painted and not self.viewport().visibleRegion().isEmpty():
            self._catch_up()
        else:
            self.viewport().update()

    def get_ready(self) -> None:
        """Do beforehand what would otherwise slow the first drawing."""
        if self._worn is not self.look:
            self._worn = self.look
            self.restyle()

    def _catch_up(self) -> None:
        if self.stale and self.block is not None:
            self.stale = False
            self._tips = []
            self.get_ready()
            self.draw(self.block)

    def visible_axes(self) -> tuple[Axis, Axis]:
        (left, right), (low, high) = self.area.spans
        return replace(self.x_axis, low=left, high=right), replace(self.y_axis, low=low, high=high)

    def pixel_at(self, x: float, y: float) -> QPoint:
        """Where these values lie in the viewport."""
        self._catch_up()
        across, up = self.visible_axes()
        box = self.area.geometry()
        spot = across.place(x, box.left(), box.right()), up.place(y, box.bottom(), box.top())
        return QPointF(*map(float, spot)).toPoint()

    def place_left(self, box: QRectF, label: str) -> QRectF:
        """Put the upright axis at the left of `box`, and return what remains."""
        look: PlotStyle = self.look
        ticks: Ticks = number_ticks(self.visible_axes()[1], box.height() / (2 * look.line))
        room = min(box.height() + 2 * box.top(), self.height())
        lines = halves(label) if look.width(label) > room else [label] * bool(label)
        # The least width keeps the plot still while steps change its ticks.
        gutter = max([look.width("\N{MINUS SIGN}0.0"), *(look.width(text) for _, text in ticks)])
        side = QRectF(box.left(), box.top(), round(gutter + 6 + look.line * len(lines) + 6 * bool(lines)), box.height())
        rest = QRectF(side.right(), box.top(), max(box.width() - side.width(), 1), box.height())
        self.left.set_label([self.fitted(line, room, side) for line in lines])
        self.left.set_ticks(ticks)
        self.left.place(side, rest)
        return rest

    def bottom_depth(self, label: str, tick_depth: float | None = None) -> int:
        return round((tick_depth or self.look.line) + TICK + 1 + (self.look.line + 2) * bool(label))

    def place_bottom(self, box: QRectF, label: str) -> None:
        """Give the data `box`, and the level axis all that is below it."""
        under = QRectF(box.left(), box.bottom(), box.width(), max(self.height() - box.bottom(), 0))
        room = 2 * min(box.center().x(), self.width() - box.center().x())
        self.area.setGeometry(box)
        self.bottom.place(under, box)
        self.bottom.set_label([self.fitted(label, room, under)] * bool(label))

    def fitted(self, text: str, width: float, where: QRectF) -> str:
        """Shortened to `width`; it is then whole in a tooltip over `where`."""
        shown = self.look.shortened(text, width)
        if shown != text:
            self._tips.append((where, text))
        return shown

    def tip_at(self, position: QPointF) -> str:
        return " ".join(text for box, text in self._tips if box.contains(position))

    def paint(self, painter: QPainter) -> None:
        """For a saved picture, in which dots and axes are drawn afresh and so stay sharp."""
        self._wear(style_of(self, painter.device().devicePixelRatioF()))
        self._catch_up()
        items = [item for item in self.scene().items() if isinstance(item, pg.ScatterPlotItem)]
        caches = {item: item.cacheMode() for item in self.scene().items() if isinstance(item, PlotAxis)}
        for item in items:
            item.setExportMode(True)
        for axis in caches:
            axis.setCacheMode(axis.CacheMode.NoCache)
        self.scene().render(painter, QRectF(self.rect()), QRectF(self.rect()))
        for item in items:
            item.setExportMode(False)
        for axis, mode in caches.items():
            axis.setCacheMode(mode)
        self._follow_theme()

    def _follow_zoom(self) -> None:
        self.redraw()
        self.zoomed.emit()

    def _follow_theme(self) -> None:
        self._wear(style_of(self))

    def _wear(self, look: PlotStyle) -> None:
        if look is not self.look:
            self.look = look
            self.setBackground(look.paper)
            self.redraw()

    def sizeHint(self) -> QSize:
        return QSize(100, 60)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._catch_up()
        self._painted = True
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.redraw()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tip(self.tip_at(QPointF(event.pos()))), self)
            return True
        if event.type() == QEvent.Type.DevicePixelRatioChange and self.block is not None:  # on another screen
            self._follow_theme()
        return super().viewportEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & CONTROL:
            super().wheelEvent(event)
        else:
            event.ignore()  # plain scrolling belongs to the page

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # The menu takes the right button's release, so pyqtgraph would think it held through the next drag.
        if event.button() != Qt.MouseButton.RightButton:
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        QWidget.keyPressEvent(self, event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        event.ignore()  # the card has the menu
