"""A surface: a shaded mesh that turns when dragged, and beside it, when there is room, a map."""

from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from ppr.figures import Surface
from ppr.figures.axis import Axis
from ppr.figures.style import ramp
from ppr_gui.layout import row
from ppr_gui.plots.axes import number_ticks
from ppr_gui.plots.canvas import Canvas, Sheet
from ppr_gui.plots.heat_map import HeatMap

MESH = 41  # grid lines at most, each way
HEIGHT = 0.62  # of the box, whose floor is a unit square


class Mesh(Canvas[Surface]):
    def __init__(self) -> None:
        super().__init__()
        self.turn, self.tilt = 0.62, 0.48  # radians
        self._grip = QPointF()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAccessibleDescription("Drag, or use the arrow keys, to turn the surface.")

    def draw(self, sheet: Sheet, block: Surface) -> None:
        axes = [Axis.around([values], 0) for values in (block.x, block.y, block.z)]
        box = QRectF(self.rect())
        self._draw_box(sheet, box, axes, (block.x_label, block.y_label, block.z_label))
        self._draw_mesh(sheet, box, block, axes)

    def _project(self, box: QRectF, u: Any, v: Any, w: Any) -> tuple[Any, Any, Any]:
        """Pixels across and down, and the distance from the eye, of points in the unit cube."""
        u, v, w = u - 0.5, v - 0.5, (w - 0.5) * HEIGHT
        across = u * np.cos(self.turn) - v * np.sin(self.turn)
        away = u * np.sin(self.turn) + v * np.cos(self.turn)
        up = w * np.cos(self.tilt) + away * np.sin(self.tilt)
        tall = HEIGHT * np.cos(self.tilt) + 1.42 * np.sin(self.tilt)
        scale = max(min((box.width() - 130) / 1.42, (box.height() - 36) / tall), 10)
        return box.center().x() + 14 + scale * across, box.center().y() - 12 - scale * up, away

    def _draw_mesh(self, sheet: Sheet, box: QRectF, surface: Surface, axes: list[Axis]) -> None:
        painter = sheet.painter
        i, j = (np.unique(np.linspace(0, count - 1, MESH).round().astype(int)) for count in surface.z.shape)
        height = np.nan_to_num(axes[2].place(surface.z[np.ix_(i, j)], 0, 1))
        u, v = axes[0].place(surface.x[i], 0, 1), axes[1].place(surface.y[j], 0, 1)
        x, y, away = self._project(box, u[:, None], v, height)
        corners = [[QPointF(*point) for point in line] for line in np.dstack([x, y]).tolist()]
        middle = (height[:-1, :-1] + height[1:, 1:]) / 2
        colours = ramp(middle).tolist()
        painter.setPen(QPen(QColor(0, 0, 0, 60), 0))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # smoothed edges leave seams between cells
        for cell in np.argsort(-away[:-1, :-1], axis=None).tolist():
            a, b = divmod(cell, len(j) - 1)
            painter.setBrush(QColor(*colours[a][b]))
            painter.drawConvexPolygon([corners[a][b], corners[a + 1][b], corners[a + 1][b + 1], corners[a][b + 1]])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _draw_box(self, sheet: Sheet, box: QRectF, axes: list[Axis], labels: tuple[str, ...]) -> None:
        """The two far walls, and an axis along each near edge of the floor and up the leftmost corner."""
        style = sheet.style
        painter = sheet.painter

        def at(u: float, v: float, w: float) -> QPointF:
            return QPointF(*self._project(box, u, v, w)[:2])

        floor = [(0, 0), (0, 1), (1, 0), (1, 1)]
        u, v = min(floor, key=lambda corner: self._project(box, corner[0], corner[1], 0)[2])
        left = min([(u, 1 - v), (1 - u, v)], key=lambda corner: at(corner[0], corner[1], 0).x())
        painter.setPen(QPen(style.edge, 1))
        for level in [0, *(float(axes[2].place(value, 0, 1)) for value, _ in number_ticks(axes[2], 5))]:
            painter.drawPolyline([at(u, 1 - v, level), at(1 - u, 1 - v, level), at(1 - u, v, level)])
        edges = QLineF(at(0, v, 0), at(1, v, 0)), QLineF(at(u, 0, 0), at(u, 1, 0)), QLineF(at(*left, 0), at(*left, 1))
        written: list[QRectF] = []  # ticks would collide where two axes meet
        for axis, label, edge in zip(axes, labels, edges, strict=True):
            normal = edge.normalVector().unitVector()
            out = QPointF(normal.dx(), normal.dy())
            out *= np.copysign(1, QPointF.dotProduct(out, edge.center() - at(0.5, 0.5, 0.5)))
            painter.setPen(QPen(style.muted, 1))
            painter.drawLine(edge)
            ticks = [tick for tick in number_ticks(axis, edge.length() / 45) if edge.length() > 40]
            reach = max((abs(out.x()) * style.width(text) + abs(out.y()) * style.line for _, text in ticks), default=0)
            for value, text in ticks:
                foot = edge.pointAt(float(axis.place(value, 0, 1)))
                painter.drawLine(foot, foot + out * 4)
                centre = foot + out * (7 + reach / 2)
                half = QPointF(style.width(text) / 2 + 2, style.line / 2)
                if not any(other.intersects(QRectF(centre - half, centre + half)) for other in written):
                    written.append(QRectF(centre - half, centre + half))
                    sheet.text_at(centre, text, 200)
            angle = (90 - edge.angle()) % 180 - 90 if abs(edge.dx()) > 1e-6 else -90
            centre = edge.center() + out * (10 + reach + style.line / 2)
            sheet.text_at(centre, label, max(edge.length(), 90), angle, style.text)

    def tip_at(self, position: QPointF) -> str:
        return super().tip_at(position) or self.accessibleDescription()

    def _turn_by(self, across: float, down: float) -> None:
        self.turn += across / 120
        self.tilt = min(max(self.tilt + down / 160, 0.1), 1.3)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved = event.position() - self._grip
        self._grip = event.position()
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


class SurfaceView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.mesh, self.map = Mesh(), HeatMap()
        self.setLayout(row(self.mesh, self.map, gap=12))

    def set_block(self, block: Surface) -> None:
        self.mesh.set_block(block)
        self.map.set_block(block)

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = int(min(0.44 * self.width(), 1.3 * self.height()))
        self.map.setMaximumSize(side, side)
        self.map.setVisible(self.width() > 1.6 * self.height())
