"""Where a term's knots lie, and the smoother's penalties restated for the B-splines on them."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ppr.arrays import Floats
from ppr.engine.joint.splines import design, padded, power_table, sites
from ppr.jit import kernel

PIECES = 12  # enough for two or three waves, which is all that a few thousand rows can show
FINE_PIECES = 24  # for the corners and steps that many rows can show
FINE_ROWS = 4000  # from here on, finer curves measure better
FINE_CLASS_ROWS = 100_000  # a class says less than a number
REACH = 4.0  # standard deviations; further out a curve is straight, so that far rows cannot bend it
PAD = 0.03  # of the range, on each side: room for a curve to keep bending just past the data
BY_RANK = 0.4  # how far knots follow the rows rather than the distance, which the tails need
MOST_CROWDING = 6.0  # times the mean density; tied rows would otherwise draw all the knots to one point
STIFF = 1e4  # a penalty this many times the number of rows acts as a constraint


class Basis(NamedTuple):
    """One term's B-splines."""

    knots: Floats
    table: Floats  # as from `power_table`
    sites: Floats
    roughness: Floats  # the smoother's candidate penalties on the coefficients
    fixed: Floats  # a penalty that keeps the coefficients centred, and within the smoother's own basis


class Space:
    def __init__(self, smoother: Any, rows: int, classes: bool) -> None:
        self.smoother = smoother
        self.stiff = STIFF * rows
        wanted = FINE_PIECES if rows >= (FINE_CLASS_ROWS if classes else FINE_ROWS) else PIECES
        own = max(smoother.basis(np.linspace(-2, 2, 4 * wanted + 1)).shape[1] - 3, 1)
        self.pieces = own * -(-wanted // own)  # a multiple, so that a spline basis is represented exactly
        self.size = self.pieces + 3
        self.follows_rows = hasattr(smoother, "knot_penalty") and own == self.pieces

    def knots(self, least: Floats, most: Floats, edges: Floats, below: Floats) -> Floats:
        """For projections with these extremes, and the share of their rows `below` each of some `edges`."""
        knots = np.empty((len(least), self.pieces + 1))
        _lay_knots(least, most, edges, below, BY_RANK * self.follows_rows, knots)
        return knots

    def basis(self, knots: Floats) -> Basis:
        if self.follows_rows:
            roughness = self.smoother.knot_penalty(padded(knots))
            roughness = roughness / roughness.max(axis=(1, 2), keepdims=True)
            outside = np.zeros(roughness.shape[1:])
        else:
            functions = np.asarray(self.smoother.basis(quarters(knots)), float)
            penalty = np.asarray(self.smoother.penalty(functions.shape[1]), float)
            roughness, outside = _restate(functions.tobytes(), penalty.tobytes(), functions.shape[1], self.pieces)
        # The ones penalise the square of the coefficients' sum, since the intercept carries each curve's level.
        return Basis(knots, power_table(knots), sites(knots), roughness, fixed=1 + self.stiff * outside)


def quarters(knots: Floats) -> Floats:
    """The knots, and three points between each two."""
    pieces = len(knots) - 1
    return np.interp(_unit_grid(4 * pieces), _unit_grid(pieces), knots)


def respline(spline: Floats, old: Basis, new: Basis) -> Floats:
    """The coefficients on new knots that come nearest to the same curve."""
    grid = quarters(new.knots)
    functions = design(grid, new.knots, new.table)
    return np.linalg.solve(functions.T @ functions, design(grid, old.knots, old.table) @ spline @ functions)


@kernel
def _lay_knots(least: Floats, most: Floats, edges: Floats, below: Floats, by_rank: float, knots: Floats) -> None:
    """Knots are even in a place that mixes the distance covered with the share of the rows passed."""
    pieces = knots.shape[1] - 1
    place = np.zeros(pieces + 1)
    for m in range(len(knots)):
        pad = PAD * (most[m] - least[m])
        low = max(least[m] - pad, -REACH)
        width = max(min(most[m] + pad, REACH) - low, 1e-3) / pieces
        edge, passed = 0, 0.0
        for k in range(pieces + 1):
            z = low + k * width
            while edge < edges.shape[1] - 2 and edges[m, edge + 1] < z:
                edge += 1
            into = min(max((z - edges[m, edge]) / (edges[m, edge + 1] - edges[m, edge] + 1e-300), 0.0), 1.0)
            share = below[m, edge] + into * (below[m, edge + 1] - below[m, edge])
            if k:
                place[k] = place[k - 1] + 1 - by_rank + by_rank * min((share - passed) * pieces, MOST_CROWDING)
            passed = share
        cell = 0
        for k in range(pieces + 1):
            wanted = k * place[pieces] / pieces
            while cell < pieces - 1 and place[cell + 1] < wanted:
                cell += 1
            knots[m, k] = low + width * (cell + (wanted - place[cell]) / (place[cell + 1] - place[cell]))


@cache
def _unit_grid(steps: int) -> Floats:
    return np.linspace(0, 1, steps + 1)


@lru_cache(maxsize=8)
def _restate(basis: bytes, penalty: bytes, count: int, pieces: int) -> tuple[Floats, Floats]:
    """The penalties on the coefficients of even B-splines, and the projection onto what the basis cannot make.

    The arrays come as bytes to serve as a key: many smoothers' are the same for every term of every fit.
    """
    size, knots = pieces + 3, _unit_grid(pieces)
    splines = design(quarters(knots), knots, power_table(knots))
    functions = np.linalg.lstsq(splines, np.frombuffer(basis).reshape(-1, count))[0]
    penalties = np.frombuffer(penalty).reshape(-1, count, count)
    # The intercept carries each curve's level, so a constant is always allowed and never counts as rough.
    centre = np.eye(size) - 1 / size
    left, sizes, right = np.linalg.svd(centre @ functions)
    rank = int((sizes > 1e-7 * sizes[0]).sum())
    inverse = right[:rank].T / sizes[:rank] @ left[:, :rank].T
    free = right[rank:].T  # combinations that change no curve: take whichever is least rough
    roughness = np.empty((len(penalties), size, size))
    for restated, rough in zip(roughness, penalties, strict=True):
        among_free = free.T @ rough @ free + 1e-9 * (rough.trace() or 1.0) * np.eye(count - rank)
        best = inverse - free @ np.linalg.solve(among_free, free.T @ rough @ inverse)
        restated[:] = best.T @ rough @ best
        restated /= restated.diagonal().max() or 1.0
    return roughness, centre - left[:, :rank] @ left[:, :rank].T
