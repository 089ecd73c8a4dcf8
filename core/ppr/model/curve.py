"""A ridge function as a piecewise cubic."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ppr.arrays import Floats, Ints

_CELLS = 2048


@dataclass(frozen=True, eq=False)
class Curve:
    """The cubic through `values` with `slopes` between each two increasing `knots`; flat outside them."""

    knots: Floats
    values: Floats
    slopes: Floats

    @cached_property
    def pieces(self) -> Floats:
        """Row i holds c0..c3: from knot i on, the curve is c0 + c1 t + c2 t^2 + c3 t^3 with t = z - knots[i]."""
        width = np.diff(self.knots)
        chord = np.diff(self.values) / width
        left, right = self.slopes[:-1], self.slopes[1:]
        square, cube = (3 * chord - 2 * left - right) / width, (left + right - 2 * chord) / width**2
        return np.column_stack([self.values[:-1], left, square, cube])

    def __call__(self, z: Floats) -> Floats:
        shape, z = np.shape(z), np.clip(np.ravel(z), self.knots[0], self.knots[-1])
        piece = self._locate(z)
        z -= self.knots.take(piece, mode="clip")
        c0, c1, c2, c3 = self._powers
        value = c3.take(piece, mode="clip")
        for c in (c2, c1, c0):
            value *= z
            value += c.take(piece, mode="clip")
        return value.reshape(shape)

    def slope(self, z: Floats) -> Floats:
        """The derivative at a few points. At the two ends it is that from inside."""
        piece = self._search(z)
        t, (_, c1, c2, c3) = z - self.knots[piece], self.pieces[piece].T
        return np.where((z < self.knots[0]) | (z > self.knots[-1]), 0.0, c1 + t * (2 * c2 + 3 * t * c3))

    def _locate(self, z: Floats) -> Ints:
        """Each point's piece. A search is slow, so many points first ask a table, which answers for nearly all."""
        if len(z) < _CELLS:
            return self._search(z)
        cell = z - self.knots[0]
        cell *= _CELLS / (self.knots[-1] - self.knots[0])
        piece = self._cells.take(cell.astype(np.intp), mode="clip")
        unsure = (piece < 0).nonzero()
        piece[unsure] = self._search(z[unsure])
        return piece

    def _search(self, z: Floats) -> Ints:
        return self.knots[1:-1].searchsorted(z, side="right")

    @cached_property
    def _powers(self) -> Floats:
        return np.ascontiguousarray(self.pieces.T)

    @cached_property
    def _cells(self) -> Ints:
        """The piece that holds each of many even cells, or -1 where a knot is in the cell or at its edge."""
        edges, span = np.arange(_CELLS) / _CELLS, self.knots[-1] - self.knots[0]
        first, last = (self._search(self.knots[0] + span * (edges + side / _CELLS)) for side in (-0.01, 1.01))
        return np.where(first == last, first, -1)
