"""Cubic B-splines on any increasing knots, with one straight piece beyond each end.

Piece 0 is the straight one before the first knot. A piece is a polynomial in the distance from the knot that starts it.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.jit import kernel


class Curves(NamedTuple):
    """Some splines at some points. Each array is splines by points."""

    piece: Ints
    distance: Floats
    values: Floats
    slopes: Floats


def padded(knots: Floats) -> Floats:
    """The knots with three more at each end, as far apart as the last two."""
    beyond = np.arange(1.0, 4.0)
    before = knots[0] - (knots[1] - knots[0]) * beyond[::-1]
    after = knots[-1] + (knots[-1] - knots[-2]) * beyond
    return np.concatenate((before, knots, after))


def sites(knots: Floats) -> Floats:
    """Where each B-spline sits (Greville's abscissae). As coefficients, these give the straight line."""
    every = padded(knots)
    return (every[1:-3] + every[2:-2] + every[3:-1]) / 3


def power_table(knots: Floats) -> Floats:
    """Pieces by powers by B-splines: each B-spline as a polynomial in each piece."""
    table = np.zeros((len(knots) + 1, 4, len(knots) + 2))
    _fill_powers(padded(knots), table)
    return table


def polynomials(tables: Floats, splines: Floats) -> Floats:
    """Terms by pieces by powers, from each term's power table and coefficients."""
    count, size = splines.shape
    return (tables.reshape(count, -1, size) @ splines[:, :, None]).reshape(count, -1, 4)


def design(z: Floats, knots: Floats, table: Floats) -> Floats:
    """Points by B-splines, for a few points."""
    piece = knots.searchsorted(z, side="right")
    distance = z - knots[np.maximum(piece - 1, 0)]
    return (distance[:, None, None] ** np.arange(4) @ table[piece])[:, 0]


def evaluate(z: Floats, knots: Floats, cubics: Floats) -> Curves:
    """`z` is in single precision. The values are not, since losses are compared to many digits."""
    curves = Curves(
        piece=np.empty(z.shape, np.uint8), distance=np.empty_like(z), values=np.empty(z.shape), slopes=np.empty_like(z)
    )
    _evaluate(z, knots, cubics, curves)
    return curves


@cache
def step_shares(size: int) -> Floats:
    """Pieces by steps from one coefficient to the next: about how much of each piece's slope each step makes."""
    shares = np.zeros((size - 1, size - 1))
    shares[0, :2] = shares[-1, -2:] = 1 / 2
    for piece in range(size - 3):
        shares[piece + 1, piece : piece + 3] = 1 / 6, 4 / 6, 1 / 6
    return shares


@kernel
def _fill_powers(knots: Floats, table: Floats) -> None:
    """Cox and de Boor's recurrence, on polynomials. `knots` are padded."""
    pieces = len(table) - 2
    work = np.empty((5, 4))  # the B-splines that reach this piece, and one that does not, by powers
    for piece in range(pieces):
        origin = knots[piece + 3]
        work.fill(0.0)
        work[3, 0] = 1.0
        for degree in range(1, 4):
            for b in range(3 - degree, 4):
                first = piece + b
                rise = 1 / (knots[first + degree] - knots[first])
                fall = 1 / (knots[first + degree + 1] - knots[first + 1])
                for power in range(3, -1, -1):
                    value = (origin - knots[first]) * rise * work[b, power]
                    value += (knots[first + degree + 1] - origin) * fall * work[b + 1, power]
                    if power:
                        value += rise * work[b, power - 1] - fall * work[b + 1, power - 1]
                    work[b, power] = value
        for b in range(4):
            for power in range(4):
                table[piece + 1, power, piece + b] = work[b, power]
    width = knots[pieces + 3] - knots[pieces + 2]
    for b in range(table.shape[2]):
        table[0, 0, b] = table[1, 0, b]
        table[0, 1, b] = table[1, 1, b]
        c = table[pieces, :, b]
        table[pieces + 1, 0, b] = c[0] + width * (c[1] + width * (c[2] + width * c[3]))
        table[pieces + 1, 1, b] = c[1] + width * (2 * c[2] + 3 * width * c[3])


@kernel
def _evaluate(z: Floats, knots: Floats, cubics: Floats, out: Curves) -> None:
    for m in range(len(z)):
        points, piece, c = z[m], out.piece[m], cubics[m]
        distance, values, slopes = out.distance[m], out.values[m], out.slopes[m]
        # Counting the knots passed needs no branches, and so is quicker than a search.
        distance.fill(0.0)
        for k in range(knots.shape[1]):
            knot = np.float32(knots[m, k])
            for i in range(len(points)):
                distance[i] += np.float32(points[i] >= knot)
        for i in range(len(points)):
            piece[i] = np.uint8(distance[i])
        for i in range(len(points)):
            k = int(piece[i])
            a = points[i] - knots[m, k - 1 if k else 0]
            inner = c[k, 2] + a * c[k, 3]
            outer = c[k, 1] + a * inner
            distance[i] = a
            values[i] = c[k, 0] + a * outer
            slopes[i] = outer + a * (inner + a * c[k, 3])
