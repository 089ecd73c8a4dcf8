"""The frame of labelled axes around a plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from ppr.figures.axis import Axis
from ppr_gui.plots.canvas import RIGHT, Sheet, halves

SLANT = math.sqrt(0.5)  # the part of its length that a name at 45 degrees reaches down, and across


@dataclass(frozen=True)
class Ruler:
    """An axis as it is shown: with a label, and with ticks at round numbers, whole numbers or names."""

    axis: Axis
    label: str = ""
    whole: bool = False
    names: Sequence[str] = ()

    def part(self, values: Any) -> Any:
        """0 at the low end, 1 at the high end."""
        return self.axis.place(values, 0, 1)

    def ticks(self, room: float) -> list[tuple[float, str]]:
        """Values and their text, where there is room for so many. Never a lone tick, which gives no scale."""
        if self.names:
            named = [(float(i), name) for i, name in enumerate(self.names) if 0 <= self.part(i) <= 1]
            return named[:: max(1, math.ceil(len(named) / max(room, 2)))]
        most = max(round(room if self.whole else min(room, 3.2 * math.sqrt(max(room, 0)))), 3)
        ticks = self.axis.ticks(most, self.whole)
        return list((ticks if len(ticks) > 1 else self.axis.ticks(2 * most, self.whole)).items())

    def zoomed(self, part: float, factor: float) -> "Ruler":
        """Stretched by `factor`, around a point that is this part of the way along."""
        low, high = self.axis.low, self.axis.high
        still = low + part * (high - low)
        axis = replace(self.axis, low=still + factor * (low - still), high=still + factor * (high - still))
        return replace(self, axis=axis)


@dataclass(frozen=True)
class Frame:
    """Two rulers laid over a rectangle of pixels."""

    area: QRectF
    x: Ruler
    y: Ruler

    def across(self, x: Any) -> Any:
        return self.x.axis.place(x, self.area.left(), self.area.right())

    def down(self, y: Any) -> Any:
        return self.y.axis.place(y, self.area.bottom(), self.area.top())


def hairline(sheet: Sheet, line: QLineF, colour: QColor) -> None:
    """A level or upright line on whole pixels, so that it is sharp."""
    painter = sheet.painter
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(QPen(colour, 0))
    painter.drawLine(line)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def draw_axes(sheet: Sheet, box: QRectF, x: Ruler, y: Ruler) -> Frame:
    """Draw the grid, ticks and labels within `box`, and return the frame that is left for the data."""
    ink, line = sheet.ink, sheet.ink.line
    widest = max(map(ink.width, x.names), default=0)
    crowded = bool(x.names) and (widest + 6) * len(x.names) > box.width() - 70
    depth = min(SLANT * widest + line / 2, 0.4 * box.height()) if crowded else line
    if crowded and box.height() < 12 * line:  # the names need the room more, and the title says what they are
        x = replace(x, label="")
    area = box.adjusted(0, line / 2, -8, -(depth + 3) - (line + 3) * bool(x.label))
    ticks = y.ticks(area.height() / (2 * line))
    # The least width keeps the plot still while an animation changes its ticks.
    gutter = max([ink.width("\N{MINUS SIGN}0.0"), *(ink.width(text) for _, text in ticks)])
    labels = halves(y.label) if ink.width(y.label) > box.height() else [y.label] * bool(y.label)
    area.setLeft(box.left() + gutter + 6 + line * len(labels) + 3 * bool(labels))
    frame = Frame(area, x, y)
    for value, text in ticks:
        level = frame.down(value)
        hairline(sheet, QLineF(area.left(), level, area.right(), level), ink.grid)
        sheet.text(QRectF(area.left() - gutter - 6, level - line / 2, gutter, line), text, RIGHT)
    middle = area.center().y() if max(map(ink.width, labels), default=0) <= area.height() else box.center().y()
    for i, text in enumerate(labels):
        sheet.text_at(QPointF(box.left() + (i + 0.5) * line, middle), text, box.height(), -90)
    draw_x_axis(sheet, frame, box, depth if crowded else 0)
    return frame


def draw_x_axis(sheet: Sheet, frame: Frame, box: QRectF, slant_depth: float = 0) -> None:
    """With a `slant_depth`, ticks are slanted, and reach that far below the axis."""
    ink, line, area, ruler = sheet.ink, sheet.ink.line, frame.area, frame.x
    widest = max((ink.width(text) for _, text in ruler.ticks(5)), default=0)
    pitch = line if ruler.names else widest + (14 if ruler.whole else 19)
    ticks = ruler.ticks(area.width() / pitch)
    if not ruler.names and len(ticks) > 2 and frame.across(ticks[1][0]) - frame.across(ticks[0][0]) < widest + 4:
        ticks = ticks[::2]
    hairline(sheet, QLineF(area.bottomLeft(), area.bottomRight()), ink.edge)
    for value, text in ticks:
        at, width, top = frame.across(value), ink.width(text), area.bottom() + 3
        hairline(sheet, QLineF(at, area.bottom(), at, area.bottom() + 3), ink.edge)
        if slant_depth:
            width = min(width, (slant_depth - line / 2) / SLANT, (at - box.left()) / SLANT)
            sheet.text_at(QPointF(at - SLANT * width / 2, top + 4 + SLANT * width / 2), text, width, -45)
        else:
            sheet.text(QRectF(min(at - width / 2, box.right() - width), top, width, line), text)
    under = area if ink.width(ruler.label) <= area.width() else box
    sheet.text(QRectF(under.left(), area.bottom() + (slant_depth or line) + 5, under.width(), line), ruler.label)
