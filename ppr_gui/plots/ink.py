"""The colours and font of plots. They are read at each drawing, so that plots follow the theme."""

from PySide6.QtGui import QColor, QFont, QFontMetricsF
from PySide6.QtWidgets import QWidget

from ppr.figures import PALETTE
from ppr_gui import theme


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
        colours = theme.colours()
        self.paper, self.text, self.muted = QColor(colours.surface), QColor(colours.text), QColor(colours.muted)
        self.edge, self.grid, self.accent = QColor(colours.border), QColor(colours.grid), QColor(colours.accent)
        self.dark = colours.dark
        self.font = smaller(widget.font())
        self.metrics = QFontMetricsF(self.font)
        self.line = self.metrics.height()

    def colour(self, position: int | None) -> QColor:
        if position is None:
            return self.muted
        colour = QColor(PALETTE[position % len(PALETTE)])
        return mix(colour, self.text, 0.18) if self.dark else colour

    def width(self, text: str) -> float:
        return self.metrics.horizontalAdvance(text.replace("\n", " "))
