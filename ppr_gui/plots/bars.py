"""Named horizontal bars."""

from math import isfinite

import numpy as np
from PySide6.QtCore import QLineF, QRectF, QSize, Qt
from PySide6.QtGui import QPen

from ppr.arrays import Floats
from ppr.figures import Bars, show
from ppr.figures.axis import Axis
from ppr_gui.plots.axes import Frame, Ruler, draw_x_axis, hairline
from ppr_gui.plots.canvas import LEFT, RIGHT, Canvas, Sheet
from ppr_gui.plots.ink import faded, ink_of
from ppr_gui.plots.layers import dots

TIGHT = 150  # in this few pixels, values are left to the tooltips


class BarsCanvas(Canvas[Bars]):
    """Shows as many bars as fit, from the first, and counts the rest."""

    def __init__(self, loadings: bool = False) -> None:
        """`loadings` are drawn tightly, around zero and without an axis, and the largest are those shown."""
        super().__init__()
        self._loadings = loadings

    def set_block(self, block: Bars) -> None:
        super().set_block(block)
        pairs = zip(block.names[:10], block.values, strict=False)
        self.setAccessibleDescription(", ".join(f"{name} {show(float(value))}" for name, value in pairs))
        if not self._loadings:
            self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(300, int((ink_of(self).line + 7) * (2.5 + len(self.block.names if self.block else ()))))

    def draw(self, sheet: Sheet, block: Bars) -> None:
        ink, line, box, total = sheet.ink, sheet.ink.line, QRectF(self.rect()), len(block.names)
        room = box.height() - (line + 2 if self._loadings else 2 * line + 6)
        order = np.argsort(-np.abs(block.values), kind="stable") if self._loadings else np.arange(total)
        shown = sorted(order[: max(int(room / line), 0)].tolist())
        pitch = min(room / max(len(shown), 1), line + (4 if self._loadings else 22))
        if self._loadings and shown:
            self._caption(sheet, block, len(shown), QRectF(0, pitch * len(shown) + 2, box.width(), line))
            if max(map(ink.width, block.names)) > (0.7 if box.width() > TIGHT else 0.5) * box.width():
                return _draw_behind_names(sheet, block, shown, box.width(), pitch)
        texts = self._numbers(block.values) if box.width() > TIGHT else [""] * total
        numbers = max([ink.width("\N{MINUS SIGN}0.00"), *(ink.width(texts[i]) for i in shown)]) + 8
        names = min(max((ink.width(block.names[i]) for i in shown), default=0) + 8, 0.56 * box.width())
        area = QRectF(names, 0, max(box.width() - names - numbers * any(texts), 1), pitch * len(shown))
        frame = Frame(area, self._ruler(block, len(shown)), Ruler(Axis(0, 1)))
        if not self._loadings:
            draw_x_axis(sheet, frame, box)
        zero, ends = float(frame.across(0)), frame.across(block.values).tolist()
        hairline(sheet, QLineF(zero, 0, zero, area.bottom()), ink.muted if block.dots else ink.edge)
        for place, i in enumerate(shown):
            row = QRectF(0, place * pitch, box.width(), pitch)
            sheet.tips.append((row, f"{block.names[i]}: {show(float(block.values[i]))}"))
            sheet.text(QRectF(0, row.top(), names - 8, pitch), block.names[i], RIGHT, ink.text)
            sheet.text(row, texts[i], RIGHT)
            if isfinite(ends[i]):
                _draw_bar(sheet, block, row, zero, ends[i])
            if block.low is not None and block.high is not None:
                _draw_whisker(sheet, block, row, frame.across([block.low[i], block.high[i]]))

    def _caption(self, sheet: Sheet, bars: Bars, count: int, box: QRectF) -> None:
        whole = bars.label if count == len(bars.names) else f"Largest {count} standardised loadings"
        short = "Largest loadings" if "largest" in whole.lower() else "Loadings"
        sheet.text(box, whole if sheet.ink.width(whole) <= box.width() else short)

    def _numbers(self, values: Floats) -> list[str]:
        """With the same decimals, so that they line up."""
        largest = np.abs(values[np.isfinite(values)]).max(initial=0) or 1.0
        places = 2 if self._loadings else max(2 - int(np.floor(np.log10(largest))), 0)
        texts = [f"{value:z,.{places}f}" if places < 7 and largest < 1e9 else show(value) for value in values.tolist()]
        return [text.replace("-", "\N{MINUS SIGN}").replace("nan", "") for text in texts]

    def _ruler(self, bars: Bars, count: int) -> Ruler:
        if self._loadings:
            return Ruler(Axis(-_reach(bars), _reach(bars)))
        label = bars.label if count == len(bars.names) else f"{bars.label}, first {count} only"
        whiskers = [end for end in (bars.low, bars.high) if end is not None]
        return Ruler(Axis.around([0, bars.values, *whiskers], 0.02), label)


def _reach(bars: Bars) -> float:
    return max(1.05 * float(np.abs(bars.values).max(initial=0)), 1e-3)


def _draw_behind_names(sheet: Sheet, bars: Bars, shown: list[int], width: float, pitch: float) -> None:
    """With no room for both side by side, each name lies on a bar of its size, after its sign."""
    ink, scale = sheet.ink, width / _reach(bars)
    for place, i in enumerate(shown):
        row, value = QRectF(0, place * pitch, width, pitch), float(bars.values[i])
        sheet.tips.append((row, f"{bars.names[i]}: {show(value)}"))
        sheet.painter.fillRect(QRectF(0, row.top(), abs(value) * scale, pitch - 1), faded(ink.colour(bars.colour), 0.3))
        sheet.text(QRectF(1, row.top(), 10, pitch), "\N{MINUS SIGN}" if value < 0 else "+", colour=ink.text)
        sheet.text(row.adjusted(13, 0, 0, 0), bars.names[i], LEFT, ink.text)


def _draw_bar(sheet: Sheet, bars: Bars, row: QRectF, zero: float, end: float) -> None:
    painter, colour, middle = sheet.painter, sheet.ink.colour(bars.colour), row.center().y()
    if bars.dots:
        return dots(painter, np.array([end]), np.array([middle]), colour, 8)
    thickness = min(0.62 * row.height(), 16)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(faded(colour, 0.9))
    painter.drawRoundedRect(QRectF(min(zero, end), middle - thickness / 2, abs(end - zero), thickness), 2, 2)


def _draw_whisker(sheet: Sheet, bars: Bars, row: QRectF, ends: Floats) -> None:
    if np.isfinite(ends).all():
        middle = row.center().y()
        sheet.painter.setPen(QPen(sheet.ink.colour(bars.colour), 1.6) if bars.dots else QPen(sheet.ink.text, 1))
        caps = [QLineF(x, middle - 3, x, middle + 3) for x in ends]
        sheet.painter.drawLines([QLineF(ends[0], middle, ends[1], middle), *caps])
