"""Named horizontal bars."""

from math import isfinite

import numpy as np
from PySide6.QtCore import QLineF, QRectF, QSize, Qt
from PySide6.QtGui import QPen

from ppr.arrays import Floats
from ppr.figures import Bars, show
from ppr.report.drawing.axis import Axis
from ppr_gui.plots.axes import Frame, Ruler, draw_x_axis, hairline
from ppr_gui.plots.canvas import RIGHT, Canvas, Sheet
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
        texts = self._numbers(block.values) if box.width() > TIGHT else [""] * total
        numbers = max([ink.width("\N{MINUS SIGN}0.00"), *(ink.width(texts[i]) for i in shown)]) + 8
        names = min(max((ink.width(block.names[i]) for i in shown), default=0) + 8, 0.56 * box.width())
        area = QRectF(names, 0, max(box.width() - names - numbers * any(texts), 1), pitch * len(shown))
        frame = Frame(area, self._ruler(block, len(shown)), Ruler(Axis(0, 1)))
        if self._loadings:
            captions = frame.x.label, "Largest loadings" if "largest" in frame.x.label.lower() else "Loadings"
            caption = next((text for text in captions if ink.width(text) <= box.width()), "")
            sheet.text(QRectF(0, area.bottom() + 2, box.width(), line), caption)
        else:
            draw_x_axis(sheet, frame, box)
        zero, ends = float(frame.across(0)), frame.across(block.values).tolist()
        hairline(sheet, QLineF(zero, 0, zero, area.bottom()), QPen(ink.edge))
        for place, i in enumerate(shown):
            row = QRectF(0, place * pitch, box.width(), pitch)
            sheet.tips.append((row, f"{block.names[i]}: {show(float(block.values[i]))}"))
            sheet.text(QRectF(0, row.top(), names - 8, pitch), block.names[i], RIGHT, ink.text)
            sheet.text(row, texts[i], RIGHT)
            if isfinite(ends[i]):
                _draw_bar(sheet, block, row, zero, ends[i])
            if block.low is not None and block.high is not None:
                _draw_whisker(sheet, block, row, frame.across([block.low[i], block.high[i]]))

    def _numbers(self, values: Floats) -> list[str]:
        """With the same decimals, so that they line up."""
        largest = np.abs(values[np.isfinite(values)]).max(initial=0) or 1.0
        places = 2 if self._loadings else max(2 - int(np.floor(np.log10(largest))), 0)
        texts = [f"{value:z,.{places}f}" if places < 7 and largest < 1e9 else show(value) for value in values.tolist()]
        return [text.replace("-", "\N{MINUS SIGN}").replace("nan", "") for text in texts]

    def _ruler(self, bars: Bars, count: int) -> Ruler:
        label = bars.label
        if count < len(bars.names):
            label = f"Largest {count} standardised loadings" if self._loadings else f"{label}, first {count} only"
        if self._loadings:
            reach = max(1.05 * float(np.abs(bars.values).max(initial=0)), 1e-3)
            return Ruler(Axis(-reach, reach), label)
        whiskers = [end for end in (bars.low, bars.high) if end is not None]
        return Ruler(Axis.around([0, bars.values, *whiskers], 0.02), label)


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
