"""A chart: layers on two axes, with a legend, that can be zoomed, brushed and picked from."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QShowEvent

from ppr.arrays import Ints
from ppr.figures import Band, Chart, Layer, Line, Points, Rug, Rule, show_as
from ppr.figures.axis import Axis, chart_axes
from ppr.figures.style import in_drawing_order
from ppr_gui.plots import motion
from ppr_gui.plots.axes import SLANT, name_ticks, ticks_across
from ppr_gui.plots.colouring import Colouring
from ppr_gui.plots.items import Curve
from ppr_gui.plots.layers import BandItems, LayerItems, LineItems, RugItems, RuleItems, Setting
from ppr_gui.plots.legend import Legend, chart_keys, colouring_keys
from ppr_gui.plots.linking import NO_ROWS, Linking
from ppr_gui.plots.plot import Plot
from ppr_gui.plots.scatter import Box, PointsItems, has_rows, rows_at
from ppr_gui.plots.style import faded

REACH = 10  # how near a point the pointer must be, in pixels
MARK_WIDTH = 14
_ITEMS: dict[type, Callable[..., LayerItems]] = {
    Line: LineItems,
    Points: PointsItems,
    Band: BandItems,
    Rule: RuleItems,
    Rug: RugItems,
}
_CURSORS = {"pan": Qt.CursorShape.OpenHandCursor, "zoom": Qt.CursorShape.ArrowCursor}


class ChartPlot(Plot[Chart]):
    clicked = Signal(float)  # the x of a marker
    slid = Signal(float)  # the same, while the pointer is dragged along
    rows_selected = Signal(object)
    boxed = Signal(object)  # the `Box` that selected them, for an owner that has more rows than it draws

    def __init__(self, keyed: bool = True) -> None:
        """Unless `keyed`, the colours of rows are explained somewhere else."""
        super().__init__(grid=True)
        self.mark: float | None = None
        self.selected = NO_ROWS
        self.linking: Linking | None = None
        self.own_colouring: Colouring | None = None  # used while the window has none
        self.legend = Legend(self.scene())
        self.drawn: list[LayerItems] = []  # for each layer, from the lowest
        self.keyed, self._pickable = keyed, False
        self._spare: dict[type, list[LayerItems]] = defaultdict(list)
        self._goal: list[Layer] = []  # in the view's coordinates, as are the next two
        self._start: list[Layer] = []
        self._now: list[Layer] = []
        self._colouring: Colouring | None = None
        self._before_drag: Ints | None = None
        self._stripe = Curve(smooth=False)
        self._stripe.hide()
        self.area.addItem(self._stripe, ignoreBounds=True)
        self.area.swept.connect(self._sweep)
        self.area.tapped.connect(self._tap)
        self.restyle()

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

    def _take(self, block: Chart) -> None:
        x, y = self.x_axis, self.y_axis = chart_axes(block)
        self._goal = [motion.transformed(layer, x.along, y.along) for layer in in_drawing_order(block.layers)]
        self.area.set_home((x.low, x.high), (y.low, y.high))
        self.setAccessibleDescription(f"{block.y_label} against {block.x_label}")
        self._choose_tool()

    @property
    def has_rows(self) -> bool:
        return bool(self._scatters())

    def make_pickable(self) -> None:
        """Let the user pick a marker, by clicking, by sliding or with the arrow keys."""
        self._pickable = True
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._choose_tool()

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
        look, x = self.look, self.visible_axes()[0]
        self._colouring = self._wanted_colouring()
        keys = chart_keys(block, look)
        if not self.keyed:
            keys = [key for key in keys if key.shape != "ring"]
        elif self._colouring:
            keys += colouring_keys(self._colouring)
        top = self.legend.show(keys, look, self.width(), 3 if self.height() > 180 else 2)
        self._tips.append((QRectF(0, 0, self.width(), top), "\n".join(key.label for key in keys)))
        height, label = self.height() - top, block.x_label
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
        (x, y), size = (Axis(*span) for span in self.area.spans), self.area.size()
        return Setting(self.look, x, y, max(size.width(), 1), max(size.height(), 1), self.selected, self._colouring)

    def _draw_layers(self) -> None:
        setting, used, self.drawn = self._setting(), dict.fromkeys(_ITEMS, 0), []
        for level, (goal, now) in enumerate(zip(self._goal, self._now, strict=True), 1):
            kind, pool = type(goal), self._spare[type(goal)]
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
        colouring = (self.linking.colouring if self.linking else None) or self.own_colouring
        return colouring if self.has_rows else None

    def _follow_linking(self) -> None:
        if self.linking and self.isVisible():
            self._choose_tool()
            if self._wanted_colouring() is not self._colouring:
                self.selected = self.linking.selected
                self.redraw()
            self.set_selected(self.linking.selected)

    def _choose_tool(self) -> None:
        tool = self.linking.tool if self.linking else "select"
        self.area.tool = "zoom" if tool == "select" and not (self._pickable or self.has_rows) else tool
        selecting = Qt.CursorShape.PointingHandCursor if self._pickable else Qt.CursorShape.CrossCursor
        self.viewport().setCursor(_CURSORS.get(self.area.tool, selecting))

    def _scatters(self) -> list[Points]:
        return [layer for layer in self._goal if isinstance(layer, Points) and has_rows(layer)]

    def _markers(self) -> list[float]:
        layers = self.block.layers if self.block else ()
        return sorted({float(x) for layer in layers if isinstance(layer, Line) for x in layer.x})

    def _nearest(self, spot: QPointF, layers: list[Line | Points]) -> tuple[Line | Points, int] | None:
        """`spot` is in the view's coordinates."""
        setting, best, found = self._setting(), float(REACH), None
        for layer in layers:
            near = np.flatnonzero(np.abs(layer.x - spot.x()) < setting.across(REACH))
            gaps = np.hypot((layer.x[near] - spot.x()) / setting.across(1), (layer.y[near] - spot.y()) / setting.up(1))
            if len(near) and (gap := np.fmin.reduce(gaps)) <= best:
                best, found = gap, (layer, int(near[np.nanargmin(gaps)]))
        return found

    def tip_at(self, position: QPointF) -> str:
        layers, chart = [layer for layer in self._goal if isinstance(layer, Line | Points)], self.block
        found = self._nearest(self.area.mapSceneToView(position), layers)
        if not (found and chart and self.area.geometry().contains(position)):
            return super().tip_at(position)
        layer, i = found
        x, y = self.x_axis.value_at(layer.x[i]), self.y_axis.value_at(layer.y[i])
        across = chart.x_names[round(x)] if 0 <= round(x) < len(chart.x_names) else show_as(x, chart.x_kind)
        lines = [
            layer.label,
            f"{chart.x_label or 'x'}: {across}",
            f"{chart.y_label or 'y'}: {show_as(y, chart.y_kind)}",
        ]
        if isinstance(layer, Points) and has_rows(layer):
            rows = rows_at(layer, np.array([i]))
            lines.insert(0, f"Row {rows[0] + 1:,}" if len(rows) == 1 else f"Mean of {len(rows):,} rows")
            if self._colouring and len(rows) == 1:
                lines.append(self._colouring.describe(int(rows[0])))
        return "\n".join(filter(None, lines))

    def _marker_near(self, spot: QPointF) -> float | None:
        return min(self._markers(), key=lambda x: abs(self.x_axis.along(x) - spot.x()), default=None)

    def _tap(self, spot: QPointF, adding: bool) -> None:
        if self._pickable:
            if (marker := self._marker_near(spot)) is not None:
                self.clicked.emit(marker)
        elif self.has_rows:
            found = self._nearest(spot, [*self._scatters()])
            rows = rows_at(found[0], np.array([found[1]])) if found and isinstance(found[0], Points) else NO_ROWS
            self._select([rows, self.selected if adding else NO_ROWS], finished=True)

    def _sweep(self, start: QPointF, end: QPointF, adding: bool, finished: bool) -> None:
        if self._pickable:
            if (marker := self._marker_near(end)) is not None and (finished or marker != self.mark):
                self.set_mark(marker)
                (self.clicked if finished else self.slid).emit(marker)
            return
        before = self.selected if self._before_drag is None else self._before_drag
        self._before_drag = None if finished else before
        self.area.show_box(start, end)
        if finished:
            self.area.hide_box()
        across, up = sorted((start.x(), end.x())), sorted((start.y(), end.y()))
        box = Box(*across, *up)
        self._select([before if adding else NO_ROWS, *map(box.rows_of, self._scatters())], finished)
        if finished:
            self.boxed.emit(Box(*map(self.x_axis.value_at, across), *map(self.y_axis.value_at, up)))

    def _select(self, parts: list[Ints], finished: bool) -> None:
        rows = np.flatnonzero(np.bincount(np.concatenate(parts)))  # in order and once each, without a sort
        self.set_selected(rows)
        if finished:
            self.rows_selected.emit(rows)
        if self.linking:
            self.linking.select(rows, finished)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.linking is None and (linking := Linking.of(self)):
            self.linking = linking
            linking.changed.connect(self._follow_linking)
        self._follow_linking()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._draw_mark()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._draw_mark()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}.get(event.key())
        if step is None:
            return super().keyPressEvent(event)
        ahead = [x for x in self._markers()[::step] if self.mark is None or (x - self.mark) * step > 0]
        if ahead:
            self.clicked.emit(ahead[0])


def _subject(chart: Chart) -> tuple[object, ...]:
    return chart.title, chart.x_label, chart.y_label, chart.log_x, chart.log_y, chart.x_kind, chart.y_kind
