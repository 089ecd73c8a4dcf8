"""A surface seen from above, in steps of colour whose edges read as contours."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF

from ppr.figures import Surface, show
from ppr.figures.axis import Axis
from ppr.figures.style import ramp
from ppr_gui.plots.axes import PlotAxis, number_ticks, ticks_across
from ppr_gui.plots.layers import show_pixels
from ppr_gui.plots.plot import Plot

BANDS = 12
FINE = 300  # pixels each way, so that the bands have smooth edges
KEY_WIDTH = 10


class HeatMap(Plot[Surface]):
    def __init__(self) -> None:
        super().__init__()
        self._z_axis = Axis(0, 1)
        self._key = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.scene().addItem(self._key)
        self._key_axis = PlotAxis("right", self._key)
        self.image = pg.ImageItem(axisOrder="row-major")
        self._shades = pg.ImageItem(axisOrder="row-major")
        self.area.addItem(self.image)
        self._key.addItem(self._shades)

    def restyle(self) -> None:
        super().restyle()
        self._key_axis.restyle(self.look)

    def set_block(self, block: Surface) -> None:
        x, y, z = self.x_axis, self.y_axis, self._z_axis = [Axis.around([v], 0) for v in (block.x, block.y, block.z)]
        self.area.go_home()
        self.area.set_home((x.low, x.high), (y.low, y.high))
        self._key.setRange(xRange=(0, 1), yRange=(z.low, z.high), padding=0)
        fine = z.place(block.z.T, 0, 1)
        for _ in range(2):  # interpolate along each side in turn
            grid = np.linspace(0, fine.shape[1] - 1, FINE)
            fine = np.array([np.interp(grid, np.arange(len(row)), row) for row in fine]).T
        shades = ramp((np.arange(BANDS) + 0.5) / BANDS)
        bands = np.clip(np.nan_to_num(fine) * BANDS, 0, BANDS - 1).astype(int)
        show_pixels(
            self.image, shades[bands], np.isfinite(fine) * 1.0, QRectF(x.low, y.low, x.high - x.low, y.high - y.low)
        )
        steps = np.repeat(shades, 20, axis=0)[:, None]  # repeated, or smoothing would blur them
        show_pixels(self._shades, steps, np.ones(steps.shape[:2]), QRectF(0, z.low, 1, z.high - z.low))
        super().set_block(block)

    def draw(self, block: Surface) -> None:
        look = self.look
        ticks = number_ticks(self._z_axis, 6)
        side = round(max((look.width(text) for _, text in ticks), default=0) + look.line + 10)
        top = round(look.line / 2)
        height = max(self.height() - top - self.bottom_depth(block.x_label), 1)
        box = self.place_left(QRectF(0, top, self.width() - side - 2 * KEY_WIDTH, height), block.y_label)
        self.place_bottom(box, block.x_label)
        self.bottom.set_ticks(ticks_across(self.visible_axes()[0], look, box.width()))
        key = QRectF(box.right() + KEY_WIDTH, top, KEY_WIDTH, height)
        self._key.setGeometry(key)
        self._key_axis.set_ticks(ticks)
        self._key_axis.place(QRectF(key.right(), top, side, height), key)
        self._key_axis.set_label([self.fitted(block.z_label, height, self._key_axis.geometry())])

    def tip_at(self, position: QPointF) -> str:
        surface = self.block
        spot = self.area.mapSceneToView(position)
        if not (surface and self.area.geometry().contains(position)):
            return super().tip_at(position)
        i, j = np.abs(surface.x - spot.x()).argmin(), np.abs(surface.y - spot.y()).argmin()
        pairs = (surface.x_label, surface.x[i]), (surface.y_label, surface.y[j]), (surface.z_label, surface.z[i, j])
        return "\n".join(f"{label}: {show(float(value))}" for label, value in pairs)
