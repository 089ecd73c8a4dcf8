"""The base of what is painted by hand, because pyqtgraph has no such item: surfaces, trees and grids."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from ppr.figures import Surface, Table, Tree
from ppr_gui.plots.style import PlotStyle, style_of
from ppr_gui.widgets import tip

LEFT = Qt.AlignmentFlag.AlignLeft
CENTRE = Qt.AlignmentFlag.AlignHCenter
RIGHT = Qt.AlignmentFlag.AlignRight
# Combined once: Python's flags are slow enough to show in an animation.
_FLAGS = {side: int(side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip) for side in (LEFT, CENTRE, RIGHT)}


class Sheet:
    """A painter for one drawing, which remembers the full text of whatever it had to shorten."""

    def __init__(self, painter: QPainter, style: PlotStyle) -> None:
        self.painter = painter
        self.style = style
        self.tips: list[tuple[QRectF, str]] = []
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(style.font)

    def text(self, box: QRectF, text: str, align: Qt.AlignmentFlag = CENTRE, colour: QColor | None = None) -> None:
        shown = self.style.shortened(text, box.width())
        if shown != text:
            self.tips.append((self.painter.transform().mapRect(box), text))
        self.painter.setPen(colour or self.style.muted)
        self.painter.drawText(box, _FLAGS[align], shown)

    def text_at(self, centre: QPointF, text: str, width: float, angle: float = 0, colour: QColor | None = None) -> None:
        self.painter.save()
        self.painter.translate(centre)
        self.painter.rotate(angle)
        self.text(QRectF(-width / 2, -self.style.line / 2, width, self.style.line), text, CENTRE, colour)
        self.painter.restore()


class Canvas[B: (Surface, Table, Tree)](QWidget):
    """Draws one kind of block, to the screen or to any other painter."""

    def __init__(self) -> None:
        super().__init__()
        self.block: B | None = None
        self._tips: list[tuple[QRectF, str]] = []
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def set_block(self, block: B) -> None:
        self.block = block
        self.setAccessibleName(block.title)
        self.update()

    def draw(self, sheet: Sheet, block: B) -> None:
        raise NotImplementedError

    def paint(self, painter: QPainter) -> None:
        if self.block is not None:
            sheet = Sheet(painter, style_of(self))
            self.draw(sheet, self.block)
            if painter.device() is self:
                self._tips = sheet.tips

    def tip_at(self, position: QPointF) -> str:
        return next((text for box, text in self._tips if box.contains(position)), "")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setClipRect(event.rect())
            self.paint(painter)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (text := self.tip_at(QPointF(event.pos()))):
            QToolTip.showText(event.globalPos(), tip(text), self)
            return True
        return super().event(event)
