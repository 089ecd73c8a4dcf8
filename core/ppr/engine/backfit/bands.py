"""The uncertainty of a curve, given its direction.

A smoother is a black box, so it is stood in for by a smoothing spline with the same degrees of freedom.
"""

import numpy as np

from ppr.arrays import Floats
from ppr.engine.backfit.smoothing import Scatter
from ppr.model import Term

_WEIGHTS = np.logspace(-9, 3, 97)


def curve_variances(term: Term, u: Floats, w: Floats) -> Floats:
    """The curve's variance at its knots, times the number of rows, for noise of variance one."""
    projection = u @ term.direction
    scatter = Scatter.of(projection, projection, w)
    low, span = scatter.z[0], scatter.z[-1] - scatter.z[0] or 1.0
    waves = np.arange(1, min(2 * term.df + 4, 60))

    def basis(z: Floats) -> Floats:
        t = (z - low) / span
        return np.column_stack([np.ones(len(t)), 1e2 * (t - 0.5), np.cos(np.pi * np.outer(t, waves)) / waves**2])

    design = basis(scatter.z)
    mean = scatter.w @ design / len(design)
    sizes, axes = np.linalg.eigh(((design - mean).T * scatter.w) @ (design - mean) / len(design))
    sizes = np.maximum(sizes, 0)
    traces = (sizes / (sizes + _WEIGHTS[:, None])).sum(axis=1)
    weight = np.interp(1 - term.df, -traces, _WEIGHTS)
    at_knots = (basis((term.curve.knots - scatter.centre) / scatter.scale) - mean) @ axes
    return at_knots**2 @ (1 / (sizes + weight))
