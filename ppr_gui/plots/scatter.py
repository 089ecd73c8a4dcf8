"""A layer of points: dots while they are few and a density when they crowd, with the selected ones on top."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from ppr.arrays import Floats, Ints
from ppr.figures import Points, style
from ppr_gui.plots.items import Dots
from ppr_gui.plots.layers import LayerItems, Setting, show_pixels
from ppr_gui.plots.style import faded, rgb

DENSITY_POINTS = 100_000  # more would not change the picture
CELL = 3  # the side of a density's cell, in pixels
DIMMED = 0.4  # the opacity of the rest, while some rows are selected
ABOVE_ALL = 1000
CLEAR = QColor(0, 0, 0, 0)


def has_rows(points: Points) -> bool:
    return points.rows is not None or len(points.members) > 0


def rows_at(points: Points, at: Ints) -> Ints:
    """The table rows that these of the points stand for."""
    if points.rows is not None:
        return points.rows[at]
    return np.concatenate([np.empty(0, int), *(points.members[i] for i in at.tolist())])


class Box(NamedTuple):
    left: float
    right: float
    low: float
    high: float

    def rows_of(self, points: Points) -> Ints:
        inside = (points.x >= self.left) & (points.x <= self.right) & (points.y >= self.low) & (points.y <= self.high)
        return rows_at(points, np.flatnonzero(inside))


def _positions_of(points: Points, rows: Ints) -> tuple[Ints, Floats | None]:
    """The points that stand for these rows and, for means of groups, the share of each group that is among them."""
    if points.rows is not None:
        return np.flatnonzero(np.isin(points.rows, rows, kind="table")), None
    sizes = np.array([len(group) for group in points.members])
    groups = np.repeat(np.arange(len(sizes)), sizes)
    counts = np.bincount(groups[np.isin(np.concatenate(points.members), rows, kind="table")], minlength=len(sizes))
    at = np.flatnonzero(counts)
    return at, counts[at] / sizes[at]


def _in_sight(points: Points, setting: Setting, among: Ints | None = None) -> Ints:
    """Enough of the points in sight to draw their density, and every one that lies beyond that sample."""
    x, y = (points.x, points.y) if among is None else (points.x[among], points.y[among])
    keep = (x >= setting.x.low) & (x <= setting.x.high) & (y >= setting.y.low) & (y <= setting.y.high)
    if (step := np.count_nonzero(keep) // DENSITY_POINTS) > 1:
        sampled = np.zeros(len(x), bool)
        sampled[::step] = True
        for values in (x, y):
            sampled |= (values < np.fmin.reduce(values[::step])) | (values > np.fmax.reduce(values[::step]))
        keep &= sampled
    return np.flatnonzero(keep) if among is None else among[keep]


class _Cloud:
    """Some of a layer's points."""

    def __init__(self) -> None:
        self.dots, self.density = Dots(), pg.ImageItem(axisOrder="row-major")

    def prepare(
        self, at: Ints, setting: Setting, dots: style.Dots, colours: Sequence[QColor], codes: Ints | None
    ) -> None:
        self._at = at
        self._setting = setting
        self._codes = codes
        self._rgb = np.array([rgb(colour) for colour in colours], np.uint8)
        if len(at) > style.CROWD:
            self.dots.hide()
        else:
            self.density.hide()
            self.dots.dress(len(at), dots.size, [faded(c, dots.opacity * c.alphaF()) for c in colours], codes)

    def move(self, points: Points) -> None:
        x = points.x[self._at]
        y = points.y[self._at]
        setting = self._setting
        if len(x) <= style.CROWD:
            return self.dots.move(x, y)
        columns, rows = int(setting.width / CELL) + 1, int(setting.height / CELL) + 1
        across, up = setting.x.place(x, 0, columns - 1e-6), setting.y.place(y, 0, rows - 1e-6)
        inside = (across >= 0) & (across < columns) & (up >= 0) & (up < rows)  # a moving point may not be
        cells = up[inside].astype(np.intp) * columns + across[inside].astype(np.intp)
        counts = np.bincount(cells, minlength=rows * columns).reshape(rows, columns)
        opacity = style.density_opacity(np.arange(counts.max() + 1))[counts]
        colours = self._rgb[0]
        if self._codes is not None:  # a cell takes the colour of one of its points, since a mixture would mean nothing
            codes = np.zeros(rows * columns, np.intp)
            codes[cells] = self._codes[inside]
            opacity = np.sqrt(opacity)
            colours = self._rgb[codes.reshape(rows, columns)]
        show_pixels(self.density, colours, opacity, setting.bounds)


