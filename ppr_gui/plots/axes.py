"""Ranges, ticks, and the frame of labelled axes around a plot."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPen

from ppr.arrays import Floats
from ppr_gui.plots.canvas import RIGHT, Sheet

Span = tuple[float, float]
Ticks = list[tuple[float, str]]


def span(arrays: Iterable[Any], margin: float = 0.05) -> Span:
    """A range that holds every finite value, with a margin. It is never empty."""
    finite = [values[np.isfinite(values)] for values in (np.asarray(array, dtype=float) for array in arrays)]
    ends = [end for values in finite if values.size for end in (float(values.min()), float(values.max()))] or [0, 1]
    low, high = min(ends), max(ends)
    pad = margin * (high - low) if high - low > 1e-12 * abs(high) else 0.1 * abs(high) or 1.0
    return low - pad, high + pad


@dataclass(frozen=True)
class Axis:
    """With `log`, the ends and the ticks' positions are powers of ten."""

    low: float
    high: float
    label: str = ""
    log: bool = False
    whole: bool = False
    names: Sequence[str] = ()

    def part(self, values: Any) -> Any:
        """0 at the low end, 1 at the high end."""
        return (values - self.low) / (self.high - self.low)

    def ticks(self, most: float) -> Ticks:
        """About `most` round values at most, with their text."""
        most = max(most if self.whole or self.names else min(most, 3.2 * math.sqrt(most)), 2.5)
        if self.names:
            named = [(float(i), name) for i, name in enumerate(self.names) if self.low <= i <= self.high]
            return named[:: max(1, math.ceil(len(named) / most))]
        if not self.log:
            return _round_ticks(self.low, self.high, most, self.whole)
        if self.high - self.low < 1:
            ticks = _round_ticks(10**self.low, 10**self.high, most, self.whole)
            return [(math.log10(value), text) for value, text in ticks if value > 0]
        leads = (1, 2, 5) if 3 * (self.high - self.low) <= most else (1,)
        values = [lead * 10.0**p for p in range(math.floor(self.low), math.ceil(self.high) + 1) for lead in leads]
        ticks = [(math.log10(v), f"{v:,g}") for v in values if self.low <= math.log10(v) <= self.high]
        return ticks[:: max(1, math.ceil(len(ticks) / most))]


def _round_ticks(low: float, high: float, most: float, whole: bool) -> Ticks:
    least = max((high - low) / most, float(whole))
    power = math.floor(math.log10(least))
    step = next(lead * 10.0**power for lead in (1, 2, 5, 10) if lead * 10.0**power >= least)
    values = [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
    if len(values) < 2 and least > whole:
        return _round_ticks(low, high, 1.5 * most, whole)
    places, top = -math.floor(math.log10(step) + 1e-9), max(abs(low), abs(high))
    form = f",.{max(places, 0)}f" if 1e-4 <= top < 1e7 else f".{max(1, math.floor(math.log10(top)) + places + 1)}g"
    return [(value, format(value, form).replace("-", "\N{MINUS SIGN}")) for value in values]


@dataclass(frozen=True)
class Frame:
    """Two axes laid over a rectangle of pixels."""

    area: QRectF
    x: Axis
    y: Axis

    def across(self, x: Any) -> Any:
        return self.area.left() + self.area.width() * self.x.part(log_values(x) if self.x.log else x)

    def down(self, y: Any) -> Any:
        return self.area.bottom() - self.area.height() * self.y.part(y)


def log_values(x: Any) -> Floats:
    """Powers of ten, with a gap for what has none."""
    return np.log10(np.where(np.asarray(x) > 0, x, np.nan))


def hairline(sheet: Sheet, line: QLineF, pen: QPen) -> None:
    """A level or upright line on whole pixels, so that it is sharp."""
    painter = sheet.painter
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(pen)
    painter.drawLine(line)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def draw_axes(sheet: Sheet, box: QRectF, x: Axis, y: Axis) -> Frame:
    """Draw the grid, ticks and labels within `box`, and return the frame that is left for the data."""
    ink, line = sheet.ink, sheet.ink.line
    area = box.adjusted(0, line / 2, -8, -(line + 3) * (2 if x.label else 1))
    ticks = y.ticks(area.height() / (2 * line))
    # The least width keeps the plot still while an animation changes its ticks.
    gutter = max([ink.width("\N{MINUS SIGN}0.0"), *(ink.width(text) for _, text in ticks)])
    area.setLeft(box.left() + gutter + 6 + (line + 3 if y.label else 0))
    frame = Frame(area, x, y)
    for value, text in ticks:
        level = frame.down(value)
        hairline(sheet, QLineF(area.left(), level, area.right(), level), QPen(ink.grid))
        sheet.text(QRectF(area.left() - gutter - 6, level - line / 2, gutter, line), text, RIGHT)
    if y.label:
        middle = area.center().y() if ink.width(y.label) <= area.height() else box.center().y()
        sheet.text_at(QPointF(box.left() + line / 2, middle), y.label, box.height(), -90)
    draw_x_axis(sheet, frame, box)
    return frame


def draw_x_axis(sheet: Sheet, frame: Frame, box: QRectF) -> None:
    ink, line, area, axis = sheet.ink, sheet.ink.line, frame.area, frame.x
    widest = max((ink.width(text) for _, text in axis.ticks(5)), default=0)
    ticks = axis.ticks(area.width() / (min(widest + 6, 52) if axis.names else widest + (14 if axis.whole else 19)))
    room = area.width() / max(len(ticks), 1) - 4 if axis.names else area.width()
    hairline(sheet, QLineF(area.bottomLeft(), area.bottomRight()), QPen(ink.edge))
    for value, text in ticks:
        at, width = area.left() + area.width() * axis.part(value), min(ink.width(text), room)
        hairline(sheet, QLineF(at, area.bottom(), at, area.bottom() + 3), QPen(ink.edge))
        sheet.text(QRectF(min(at - width / 2, box.right() - width), area.bottom() + 3, width, line), text)
    under = area if ink.width(axis.label) <= area.width() else box
    sheet.text(QRectF(under.left(), area.bottom() + line + 5, under.width(), line), axis.label)
