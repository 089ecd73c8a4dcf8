"""Cubic B-splines on even pieces, with one straight piece beyond each end.

Positions are measured in pieces from the start of the first cubic one. Piece 0 is the straight one before it.
"""

from functools import cache

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.jit import kernel

_CUBIC = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6  # powers by B-splines
LEAST, MOST, MEAN, SQUARE = range(4)  # what `evaluate` adds up


@cache
def powers(size: int) -> Floats:
    """Pieces by powers by B-splines: each B-spline as a polynomial in the distance into each piece."""
    table = np.zeros((size - 1, 4, size))
    for piece in range(size - 3):
        table[piece + 1, :, piece : piece + 4] = _CUBIC
    table[0, :2, :3] = table[-1, :2, -3:] = _CUBIC[:2, :3]
    return table


def polynomials(splines: Floats) -> Floats:
    """Terms by pieces by powers."""
    count, size = splines.shape
    return (splines @ powers(size).reshape(-1, size).T).reshape(count, -1, 4)


def design(t: Floats, size: int) -> Floats:
    """The values of all the B-splines at a few positions."""
    piece = np.minimum(np.maximum(t + 1, 0), size - 2).astype(int)
    distance = (t - np.maximum(piece - 1, 0))[..., None]
    rows = powers(size)[piece]
    return rows[..., 0, :] + distance * (rows[..., 1, :] + distance * (rows[..., 2, :] + distance * rows[..., 3, :]))


@kernel
def evaluate(
    z: Floats,
    w: Floats,
    low: Floats,
    width: Floats,
    cubics: Floats,
    distance: Floats,
    piece: Ints,
    f: Floats,
    slopes: Floats,
    sums: Floats,
) -> None:
    """Fill `piece`, the `distance` into it, `slopes`, and `f` after a first row of ones."""
    last = cubics.shape[1] - 1.0
    for i in range(len(w)):
        f[0, i] = 1.0
    for m in range(len(z)):
        c, start, scale = cubics[m], low[m], 1 / width[m]
        least, most, mean, square = sums[LEAST, m], sums[MOST, m], 0.0, 0.0
        for i in range(len(w)):
            t = (z[m, i] - start) * scale
            whole = np.floor(t + 1 if t > -1 else 0.0)  # NaN too lands in a piece
            whole = whole if whole < last else last
            piece[m, i], distance[m, i] = np.int32(whole), t - (whole - 1 if whole > 1 else 0.0)
        for i in range(len(w)):
            k, a = piece[m, i], np.float64(distance[m, i])
            least, most = z[m, i] if z[m, i] < least else least, z[m, i] if z[m, i] > most else most
            inner = c[k, 2] + a * c[k, 3]
            outer = c[k, 1] + a * inner
            f[m + 1, i] = value = c[k, 0] + a * outer
            slopes[m, i] = (outer + a * (inner + a * c[k, 3])) * scale
            mean += w[i] * value
            square += w[i] * value * value
        sums[LEAST, m], sums[MOST, m] = least, most
        sums[MEAN, m] += mean
        sums[SQUARE, m] += square
