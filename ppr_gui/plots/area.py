"""The part of a plot that holds the data: pyqtgraph's view box, with our gestures and a zoom that lasts."""

from typing import Any, Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal

from ppr_gui.plots.style import PlotStyle, faded

Tool = Literal["select", "pan", "zoom"]  # what a plain drag does
Span = tuple[float, float]
THIN = 12  # a zoom box thinner than this many pixels leaves that axis alone
CONTROL, SHIFT, ALT = (getattr(Qt.KeyboardModifier, f"{key}Modifier") for key in ("Control", "Shift", "Alt"))


class PlotArea(pg.ViewBox):
    """Shows its `home` ranges, but for an axis that the user has zoomed or panned."""

    swept = Signal(QPointF, QPointF, bool, bool)  # from and to, in data; whether to add; whether the drag has ended
    tapped = Signal(QPointF, bool)  # where, in data; whether to add
    moved = Signal()  # by the user

    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.tool: Tool = "zoom"
        self.home: list[Span] = [(0.0, 1.0), (0.0, 1.0)]
        self.zoomed = [False, False]
        self._gesture: Tool = "zoom"
        self.disableAutoRange()
        self.sigRangeChangedManually.connect(self._note_zoom)

    def restyle(self, style: PlotStyle) -> None:
        self.rbScaleBox.setPen(style.pen(style.accent, width=1))
        self.rbScaleBox.setBrush(faded(style.accent, 0.12))

    def set_home(self, x: Span, y: Span) -> None:
        self.home = [x, y]
        spans = [now if kept else home for now, home, kept in zip(self.spans, self.home, self.zoomed, strict=True)]
        if spans != self.spans:
            self.setRange(xRange=spans[0], yRange=spans[1], padding=0)

    @property
    def spans(self) -> list[Span]:
        return [(low, high) for low, high in self.viewRange()]

    def go_home(self) -> None:
        if any(self.zoomed):
            self.zoomed = [False, False]
            self.set_home(*self.home)
            self.moved.emit()

    def zoom_to(self, x: Span | None = None, y: Span | None = None) -> None:
        if x or y:
            self.setRange(xRange=x, yRange=y, padding=0)
            self._note_zoom()

    def _note_zoom(self) -> None:
        pairs = zip(self.spans, self.home, strict=True)
        self.zoomed = [bool(np.abs(np.subtract(now, home)).max() > 1e-6 * np.ptp(home)) for now, home in pairs]
        self.moved.emit()

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        if event.modifiers() & CONTROL:
            super().wheelEvent(event, axis)
        else:
            event.ignore()

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            if event.double():
                self.go_home()
            elif self.sceneBoundingRect().contains(event.scenePos()):
                self.tapped.emit(self.mapSceneToView(event.scenePos()), bool(event.modifiers() & (SHIFT | CONTROL)))

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        """`axis` is given when the drag began on one."""
        if event.button() == Qt.MouseButton.RightButton:  # which opens the menu
            return event.ignore()
        if event.isStart():
            self._gesture = self._gesture_of(event, axis)
        if self._gesture == "pan":
            return super().mouseDragEvent(event, axis)
        event.accept()
        start, end = self.mapFromScene(event.buttonDownScenePos()), self.mapFromScene(event.scenePos())
        if self._gesture == "zoom":
            self._drag_zoom_box(QRectF(start, end).normalized(), axis, event.isFinish())
        else:
            self.swept.emit(
                self.mapToView(start), self.mapToView(end), bool(event.modifiers() & SHIFT), event.isFinish()
            )

    def show_box(self, start: QPointF, end: QPointF) -> None:
        """Between two places in data."""
        self.updateScaleBox(self.mapFromView(start), self.mapFromView(end))

    def hide_box(self) -> None:
        self.rbScaleBox.hide()

    def _gesture_of(self, event: Any, axis: int | None) -> Tool:
        if event.button() == Qt.MouseButton.MiddleButton or event.modifiers() & ALT:
            return "pan"
        if event.modifiers() & CONTROL:
            return "zoom"
        return self.tool if axis is None else "pan"

    def _drag_zoom_box(self, box: QRectF, axis: int | None, finished: bool) -> None:
        free_x, free_y = self.mouseEnabled()
        across, up = free_x and axis != 1 and box.width() >= THIN, free_y and axis != 0 and box.height() >= THIN
        if not across:
            box.setCoords(0, box.top(), self.width(), box.bottom())
        if not up:
            box.setCoords(box.left(), 0, box.right(), self.height())
        self.updateScaleBox(box.topLeft(), box.bottomRight())
        if finished or not (across or up):
            self.hide_box()
        if finished:
            low, high = self.mapToView(box.bottomLeft()), self.mapToView(box.topRight())
            self.zoom_to((low.x(), high.x()) if across else None, (low.y(), high.y()) if up else None)
