"""The pyqtgraph items behind each layer of a chart. They are made once, and then given new data.

Layers come here in the view's coordinates, which on a log axis are logarithms.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from ppr.arrays import Floats, Ints
from ppr.figures import Band, Line, Rug, Rule
from ppr.figures.axis import Axis
from ppr.figures.style import BAND_OPACITY, CROWD, rug_opacity
from ppr_gui.plots.colouring import Colouring
from ppr_gui.plots.items import Curve, Dots
from ppr_gui.plots.style import PlotStyle, faded, rgb

RUG_HEIGHT = 6  # pixels


@dataclass(frozen=True, eq=False)
class Setting:
    """What a layer is drawn into."""

    style: PlotStyle
    x: Axis
    y: Axis
    width: float  # in pixels
    height: float
    selected: Ints
    colouring: Colouring | None

    @cached_property
    def bounds(self) -> QRectF:
        return QRectF(self.x.low, self.y.low, self.x.high - self.x.low, self.y.high - self.y.low)

    def up(self, pixels: float) -> float:
        return pixels * self.bounds.height() / self.height

    def across(self, pixels: float) -> float:
        return pixels * self.bounds.width() / self.width


class LayerItems:
    """`prepare` does all that need not be done at each frame of an animation, and `move` the rest."""

    def __init__(self, area: pg.ViewBox, *items: Any) -> None:
        self.items = items
        for item in items:
            area.addItem(item, ignoreBounds=True)

    def prepare(self, layer: Any, setting: Setting) -> None:
        self.setting = setting
        for item in self.items:
            if isinstance(item, Curve | Dots):
                item.cover(setting.bounds)

    def move(self, layer: Any) -> None:
        """`layer` has as many points as the one prepared for."""

    def stack(self, level: int) -> None:
        for position, item in enumerate(self.items):
            item.setZValue(level + position / len(self.items))

    def hide(self) -> None:
        for item in self.items:
            item.hide()


class LineItems(LayerItems):
    def __init__(self, area: pg.ViewBox) -> None:
        self.curve = Curve()
        self.markers = Dots()
        super().__init__(area, self.curve, self.markers)

    def prepare(self, layer: Line, setting: Setting) -> None:
        super().prepare(layer, setting)
        colour = setting.style.colour(layer.colour)
        count = len(layer.x)
        # Qt strokes a wide pen slowly, and a long jagged line very slowly.
        self.curve.setPen(
            setting.style.pen(colour, layer.dashed, 2.0 if count <= CROWD // 4 or _is_smooth(layer) else 1.0)
        )
        self.curve.show()
        self._marked = count <= CROWD and (layer.markers or bool(count and (layer.x == layer.x[0]).all()))
        self.markers.dress(count * self._marked, 6.5 if count < setting.width / 10 else 4, [colour])

    def move(self, layer: Line) -> None:
        x, y = layer.x, layer.y
        if len(x) > CROWD:  # points within one pixel add nothing
            across, up = np.round(x / self.setting.across(1)), np.round(y / self.setting.up(1))
            moved = np.r_[True, (np.diff(across) != 0) | (np.diff(up) != 0)]
            x, y = x[moved], y[moved]
        self.curve.setData(x, y)
        if self._marked:
            self.markers.move(x, y)


def _is_smooth(line: Line) -> bool:
    """Whether it goes up and down no more than a few times."""
    return bool(np.nansum(np.abs(np.diff(line.y))) <= 10 * (np.fmax.reduce(line.y) - np.fmin.reduce(line.y)))


class BandItems(LayerItems):
    def __init__(self, area: pg.ViewBox) -> None:
        self.fill = Curve()  # one closed outline, since pg.FillBetweenItem is slow to move
        self.fill.setPen(pg.mkPen(None))
        self.fill.setFillLevel("enclosed")
        self.whiskers = pg.ErrorBarItem()
        super().__init__(area, self.fill, self.whiskers)

    def prepare(self, layer: Band, setting: Setting) -> None:
        super().prepare(layer, setting)
        colour = setting.style.colour(layer.colour)
        self.fill.setBrush(faded(colour, BAND_OPACITY))
        self.fill.setVisible(not layer.bars)
        self._pen = setting.style.pen(faded(colour, 0.8), width=1)
        self.whiskers.setVisible(layer.bars)

    def move(self, layer: Band) -> None:
        known = np.isfinite(layer.x + layer.low + layer.high)
        x, low, high = layer.x[known], layer.low[known], layer.high[known]
        if layer.bars:
            beam = self.setting.across(6)
            self.whiskers.setData(x=x, y=(low + high) / 2, height=high - low, beam=beam, pen=self._pen)
        else:
            self.fill.setData(np.append(x, x[::-1]), np.append(low, high[::-1]))


class RuleItems(LayerItems):
    def __init__(self, area: pg.ViewBox) -> None:
        self.line = Curve()
        self.label = pg.TextItem()  # which shows plain text
        super().__init__(area, self.line, self.label)

    def prepare(self, layer: Rule, setting: Setting) -> None:
        super().prepare(layer, setting)
        style = setting.style
        x = setting.x
        y = setting.y
        at = layer.at
        if layer.kind == "horizontal":
            ends = [x.low, x.high], [at, at]
            spot, anchor = (x.low, at), (0, 0.9 if at + setting.up(style.line) < y.high else 0.1)
        elif layer.kind == "vertical":
            ends = ([at, at], [y.low, y.high])
            fits = at + setting.across(style.width(layer.label) + 12) < x.high
            spot, anchor = (at + setting.across(5 if fits else -5), y.high), (0 if fits else 1, 0.2)
        else:
            ends = ([max(x.low, y.low), min(x.high, y.high)],) * 2
            spot, anchor = (ends[0][1] - setting.across(style.line), ends[0][1]), (1, 0.2)
        self.line.setData(*map(np.array, ends), pen=setting.style.pen(faded(style.muted, 0.8), dashed=True, width=1.3))
        self.line.show()
        self.label.setVisible(bool(layer.label) and bool(np.isfinite(at)))
        if self.label.isVisible():
            self.label.setFont(style.font)
            self.label.setText(layer.label, style.muted)
            self.label.setAnchor(anchor)
            self.label.setPos(*spot)


class RugItems(LayerItems):
    def __init__(self, area: pg.ViewBox) -> None:
        self.strip = pg.ImageItem(axisOrder="row-major")
        super().__init__(area, self.strip)

    def prepare(self, layer: Rug, setting: Setting) -> None:
        box = QRectF(setting.bounds)
        box.setHeight(setting.up(RUG_HEIGHT))
        show_pixels(self.strip, rgb(setting.style.muted), rug_opacity(layer, setting.x)[None], box)


def show_pixels(image: pg.ImageItem, colours: Any, opacity: Floats, box: QRectF) -> None:
    """`colours` is one red, green and blue, or has them for each pixel."""
    pixels = np.empty((*opacity.shape, 4), np.uint8)
    pixels[..., :3] = colours
    pixels[..., 3] = 255 * opacity
    image.setImage(pixels, autoLevels=False)
    image.setRect(box)
    image.show()
