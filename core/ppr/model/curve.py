"""A ridge function as a piecewise cubic."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ppr.arrays import Floats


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
        piece, t = self._locate(z)
        c0, c1, c2, c3 = self.pieces.T
        return c0[piece] + t * (c1[piece] + t * (c2[piece] + t * c3[piece]))

    def slope(self, z: Floats) -> Floats:
        piece, t = self._locate(z)
        _, c1, c2, c3 = self.pieces.T
        return (c1[piece] + t * (2 * c2[piece] + 3 * t * c3[piece])) * (z >= self.knots[0]) * (z <= self.knots[-1])

    def _locate(self, z: Floats) -> tuple[np.ndarray, Floats]:
        z = np.clip(z, self.knots[0], self.knots[-1])
        piece = np.searchsorted(self.knots[1:-1], z, side="right")
        return piece, z - self.knots[piece]
