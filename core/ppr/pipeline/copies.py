"""Rows that are exact copies of one another, as oversampling or a doubled export makes them."""

from dataclasses import replace

import numpy as np

from ppr.arrays import Ints
from ppr.plugin import Problem, subset

MOST_COPIES = 5  # of the average row
SAMPLE_ROWS = 2000


def merge_copies(problem: Problem) -> Problem:
    """One row, of the summed weight, for each set of copies.

    A row left out while its copy stays in is no test, so copies would fool every inner validation into overfitting.
    """
    originals = find_originals(problem) if problem.groups is None else None
    if originals is None:
        return problem
    rows = np.flatnonzero(originals == np.arange(len(originals)))
    return replace(subset(problem, rows), w=np.bincount(originals, problem.w)[rows].astype(float))


def find_originals(problem: Problem) -> Ints | None:
    """For each row, the first row that equals it. None if there are no copies.

    Where the columns take few values, equal rows are separate observations and not copies.
    """
    x, y = problem.x, problem.y
    spread = np.ptp(x[:: len(x) // SAMPLE_ROWS + 1], axis=0)
    mix = np.cos(1 + np.arange(x.shape[1])) / np.where(spread > 0, spread, np.inf)
    key = np.einsum("ij,j->i", x, mix)  # unlike BLAS, this rounds alike in every row
    if np.diff(np.sort(key)).all():
        return None
    order = np.lexsort((np.einsum("ij,j->i", y, 1.0 + np.arange(y.shape[1])), key))
    tied = np.flatnonzero(np.diff(key[order]) == 0)
    same_x, same_y = ((values[order[tied]] == values[order[tied + 1]]).all(axis=1) for values in (x, y))
    first = np.ones(len(x), dtype=bool)
    first[tied + 1] = ~(same_x & same_y)
    rows = order[first]
    # Predictors that repeat with other outcomes too, or that repeat very often, are a design and not a mishap.
    designed = (same_x & ~same_y).sum() > (same_x & same_y).sum() / 10 or len(x) > MOST_COPIES * len(rows)
    if first.all() or designed or _could_coincide(problem, rows):
        return None
    return rows[np.cumsum(first) - 1][np.argsort(order)]


def _could_coincide(problem: Problem, rows: Ints) -> bool:
    """Whether independent rows would often agree in every column, judged by how many values each column takes."""
    some = rows[:: len(rows) // SAMPLE_ROWS + 1]
    ordered = np.sort(np.hstack([problem.x[some], problem.y[some]]), axis=0)
    values = 1 + np.count_nonzero(np.diff(ordered, axis=0), axis=0)
    return bool(np.log(values[values > 2]).sum() < np.log(10.0 * len(rows) ** 2))
