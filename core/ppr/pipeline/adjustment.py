"""Taking the straight-line effects of other predictors out of a target, to see what one predictor adds."""

from collections.abc import Callable

import numpy as np

from ppr.arrays import Floats
from ppr.plugin import Problem

MOST_CLASSES = 10  # each gives every many-level category a feature
TAIL = 0.005  # the share of responses on each side that is drawn in, so that a stray decides nothing
MOST_CELLS = 2_000_000  # of the rows that a line is fitted to
MOST_FEATURES = 300  # those most correlated with the target; the cost grows with their square


def working_target(problem: Problem) -> tuple[list[str], Floats]:
    """The names and values of a few columns that sum up the target: rates, or marks of the commonest classes."""
    y = problem.y
    if problem.classes:
        kept = [1] if y.shape[1] == 2 else sorted(np.argsort(-problem.w @ y, kind="stable")[:MOST_CLASSES])
        return [problem.outputs[k] for k in kept], y[:, kept]
    if problem.offset is not None:
        y = y / np.exp(problem.offset)[:, None]
    tail = max(1, int(TAIL * len(y))) if len(y) >= 20 else 0
    low, high = np.partition(y, [tail, -1 - tail], axis=0)[[tail, -1 - tail]]
    return list(problem.outputs), np.where(low < high, np.clip(y, low, high), y)


def linear_fit(x: Floats, y: Floats, w: Floats) -> Callable[[Floats], Floats]:
    """A ridge regression, as a function of new rows. Its penalty is worth one row for each feature."""
    step = len(x) * x.shape[1] // MOST_CELLS + 1
    x, y, w = x[::step], y[::step], w[::step] / w[::step].sum()
    centre, mean = w @ x, w @ y
    spread = np.sqrt(w @ (x - centre) ** 2)
    spread[spread <= 1e-12 * np.abs(centre)] = np.inf
    scaled = (x - centre) / spread
    products = scaled.T @ (w[:, None] * (y - mean))
    kept = np.argsort(-np.abs(products).sum(axis=1), kind="stable")[:MOST_FEATURES]
    scaled = scaled[:, kept]
    gram = scaled.T @ (w[:, None] * scaled) + np.eye(len(kept)) * len(kept) / len(x)
    slopes = np.zeros(products.shape)
    slopes[kept] = np.linalg.solve(gram, products[kept]) / spread[kept, None]
    return lambda new: new @ slopes + (mean - centre @ slopes)
