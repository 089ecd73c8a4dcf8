"""pyqtgraph's curves, bars and dots, made cheap to move."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QBrush, QColor, QPen

from ppr.arrays import Floats, Ints


class _FillsView:
    """Claims the whole view. Qt asks for bounds several times a frame, and pyqtgraph would search the data."""

    _bounds = QRectF()

    def cover(self, bounds: QRectF) -> None:
        if bounds != self._bounds:
            self.prepareGeometryChange()  # type: ignore[attr-defined]
            self._bounds = bounds

    def boundingRect(self) -> QRectF:
        return self._bounds


class Curve(_FillsView, pg.PlotCurveItem):
    def __init__(self, smooth: bool = True) -> None:
        super().__init__(antialias=smooth, connect="finite")


class Rectangles(_FillsView, pg.BarGraphItem):
    def __init__(self) -> None:
        super().__init__(x0=[], x1=[], y=[], height=1, pen=pg.mkPen(None))


class Dots(_FillsView, pg.ScatterPlotItem):
    """`setData` looks up a picture for each dot, so it is called only when their looks change."""

    def __init__(self) -> None:
        super().__init__(pen=None, antialias=True)
        self._looks: object = None
        self.setEnabled(False)  # clicks go to the view box, which picks among dots and densities alike

    def dress(
        self, count: int, size: float, colours: Sequence[QColor], codes: Ints | None = None, rim: QPen | None = None
    ) -> None:
        """Each dot takes the colour at its code; without `codes`, the first."""
        looks = count, size, list(colours), None if codes is None else codes.tobytes(), rim
        self.setVisible(count > 0)
        if looks != self._looks:
            self._looks = looks
            brushes = [QBrush(colour) for colour in colours]
            brush = brushes[0] if codes is None or not count else [brushes[code] for code in codes.tolist()]
            self.setData(x=np.zeros(count), y=np.zeros(count), size=size, brush=brush, pen=rim)

    def move(self, x: Floats, y: Floats) -> None:
        if len(x):
            self.data["x"] = x
            self.data["y"] = y
            self.bounds = [None, None]
            self.update()
