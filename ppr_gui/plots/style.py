"""The colours and font of plots, which follow the theme."""

import html
from collections.abc import Callable, Sequence
from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPen
from PySide6.QtWidgets import QWidget

from ppr.figures import PALETTE
from ppr_gui import theme

BULLET = "\N{BULLET} "


def mix(a: QColor, b: QColor, part: float) -> QColor:
    """`a` moved this part of the way to `b`."""
    pairs = (a.redF(), b.redF()), (a.greenF(), b.greenF()), (a.blueF(), b.blueF())
    red, green, blue = (one + part * (other - one) for one, other in pairs)
    return QColor.fromRgbF(red, green, blue)


def rgb(colour: QColor) -> tuple[int, int, int]:
    return colour.red(), colour.green(), colour.blue()


def faded(colour: QColor, opacity: float) -> QColor:
    colour = QColor(colour)
    colour.setAlphaF(opacity)
    return colour


def as_html(*lines: str) -> str:
    """pyqtgraph reads the labels of axes and legends as HTML. All such text passes through here, to show as typed."""
    return f"<div align='center' style='white-space: pre'>{'<br>'.join(map(html.escape, lines))}</div>"


def as_list(lines: Sequence[str], indent: int) -> str:
    """Lines as typed, a little apart, with those that start with a bullet hanging from it."""
    hanging = f"margin-left: {indent}px; text-indent: -{indent}px"
    return "".join(
        f"<div style='margin-top: 3px; {hanging * line.startswith(BULLET)}'>{html.escape(line)}</div>" for line in lines
    )


def halves(name: str) -> list[str]:
    """Two lines as even as the spaces allow, or one line if there are none."""
    words = name.split(" ")
    splits = [[" ".join(words[:at]), " ".join(words[at:])] for at in range(1, len(words))]
    return min(splits, key=lambda lines: max(map(len, lines)), default=[name])


class PlotStyle:
    """The theme's colours as Qt takes them, and the small font of plots with its measures."""

    def __init__(self, colours: theme.Colours, font: QFont, pixel_ratio: float) -> None:
        self._pixel_ratio = pixel_ratio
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

    def pen(self, colour: QColor, dashed: bool = False, width: float = 2.0) -> QPen:
        """Its width stays however the axes are scaled. Qt counts such a width in the screen's own, finer, pixels."""
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        width *= self._pixel_ratio * (0.75 if dashed else 1)
        pen = QPen(colour, width, style, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.BevelJoin)
        pen.setCosmetic(True)
        return pen

    def shortened(self, text: str, width: float) -> str:
        """On one line, and cut in the middle, because names that share a beginning differ at the end."""
        text = text.replace("\n", " ")
        if self.width(text) <= width + 1:
            return text
        return self.metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, width + 1)


_styles = lru_cache(8)(PlotStyle)


def style_of(widget: QWidget, pixel_ratio: float | None = None) -> PlotStyle:
    return _styles(theme.colours(), widget.font(), pixel_ratio or widget.devicePixelRatioF())
