"""The passes over rows that backfitting repeats thousands of times."""

import numpy as np

from ppr.arrays import Floats
from ppr.jit import kernel


@kernel
def pool(z: Floats, y: Floats, w: Floats, out: Floats) -> None:
    """Add rows into bins of equal count along z. The rows of `out` get each bin's sum of w z, of w y and of w.

    Rows are ranked by counting into fine cells, not by sorting. A run of ties spreads over several bins.
    """
    n, bins = len(z), out.shape[1]
    cells = 16 * bins
    low, high = z[0], z[0]
    for i in range(n):
        low, high = min(low, z[i]), max(high, z[i])
    per_unit = (cells - 1) / max(high - low, 1e-300)
    rank = np.zeros(cells + 1, np.int64)
    for i in range(n):
        rank[int((z[i] - low) * per_unit) + 1] += 1
    for cell in range(cells):
        rank[cell + 1] += rank[cell]
    per_row = bins / n
    for i in range(n):
        cell = int((z[i] - low) * per_unit)
        b = min(int((rank[cell] + 0.5) * per_row), bins - 1)
        rank[cell] += 1
        out[0, b] += w[i] * z[i]
        out[1, b] += w[i] * y[i]
        out[2, b] += w[i]


@kernel
def trace(knots: Floats, values: Floats, slopes: Floats, z: Floats, out: Floats) -> None:
    """A curve's value and slope at each z, into the rows of `out`. A table of even cells finds each piece."""
    last = len(knots) - 2
    low, high = knots[0], knots[last + 1]
    cells = min(len(z), 2048)
    per_unit = cells / (high - low)
    first = np.zeros(cells + 1, np.int64)
    k = 0
    for cell in range(cells + 1):
        while k < last and (knots[k + 1] - low) * per_unit < cell:
            k += 1
        first[cell] = k
    for i in range(len(z)):
        at = z[i] if z[i] > low else low
        at = at if at < high else high
        k = first[int((at - low) * per_unit)]
        while k < last and knots[k + 1] <= at:
            k += 1
        per_width = 1 / (knots[k + 1] - knots[k])
        t, chord = (at - knots[k]) * per_width, (values[k + 1] - values[k]) * per_width
        square, cube = 3 * chord - 2 * slopes[k] - slopes[k + 1], slopes[k] + slopes[k + 1] - 2 * chord
        out[0, i] = values[k] + (at - knots[k]) * (slopes[k] + t * (square + t * cube))
        out[1, i] = slopes[k] + t * (2 * square + 3 * t * cube)


@kernel
def gauss_newton(
    u: Floats, slope: Floats, w: Floats, gradient: Floats, covariance: Floats, inverse: Floats, blend: float
) -> Floats:
    """The change of direction that best explains the residual through `slope * u`, by conjugate gradients.

    The Hessian is never formed. It is near a multiple of the predictors' covariance, so `inverse` makes a few
    iterations enough, and `blend` of it stands in for whatever rows were left out of `u`.
    """
    n, p = u.shape
    step, left, search, eased, product, mean = (
        np.zeros(p),
        np.zeros(p),
        np.zeros(p),
        np.zeros(p),
        np.zeros(p),
        np.zeros(p),
    )
    total, steepness = 0.0, 0.0
    for i in range(n):
        total += w[i]
        steepness += w[i] * slope[i] ** 2
        for j in range(p):
            mean[j] += w[i] * slope[i] * u[i, j]
    for j in range(p):
        left[j] = gradient[j]
    size, first = 1.0, 0.0
    for iteration in range(min(p, 6)):
        before, size = size, 0.0
        for j in range(p):
            along = 0.0
            for k in range(p):
                along += inverse[j, k] * left[k]
            eased[j] = along
            size += along * left[j]
        if iteration == 0:
            first = size
        if not size > 3e-3 * first:
            break
        shift = 0.0
        for j in range(p):
            search[j] = eased[j] + size / before * search[j]
            shift += mean[j] * search[j] / total
        for j in range(p):
            along = 0.0
            for k in range(p):
                along += covariance[j, k] * search[k]
            product[j] = blend * steepness * along - mean[j] * shift
        for i in range(n):
            along = 0.0
            for j in range(p):
                along += u[i, j] * search[j]
            along *= w[i] * slope[i] ** 2
            for j in range(p):
                product[j] += along * u[i, j]
        curvature = 0.0
        for j in range(p):
            product[j] /= total * (1 + blend)
            curvature += product[j] * search[j]
        if not curvature > 0:
            break
        for j in range(p):
            step[j] += size / curvature * search[j]
            left[j] -= size / curvature * product[j]
    return step
