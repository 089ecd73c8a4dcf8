"""Finding predictors that give the target away."""

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.data.columns import as_labels, as_numbers
from ppr.data.formulas import ingredients
from ppr.data.roles import Roles
from ppr.data.wording import quote

ROWS = 5000  # a leak shows in a sample
MIN_ROWS = 15
EXPLAINED = 0.995  # the share of the target that one column must account for


def find_leaks(frame: pl.DataFrame, roles: Roles) -> dict[str, str]:
    """A sentence for each predictor that all but fixes a target by itself."""
    frame = frame.sample(ROWS, seed=0) if frame.height > ROWS else frame
    leaks = {}
    for target in roles.targets:
        y, y_ordered = _values(frame[target], roles)
        known = np.isfinite(y)
        classes = not y_ordered or roles.task == "classification" or len(np.unique(y[known])) == 2
        for name in roles.predictors if known.sum() >= MIN_ROWS and np.ptp(y[known]) else ():
            x, ordered = _values(frame[name], roles)
            if _explained(x[known], ordered, y[known], classes) >= EXPLAINED:
                leaks[name] = (
                    f"{quote(name)} predicts {quote(target)} almost perfectly by itself. If it is derived from the "
                    "target, or is known only afterwards, leave it out."
                )
    return leaks


def relatives_of_targets(roles: Roles) -> dict[str, str]:
    """The columns that a formula ties to a target, each with how."""
    sources = {used for target in roles.targets for used in ingredients(roles.derived, target)}
    tied = sources | set(roles.targets)
    made = [name for name in roles.derived if tied.intersection(ingredients(roles.derived, name))]
    reasons = dict.fromkeys(made, "it is derived from the target, or from a part of it")
    reasons |= dict.fromkeys(sorted(sources), "the target is derived from it")
    return {name: why for name, why in reasons.items() if name not in roles.targets}


def _values(column: pl.Series, roles: Roles) -> tuple[Floats, bool]:
    """Ranks, and whether their order means anything."""
    if roles.kind(column) == "category":
        return as_numbers(as_labels(column).rank("dense")), False
    return as_numbers(pl.Series(as_numbers(column), nan_to_null=True).rank("average")), True


def _explained(x: Floats, ordered: bool, y: Floats, classes: bool) -> float:
    known = np.isfinite(x)
    groups = np.unique(np.where(known, x, -1), return_inverse=True)[1]
    if classes:
        return _by_neighbours(groups, np.unique(y, return_inverse=True)[1], ordered)
    if ordered and known.sum() >= MIN_ROWS and np.ptp(x[known]) and np.ptp(y[known]):
        return float(np.corrcoef(x[known], y[known])[0, 1] ** 2)
    sizes = np.bincount(groups)
    if len(sizes) > len(y) / 2:
        return 0.0
    within = ((y - (np.bincount(groups, y) / sizes)[groups]) ** 2).sum() / (len(y) - len(sizes))
    return float(1 - within / y.var(ddof=1))


def _by_neighbours(groups: Ints, labels: Ints, ordered: bool) -> float:
    """How much more often rows that are next to each other in x share a class than any two rows do."""
    # Ties are shuffled, or a table that is sorted by its target would make every column look like a leak.
    order = np.lexsort((np.random.default_rng(0).random(len(groups)), groups))
    groups, labels, sizes = groups[order], labels[order], np.bincount(labels)
    differ, tied = labels[1:] != labels[:-1], groups[1:] == groups[:-1]
    by_chance = 1 - ((sizes / len(labels)) ** 2).sum()
    if len(sizes) > len(labels) / 5 or (not ordered and tied.mean() < 0.5):
        return 0.0
    # Classes that lie side by side on a number line must still meet somewhere.
    misses = max(differ.sum() - (len(sizes) - 1), (differ & tied).sum()) if ordered else (differ & tied).sum()
    return float(1 - misses / (len(differ) if ordered else tied.sum()) / by_chance)
