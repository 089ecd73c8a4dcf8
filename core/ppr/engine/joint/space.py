"""A smoother's basis and penalties, restated for the cubic splines that the solver computes with."""

import numpy as np

from ppr.arrays import Floats
from ppr.engine.joint.bspline import design
from ppr.engine.joint.terms import Terms
from ppr.engine.smoother import BasisSmoother

PIECES, FINE_PIECES = 12, 24
FINE_ROWS = 4000  # from this many rows on, the data can support finer curves
REACH = 4.0  # standard deviations; further out a curve is straight, so that outliers do not starve the bulk of pieces
PAD = 0.03  # of the range, on each side: room for a curve to keep bending just past the data
DRIFT = 0.08  # pieces are laid out anew when their ends are off by this share of the range
STIFF = 1e4  # a penalty this many times the number of rows acts as a constraint


class Space:
    def __init__(self, smoother: BasisSmoother, rows: int) -> None:
        self.smoother, self.stiff = smoother, STIFF * rows
        wanted = FINE_PIECES if rows >= FINE_ROWS else PIECES
        self.points = 4 * wanted + 1
        own = max(smoother.basis(np.linspace(-2, 2, self.points)).shape[1] - 3, 1)
        self.pieces = own * -(-wanted // own)  # a multiple, so that a spline basis is represented exactly
        if self.pieces != wanted:
            self.points = 4 * self.pieces + 1
        self.size = self.pieces + 3
        self.grid = np.linspace(0, self.pieces, self.points)
        values = design(self.grid, self.size)
        self.project = np.linalg.solve(values.T @ values, values.T)
        self._last: tuple[Floats, Floats, Floats] | None = None

    def span(self, least: Floats, most: Floats) -> tuple[Floats, Floats]:
        """The start and width of the pieces for projections with these extremes."""
        pad = PAD * (most - least)
        low = np.maximum(least - pad, -REACH)
        return low, np.maximum(np.minimum(most + pad, REACH) - low, 1e-3) / self.pieces

    def penalties(self, low: float, width: float) -> tuple[Floats, Floats]:
        """`Terms.roughness` and `Terms.fixed` for one term."""
        basis = self.smoother.basis(low + width * self.grid)
        if self._last is None or not np.array_equal(basis, self._last[0]):
            self._last = basis, *self._restate(basis)
        return self._last[1:]

    def follow(self, terms: Terms, least: Floats, most: Floats) -> tuple[Terms, Floats] | None:
        """Lay out new pieces under projections that have drifted. Also gives the shift that the intercept needs."""
        low, width = self.span(least, most)
        off = np.abs(low - terms.low) + np.abs(low - terms.low + (width - terms.width) * self.pieces)
        moved = off > DRIFT * width * self.pieces
        if not moved.any():
            return None
        low, width = np.where(moved, low, terms.low), np.where(moved, width, terms.width)
        t = ((low - terms.low)[:, None] + width[:, None] * self.grid) / terms.width[:, None]
        splines = (design(t, self.size) @ terms.splines[:, :, None])[:, :, 0] @ self.project.T
        level = splines.mean(axis=1)
        roughness, fixed = terms.roughness.copy(), terms.fixed.copy()
        for m in np.flatnonzero(moved):
            roughness[m], fixed[m] = self.penalties(low[m], width[m])
        laid = terms._replace(splines=splines - level[:, None], low=low, width=width, roughness=roughness, fixed=fixed)
        return laid, level @ terms.loadings

    def _restate(self, basis: Floats) -> tuple[Floats, Floats]:
        count = basis.shape[1]
        penalties = np.reshape(self.smoother.penalty(count), (-1, count, count))
        functions = self.project @ basis
        # The intercept carries each curve's level, so a constant is always allowed and never counts as rough.
        centre = np.eye(self.size) - 1 / self.size
        left, sizes, right = np.linalg.svd(centre @ functions)
        rank = int((sizes > 1e-7 * sizes[0]).sum())
        inverse = right[:rank].T / sizes[:rank] @ left[:, :rank].T
        free = right[rank:].T  # combinations that change no curve: take whichever is least rough
        roughness = np.empty((len(penalties), self.size, self.size))
        for restated, penalty in zip(roughness, penalties, strict=True):
            best = inverse - free @ (np.linalg.pinv(free.T @ penalty @ free, 1e-9, True) @ free.T @ penalty @ inverse)
            restated[:] = best.T @ penalty @ best
            restated /= restated.diagonal().max() or 1.0
        return roughness, 1 + self.stiff * (centre - left[:, :rank] @ left[:, :rank].T)
