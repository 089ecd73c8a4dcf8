"""A chart that can be brushed and picked from, linked to the other plots of its window."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent

from ppr.arrays import Ints
from ppr.figures import Chart, Line, Points, show_as
from ppr_gui.plots.colouring import Colouring
from ppr_gui.plots.layered import LayeredPlot
from ppr_gui.plots.linking import NO_ROWS, Linking
from ppr_gui.plots.scatter import Box, has_rows, rows_at

REACH = 10  # how near a point the pointer must be, in pixels
_CURSORS = {"pan": Qt.CursorShape.OpenHandCursor, "zoom": Qt.CursorShape.ArrowCursor}


class ChartPlot(LayeredPlot):
    clicked = Signal(float)  # the x of a marker
    slid = Signal(float)  # the same, while the pointer is dragged along
    rows_selected = Signal(object)
    boxed = Signal(object)  # the `Box` that selected them, for an owner that has more rows than it draws

    def __init__(self, keyed: bool = True) -> None:
        super().__init__(keyed)
        self.linking: Linking | None = None
        self.own_colouring: Colouring | None = None  # used while the window has none
        self._pickable = False
        self._before_drag: Ints | None = None
        self.area.swept.connect(self._sweep)
        self.area.tapped.connect(self._tap)

    def _take(self, block: Chart) -> None:
        super()._take(block)
        self._choose_tool()

    def make_pickable(self) -> None:
        """Let the user pick a marker, by clicking, by sliding or with the arrow keys."""
        self._pickable = True
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._choose_tool()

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

    def _markers(self) -> list[float]:
        layers = self.block.layers if self.block else ()
        return sorted({float(x) for layer in layers if isinstance(layer, Line) for x in layer.x})

    def _nearest(self, spot: QPointF, layers: list[Line | Points]) -> tuple[Line | Points, int] | None:
        """`spot` is in the view's coordinates."""
        setting = self._setting()
        best = float(REACH)
        found = None
        for layer in layers:
            near = np.flatnonzero(np.abs(layer.x - spot.x()) < setting.across(REACH))
            gaps = np.hypot((layer.x[near] - spot.x()) / setting.across(1), (layer.y[near] - spot.y()) / setting.up(1))
            if len(near) and (gap := np.fmin.reduce(gaps)) <= best:
                best = gap
                found = (layer, int(near[np.nanargmin(gaps)]))
        return found

    def tip_at(self, position: QPointF) -> str:
        layers = [layer for layer in self._goal if isinstance(layer, Line | Points)]
        chart = self.block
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

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}.get(event.key())
        if step is None:
            return super().keyPressEvent(event)
        ahead = [x for x in self._markers()[::step] if self.mark is None or (x - self.mark) * step > 0]
        if ahead:
            self.clicked.emit(ahead[0])
