"""A term's loadings: bars drawn tightly around zero, without an axis, that move from step to step."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF

from ppr.arrays import Floats, Ints
from ppr.figures import Bars
from ppr.figures.axis import MINUS, Axis, bars_axis
from ppr.figures.style import aligned
from ppr_gui.plots.axes import PlotAxis
from ppr_gui.plots.bars import GAP, OVERLAP, BarsPlot, by_row
from ppr_gui.plots.motion import values_in_order

ROOMY = 190  # pixels enough for bars on both sides of zero, and two columns of figures
SIGN = 16  # pixels for the sign before a name


class LoadingsPlot(BarsPlot):
    """Shows the largest that fit. With no room for both side by side, each name lies on a bar of its size."""

    leading = 4
    caps = 0

    def __init__(self) -> None:
        super().__init__()
        self._start: Floats = self.ends
        self._goal: Floats = self.ends
        self._behind_names = False
        self._caption = self.scene().addSimpleText("")
        self.overlay = PlotAxis("right", self.area)
        self.overlay.setZValue(self.area.zValue() + 1)
        self.bottom.hide()
        self.area.setMouseEnabled(x=False)

    def restyle(self) -> None:
        super().restyle()
        self.overlay.restyle(self.look, self.look.text)
        self._caption.setFont(self.look.font)
        self._caption.setBrush(self.look.muted)

    def aim(self, block: Bars, rising: bool = False, mirrored: bool = False) -> None:
        """Get ready to `advance` to `block`: from the bars drawn, or their negatives, or `rising` from zero."""
        self._goal = bars_axis(block).along(block.values)
        if rising or self.block is None:
            self._start = np.zeros_like(self._goal)
        else:
            self._start = values_in_order(replace(self.block, values=-self.ends if mirrored else self.ends), block)
        self.take(block, self._start)

    def advance(self, part: float) -> None:
        self.ends = self._goal if part == 1 else self._start + part * (self._goal - self._start)
        if self.block and not self.stale:
            self.move_bars(self.block, self.ends)
            self.draw_whiskers(self.block)

    def margins(self) -> tuple[int, int]:
        return round(self.look.line + 1), 0

    def rows_to_show(self, block: Bars, room: int) -> Ints:
        return np.sort(np.argsort(-np.abs(self._goal), kind="stable")[:room])

    def value_texts(self, block: Bars) -> list[str]:
        small = block.kind == "number" and np.abs(block.values).max(initial=0) <= 1
        return aligned(block.values, 2) if small else super().value_texts(block)

    def beside_texts(self, block: Bars) -> list[str]:
        return [] if block.beside is None else aligned(block.beside, 2)

    def place_columns(self, block: Bars, box: QRectF) -> QRectF:
        widest = self.widest_name(block)
        largest = 1.05 * float(np.fmax.reduce(np.abs(self._goal), initial=1e-3))
        self._behind_names = widest > max(0.42 * self.width(), self.width() - ROOMY)
        self.left.setVisible(not self._behind_names)
        self.overlay.setVisible(self._behind_names)
        if not self._behind_names:
            self.x_axis = self._axis_around(block, largest)
            return super().place_columns(block, box)
        self.x_axis = Axis(0, largest, self.x_axis.log)
        self.thickness = 0.92
        self.opacity = 0.3
        box = self.place_figures(block, box, leaving=widest + SIGN)
        signed = [
            f"{MINUS if self._goal[i] < 0 else '+'} {self.look.shortened(block.names[i], box.width() - SIGN)}"
            for i in self.shown.tolist()
        ]
        self.overlay.set_ticks(by_row(signed))
        self.overlay.place(box.adjusted(-OVERLAP, 0, OVERLAP, 0), box)
        return box

    def _axis_around(self, block: Bars, largest: float) -> Axis:
        """Zero is in the middle, unless all that is shown lies to its right."""
        whiskers = [self.x_axis.along(end)[self.shown] for end in (block.low, block.high) if end is not None]
        ends = np.concatenate([[largest], self._goal[self.shown], *whiskers])
        reach = min(float(np.fmax.reduce(np.abs(ends))), 1.5 * largest)  # a vague loading must not squeeze the rest
        low = -reach if (ends < 0).any() else -0.02 * reach  # which keeps the line at zero in sight
        return replace(self.x_axis, low=low, high=reach)

    def place_label(self, block: Bars, box: QRectF) -> None:
        """To save a line, it shares that of the correlations' heading, in the longest words that fit."""
        look = self.look
        count = len(self.shown)
        room = self.width() - (look.width(block.beside_label) + GAP) * self.has_beside
        kind = "loadings" if "loading" in block.label else "effects"
        texts = [block.label] if count == len(block.names) else []
        if not texts or "largest" in block.label:
            texts += [f"Largest {count} {kind}", f"Top {kind}"]
        self._caption.setText(next((text for text in texts if look.width(text) <= room), kind.capitalize()))
        self._tips.append((QRectF(0, 0, room, look.line), block.label))

    def move_bars(self, block: Bars, ends: Floats) -> None:
        super().move_bars(block, np.abs(ends) if self._behind_names else ends)

    def draw_whiskers(self, block: Bars) -> None:
        """They wait for their bars to arrive, and would cross out names."""
        if self._behind_names or not np.array_equal(self.ends, self._goal):
            self.whiskers.hide()
        else:
            super().draw_whiskers(block)
