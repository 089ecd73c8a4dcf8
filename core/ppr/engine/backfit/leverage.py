"""How far each row pulls the fit towards itself, which gives bands and approximate leave-one-out residuals.

A smoother is a black box, so it is stood in for by a smoothing spline with the same degrees of freedom.
"""

import numpy as np

from ppr.arrays import Floats
from ppr.engine.backfit.ridge import Ridge
from ppr.engine.backfit.rows import Rows, second_moments
from ppr.engine.backfit.smoothing import Scatter
from ppr.task import Task

SEARCH = 1.5  # a direction is searched for, so it follows the noise further than its linearisation says
MOST = 0.8  # the leverage past which a row's own residual says little about its held-out one
EXACT_COLUMNS = 128
_WEIGHTS = np.logspace(-9, 3, 97)


def curve_variances(ridge: Ridge, w: Floats, df: float) -> Floats:
    """The curve's variance at its knots, for noise of variance one."""
    scatter = Scatter.of(ridge.z, ridge.z, w)
    low, span = scatter.z[0], scatter.z[-1] - scatter.z[0] or 1.0
    waves = np.arange(1, min(2 * df + 4, 60))

    def basis(z: Floats) -> Floats:
        t = (z - low) / span
        return np.column_stack([np.ones(len(t)), 1e2 * (t - 0.5), np.cos(np.pi * np.outer(t, waves)) / waves**2])

    design = basis(scatter.z)
    mean = scatter.w @ design / len(design)
    sizes, axes = np.linalg.eigh(((design - mean).T * scatter.w) @ (design - mean) / len(design))
    sizes = np.maximum(sizes, 0)
    traces = (sizes / (sizes + _WEIGHTS[:, None])).sum(axis=1)
    weight = np.interp(1 - df, -traces, _WEIGHTS)
    at_knots = (basis((ridge.curve.knots - scatter.centre) / scatter.scale) - mean) @ axes
    return at_knots**2 @ (1 / (sizes + weight)) / len(w)


def direction_leverages(ridge: Ridge, rows: Rows, distances: Floats, task: Task) -> Floats:
    """Leverages of the first rows in the Gauss-Newton regression for the direction.

    `distances` are their squared Mahalanobis distances, which stand in when the columns are many.
    """
    (n, p), k = rows.u.shape, len(distances)
    steepness = rows.w * ridge.slopes**2
    steepness /= steepness.mean() or 1.0
    if p <= EXACT_COLUMNS:
        hessian = second_moments(rows.u[:k], steepness[:k], task) + (0.2 if n > k else 1e-3) * rows.covariance
        distances = ((rows.u[:k] @ np.linalg.inv(hessian)) * rows.u[:k]).sum(axis=1)
    return steepness[:k] * distances * ((p - 1) / p / n)


def held_out(residual: Floats, y: Floats, leverages: Floats, shared: Floats, coefficients: Floats) -> Floats:
    """Leave-one-out residuals. `leverages` is rows by terms, and each term pulls along its own coefficients."""
    axes = coefficients / (np.linalg.norm(coefficients, axis=1, keepdims=True) + 1e-300)

    def pull(values: Floats) -> tuple[Floats, Floats]:
        pulled = (values @ axes.T * leverages) @ axes + shared[:, None] * values
        return pulled, ((pulled**2).sum(axis=1) / ((pulled * values).sum(axis=1) + 1e-300))[:, None]

    pulled, leverage = pull(residual)
    # The terms' leverages overlap, so they compound instead of adding.
    result = residual + pulled * np.expm1(np.minimum(leverage, 2)) / (leverage + 1e-300)
    # A row that the fit can follow anywhere would be predicted no better than by the mean.
    free = np.clip((pull(y)[1] - MOST) / MOST, 0, 1)
    return np.where(np.abs(free * y) > np.abs(result), free * y, result)
