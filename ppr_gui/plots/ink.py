"""The colours and fonts of plots, taken from a widget's palette so that they follow the theme."""

from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPalette
from PySide6.QtWidgets import QWidget

from ppr.figures import PALETTE


def mix(a: QColor, b: QColor, part: float) -> QColor:
    """`a` moved this part of the way to `b`."""
    pairs = (a.redF(), b.redF()), (a.greenF(), b.greenF()), (a.blueF(), b.blueF())
    red, green, blue = (one + part * (other - one) for one, other in pairs)
    return QColor.fromRgbF(red, green, blue)


def faded(colour: QColor, opacity: float) -> QColor:
    colour = QColor(colour)
    colour.setAlphaF(opacity)
    return colour


def smaller(font: QFont) -> QFont:
    font = QFont(font)
    font.setPointSizeF(max(7.5, 0.9 * font.pointSizeF()))
    return font


class Ink:
    def __init__(self, widget: QWidget) -> None:
        palette = widget.palette()
        self.paper = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.Base)
        self.text = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.Text)
        self.accent = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.Highlight)
        self.muted, self.edge, self.grid = (mix(self.paper, self.text, part) for part in (0.68, 0.18, 0.08))
        self.dark = self.paper.lightnessF() < 0.5
        self.font = smaller(widget.font())
        self.metrics = QFontMetricsF(self.font)
        self.line = self.metrics.height()

    def colour(self, position: int | None) -> QColor:
        if position is None:
            return self.muted
        colour = QColor(PALETTE[position % len(PALETTE)])
        return mix(colour, self.text, 0.18) if self.dark else colour

    def width(self, text: str) -> float:
        return self.metrics.horizontalAdvance(text)
