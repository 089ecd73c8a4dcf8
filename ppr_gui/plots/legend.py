"""pyqtgraph's legend, in rows above a plot."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QTransform
from PySide6.QtWidgets import QGraphicsScene

from ppr.figures import Chart, Line
from ppr.figures.style import MARKED, legend_of
from ppr_gui.plots.colouring import Colouring
from ppr_gui.plots.style import PlotStyle, as_html

MOST_ROWS = 3
ROW = 16  # pixels; pyqtgraph's samples are 20 high, so rows overlap by what they leave blank
SAMPLE = 20
_SAMPLE_WIDTHS = {"line": 24, "dashes": 24, "dot": 18, "ring": 19, "none": 0}
GAP = 10  # after a label


class Key(NamedTuple):
    label: str
    colour: QColor
    shape: Literal["line", "dashes", "dot", "ring", "none"]


def chart_keys(chart: Chart, style: PlotStyle) -> list[Key]:
    keys = []
    for label, layer in legend_of(chart).items():
        if isinstance(layer, Line) and len(layer.x) > 1:
            keys.append(Key(label, style.colour(layer.colour), "dashes" if layer.dashed else "line"))
        elif not isinstance(layer, Line) and layer.marked:
            keys.append(Key(label, QColor(MARKED), "ring"))
        else:
            keys.append(Key(label, style.colour(layer.colour), "dot"))
    return keys


def colouring_keys(colouring: Colouring) -> list[Key]:
    keys = [Key(label, colour, "dot") for label, colour in colouring.key.items()]
    return [Key(f"{colouring.name}:", QColor(), "none"), *keys]


def _sample(key: Key, style: PlotStyle) -> pg.GraphicsObject:
    if key.shape == "dot":
        return pg.ScatterPlotItem(size=7, pen=None, brush=key.colour, antialias=True)
    if key.shape == "ring":
        return pg.ScatterPlotItem(size=9, pen=style.pen(key.colour, width=1.5), brush=None, antialias=True)
    return pg.PlotCurveItem(pen=None if key.shape == "none" else style.pen(key.colour, key.shape == "dashes"))


class Legend:
    """The legend of one scene, made afresh only when it would look different."""

    def __init__(self, scene: QGraphicsScene) -> None:
        self._scene = scene
        self._shown: object = None
        self.item: pg.LegendItem | None = None

    def show(self, keys: Sequence[Key], style: PlotStyle, width: float, most_rows: int = MOST_ROWS) -> int:
        """Returns its height. Keys that do not fit are counted."""
        keys = [key._replace(label=style.shortened(key.label, min(width - SAMPLE - GAP, 220))) for key in keys]
        widths = [style.width(key.label) + _SAMPLE_WIDTHS[key.shape] + GAP for key in keys]
        fitting = (n for n in range(len(keys), 1, -1) if sum(max(widths[at::n]) for at in range(n)) <= width)
        columns = next(fitting, 1)
        if len(keys) > (room := columns * most_rows):
            keys[room - 1 :] = [Key(f"and {len(keys) - room + 1} more", style.muted, "none")]
        if (keys, columns, style) != self._shown:
            self._shown = keys, columns, style
            self._make(keys, columns, style)
        return math.ceil(len(keys) / columns) * ROW

    def _make(self, keys: Sequence[Key], columns: int, style: PlotStyle) -> None:
        if self.item is not None:
            self._scene.removeItem(self.item)
            self.item = None
        if keys:
            size = f"{style.font.pointSizeF()}pt"
            legend = self.item = pg.LegendItem(
                horSpacing=0, frame=False, labelTextColor=style.muted, labelTextSize=size, colCount=columns
            )
            legend.layout.setContentsMargins(0, 0, 0, 0)
            legend.setEnabled(False)  # or it could be dragged away
            for key in keys:
                legend.addItem(_sample(key, style), as_html(key.label))
            for key, (sample, label) in zip(keys, legend.items, strict=True):
                label.item.document().setDocumentMargin(0)
                label.setText(label.text)
                label.setMinimumWidth(label.minimumWidth() + GAP)
                legend.layout.setAlignment(label, Qt.AlignmentFlag.AlignVCenter)
                sample.setFixedHeight(ROW)
                sample.setFixedWidth(_SAMPLE_WIDTHS[key.shape])
                sample.setTransform(QTransform.fromTranslate(0, (ROW - SAMPLE) / 2 - 1))  # level with the text
            legend.resize(0, 0)
            self._scene.addItem(legend)
