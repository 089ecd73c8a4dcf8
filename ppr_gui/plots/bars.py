"""Named horizontal bars or dots."""

from itertools import compress
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QBrush

from ppr.arrays import Floats, Ints
from ppr.figures import Bars, show, show_as
from ppr.figures.axis import Axis, bars_axis
from ppr.figures.style import bar_colour, bar_texts, beside_texts
from ppr_gui.plots.axes import PlotAxis, Ticks, ticks_across
from ppr_gui.plots.items import Curve, Dots, Rectangles
from ppr_gui.plots.plot import Plot
from ppr_gui.plots.style import faded

# All in pixels.
TIGHT = 175  # in less than this, figures are left to the tooltips
LEAST_BARS = 44  # what the bars keep, however long their names
THICKEST = 16
DOT = 8
GAP = 8  # between columns
OVERLAP = 4  # an axis keeps its text this far from its edge


def by_row(texts: list[str]) -> Ticks:
    return [(-float(row), text) for row, text in enumerate(texts)]


class BarsPlot(Plot[Bars]):
    """Shows as many bars as fit, from the first, and counts the rest. Row k is at height -k."""

    row_picked = Signal(int)
    leading = 22  # the most pixels between rows of text
    caps = 6  # the height of a whisker's ends

    def __init__(self) -> None:
        super().__init__()
        self.shown: Ints = np.empty(0, int)
        self.ends: Floats = np.empty(0)  # of all the bars, in the view's coordinates
        self.values, self.beside = PlotAxis("left", self.area), PlotAxis("left", self.area)
        self.bars = Rectangles()
        self.dots = Dots()
        self.whiskers = pg.ErrorBarItem()
        self._base, self._guides = Curve(smooth=False), Curve(smooth=False)
        self._beside_label = self.scene().addSimpleText("")
        for item in (self._guides, self._base, self.bars, self.whiskers, self.dots):
            self.area.addItem(item, ignoreBounds=True)
        self.area.setMouseEnabled(y=False)
        self.scene().sigMouseClicked.connect(self._pick)

    def restyle(self) -> None:
        super().restyle()
        self.left.restyle(self.look, self.look.text)
        self.values.restyle(self.look)
        self.beside.restyle(self.look)
        self._beside_label.setFont(self.look.font)
        self._beside_label.setBrush(self.look.muted)

    def set_block(self, block: Bars) -> None:
        if self.block is None or (block.title, block.label) != (self.block.title, self.block.label):
            self.area.go_home()
        self.take(block, bars_axis(block).along(block.values))
        self.updateGeometry()

    def take(self, block: Bars, ends: Floats) -> None:
        self.x_axis = bars_axis(block)
        self.ends = ends
        pairs = zip(block.names[:10], block.values, strict=False)
        self.setAccessibleDescription(", ".join(f"{name} {show(float(value))}" for name, value in pairs))
        super().set_block(block)

    def height_for(self, pitch: float) -> int:
        """That shows every bar, with so many pixels to a row."""
        return round(pitch * len(self.block.names if self.block else ()) + sum(self.margins()) + 2)

    def natural_width(self) -> int:
        """That shows every name whole, beside bars and figures."""
        names = self.block.names if self.block else ()
        return round(max(map(self.look.width, names), default=0) + TIGHT)

    def sizeHint(self) -> QSize:
        return QSize(300, self.height_for(self.look.line + 7))

    @property
    def has_beside(self) -> bool:
        return self.block is not None and self.block.beside is not None and self.width() > TIGHT

    def margins(self) -> tuple[int, int]:
        """Above the rows and below them."""
        return round(self.look.line + 1) * self.has_beside, self.bottom_depth("label")

    def rows_to_show(self, block: Bars, room: int) -> Ints:
        return np.arange(min(len(block.names), room))

    def draw(self, block: Bars) -> None:
        top, bottom = self.margins()
        room = max(self.height() - top - bottom, 0)
        self.shown = self.rows_to_show(block, int(room / self.look.line))
        count = max(len(self.shown), 1)
        pitch = max(min(room / count, self.look.line + self.leading), 1)
        self.thickness = min(0.62, THICKEST / pitch)
        self.opacity = 0.9
        box = self.place_columns(block, QRectF(0, top, self.width(), round(pitch * count)))
        x, y = self.x_axis, Axis(0.5 - count, 0.5)
        pad = block.dots * (x.high - x.low) * DOT / max(2 * box.width(), DOT)  # so that no dot is cut
        self.area.set_home((x.low - pad, x.high + pad), (y.low, y.high))
        self.area.setGeometry(box)
        self.place_label(block, box)
        self._dress(block)
        self.move_bars(block, self.ends)
        self.draw_whiskers(block)

    def widest_name(self, block: Bars) -> float:
        return max((self.look.width(block.names[i]) for i in self.shown.tolist()), default=0)

    def place_columns(self, block: Bars, box: QRectF) -> QRectF:
        """Names go to the left of `box` and figures to the right. Returns what remains for the bars."""
        widest = self.widest_name(block)
        box = self.place_figures(block, box, leaving=widest + GAP + LEAST_BARS)
        width = round(max(min(widest, box.width() - GAP - LEAST_BARS), 0))
        self.left.set_ticks(by_row([self.look.shortened(block.names[i], width) for i in self.shown.tolist()]))
        self.left.place(QRectF(-OVERLAP, box.top(), width + GAP + 2, box.height()), box)
        return QRectF(width + GAP, box.top(), max(box.width() - width - GAP, 1), box.height())

    def value_texts(self, block: Bars) -> list[str]:
        return bar_texts(block)

    def beside_texts(self, block: Bars) -> list[str]:
        return beside_texts(block)

    def place_figures(self, block: Bars, box: QRectF, leaving: float) -> QRectF:
        """The values, which the bars show too, are written only if that leaves so many pixels."""
        look = self.look
        self._beside_label.setVisible(self.has_beside)
        self._beside_label.setText(block.beside_label)
        self._beside_label.setPos(self.width() - look.width(block.beside_label) - 1, 0)
        beside = self.beside_texts(block) if self.has_beside else []
        for axis, texts in ((self.beside, beside), (self.values, self.value_texts(block))):
            cells = [look.shortened(texts[i], 0.3 * self.width()) for i in self.shown.tolist()] if texts else []
            width = round(max([look.width("\N{MINUS SIGN}0.00"), *map(look.width, cells)]) + GAP)
            if not cells or (axis is self.values and box.width() - width < leaving):
                width = 0
            box = box.adjusted(0, 0, -width, 0)
            axis.setVisible(width > 0)
            axis.set_ticks(by_row(cells))
            axis.place(QRectF(box.right(), box.top(), width + OVERLAP, box.height()), box)
        return box

    def place_label(self, block: Bars, box: QRectF) -> None:
        count = len(self.shown)
        self.place_bottom(box, block.label if count == len(block.names) else f"{block.label}, first {count} only")
        self.bottom.set_ticks(ticks_across(self.visible_axes()[0], self.look, box.width()))

    def _dress(self, block: Bars) -> None:
        look = self.look
        across, down = self.area.spans
        colours = [look.colour(bar_colour(block, row)) for row in self.shown.tolist()]
        for item in (self._base, self._guides, self.bars, self.dots):
            item.cover(self.area.viewRect())
        pen = look.pen(look.muted if block.dots else look.edge, width=1)
        self._base.setData(np.zeros(2), np.array(down), pen=pen)  # a factor of 1 is at 0 too
        self.bars.setVisible(not block.dots)
        self._brushes = [QBrush(faded(colour, self.opacity)) for colour in colours]
        rows = np.arange(len(colours) * block.dots)
        self.dots.dress(len(rows), DOT, colours or [look.muted], rows)
        guides = np.tile(across, len(rows)), -np.repeat(rows, 2)  # which lead the eye from a name to its dot
        self._guides.setData(*guides, connect="pairs", pen=look.pen(look.grid, width=1))
        self._guides.setVisible(block.dots)

    def move_bars(self, block: Bars, ends: Floats) -> None:
        ends = ends[self.shown]
        heights = -np.arange(len(ends), dtype=float)
        known = np.isfinite(ends)
        if block.dots:
            return self.dots.move(np.where(known, ends, np.nan), heights)
        brushes = list(compress(self._brushes, known))
        alike = block.highlight is None and brushes  # and so drawn in one call
        looks = {"brush": brushes[0], "brushes": None} if alike else {"brushes": brushes}
        self.bars.setOpts(x0=0 * ends[known], x1=ends[known], y=heights[known], height=self.thickness, **looks)

    def draw_whiskers(self, block: Bars) -> None:
        self.whiskers.hide()
        if block.low is None or block.high is None:
            return
        low, high = self.x_axis.along(block.low[self.shown]), self.x_axis.along(block.high[self.shown])
        rows = np.flatnonzero(np.isfinite(low) & np.isfinite(high))
        low, high = low[rows], high[rows]
        look = self.look
        pen = look.pen(look.colour(block.colour), width=1.6) if block.dots else look.pen(look.text, width=1)
        beam = self.caps * len(self.shown) / max(self.area.height(), 1)
        self.whiskers.setData(x=(low + high) / 2, y=-1.0 * rows, width=high - low, beam=beam, pen=pen)
        self.whiskers.setVisible(len(rows) > 0)

    def _row_at(self, position: QPointF) -> int | None:
        row = round(-self.area.mapSceneToView(position).y())
        return int(self.shown[row]) if 0 <= row < len(self.shown) else None

    def _pick(self, click: Any) -> None:
        if click.button() == Qt.MouseButton.LeftButton and (row := self._row_at(click.scenePos())) is not None:
            self.row_picked.emit(row)

    def tip_at(self, position: QPointF) -> str:
        if (block := self.block) is None or (i := self._row_at(position)) is None:
            return super().tip_at(position)
        text = f"{block.names[i]}: {block.texts[i] if block.texts else show_as(float(block.values[i]), block.kind)}"
        if block.low is not None and block.high is not None and np.isfinite([block.low[i], block.high[i]]).all():
            text += f" ({show_as(float(block.low[i]), block.kind)} to {show_as(float(block.high[i]), block.kind)})"
        return text if block.beside is None else f"{text}\n{block.beside_label}: {show(float(block.beside[i]))}"
