"""Named horizontal bars."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, QSize, Qt
from PySide6.QtGui import QPen

from ppr.figures import Bars, show
from ppr_gui.plots.axes import Axis, Frame, draw_x_axis, hairline, span
from ppr_gui.plots.canvas import LEFT, RIGHT, Canvas, Sheet
from ppr_gui.plots.ink import Ink, faded
from ppr_gui.plots.layers import dots


class BarsCanvas(Canvas[Bars]):
    """Shows as many bars as fit, from the first, and counts the rest."""

    def __init__(self, loadings: bool = False) -> None:
        """`loadings` lie between -1 and 1, so they share that scale and are drawn tightly, without an axis."""
        super().__init__()
        self._loadings = loadings

    def set_block(self, block: Bars) -> None:
        super().set_block(block)
        pairs = zip(block.names[:10], block.values, strict=False)
        self.setAccessibleDescription(", ".join(f"{name} {show(float(value))}" for name, value in pairs))
        if not self._loadings:
            self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(300, int((Ink(self).line + 7) * (2.5 + len(self.block.names if self.block else ()))))

    def draw(self, sheet: Sheet, block: Bars) -> None:
        ink, line, box, total = sheet.ink, sheet.ink.line, QRectF(self.rect()), len(block.names)
        room = box.height() - (line + 2 if self._loadings else 2 * line + 6)
        count = max(0, min(total, int(room / line)))
        pitch = min(room / max(count, 1), line + (4 if self._loadings else 14))
        texts = [self._number(float(value)) for value in block.values[:count]]
        numbers = max(map(ink.width, ["\N{MINUS SIGN}0.00", *texts])) + 8
        names = min(max(map(ink.width, block.names[:count]), default=0) + 8, 0.5 * box.width())
        area = QRectF(names, 0, max(box.width() - names - numbers, 1), pitch * count)
        frame = Frame(area, self._axis(block), Axis(0, 1))
        more = f"largest {count} of {total:,}" if self._loadings else f"first {count} of {total:,}"
        label = block.label if count == total else f"{block.label} ({more})"
        if self._loadings:
            sheet.text(QRectF(0, area.bottom() + 2, box.width(), line), label)
        else:
            draw_x_axis(sheet, Frame(area, Axis(frame.x.low, frame.x.high, label), frame.y), box)
        hairline(sheet, QLineF(frame.across(0), 0, frame.across(0), area.bottom()), QPen(ink.edge))
        for i in range(count):
            row = QRectF(0, i * pitch, box.width(), pitch)
            sheet.tips.append((row, f"{block.names[i]}: {show(float(block.values[i]))}"))
            sheet.text(QRectF(0, row.top(), names - 8, pitch), block.names[i], RIGHT, ink.text)
            sheet.text(row, texts[i], RIGHT)
            self._bar(sheet, frame, block, i, row)
        if not total:
            sheet.text(QRectF(0, 0, box.width(), line), "Nothing to show", LEFT)

    def _number(self, value: float) -> str:
        return (f"{value:.2f}" if self._loadings else show(value)).replace("-", "\N{MINUS SIGN}")

    def _axis(self, bars: Bars) -> Axis:
        if self._loadings:
            return Axis(-1, 1)
        return Axis(*span([[0], bars.values, *(end for end in (bars.low, bars.high) if end is not None)], 0.02))

    def _bar(self, sheet: Sheet, frame: Frame, bars: Bars, i: int, row: QRectF) -> None:
        painter, colour, middle = sheet.painter, sheet.ink.colour(bars.colour), row.center().y()
        zero, end, thickness = frame.across(0), frame.across(bars.values[i]), min(0.62 * row.height(), 16)
        if not np.isfinite(end):
            return
        if bars.dots:
            dots(painter, np.array([end]), np.array([middle]), colour, 8)
        else:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faded(colour, 0.9))
            painter.drawRoundedRect(QRectF(min(zero, end), middle - thickness / 2, abs(end - zero), thickness), 2, 2)
        if bars.low is not None and bars.high is not None and np.isfinite(bars.low[i] + bars.high[i]):
            low, high = frame.across(bars.low[i]), frame.across(bars.high[i])
            painter.setPen(QPen(colour if bars.dots else sheet.ink.text, 1.6 if bars.dots else 1))
            ends = [QLineF(x, middle - 3, x, middle + 3) for x in (low, high)]
            painter.drawLines([QLineF(low, middle, high, middle), *ends])
