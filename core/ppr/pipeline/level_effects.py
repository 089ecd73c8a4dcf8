"""Shrunken effects for a category with too many levels to give each a feature.

A level's score is the mean of what the other predictors leave unexplained in its rows, shrunk as a random effect is. A
score made from a row's own target would give that target away, so each training row is scored from other rows.
"""

from dataclasses import replace

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.pipeline.adjustment import linear_fit
from ppr.pipeline.copies import find_copies
from ppr.plugin import Problem

FOLDS = 10  # a training row's score then has nine tenths of the evidence that a new row's has
SEED = 7_406_113  # not a usual one: a table simulated from the same seed would have levels that match the folds
PASSES = 3  # between the levels and the other predictors, which may be related
LEAST_VARIANCE = 1e-3  # of the levels' effects, as a share of the noise: scores stay tiny, but still differ


class LevelEffects:
    def __init__(self, codes: Ints, n_levels: int, y: Floats, others: Floats, w: Floats) -> None:
        self._codes = codes
        self._n_levels = n_levels
        self._w = w * (w.sum() / (w @ w))  # they add up to the number of equal rows that they are worth
        effects = np.zeros_like(y)
        for _ in range(PASSES):
            self._residuals = y - linear_fit(others, y - effects, w)(others)
            self._prior_rows = self._find_prior_rows()
            effects = self.scores()[codes]

    def scores(self, w: Floats | None = None) -> Floats:
        """Levels by outputs."""
        rows, sums = self._totals(self._w if w is None else w)
        return sums / (rows[:, None] + self._prior_rows)

    def out_of_fold(self, folds: Ints) -> Floats:
        """Rows by outputs: each row's score from the rows of the other folds."""
        scores = np.zeros_like(self._residuals)
        for fold in range(FOLDS):
            held = folds == fold
            scores[held] = self.scores(self._w * ~held)[self._codes[held]]
        return scores

    def _totals(self, w: Floats) -> tuple[Floats, Floats]:
        sums = [np.bincount(self._codes, w * residuals, self._n_levels) for residuals in self._residuals.T]
        return np.bincount(self._codes, w, self._n_levels).astype(float), np.column_stack(sums)

    def _find_prior_rows(self) -> Floats:
        """The variance within levels over that between them, by a one-way analysis of variance."""
        rows, sums = self._totals(self._w)
        present, total = rows > 0, rows.sum()
        n_present = int(present.sum())
        between = (sums[present] ** 2 / rows[present, None]).sum(axis=0)
        squares = self._w @ self._residuals**2
        if total < n_present + 2 or n_present < 2:
            return np.full(len(squares), 1 / LEAST_VARIANCE)
        noise = np.maximum((squares - between) / (total - n_present), 1e-6 * squares / total) + 1e-300
        variance = (between - (n_present - 1) * noise) / (total - rows @ rows / total)
        return noise / np.maximum(variance, LEAST_VARIANCE * noise)


def scoring_folds(problem: Problem, codes: Ints, counted: bool) -> Ints:
    """Each row's fold. A group stays whole, and so do the copies of a row, which would give each other away."""
    units = problem.groups
    if units is None and not counted:
        copies = find_copies(replace(problem, x=np.column_stack([problem.x, codes])))
        units = None if copies is None else copies.together
    if units is None:
        # Numbered by their values, so that the order of the rows changes nothing.
        key = np.einsum("ij,j->i", problem.x, np.cos(1 + np.arange(problem.x.shape[1])))
        units = np.argsort(np.lexsort([*problem.y.T, key, codes]))
    _, units = np.unique(units, return_inverse=True)
    return np.random.default_rng(SEED).integers(FOLDS, size=units.max() + 1)[units]
