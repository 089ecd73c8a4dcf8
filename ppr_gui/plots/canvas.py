"""The base of every painted plot."""

from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from ppr.figures import Bars, Chart, Surface, Table, Tree
from ppr_gui.plots.ink import Ink
from ppr_gui.widgets import tip

B = TypeVar("B", Chart, Bars, Surface, Table, Tree)
LEFT, CENTRE, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight


class Sheet:
    """A painter for one drawing, which remembers the full text of whatever it had to shorten."""

    def __init__(self, painter: QPainter, ink: Ink) -> None:
        self.painter, self.ink = painter, ink
        self.tips: list[tuple[QRectF, str]] = []
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(ink.font)

    def text(self, box: QRectF, text: str, align: Qt.AlignmentFlag = CENTRE, colour: QColor | None = None) -> None:
        line = text.replace("\n", " ")
        shown = self.ink.metrics.elidedText(line, Qt.TextElideMode.ElideMiddle, box.width() + 1)
        if shown != line:
            self.tips.append((self.painter.transform().mapRect(box), text))
        self.painter.setPen(colour or self.ink.muted)
        self.painter.drawText(box, align | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, shown)

    def text_at(self, centre: QPointF, text: str, width: float, angle: float = 0, colour: QColor | None = None) -> None:
        self.painter.save()
        self.painter.translate(centre)
        self.painter.rotate(angle)
        self.text(QRectF(-width / 2, -self.ink.line / 2, width, self.ink.line), text, CENTRE, colour)
        self.painter.restore()


class Canvas(QWidget, Generic[B]):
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
            sheet = Sheet(painter, Ink(self))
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
