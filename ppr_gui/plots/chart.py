"""A chart: layers on two axes, with a legend, picking, selection and zoom."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPen, QWheelEvent

from ppr.arrays import Ints
from ppr.figures import Chart, Layer, Line, Points, show
from ppr.figures.axis import Axis, chart_axes
from ppr_gui.plots.axes import Frame, Ruler, draw_axes
from ppr_gui.plots.canvas import LEFT, Canvas, Sheet
from ppr_gui.plots.ink import faded
from ppr_gui.plots.layers import DENSITY_POINTS, dots, draw_layer, draw_points, in_drawing_order, line_pen, thinned

REACH = 10  # how near a point the pointer must be, in pixels
LEGEND_ROWS = 3


class ChartCanvas(Canvas[Chart]):
    """Drag to select points, hold Ctrl and scroll to zoom, double-click to zoom out."""

    clicked = Signal(float)  # the x of a marker
    rows_selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.frame: Frame | None = None  # as last drawn
        self.mark: float | None = None
        self.y_axis: Axis | None = None  # set to overrule the range of the data, as when charts share a scale
        self.rulers = Ruler(Axis(0, 1)), Ruler(Axis(0, 1))
        self._zoomed: tuple[Ruler, Ruler] | None = None
        self._zoom = 1.0
        self._layers: list[Layer] = []
        self._selected: Ints = np.empty(0, int)
        self._pickable = False
        self._press: QPointF | None = None
        self._band: QRectF | None = None

    def set_block(self, block: Chart) -> None:
        super().set_block(block)
        self._layers = in_drawing_order([thinned(layer) for layer in block.layers])
        x, y = chart_axes(replace(block, layers=self._layers))
        self.rulers = Ruler(x, block.x_label, block.whole_x, block.x_names), Ruler(y, block.y_label)
        self._zoomed, self._zoom = None, 1.0
        self.setAccessibleDescription(f"{block.y_label} against {block.x_label}")
        if not self._pickable:
            self.setCursor(Qt.CursorShape.CrossCursor if self._scatters() else Qt.CursorShape.ArrowCursor)

    def make_pickable(self) -> None:
        """Let the user pick a marker, by clicking or with the arrow keys."""
        self._pickable = True
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def set_mark(self, x: float | None) -> None:
        """Highlight the markers at `x`."""
        self.mark = x
        self.update()

    def set_selected(self, rows: Ints | None) -> None:
        self._selected = np.empty(0, int) if rows is None else rows
        self.update()

    def draw(self, sheet: Sheet, block: Chart) -> None:
        painter, ink = sheet.painter, sheet.ink
        x, y = self.rulers
        y = replace(y, axis=self.y_axis or y.axis)
        box = QRectF(self.rect()).adjusted(0, self._legend(sheet, block), 0, 0)
        frame = self.frame = draw_axes(sheet, box, *(self._zoomed or (x, y)))
        painter.save()
        painter.setClipRect(frame.area.adjusted(-3, -3, 3, 1), Qt.ClipOperation.IntersectClip)
        if self.mark is not None:
            stripe = QRectF(float(frame.across(self.mark)) - 7, frame.area.top(), 14, frame.area.height())
            painter.fillRect(stripe, faded(ink.accent, 0.34 if self.hasFocus() else 0.18))
        selectable = [points for points, _ in self._scatters(thin=True)]
        painter.setOpacity(0.45 if len(self._selected) else 1.0)
        for points in selectable:
            draw_layer(sheet, frame, points)
        painter.setOpacity(1.0)
        few = len(self._selected) < DENSITY_POINTS // 10  # then none may be lost to thinning
        for points, rows in self._scatters(thin=not few) if len(self._selected) else ():
            chosen = np.isin(rows, self._selected)
            draw_points(sheet, frame, frame.across(points.x[chosen]), frame.down(points.y[chosen]), ink.text, True)
        for layer in self._layers:
            if layer not in selectable:
                draw_layer(sheet, frame, layer)
        if self._band:
            painter.setPen(QPen(ink.accent))
            painter.setBrush(faded(ink.accent, 0.12))
            painter.drawRect(self._band)
        painter.restore()

    def _legend(self, sheet: Sheet, chart: Chart) -> float:
        """Draw the legend along the top, and return its height."""
        named = {layer.label: layer for layer in chart.layers if isinstance(layer, Line | Points) and layer.label}
        ink, left, row = sheet.ink, 0.0, 0
        for done, (label, layer) in enumerate(named.items()):
            width = min(ink.width(label), self.width() - 22)
            if left + width + 20 > self.width():
                left, row = 0.0, row + 1
            middle, colour = (row + 0.5) * ink.line, ink.colour(layer.colour)
            box = QRectF(left + 20, row * ink.line, width, ink.line)
            if row == LEGEND_ROWS - 1 and done < len(named) - 1:
                box.setCoords(0, box.top(), self.width(), box.bottom())
                sheet.text(box, f"and {len(named) - done} more", LEFT)
                sheet.tips.append((box, "\n".join(list(named)[done:])))
                break
            if isinstance(layer, Line) and len(layer.x) > 1:
                sheet.painter.setPen(line_pen(colour, layer.dashed))
                sheet.painter.drawLine(QLineF(left + 1, middle, left + 15, middle))
            else:
                dots(sheet.painter, np.array([left + 10]), np.array([middle]), colour, 7)
            sheet.text(box, label, LEFT)
            left += width + 32
        return (row + 1) * ink.line if named else 0

    def _scatters(self, thin: bool = False) -> list[tuple[Points, Ints]]:
        layers = self.block.layers if self.block and not thin else self._layers
        return [(layer, layer.rows) for layer in layers if isinstance(layer, Points) and layer.rows is not None]

    def _markers(self) -> list[float]:
        lines = [layer for layer in self._layers if isinstance(layer, Line)]
        return sorted({float(x) for line in lines for x in line.x})

    def _nearest(self, position: QPointF) -> tuple[Line | Points, int] | None:
        best, found = float(REACH), None
        for layer in self._layers:
            if self.frame and isinstance(layer, Line | Points) and len(layer.x):
                gap = np.hypot(self.frame.across(layer.x) - position.x(), self.frame.down(layer.y) - position.y())
                i = int(np.nan_to_num(gap, nan=np.inf).argmin())
                if gap[i] < best:
                    best, found = gap[i], (layer, i)
        return found

    def tip_at(self, position: QPointF) -> str:
        found, chart = self._nearest(position), self.block
        if not (found and chart):
            return super().tip_at(position)
        layer, i = found
        x = chart.x_names[round(layer.x[i])] if chart.x_names else show(float(layer.x[i]))
        row = f"Row {layer.rows[i] + 1:,}" if isinstance(layer, Points) and layer.rows is not None else ""
        values = f"{chart.x_label or 'x'}: {x}", f"{chart.y_label or 'y'}: {show(float(layer.y[i]))}"
        return "\n".join(filter(None, (row, layer.label, *values)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._press = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press is not None and self._scatters() and (event.position() - self._press).manhattanLength() > 4:
            self._band = QRectF(self._press, event.position()).normalized()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, band, frame = self._press, self._band, self.frame
        self._press = self._band = None
        if press is None or frame is None:
            return
        if self._pickable and (markers := self._markers()):
            self.clicked.emit(min(markers, key=lambda x: abs(frame.across(x) - event.position().x())))
        elif self._scatters():
            rows = self._rows_in(band, frame) if band else self._row_at(press)
            adding = event.modifiers() & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier)
            self._select(np.flatnonzero(np.bincount(np.append(rows, self._selected) if adding else rows)))

    def _rows_in(self, band: QRectF, frame: Frame) -> Ints:
        found = []
        for points, rows in self._scatters():
            x, y = frame.across(points.x), frame.down(points.y)
            found.append(rows[(x >= band.left()) & (x <= band.right()) & (y >= band.top()) & (y <= band.bottom())])
        return np.concatenate(found)

    def _row_at(self, position: QPointF) -> Ints:
        match self._nearest(position):
            case (Points(rows=np.ndarray() as rows), i):
                return rows[i : i + 1]
        return np.empty(0, int)

    def _select(self, rows: Ints) -> None:
        self.set_selected(rows)
        self.rows_selected.emit(self._selected)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}.get(event.key())
        if step is None:
            return super().keyPressEvent(event)
        ahead = [x for x in self._markers()[::step] if self.mark is None or (x - self.mark) * step > 0]
        if ahead:
            self.clicked.emit(ahead[0])

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not (self.frame and event.modifiers() & Qt.KeyboardModifier.ControlModifier):
            return event.ignore()  # plain scrolling belongs to the page
        frame, area, factor = self.frame, self.frame.area, 0.998 ** event.angleDelta().y()
        across = (event.position().x() - area.left()) / area.width()
        up = (area.bottom() - event.position().y()) / area.height()
        if self._zoom / factor < 1e3:
            self._zoom = max(self._zoom / factor, 1.0)
            self._zoomed = (frame.x.zoomed(across, factor), frame.y.zoomed(up, factor)) if self._zoom > 1 else None
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._zoomed, self._zoom = None, 1.0
        self.update()
