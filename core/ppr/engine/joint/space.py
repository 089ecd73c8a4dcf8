"""A smoother's basis and penalties, restated for the cubic splines that the solver computes with."""

from functools import cache, lru_cache

import numpy as np

from ppr.arrays import Floats
from ppr.engine.joint.bspline import design
from ppr.engine.joint.terms import Terms
from ppr.engine.smoother import BasisSmoother

PIECES, FINE_PIECES = 12, 24
FINE_ROWS, FINE_CLASS_ROWS = 4000, 100_000  # enough to support finer curves; a class says less than a number
REACH = 4.0  # standard deviations; further out a curve is straight, so that outliers do not starve the bulk of pieces
PAD = 0.03  # of the range, on each side: room for a curve to keep bending just past the data
DRIFT = 0.08  # pieces are laid out anew when their ends are off by this share of the range
STIFF = 1e4  # a penalty this many times the number of rows acts as a constraint


class Space:
    def __init__(self, smoother: BasisSmoother, rows: int, classes: bool) -> None:
        self.smoother, self.stiff = smoother, STIFF * rows
        wanted = FINE_PIECES if rows >= (FINE_CLASS_ROWS if classes else FINE_ROWS) else PIECES
        own = max(smoother.basis(np.linspace(-2, 2, 4 * wanted + 1)).shape[1] - 3, 1)
        self.pieces = own * -(-wanted // own)  # a multiple, so that a spline basis is represented exactly
        self.size = self.pieces + 3
        self.grid, self.project = _grid(self.pieces)

    def span(self, least: float, most: float) -> tuple[float, float]:
        """The start and width of the pieces for a projection with these extremes."""
        pad = PAD * (most - least)
        low = max(least - pad, -REACH)
        return low, max(min(most + pad, REACH) - low, 1e-3) / self.pieces

    def penalties(self, low: float, width: float) -> tuple[Floats, Floats]:
        """`Terms.roughness` and `Terms.fixed` for one term."""
        basis = np.asarray(self.smoother.basis(low + width * self.grid), float)
        penalty = np.asarray(self.smoother.penalty(basis.shape[1]), float)
        roughness, outside = _restate(basis.tobytes(), penalty.tobytes(), basis.shape[1], self.pieces)
        return roughness, 1 + self.stiff * outside

    def follow(self, terms: Terms, least: Floats, most: Floats) -> tuple[Terms, Floats] | None:
        """Lay out new pieces under projections that have drifted. Also gives the shift that the intercept needs."""
        spans, moved = list(zip(terms.low.tolist(), terms.width.tolist(), strict=True)), []
        for m, extremes in enumerate(zip(least.tolist(), most.tolist(), strict=True)):
            (start, step), (old_start, old_step) = self.span(*extremes), spans[m]
            shift = start - old_start
            if abs(shift) + abs(shift + (step - old_step) * self.pieces) > DRIFT * step * self.pieces:
                spans[m] = start, step
                moved.append(m)
        if not moved:
            return None
        low, width = np.array(spans).T.copy()
        t = ((low - terms.low)[:, None] + width[:, None] * self.grid) / terms.width[:, None]
        splines = (design(t, self.size) @ terms.splines[:, :, None])[:, :, 0] @ self.project.T
        level = splines.mean(axis=1)
        roughness, fixed = terms.roughness.copy(), terms.fixed.copy()
        for m in moved:
            roughness[m], fixed[m] = self.penalties(low[m], width[m])
        laid = terms._replace(splines=splines - level[:, None], low=low, width=width, roughness=roughness, fixed=fixed)
        return laid, level @ terms.loadings


@cache
def _grid(pieces: int) -> tuple[Floats, Floats]:
    """Even positions, and the matrix that turns a function's values there into B-spline coefficients."""
    grid = np.linspace(0, pieces, 4 * pieces + 1)
    return grid, np.linalg.pinv(design(grid, pieces + 3))


@lru_cache(maxsize=8)
def _restate(basis: bytes, penalty: bytes, count: int, pieces: int) -> tuple[Floats, Floats]:
    """The penalties on B-spline coefficients, and the projection onto what the basis cannot make.

    The arrays come as bytes to serve as a key: a spline's are the same for every term of every fit.
    """
    size, functions = pieces + 3, _grid(pieces)[1] @ np.frombuffer(basis).reshape(-1, count)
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
