"""Prediction intervals from the errors a model made on rows it had not seen."""

from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats
from ppr.errors import InputError
from ppr.pipeline import HeldOut, Trained

SEARCH_POWER = 0.65  # the median of what real and simulated tables need


@dataclass(frozen=True, eq=False)
class Intervals:
    """For each response: some predictions, and how far the interval reaches below and above them."""

    level: float
    reaches: tuple[tuple[Floats, Floats, Floats], ...]

    def around(self, predicted: Floats) -> tuple[Floats, Floats]:
        """Lower and upper ends on the model's scale, rows by responses."""
        low, high = predicted.copy(), predicted.copy()
        for k, (knots, below, above) in enumerate(self.reaches):
            low[:, k] += np.interp(predicted[:, k], knots, below)
            high[:, k] += np.interp(predicted[:, k], knots, above)
        return low, high


def search_allowance(trained: Trained) -> float:
    """How much larger errors on new rows are than the model's own held-out errors.

    The joint solver leaves each row out by a local approximation, which cannot undo that row's part in the search
    for directions. The shortfall grows with the degrees of freedom for each row.
    """
    path = trained.path
    if path is None or path.solver != "joint" or trained.recipe.roles.group is not None:
        return 1.0  # these errors come from real refits
    return max(1 - path.chosen.df / trained.n_rows, 0.3) ** -SEARCH_POWER


def fit_intervals(held_out: HeldOut | None, level: float, allowance: float = 1.0) -> Intervals | None:
    """None if the errors are too few to speak for that level."""
    if not 0 < level < 1:
        raise InputError(f"The interval's level must lie between 0 and 1, such as 0.9, not {level:g}.")
    if held_out is None or (len(held_out.w) + 1) * (1 - level) < 1 - 1e-9:
        return None
    reaches = []
    for fitted, observed in zip(held_out.outputs.T, held_out.y.T, strict=True):
        errors = observed - fitted
        knots, sizes = _typical_error(fitted, np.abs(errors), held_out.w)
        below, above = _tails(errors / np.interp(fitted, knots, sizes), held_out.w, level)
        reaches.append((knots, allowance * below * sizes, allowance * above * sizes))
    return Intervals(level, tuple(reaches))


def _typical_error(fitted: Floats, errors: Floats, w: Floats) -> tuple[Floats, Floats]:
    """The size of errors along the predictions, drawn towards their overall size where rows are few."""
    bins = np.array_split(np.argsort(fitted, kind="stable"), int(np.clip(len(w) // 100, 1, 10)))
    capped = np.minimum(errors, np.quantile(errors, 0.98))  # one wild row must not widen its whole bin
    overall = np.average(capped, weights=w) or 1.0
    sizes = [(len(b) * np.average(capped[b], weights=w[b]) + 20 * overall) / (len(b) + 20) for b in bins]
    return np.array([np.median(fitted[b]) for b in bins]), np.array(sizes)


def _tails(scores: Floats, w: Floats, level: float) -> tuple[float, float]:
    """A new error falls below the i-th of n with chance i / (n + 1). The interval always holds the prediction."""
    order = np.argsort(scores)
    weights = w[order] / w.mean()
    chance = (np.cumsum(weights) + (1 - weights) / 2) / (len(w) + 1)
    below, above = np.interp([(1 - level) / 2, (1 + level) / 2], chance, scores[order])
    return min(below, 0.0), max(above, 0.0)
