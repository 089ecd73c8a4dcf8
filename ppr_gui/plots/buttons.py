"""Small buttons for a card's heading. Their icons are drawn, since fonts differ in the symbols that they have."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolButton

from ppr_gui.plots.style import style_of
from ppr_gui.widgets import describe

# Strokes on a square from -5 to 5.
ICONS: dict[str, list[list[tuple[float, float]]]] = {
    "open": [[(1, -5), (5, -5), (5, -1)], [(5, -5), (1, -1)], [(-1, 5), (-5, 5), (-5, 1)], [(-5, 5), (-1, 1)]],
    "close": [[(1, -5), (1, -1), (5, -1)], [(5, -5), (1, -1)], [(-1, 5), (-1, 1), (-5, 1)], [(-5, 5), (-1, 1)]],
    "home": [[(-6, 0), (0, -5.5), (6, 0)], [(-4, -1.5), (-4, 5), (4, 5), (4, -1.5)]],
}


class IconButton(QToolButton):
    def __init__(self, icon: str, name: str, action: Callable[[], object]) -> None:
        super().__init__()
        self.clicked.connect(lambda: action())
        self.become(icon, name)

    def become(self, icon: str, name: str) -> None:
        self._icon = icon
        describe(self, name, name)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(QRectF(self.rect()).center())
            painter.setPen(QPen(style_of(self).muted, 1.2))
            for stroke in ICONS[self._icon]:
                painter.drawPolyline([QPointF(*corner) for corner in stroke])
