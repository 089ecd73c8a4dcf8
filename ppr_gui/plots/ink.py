"""The colours and font of plots. They are read at each drawing, so that plots follow the theme."""

from collections.abc import Callable
from functools import lru_cache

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


class Ink:
    def __init__(self, colours: theme.Colours, font: QFont) -> None:
        self.paper, self.text, self.muted = QColor(colours.surface), QColor(colours.text), QColor(colours.muted)
        self.edge, self.grid, self.accent = QColor(colours.border), QColor(colours.grid), QColor(colours.accent)
        self._series = [mix(QColor(name), self.text, 0.18 * colours.dark) for name in PALETTE]
        self.font = QFont(font)
        self.font.setPointSizeF(max(7.5, 0.9 * font.pointSizeF()))
        self.metrics = metrics = QFontMetricsF(self.font)
        self.line = metrics.height()
        self.width: Callable[[str], float] = lru_cache(2048)(
            lambda text: metrics.horizontalAdvance(text.replace("\n", " "))
        )

    def colour(self, position: int | None) -> QColor:
        return self.muted if position is None else self._series[position % len(self._series)]


_inks = lru_cache(8)(Ink)


def ink_of(widget: QWidget) -> Ink:
    return _inks(theme.colours(), widget.font())
