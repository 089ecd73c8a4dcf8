"""Named horizontal bars or dots."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QBrush

from ppr.arrays import Floats, Ints
from ppr.figures import Bars, show, show_as
from ppr.figures.axis import Axis, bars_axis
from ppr.figures.style import aligned, bar_colour, bar_texts, beside_texts
from ppr_gui.plots.axes import PlotAxis, Ticks, ticks_across
from ppr_gui.plots.items import Curve, Dots, Rectangles
from ppr_gui.plots.motion import values_in_order
from ppr_gui.plots.plot import Plot
from ppr_gui.plots.style import faded

TIGHT = 150  # in this few pixels, values are left to the tooltips
LEAST_BARS = 44  # pixels that the bars keep, however long their names
ROOMY = 190  # pixels enough for loadings on both sides of zero, and two columns of figures
DOT = 8
GAP = 8  # between columns


class BarsPlot(Plot[Bars]):
    """Shows as many bars as fit, from the first, and counts the rest. Row k is at height -k."""

    row_picked = Signal(int)

    def __init__(self, loadings: bool = False) -> None:
        """`loadings` are drawn tightly, around zero and without an axis, and the largest are those shown."""
        super().__init__()
        self._loadings = loadings
        self.shown: Ints = np.empty(0, int)
        self._goal: Floats = np.empty(0)  # the values, in the view's coordinates
        self._start: Floats = self._goal
        self._now: Floats = self._goal
        self._behind_names = False
        self._thickness = 0.6
        self.values, self.beside = PlotAxis("left", self.area), PlotAxis("left", self.area)
        self.overlay = PlotAxis("right", self.area)  # names written over their bars
        self.overlay.setZValue(self.area.zValue() + 1)
        self.bars = Rectangles()
        self.dots, self.whiskers = Dots(), pg.ErrorBarItem()
        self._base, self._guides = Curve(smooth=False), Curve(smooth=False)
        self._caption, self._corner = self.scene().addSimpleText(""), self.scene().addSimpleText("")
        self.bottom.setVisible(not loadings)
        for item in (self._guides, self._base, self.bars, self.whiskers, self.dots):
            self.area.addItem(item, ignoreBounds=True)
        self.scene().sigMouseClicked.connect(self._pick)
        self.area.setMouseEnabled(x=not loadings, y=False)
        self.restyle()

    def restyle(self) -> None:
        super().restyle()
        self.left.restyle(self.look, self.look.text)
        self.overlay.restyle(self.look, self.look.text)
        self.values.restyle(self.look)
        self.beside.restyle(self.look)
        for heading in (self._caption, self._corner):
            heading.setFont(self.look.font)
            heading.setBrush(self.look.muted)

    def set_block(self, block: Bars) -> None:
        if self.block is None or (block.title, block.label) != (self.block.title, self.block.label):
            self.area.go_home()
        self._take(block, block.values)
        if not self._loadings:
            self.updateGeometry()

    def aim(self, block: Bars, rising: bool = False, mirrored: bool = False) -> None:
        """Get ready to `advance` to these loadings: from those drawn, or their negatives, or `rising` from zero."""
        if rising or self.block is None:
            return self._take(block, 0 * block.values)
        self._take(block, values_in_order(replace(self.block, values=-self._now if mirrored else self._now), block))

    def advance(self, part: float) -> None:
        self._now = self._goal if part == 1 else self._start + part * (self._goal - self._start)
        if not self.stale:
            self._move()

    def _take(self, block: Bars, start: Floats) -> None:
        self.x_axis = bars_axis(block)
        self._goal = self.x_axis.along(block.values)
        self._start = self._now = self.x_axis.along(start)
        pairs = zip(block.names[:10], block.values, strict=False)
        self.setAccessibleDescription(", ".join(f"{name} {show(float(value))}" for name, value in pairs))
        super().set_block(block)

    def height_for(self, pitch: float) -> int:
        """That shows every bar, with so many pixels to a row."""
        rows = len(self.block.names) if self.block else 0
        return round(pitch * rows + self._header() + self._footer() + 2)

    def natural_width(self) -> int:
        """That shows every name whole."""
        block = self.block
        return round(max(map(self.look.width, block.names), default=0) + 3 * LEAST_BARS + 50) if block else 0

    def sizeHint(self) -> QSize:
        return QSize(300, self.height_for(self.look.line + 7))

    def _header(self) -> int:
        return round(self.look.line + 1) if self._loadings or self._has_beside() else 0

    def _footer(self) -> int:
        return 0 if self._loadings else self.bottom_depth("label")

    def _has_beside(self) -> bool:
        return self.block is not None and self.block.beside is not None and self.width() > TIGHT + 25

    def draw(self, block: Bars) -> None:
        look, total, top = self.look, len(block.names), self._header()
        room = self.height() - top - self._footer()
        order = np.argsort(-np.abs(block.values), kind="stable") if self._loadings else np.arange(total)
        self.shown = np.sort(order[: max(int(room / look.line), 0)])
        count = max(len(self.shown), 1)
        pitch = max(min(room / count, look.line + (4 if self._loadings else 22)), 1)
        box = self._place_columns(block, QRectF(0, top, self.width(), round(pitch * count)))
        self._thickness = 1 - 1 / pitch if self._behind_names else min(0.62, 16 / pitch)
        if self._loadings:
            ends = [np.abs(part[self.shown]) for part in (block.values, block.low, block.high) if part is not None]
            largest = float(np.abs(block.values).max(initial=1e-3))
            reach = 1.05 * min(np.fmax.reduce(np.concatenate(ends), initial=largest), 1.5 * largest)
            self.x_axis = Axis(0, 1.05 * largest) if self._behind_names else Axis(-reach, reach)
        self.y_axis = Axis(0.5 - count, 0.5)
        pad = block.dots * (self.x_axis.high - self.x_axis.low) * DOT / max(2 * box.width(), DOT)  # so that none is cut
        self.area.set_home((self.x_axis.low - pad, self.x_axis.high + pad), (self.y_axis.low, self.y_axis.high))
        self.area.setGeometry(box)
        self._place_label(block, box)
        self._dress(block)
        self._move()

    def _rows(self, texts: list[str]) -> Ticks:
        return [(-float(row), text) for row, text in enumerate(texts)]

    def _place_columns(self, block: Bars, box: QRectF) -> QRectF:
        """Names go to the left of `box` and figures to the right. Returns what remains for the bars."""
        look, shown = self.look, self.shown.tolist()
        names = [block.names[i] for i in shown]
        widest = max(map(look.width, names), default=0)
        texts = aligned(block.values, 2) if self._loadings and not block.texts else bar_texts(block)
        beside = beside_texts(block) if self._has_beside() else []
        self._behind_names = self._loadings and widest > max(0.42 * self.width(), self.width() - ROOMY)
        self._corner.setVisible(bool(beside))
        self._corner.setText(block.beside_label)
        self._corner.setPos(self.width() - look.width(block.beside_label) - 1, 0)
        for axis, column in ((self.beside, beside), (self.values, texts)):
            cells = [look.shortened(column[i], 0.3 * self.width()) for i in shown] if column else []
            width = round(max([look.width("\N{MINUS SIGN}0.00"), *map(look.width, cells)]) + GAP)
            needed = widest + 14 if self._behind_names else widest + GAP + LEAST_BARS
            spared = axis is self.values and (self.width() <= TIGHT or box.width() - width < needed)
            width = 0 if spared or not cells else width
            axis.setVisible(width > 0)
            axis.set_ticks(self._rows(cells))
            box.setRight(box.right() - width)
            axis.place(QRectF(box.right(), box.top(), width + 4, box.height()), box)
        self.left.setVisible(not self._behind_names)
        self.overlay.setVisible(self._behind_names)
        if self._behind_names:  # with no room for both side by side, each name lies on a bar of its size
            signs = ["\N{MINUS SIGN}" if block.values[i] < 0 else "+" for i in shown]
            signed = [
                f"{sign} {look.shortened(name, box.width() - 18)}" for sign, name in zip(signs, names, strict=True)
            ]
            self.overlay.set_ticks(self._rows(signed))
            self.overlay.place(box.adjusted(-4, 0, 4, 0), box)
            return box
        width = round(max(min(widest, box.width() - GAP - LEAST_BARS), 0))
        self.left.set_ticks(self._rows([look.shortened(name, width) for name in names]))
        self.left.place(QRectF(-4, box.top(), width + GAP + 2, box.height()), box)
        return QRectF(width + GAP, box.top(), max(box.width() - width - GAP, 1), box.height())

    def _place_label(self, block: Bars, box: QRectF) -> None:
        look, count, total = self.look, len(self.shown), len(block.names)
        if self._loadings:  # to save a line, the label shares that of the correlations' heading
            room = self.width() - (look.width(block.beside_label) + GAP) * self._has_beside()
            brief = "Loadings" if "loading" in block.label else "Effects"
            cut = count < total or "largest" in block.label
            texts = [block.label] * (count == total) + [
                f"Largest {count} {brief.lower()}",
                f"Top {brief.lower()}",
            ] * cut
            self._caption.setText(next((text for text in texts if look.width(text) <= room), brief))
            self._tips.append((QRectF(0, 0, room, look.line), block.label))
        else:
            self.place_bottom(box, block.label if count == total else f"{block.label}, first {count} only")
            self.bottom.set_ticks(ticks_across(self.visible_axes()[0], look, box.width()))

    def _dress(self, block: Bars) -> None:
        look, bounds = self.look, self.area.viewRect()
        self._base.setVisible(not self._behind_names)
        self._base.cover(bounds)
        pen = look.pen(look.muted if block.dots else look.edge, width=1)
        self._base.setData(np.zeros(2), np.array(self.area.spans[1]), pen=pen)  # a factor of 1 is at 0 too
        self.bars.setVisible(not block.dots)
        self.bars.cover(bounds)
        colours = [look.colour(bar_colour(block, row)) for row in self.shown.tolist()]
        self._brushes = [QBrush(faded(colour, 0.3 if self._behind_names else 0.9)) for colour in colours]
        self._guides.setVisible(block.dots)  # which lead the eye from a name to its dot
        self._guides.cover(bounds)
        if block.dots:
            across, rows = np.tile(self.area.spans[0], len(colours)), -np.repeat(np.arange(len(colours)), 2)
            self._guides.setData(across, rows, connect="pairs", pen=look.pen(look.grid, width=1))
        self.dots.cover(bounds)
        self.dots.dress(
            len(self.shown) * block.dots, DOT, colours or [look.muted], np.arange(len(colours) * block.dots)
        )
        self.whiskers.hide()

    def _move(self) -> None:
        if (block := self.block) is None:
            return
        values, heights = self._now[self.shown], -np.arange(len(self.shown), dtype=float)
        known = np.isfinite(values)
        if block.dots:
            self.dots.move(np.where(known, values, np.nan), heights)
        else:
            ends = np.abs(values[known]) if self._behind_names else values[known]
            brushes = None if block.highlight is None else list(compress(self._brushes, known))
            looks = {"height": self._thickness, "brush": self._brushes[0] if len(ends) else None, "brushes": brushes}
            self.bars.setOpts(x0=0 * ends, x1=ends, y=heights[known], **looks)
        if self._now is self._goal or (self._now == self._goal).all():  # whiskers wait for their bars
            self._draw_whiskers(block, heights)

    def _draw_whiskers(self, block: Bars, heights: Floats) -> None:
        if block.low is None or block.high is None or self._behind_names:
            return
        low, high = self.x_axis.along(block.low[self.shown]), self.x_axis.along(block.high[self.shown])
        known = np.isfinite(low) & np.isfinite(high)
        low, high, look = low[known], high[known], self.look
        pen = look.pen(look.colour(block.colour), width=1.6) if block.dots else look.pen(look.text, width=1)
        beam = (0 if self._loadings else 6) * len(heights) / self.area.height()
        self.whiskers.setData(x=(low + high) / 2, y=heights[known], width=high - low, beam=beam, pen=pen)
        self.whiskers.setVisible(bool(known.any()))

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
