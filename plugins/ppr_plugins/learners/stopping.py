"""Choosing how far to go along a path of ever richer models, by their error on held-out rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ppr.plugin import Context, Family, Floats, Ints, Problem, figures, inner_folds, subset
from ppr_plugins.learners.loss import Loss

FOLDS = 5
MOST_ROWS = 20_000  # held out of one fold; more would measure the error no better

# Given training rows and the features of held-out rows, it yields the held-out sums of each model in turn.
Path = Callable[[Problem, Floats], Iterator[Floats]]


@dataclass(frozen=True, eq=False)
class Stop:
    best: int  # a position along the path
    errors: Floats  # at each position, over the error at the first
    rows: Ints  # those held out; none if the rows are too few to spare any
    sums: Floats  # theirs, at the best position


def find_stop(
    path: Path,
    problem: Problem,
    context: Context,
    *,
    patience: int,
    enough_rows: int,
    least_gain: float = 1e-4,
    family: Family | None = None,
) -> Stop:
    """Follow the path on several folds side by side, until `patience` steps have not helped.

    The folds keep groups whole and run forward in time. Only so many are used as hold out `enough_rows`.
    A step helps if it gains `least_gain` of the error, or of its fall so far where that is less, as among outliers.
    """
    folds = inner_folds(problem, FOLDS, context.seed)
    if not folds:
        return Stop(0, np.zeros(0), np.zeros(0, dtype=int), np.zeros((0, Loss.of(problem, family).width)))
    folds = folds[: 1 + np.searchsorted(np.cumsum([len(held) for _, held in folds]), enough_rows)]
    rng = np.random.default_rng(context.seed)
    folds = [(kept, np.sort(rng.permutation(held)[:MOST_ROWS])) for kept, held in folds]
    rows = np.concatenate([held for _, held in folds])
    loss = Loss.of(subset(problem, rows), family).sharpened()
    paths = [path(subset(problem, kept), problem.x[held]) for kept, held in folds]

    latest = [next(own) for own in paths]
    best_sums = np.concatenate(latest)
    first = np.maximum(loss.totals(best_sums), 1e-300)  # so that several responses count alike
    errors = [1.0]
    best = last_gain = 0
    while len(errors) <= last_gain + patience:
        context.task.check()
        following = [next(own, None) for own in paths]
        if all(sums is None for sums in following):
            break
        latest = [old if new is None else new for old, new in zip(latest, following, strict=True)]
        sums = np.concatenate(latest)
        error = float(np.mean(loss.totals(sums) / first))
        if errors[last_gain] - error > least_gain * min(error, abs(1 - error)):
            last_gain = len(errors)
        if error < errors[best]:
            best, best_sums = len(errors), sums
        errors.append(error)
    return Stop(best, np.array(errors), rows, best_sums)


def error_chart(label: str, places: Floats, errors: Floats, kept: float, whole: bool = True) -> list[figures.Block]:
    """The held-out error along the path, if it was measured."""
    if len(errors) < 2:
        return []
    shown = errors <= 2  # a model that blows up would flatten the rest of the line
    layers = figures.Line(places[shown], errors[shown]), figures.Rule("vertical", kept, "kept")
    return [figures.Chart("Error on held-out rows", label, "Error, over that of a constant", layers, whole_x=whole)]
