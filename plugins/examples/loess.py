"""LOESS (Cleveland, 1979). Shows options with tooltips and limits, and how to hand back a curve."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ppr.plugin import Curve, Floats, Smoothed, hookimpl, option


@dataclass(frozen=True)
class Loess:
    """Local polynomials with tricube weights."""

    name = "loess"
    title = "LOESS"

    span: float = option(0.4, "The share of the rows that each local fit uses.", minimum=0.02, maximum=1)
    degree: Literal[1, 2] = option(2, "Local lines (1) or local parabolas (2), which follow peaks better.")

    def smooth(self, z: Floats, y: Floats, w: Floats) -> Smoothed:
        # Fitting at a few knots, not at every row, keeps the cost in proportion to the rows.
        knots = np.unique(z[np.linspace(0, len(z) - 1, 30).astype(int)])
        values, slopes = np.array([self._local_fit(z - knot, y, w) for knot in knots]).T
        curve = Curve(knots, values, slopes)
        return Smoothed(curve(z), curve, note=f"span {self.span:g}")

    def _local_fit(self, offset: Floats, y: Floats, w: Floats) -> tuple[float, float]:
        """The value and slope at offset zero."""
        distance = np.abs(offset)
        count = min(len(y), max(int(self.span * len(y)), 2 * self.degree + 1))
        reach = 1.001 * np.partition(distance, count - 1)[count - 1] + 1e-6
        near = distance < reach
        root = np.sqrt(w[near] * (1 - (distance[near] / reach) ** 3) ** 3)
        powers = np.vander(offset[near] / reach, self.degree + 1, increasing=True)
        coefficients = np.linalg.lstsq(powers * root[:, None], y[near] * root, rcond=1e-4)[0]
        return coefficients[0], coefficients[1] / reach


@hookimpl
def ppr_smoothers() -> list[type]:
    return [Loess]