class PointsItems(LayerItems):
    def __init__(self, area: pg.ViewBox) -> None:
        self.all = _Cloud()
        self.chosen = _Cloud()
        self.lone = Dots()
        self._rest = self.all.density, self.all.dots, self.lone
        super().__init__(area, *self._rest, self.chosen.density, self.chosen.dots)

    def prepare(self, layer: Points, setting: Setting) -> None:
        super().prepare(layer, setting)
        dots = style.dots_of(layer, setting.width * setting.height)
        count = len(layer.x)
        at = np.arange(count) if count <= style.CROWD else _in_sight(layer, setting)
        colours = [setting.style.colour(None if layer.marked else layer.colour)]  # a ring is emphasis enough
        codes = None
        if (colouring := setting.colouring) and has_rows(layer):
            colours = colouring.colours
            dots = style.Dots(dots.size + 0.5, max(dots.opacity, 0.75))
            if layer.rows is not None:
                codes = colouring.codes(layer.rows[at])
            else:
                codes = np.array(
                    [np.bincount(colouring.codes(layer.members[i])).argmax() for i in at.tolist()], np.intp
                )
        self.all.prepare(at, setting, dots, colours, codes)
        self._prepare_lone(layer, at, colours, codes)
        self._prepare_chosen(layer, dots)

    def _prepare_lone(self, layer: Points, at: Ints, colours: Sequence[QColor], codes: Ints | None) -> None:
        """Marked points get a ring, and those far from all others a bolder dot."""
        if layer.marked:
            self._lone = at[: style.CROWD]
            return self.lone.dress(
                len(self._lone), style.RING, [CLEAR], rim=self.setting.style.pen(QColor(style.MARKED), width=1.5)
            )
        x, y = self.setting.x.place(layer.x[at], 0, 1), self.setting.y.place(layer.y[at], 0, 1)
        lone = style.lone_points(x, y) if len(layer.x) >= style.FEW else at[:0]
        self._lone = at[lone]
        bold = [faded(colour, style.LONE.opacity) for colour in colours]
        self.lone.dress(len(lone), style.LONE.size, bold, None if codes is None else codes[lone])

    def _prepare_chosen(self, layer: Points, dots: style.Dots) -> None:
        setting = self.setting
        linked = has_rows(layer) and len(self.setting.selected) > 0
        at, shares = _positions_of(layer, setting.selected) if linked else (np.empty(0, int), None)
        colours = [setting.style.text]
        codes = None
        size = dots.size + (2 if len(at) < style.FEW else 0)
        if shares is not None:  # a group is as dark as the share of it that is selected
            colours = [faded(setting.style.text, opacity) for opacity in (0.4, 0.6, 0.8, 1.0)]
            codes = np.ceil(shares * len(colours)).astype(int) - 1
        elif len(at) > style.CROWD:
            at = _in_sight(layer, setting, at)
        self.chosen.prepare(at, setting, style.Dots(size, 1.0), colours, codes)
        if len(at) < style.FEW:  # a few would be lost under a curve, whereas many would hide it
            self.chosen.dots.setZValue(ABOVE_ALL)
        for item in self._rest:
            item.setOpacity(DIMMED if linked and not layer.marked else 1.0)

    def move(self, layer: Points) -> None:
        self.all.move(layer)
        self.chosen.move(layer)
        self.lone.move(layer.x[self._lone], layer.y[self._lone])
