"""A chart's layers on two axes under a legend, still or moving from one chart to the next."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFocusEvent

from ppr.arrays import Ints
from ppr.figures import Band, Chart, Layer, Line, Points, Rug, Rule
from ppr.figures.axis import Axis, chart_axes
from ppr.figures.style import in_drawing_order
from ppr_gui.plots import motion
from ppr_gui.plots.axes import SLANT, name_ticks, ticks_across
from ppr_gui.plots.colouring import Colouring
from ppr_gui.plots.items import Curve
from ppr_gui.plots.layers import BandItems, LayerItems, LineItems, RugItems, RuleItems, Setting
from ppr_gui.plots.legend import Legend, chart_keys, colouring_keys
from ppr_gui.plots.linking import NO_ROWS
from ppr_gui.plots.plot import Plot
from ppr_gui.plots.scatter import PointsItems, has_rows
from ppr_gui.plots.style import faded

MARK_WIDTH = 14
_ITEMS: dict[type, Callable[..., LayerItems]] = {
    Line: LineItems,
    Points: PointsItems,
    Band: BandItems,
    Rule: RuleItems,
    Rug: RugItems,
}


class LayeredPlot(Plot[Chart]):
    def __init__(self, keyed: bool = True) -> None:
        """Unless `keyed`, colours and rings are explained somewhere else."""
        super().__init__(grid=True)
        self.keyed = keyed
        self.mark: float | None = None
        self.selected = NO_ROWS
        self.legend = Legend(self.scene())
        self.drawn: list[LayerItems] = []  # for each layer, from the lowest
        self._spare: dict[type, list[LayerItems]] = defaultdict(list)
        self._goal: list[Layer] = []  # in the view's coordinates, as are the next two
        self._start: list[Layer] = []
        self._now: list[Layer] = []
        self._colouring: Colouring | None = None
        self._stripe = Curve(smooth=False)
        self._stripe.hide()
        self.area.addItem(self._stripe, ignoreBounds=True)

    def set_block(self, block: Chart) -> None:
        """The zoom is kept if the axes measure what they did."""
        if self.block is None or _subject(block) != _subject(self.block):
            self.area.go_home()
        self._take(block)
        self._start = self._now = self._goal
        super().set_block(block)

    def aim(self, block: Chart, rising: bool = False, mirrored: bool = False) -> None:
        """Get ready to `advance` to `block`: from what is drawn, or its mirror image, or `rising` from flat curves.

        The axes change at once and then stay still, and what is drawn keeps its place on the screen.
        """
        if mirrored and self.area.zoomed[0]:
            low, high = self.area.spans[0]
            self.area.setXRange(-high, -low, padding=0)
        before = self.area.spans
        self._take(block)
        if rising or self.block is None:
            start = motion.flattened(self._goal)
        else:
            start = motion.rescaled(self._now, before, self.area.spans, mirrored)
        self._start = self._now = motion.matched(start, self._goal)
        super().set_block(block)

    def advance(self, part: float) -> None:
        self._now = motion.blend(self._start, self._goal, part)
        if not self.stale:
            for items, layer in zip(self.drawn, self._now, strict=True):
                items.move(layer)

    def stock(self, *kinds: type) -> None:
        """Make the items for a layer of each kind now, so that the first chart is quick to draw."""
        self.get_ready()
        for kind in kinds:
            items = _ITEMS[kind](self.area)
            items.hide()
            self._spare[kind].append(items)

    def _take(self, block: Chart) -> None:
        x, y = self.x_axis, self.y_axis = chart_axes(block)
        self._goal = [motion.transformed(layer, x.along, y.along) for layer in in_drawing_order(block.layers)]
        self.area.set_home((x.low, x.high), (y.low, y.high))
        self.setAccessibleDescription(f"{block.y_label} against {block.x_label}")

    @property
    def has_rows(self) -> bool:
        return bool(self._scatters())

    def set_mark(self, x: float | None) -> None:
        """Highlight the markers at `x`."""
        self.mark = x
        self._draw_mark()

    def set_selected(self, rows: Ints | None) -> None:
        rows = NO_ROWS if rows is None or not len(rows) else rows
        if rows is not self.selected:
            self.selected = rows
            if self.has_rows:
                self.redraw()

    def draw(self, block: Chart) -> None:
        look = self.look
        x = self.visible_axes()[0]
        self._colouring = self._wanted_colouring()
        keys = chart_keys(block, look)
        if not self.keyed:
            keys = [key for key in keys if key.shape != "ring"]
        elif self._colouring:
            keys += colouring_keys(self._colouring)
        top = self.legend.show(keys, look, self.width(), 3 if self.height() > 180 else 2)
        self._tips.append((QRectF(0, 0, self.width(), top), "\n".join(key.label for key in keys)))
        height = self.height() - top
        label = block.x_label
        widest = max(map(look.width, block.x_names), default=0)
        slanted = bool(block.x_names) and (widest + 6) * len(name_ticks(x, block.x_names, np.inf)) > self.width() - 70
        depth = min(SLANT * widest + look.line / 2, 0.4 * height) if slanted else look.line
        if slanted and height < 12 * look.line:  # the names need the room more, and the title says what they are
            label = ""
        top += round(look.line / 2)
        box = QRectF(0, top, self.width() - 8, max(self.height() - top - self.bottom_depth(label, depth), 1))
        box = self.place_left(box, block.y_label)
        self.place_bottom(box, label)
        if slanted:
            self.bottom.set_slanted_ticks(name_ticks(x, block.x_names, box.width() / (0.9 * look.line)), depth)
        elif block.x_names:
            self.bottom.set_ticks(name_ticks(x, block.x_names, np.inf))
        else:
            self.bottom.set_ticks(ticks_across(x, look, box.width(), block.whole_x))
        self._draw_mark()
        self._draw_layers()

    def _setting(self) -> Setting:
        x, y = (Axis(*span) for span in self.area.spans)
        size = self.area.size()
        return Setting(self.look, x, y, max(size.width(), 1), max(size.height(), 1), self.selected, self._colouring)

    def _draw_layers(self) -> None:
        setting = self._setting()
        used = dict.fromkeys(_ITEMS, 0)
        self.drawn = []
        for level, (goal, now) in enumerate(zip(self._goal, self._now, strict=True), 1):
            kind = type(goal)
            pool = self._spare[type(goal)]
            if used[kind] == len(pool):
                pool.append(_ITEMS[kind](self.area))
            items = pool[used[kind]]
            used[kind] += 1
            items.stack(level)
            items.prepare(goal, setting)
            items.move(now)
            self.drawn.append(items)
        for kind, pool in self._spare.items():
            for items in pool[used[kind] :]:
                items.hide()

    def _draw_mark(self) -> None:
        self._stripe.setVisible(self.mark is not None)
        if self.mark is not None:
            pen = self.look.pen(faded(self.look.accent, 0.34 if self.hasFocus() else 0.18), width=MARK_WIDTH)
            self._stripe.cover(self._setting().bounds)
            self._stripe.setData(self.x_axis.along([self.mark] * 2), np.array(self.area.spans[1]), pen=pen)

    def _wanted_colouring(self) -> Colouring | None:
        return None

    def _scatters(self) -> list[Points]:
        return [layer for layer in self._goal if isinstance(layer, Points) and has_rows(layer)]

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._draw_mark()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._draw_mark()


def _subject(chart: Chart) -> tuple[object, ...]:
    return chart.title, chart.x_label, chart.y_label, chart.log_x, chart.log_y, chart.x_kind, chart.y_kind
