"""A surface: a shaded mesh that turns when dragged, and beside it, when there is room, a map."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from ppr.arrays import Floats
from ppr.figures import Surface, show
from ppr.figures.axis import Axis
from ppr_gui.plots.axes import Frame, Ruler, draw_axes
from ppr_gui.plots.canvas import LEFT, Canvas, Sheet
from ppr_gui.plots.layers import draw_pixels

MESH = 41  # grid lines at most, each way
HEIGHT = 0.62  # of the box, whose floor is a unit square
BANDS = 12  # steps of colour on the map, whose edges read as contours


def _colours(parts: Floats) -> np.ndarray:
    return pg.colormap.get("viridis").map(0.12 + 0.86 * np.nan_to_num(parts), mode="byte")


class SurfaceCanvas(Canvas[Surface]):
    def __init__(self) -> None:
        super().__init__()
        self.turn, self.tilt = 0.62, 0.48  # radians
        self._grip = QPointF()
        self._map: Frame | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAccessibleDescription("Drag, or use the arrow keys, to turn the surface.")

    def draw(self, sheet: Sheet, block: Surface) -> None:
        labelled = (block.x, block.x_label), (block.y, block.y_label), (block.z, block.z_label)
        axes = [Ruler(Axis.around([values], 0), label) for values, label in labelled]
        box, self._map = QRectF(self.rect()), None
        if box.width() > 1.6 * box.height():
            side = min(0.44 * box.width(), 1.3 * box.height())
            height = min(box.height(), side)
            self._draw_map(sheet, QRectF(box.right() - side, (box.height() - height) / 2, side, height), block, axes)
            box.setRight(box.right() - side - 12)
        self._draw_mesh(sheet, box, block, axes)

    def _project(self, box: QRectF, u: Any, v: Any, w: Any) -> tuple[Any, Any, Any]:
        """Pixels across and down, and the distance from the eye, of points in the unit cube."""
        u, v, w = u - 0.5, v - 0.5, (w - 0.5) * HEIGHT
        across, away = u * np.cos(self.turn) - v * np.sin(self.turn), u * np.sin(self.turn) + v * np.cos(self.turn)
        up = w * np.cos(self.tilt) + away * np.sin(self.tilt)
        tall = HEIGHT * np.cos(self.tilt) + 1.42 * np.sin(self.tilt)
        scale = max(min((box.width() - 130) / 1.42, (box.height() - 36) / tall), 10)
        return box.center().x() + 14 + scale * across, box.center().y() - 12 - scale * up, away

    def _draw_mesh(self, sheet: Sheet, box: QRectF, surface: Surface, axes: list[Ruler]) -> None:
        painter = sheet.painter
        self._draw_box(sheet, box, axes)
        i, j = (np.unique(np.linspace(0, count - 1, MESH).round().astype(int)) for count in surface.z.shape)
        height = np.nan_to_num(axes[2].part(surface.z[np.ix_(i, j)]))
        x, y, away = self._project(box, axes[0].part(surface.x[i])[:, None], axes[1].part(surface.y[j]), height)
        corners = [[QPointF(*point) for point in row] for row in np.dstack([x, y]).tolist()]
        middle = (height[:-1, :-1] + height[1:, 1:]) / 2
        colours = _colours(middle).tolist()
        painter.setPen(QPen(QColor(0, 0, 0, 60), 0))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # smoothed edges leave seams between cells
        for cell in np.argsort(-away[:-1, :-1], axis=None).tolist():
            a, b = divmod(cell, len(j) - 1)
            painter.setBrush(QColor(*colours[a][b]))
            painter.drawConvexPolygon([corners[a][b], corners[a + 1][b], corners[a + 1][b + 1], corners[a][b + 1]])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _draw_box(self, sheet: Sheet, box: QRectF, axes: list[Ruler]) -> None:
        """The two far walls, and an axis along each near edge of the floor and up the leftmost corner."""
        ink, painter = sheet.ink, sheet.painter

        def at(u: float, v: float, w: float) -> QPointF:
            return QPointF(*self._project(box, u, v, w)[:2])

        floor = [(0, 0), (0, 1), (1, 0), (1, 1)]
        u, v = min(floor, key=lambda corner: self._project(box, corner[0], corner[1], 0)[2])
        left = min([(u, 1 - v), (1 - u, v)], key=lambda corner: at(corner[0], corner[1], 0).x())
        painter.setPen(QPen(ink.edge, 1))
        for level in [0, *(axes[2].part(value) for value, _ in axes[2].ticks(5))]:
            painter.drawPolyline([at(u, 1 - v, level), at(1 - u, 1 - v, level), at(1 - u, v, level)])
        edges = QLineF(at(0, v, 0), at(1, v, 0)), QLineF(at(u, 0, 0), at(u, 1, 0)), QLineF(at(*left, 0), at(*left, 1))
        written: list[QRectF] = []  # ticks would collide where two axes meet
        for axis, edge in zip(axes, edges, strict=True):
            normal = edge.normalVector().unitVector()
            out = QPointF(normal.dx(), normal.dy())
            out *= np.copysign(1, QPointF.dotProduct(out, edge.center() - at(0.5, 0.5, 0.5)))
            painter.setPen(QPen(ink.muted, 1))
            painter.drawLine(edge)
            ticks = [tick for tick in axis.ticks(edge.length() / 45) if edge.length() > 40]
            reach = max((abs(out.x()) * ink.width(text) + abs(out.y()) * ink.line for _, text in ticks), default=0)
            for value, text in ticks:
                foot = edge.pointAt(axis.part(value))
                painter.drawLine(foot, foot + out * 4)
                centre, half = foot + out * (7 + reach / 2), QPointF(ink.width(text) / 2 + 2, ink.line / 2)
                if not any(other.intersects(QRectF(centre - half, centre + half)) for other in written):
                    written.append(QRectF(centre - half, centre + half))
                    sheet.text_at(centre, text, 200)
            angle = (90 - edge.angle()) % 180 - 90 if abs(edge.dx()) > 1e-6 else -90
            centre = edge.center() + out * (10 + reach + ink.line / 2)
            sheet.text_at(centre, axis.label, max(edge.length(), 90), angle, ink.text)

    def _draw_map(self, sheet: Sheet, box: QRectF, surface: Surface, axes: list[Ruler]) -> None:
        ink, level = sheet.ink, axes[2]
        ticks = level.ticks(6)
        key = max((ink.width(text) for _, text in ticks), default=0) + ink.line + 24
        self._map = draw_axes(sheet, box.adjusted(0, 0, -key, 0), axes[0], axes[1])
        area = self._map.area
        fine = level.part(surface.z.T[::-1])
        for _ in range(2):  # interpolate along each side in turn, so that the bands have smooth edges
            grid = np.linspace(0, fine.shape[1] - 1, 300)
            fine = np.array([np.interp(grid, np.arange(len(row)), row) for row in fine]).T
        shades = _colours((np.arange(BANDS) + 0.5) / BANDS)
        draw_pixels(sheet.painter, area, shades[np.clip(np.nan_to_num(fine) * BANDS, 0, BANDS - 1).astype(int)])
        bar = QRectF(area.right() + 12, area.top(), 10, area.height())
        draw_pixels(sheet.painter, bar, np.repeat(shades[::-1, None], 20, axis=0))
        for value, text in ticks:
            middle = bar.bottom() - bar.height() * level.part(value)
            sheet.text(QRectF(bar.right() + 4, middle - ink.line / 2, key, ink.line), text, LEFT)
        sheet.text_at(QPointF(box.right() - ink.line / 2, bar.center().y()), level.label, bar.height(), -90)

    def tip_at(self, position: QPointF) -> str:
        surface = self.block
        if not (surface and self._map and self._map.area.contains(position)):
            return super().tip_at(position) or self.accessibleDescription()
        i = np.abs(self._map.across(surface.x) - position.x()).argmin()
        j = np.abs(self._map.down(surface.y) - position.y()).argmin()
        pairs = (surface.x_label, surface.x[i]), (surface.y_label, surface.y[j]), (surface.z_label, surface.z[i, j])
        return "\n".join(f"{label}: {show(float(value))}" for label, value in pairs)

    def _turn_by(self, across: float, down: float) -> None:
        self.turn += across / 120
        self.tilt = min(max(self.tilt + down / 160, 0.1), 1.3)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._grip = event.position() - self._grip, event.position()
        self._turn_by(moved.x(), moved.y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        moves = {
            Qt.Key.Key_Left: (-15, 0),
            Qt.Key.Key_Right: (15, 0),
            Qt.Key.Key_Up: (0, -15),
            Qt.Key.Key_Down: (0, 15),
        }
        if move := moves.get(Qt.Key(event.key())):
            self._turn_by(*move)
        else:
            super().keyPressEvent(event)
