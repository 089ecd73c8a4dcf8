"""How figures look, decided once for the window and the report."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ppr.arrays import Floats, Ints
from ppr.figures import Band, Bars, Chart, Layer, Line, Points, Rug, Rule, show_as
from ppr.figures.axis import MINUS, Axis

NEUTRAL = "#7d8794"  # where a layer has no colour; it reads on light and dark
MARKED = "#D6204B"  # the ring around a marked point, unlike any of the palette
# Low to high, for surfaces and for points coloured by a number. Both ends show on light and on dark.
RAMP = np.array([(84, 62, 178), (31, 120, 190), (26, 165, 150), (130, 190, 66), (244, 178, 24)])
HIGHLIGHT = 1  # in the palette
BAND_OPACITY = 0.24
CROWD = 2000  # more points than this are drawn as a density: dots would merge, and be slow to draw
FEW = 60  # so few points hardly overlap
RUG_BINS = 160  # about two pixels each
_FROM_BELOW = (Rug, Points, Band, Rule, Line)
_LONE_GRID = 18  # cells each way, so that a point's neighbourhood is a sixth of the plot across


class Dots(NamedTuple):
    size: float  # across, in pixels
    opacity: float


LONE = Dots(5.5, 0.95)
RING = 11.0  # pixels across


def are_markers(layer: Layer) -> bool:
    """A few coloured points that stand for no rows are marks on a line, not data under it."""
    if not isinstance(layer, Points) or layer.rows is not None or len(layer.members):
        return False
    return layer.colour is not None and len(layer.x) < FEW


def in_drawing_order(layers: Sequence[Layer]) -> list[Layer]:
    def height(layer: Layer) -> int:
        on_top = are_markers(layer) or (isinstance(layer, Points) and layer.marked)
        return len(_FROM_BELOW) if on_top else _FROM_BELOW.index(type(layer))

    return sorted(layers, key=height)


def dots_of(points: Points, area: float) -> Dots:
    """The more there are in so many square pixels, the smaller and fainter, so that overlap shows where most lie."""
    count = len(points.x)
    if points.marked:
        return LONE
    if count < FEW:
        return Dots(6.0 if count < 25 else 4.5, 1.0 if are_markers(points) else 0.8)
    room = area / count
    return Dots(5.5, 0.65) if room > 600 else Dots(4.5, 0.52) if room > 160 else Dots(3.5, 0.4)


def lone_points(across: Floats, up: Floats) -> Ints:
    """Points with hardly a neighbour, which faint dots or a density would hide. Both axes run from 0 to 1."""
    inside = np.flatnonzero((across >= 0) & (across <= 1) & (up >= 0) & (up <= 1))
    column, row = ((values[inside] * (_LONE_GRID - 1e-9)).astype(np.intp) for values in (across, up))
    side = _LONE_GRID + 2  # with an empty rim
    counts = np.bincount((column + 1) * side + row + 1, minlength=side * side).reshape(side, side)
    near = counts[:-2] + counts[1:-1] + counts[2:]
    near = near[:, :-2] + near[:, 1:-1] + near[:, 2:]
    return inside[near[column, row] <= 1 + min(len(across) // 500, 3)]


def density_opacity(counts: NDArray[np.integer]) -> Floats:
    """For cells that hold so many points. A log scale keeps the thin parts visible beside the thick."""
    shade = np.log(np.maximum(counts, 1)) / np.log(counts.max(initial=4))
    return (counts > 0) * (0.42 + 0.53 * shade)


def rug_opacity(rug: Rug, axis: Axis) -> Floats:
    """For each of `RUG_BINS` equal parts of the axis."""
    return density_opacity(np.histogram(axis.along(rug.x), RUG_BINS, (axis.low, axis.high))[0])


def ramp(parts: ArrayLike) -> NDArray[np.uint8]:
    """Red, green and blue along a last axis, for values from 0 to 1."""
    stops = np.linspace(0, 1, len(RAMP))
    parts = np.nan_to_num(parts)
    return np.stack([np.interp(parts, stops, channel) for channel in RAMP.T], axis=-1).astype(np.uint8)


def legend_of(chart: Chart) -> dict[str, Line | Points]:
    return {layer.label: layer for layer in chart.layers if isinstance(layer, Line | Points) and layer.label}


def bar_texts(bars: Bars) -> list[str]:
    if bars.texts:
        return list(bars.texts)
    return aligned(bars.values) if bars.kind == "number" else [show_as(v, bars.kind) for v in bars.values.tolist()]


def beside_texts(bars: Bars) -> list[str]:
    """With the decimals that they have, up to two."""
    if bars.beside is None:
        return []
    known = np.nan_to_num(bars.beside)
    return aligned(bars.beside, next((places for places in (0, 1) if (known.round(places) == known).all()), 2))


def bar_colour(bars: Bars, row: int) -> int | None:
    return HIGHLIGHT if row == bars.highlight else bars.colour


def aligned(values: Floats, places: int | None = None) -> list[str]:
    """With the same decimals, so that they line up: by default, enough for three digits of the largest."""
    largest = float(np.abs(values[np.isfinite(values)]).max(initial=0)) or 1.0
    places = max(2 - int(np.floor(np.log10(largest))), 0) if places is None else places
    style = f"z{',' * (largest >= 1e4)}.{places}f" if places < 7 and largest < 1e9 else ".3g"
    return [format(value, style).replace("-", MINUS) if np.isfinite(value) else "" for value in values.tolist()]
