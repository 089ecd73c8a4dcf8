"""pyqtgraph's axis, in our style and with the ticks that the report has too."""

import math
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QTransform
from PySide6.QtWidgets import QGraphicsSimpleTextItem

from ppr.figures.axis import Axis
from ppr_gui.plots.style import PlotStyle, as_html

Ticks = list[tuple[float, str]]  # places in the view's coordinates, and their text
SLANT = math.sqrt(0.5)  # the part of its length that a name at 45 degrees reaches down, and across
OVERHANG = 40  # pixels by which a tick's text may pass the end of its axis
TICK = 3  # the length of a tick on the bottom axis


def number_ticks(axis: Axis, room: float, whole: bool = False) -> Ticks:
    """Where there is room for so many. Never a lone tick, which gives no scale."""
    most = max(round(room if whole else min(room, 3.2 * math.sqrt(max(room, 0)))), 3)  # a long axis has sparser ticks
    ticks = axis.ticks(most, whole)
    if len(ticks) < 2:
        ticks = axis.ticks(2 * most, whole)
    return list(zip(axis.along(list(ticks)).tolist(), ticks.values(), strict=True))


def ticks_across(axis: Axis, style: PlotStyle, width: float, whole: bool = False) -> Ticks:
    """For a level axis, where the width of their text decides how many fit."""
    widest = max((style.width(text) for _, text in number_ticks(axis, 5, whole)), default=0)
    ticks = number_ticks(axis, width / (widest + (14 if whole else 19)), whole)
    if len(ticks) > 2 and (ticks[-1][0] - ticks[-2][0]) / (axis.high - axis.low) * width < widest + 4:
        return ticks[::2]
    return ticks


def name_ticks(axis: Axis, names: Sequence[str], room: float) -> Ticks:
    named = [(float(at), name) for at, name in enumerate(names) if axis.low <= at <= axis.high]
    return named[:: max(1, math.ceil(len(named) / max(room, 2)))]


class PlotAxis(pg.AxisItem):
    """Setting what it already shows costs nothing, so it keeps its cached picture through an animation."""

    _bounds = QRectF()

    def __init__(self, side: str, area: pg.ViewBox, grid: bool = False) -> None:
        super().__init__(side, maxTickLength=TICK if side == "bottom" else 0)
        self.ticks: Ticks = []
        self._lines: list[str] | None = None
        self._slanted: list[QGraphicsSimpleTextItem] = []
        self.enableAutoSIPrefix(False)
        self.setStyle(autoExpandTextSpace=False, tickTextOffset=1 if side == "bottom" else 5)
        self.setStyle(tickAlpha=255 if grid or side == "bottom" else 0)
        self.label.document().setDocumentMargin(6)  # pyqtgraph pushes the label five pixels past the edge
        self.setTicks([[]])
        self.setCacheMode(self.CacheMode.DeviceCoordinateCache)  # or its text is drawn again at each frame
        self.linkToView(area)
        self.setZValue(area.zValue() - 1)
        if grid:
            self.setGrid(255)
        area.scene().addItem(self)

    def restyle(self, style: PlotStyle, text: QColor | None = None) -> None:
        self._style = style
        self._lines = None
        self.setPen(style.pen(style.edge, width=1) if self.orientation == "bottom" else pg.mkPen(None))
        self.setTickPen(style.pen(style.grid if self.grid else style.edge, width=1))
        self.label.setFont(style.font)
        self.setTickFont(style.font)
        self.setTextPen(text or style.muted)

    def set_label(self, lines: list[str]) -> None:
        if lines != self._lines:
            self._lines = lines
            self.setLabel(as_html(*lines) if lines else "", color=self._style.muted.name())
            self.resizeEvent()  # which centres the label

    def labelString(self) -> str:
        return f"<div style='color: {self.labelStyle.get('color')}'>{self.labelText}</div>"

    def set_ticks(self, ticks: Ticks) -> None:
        if ticks != self.ticks:
            self.ticks = ticks
            self.setTicks([ticks])
        for name in self._slanted:
            name.hide()

    def set_slanted_ticks(self, ticks: Ticks, depth: float) -> None:
        """pyqtgraph writes ticks level only, so these names are items of their own. Call it after `place`."""
        self.set_ticks([(at, "") for at, _ in ticks])
        style = self._style
        low, high = self.range
        self._slanted += [QGraphicsSimpleTextItem(self) for _ in ticks[len(self._slanted) :]]
        for item, (at, name) in zip(self._slanted, ticks, strict=False):
            across = self.width() * (at - low) / (high - low)
            text = style.shortened(name, min(depth - style.line / 2, across + self.x()) / SLANT)
            item.setText(text)
            item.setFont(style.font)
            item.setBrush(style.muted)
            turned = QTransform().translate(across, 2 * TICK).rotate(-45)
            item.setTransform(turned.translate(-style.width(text), -style.line / 2))
            item.show()

    def place(self, box: QRectF, area: QRectF) -> None:
        """`area` is that of the data, which a grid crosses."""
        bounds = box.adjusted(-OVERHANG, 0, OVERHANG, 0) if self.orientation == "bottom" else box.adjusted(0, -9, 0, 9)
        bounds = (bounds.united(area) if self.grid else bounds).translated(-box.topLeft())
        if box != self.geometry() or bounds != self._bounds:
            self.prepareGeometryChange()
            self._bounds = bounds
            if self.orientation == "bottom":
                self.setHeight(box.height())
            else:
                self.setWidth(box.width())
            self.setGeometry(box)

    def boundingRect(self) -> QRectF:
        return self._bounds  # Qt asks several times a frame, and pyqtgraph would work it out each time
