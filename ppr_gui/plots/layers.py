"""Painting a chart's layers onto its frame."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPen, QPixmap

from ppr.arrays import Floats
from ppr.figures import Band, Layer, Line, Points, Rug, Rule
from ppr_gui.plots.axes import Frame
from ppr_gui.plots.canvas import LEFT, RIGHT, Sheet
from ppr_gui.plots.ink import faded

CROWD = 2000  # more points than this are drawn as a density
DENSITY_POINTS = 100_000
FEW = 60
CELL = 3  # the side of a density cell, in pixels


def thinned(layer: Layer) -> Layer:
    """Enough of a huge scatter to draw its density, and every point that lies beyond that sample."""
    if not isinstance(layer, Points) or len(layer.x) < 2 * DENSITY_POINTS:
        return layer
    step, keep = len(layer.x) // DENSITY_POINTS, np.zeros(len(layer.x), bool)
    keep[::step] = True
    for values in (layer.x, layer.y):
        keep |= (values < np.fmin.reduce(values[::step])) | (values > np.fmax.reduce(values[::step]))
    at = np.flatnonzero(keep)
    return replace(layer, x=layer.x[at], y=layer.y[at], rows=None if layer.rows is None else layer.rows[at])


def _are_markers(layer: Layer) -> bool:
    """A few coloured points that stand for no rows are marks on a line, not data under it."""
    return isinstance(layer, Points) and layer.rows is None and layer.colour is not None and len(layer.x) < FEW


def in_drawing_order(layers: Sequence[Layer]) -> list[Layer]:
    return sorted(layers, key=lambda layer: (_are_markers(layer), (Rug, Points, Band, Rule, Line).index(type(layer))))


def draw_layer(sheet: Sheet, frame: Frame, layer: Layer) -> None:
    match layer:
        case Line():
            _line(sheet, frame, layer)
        case Points():
            x, y = frame.across(layer.x), frame.down(layer.y)
            draw_points(sheet, frame, x, y, sheet.ink.colour(layer.colour), solid=_are_markers(layer))
        case Band():
            _band(sheet, frame, layer)
        case Rule():
            _rule(sheet, frame, layer)


def line_pen(colour: QColor, dashed: bool = False, width: float = 2.0) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(colour, 0.75 * width if dashed else width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def draw_points(sheet: Sheet, frame: Frame, x: Floats, y: Floats, colour: QColor, solid: bool = False) -> None:
    """Points given in pixels."""
    area, count = frame.area, len(x)
    inside = (x >= area.left()) & (x <= area.right()) & (y >= area.top()) & (y <= area.bottom())
    x, y = x[inside], y[inside]
    if len(x) > CROWD:
        _density(sheet.painter, area, x, y, colour)
    elif len(x):
        crowding = count / max(area.width() * area.height(), 1)
        size = 6.0 if count < 25 else 4.5 if crowding < 0.006 else 3.5
        opacity = 1.0 if solid else 0.8 if count < FEW else 0.5 if crowding < 0.006 else 0.36
        dots(sheet.painter, x, y, faded(colour, opacity), size)


def dots(painter: QPainter, x: Floats, y: Floats, colour: QColor, size: float) -> None:
    pen = line_pen(colour, width=size)
    if len(x) < FEW or painter.paintEngine().type() != QPaintEngine.Type.Raster:
        painter.setPen(pen)
        for point in zip(x, y, strict=True):
            painter.drawPoint(QPointF(*point))
        return
    # Stamping one picture of a dot is over ten times as fast as drawing each.
    ratio = painter.device().devicePixelRatioF()
    side = int(size * ratio) + 2
    stamp = QPixmap(side, side)
    stamp.fill(Qt.GlobalColor.transparent)
    with QPainter(stamp) as maker:
        maker.setRenderHint(QPainter.RenderHint.Antialiasing)
        maker.setPen(line_pen(colour, width=size * ratio))
        maker.drawPoint(QPointF(side / 2, side / 2))
    stamps = PrimitiveArray(QPainter.PixmapFragment, 10)
    stamps.resize(len(x))
    fields = stamps.ndarray()
    fields[:] = 0, 0, 0, 0, side, side, 1 / ratio, 1 / ratio, 0, 1
    fields[:, 0], fields[:, 1] = x, y
    painter.drawPixmapFragments(*stamps.drawargs(), stamp)  # type: ignore[call-arg]


def _density(painter: QPainter, area: QRectF, x: Floats, y: Floats, colour: QColor) -> None:
    columns, rows = int(area.width() / CELL) + 1, int(area.height() / CELL) + 1
    cells = ((y - area.top()) / CELL).astype(np.intp) * columns + ((x - area.left()) / CELL).astype(np.intp)
    counts = np.bincount(cells, minlength=rows * columns).reshape(rows, columns)
    pixels = np.empty((rows, columns, 4), np.uint8)
    pixels[:] = colour.red(), colour.green(), colour.blue(), 0
    # A lone point stays visible however crowded the rest is.
    pixels[..., 3] = (counts > 0) * (60 + 160 * np.log(np.maximum(counts, 1)) / np.log(max(counts.max(), 4)))
    draw_pixels(painter, QRectF(area.left(), area.top(), columns * CELL, rows * CELL), pixels)


def draw_pixels(painter: QPainter, box: QRectF, rgba: np.ndarray) -> None:
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(box, pg.functions.ndarray_to_qimage(np.ascontiguousarray(rgba), QImage.Format.Format_RGBA8888))


def _line(sheet: Sheet, frame: Frame, line: Line) -> None:
    x, y, colour = frame.across(line.x), frame.down(line.y), sheet.ink.colour(line.colour)
    if len(x) > CROWD:  # stroking is slow, and points within one pixel add nothing
        moved = np.r_[True, (np.diff(np.round(x)) != 0) | (np.diff(np.round(y)) != 0)]
        x, y = x[moved], y[moved]
    sheet.painter.strokePath(pg.arrayToQPath(x, y, connect="finite"), line_pen(colour, line.dashed))
    if line.markers or (len(x) and (x == x[0]).all()):
        known = np.isfinite(x) & np.isfinite(y)
        dots(sheet.painter, x[known], y[known], colour, 6.5 if len(x) < frame.area.width() / 10 else 4)


def _band(sheet: Sheet, frame: Frame, band: Band) -> None:
    x, low, high = frame.across(band.x), frame.down(band.low), frame.down(band.high)
    known = np.isfinite([x, low, high]).all(axis=0)
    x, low, high, colour = x[known], low[known], high[known], sheet.ink.colour(band.colour)
    if band.bars:
        sheet.painter.setPen(QPen(faded(colour, 0.7), 1.2))
        for at, a, b in zip(x, low, high, strict=True):
            sheet.painter.drawLines([QLineF(at, a, at, b), QLineF(at - 3, a, at + 3, a), QLineF(at - 3, b, at + 3, b)])
    else:
        sheet.painter.fillPath(pg.arrayToQPath(np.r_[x, x[::-1]], np.r_[low, high[::-1]]), faded(colour, 0.24))


def _rule(sheet: Sheet, frame: Frame, rule: Rule) -> None:
    area, height, width = frame.area, sheet.ink.line, sheet.ink.width(rule.label)
    if not np.isfinite(rule.at):
        return
    if rule.kind == "horizontal":
        y = frame.down(rule.at)
        line = QLineF(area.left(), y, area.right(), y)
        box, align = QRectF(area.left() + 4, y - height * (y - height > area.top()), area.width() - 4, height), LEFT
    elif rule.kind == "vertical":
        x = float(frame.across(rule.at))
        line = QLineF(x, area.top(), x, area.bottom())
        box, align = QRectF(x + 9 if x + 9 + width < area.right() else x - 9 - width, area.top(), width, height), LEFT
    else:
        low, high = max(frame.x.axis.low, frame.y.axis.low), min(frame.x.axis.high, frame.y.axis.high)
        line = QLineF(frame.across(low), frame.down(low), frame.across(high), frame.down(high))
        box, align = QRectF(line.x2() - width - 2 * height, line.y2(), width, height), RIGHT
    sheet.painter.setPen(QPen(faded(sheet.ink.muted, 0.8), 1, Qt.PenStyle.DashLine))
    sheet.painter.drawLine(line)
    sheet.text(box, rule.label, align)
