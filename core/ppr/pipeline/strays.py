"""Stray responses, such as a code of -999 or a slipped decimal point.

Distance alone does not make a stray, because honest amounts can have a long tail. A stray lies beyond where that tail
could reach, and its predictors give no reason for it.
"""

import re
from dataclasses import replace

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.errors import InputError
from ppr.family import Gaussian
from ppr.pipeline.adjustment import linear_fit
from ppr.pipeline.fitting import fit_learner
from ppr.plugin import Context, Problem

FEWEST_ROWS = 20  # with fewer, there is no tail to compare a value with
TAIL_ROWS = 20  # the values next in line, from which the tail's weight is measured
LIGHTEST_TAIL = 0.1  # about that of 500 normal values; tied or capped values would otherwise seem to have none
# Leaps, in units of the tail's weight. A power-law tail makes a clear one in 1 table of 1,700, and a suspect one in
# 1 of 10. Lighter tails, the lognormal among them, do so less often.
CLEAR = 9.0
SUSPECT = 2.5
MOST_STRAYS = 3  # or one row in 2,000. More than that are a part of the population, and belong in its mean
MOST_CODES = 0.05  # the share of rows that may hold a code such as -999
PILOT_ROWS = 1000  # enough to see the main effects, in a few hundredths of a second
EXTREME = 0.02  # the share of rows that a model must rank a row among, to have seen its response coming
CHANCE = 0.01  # how unlikely it must be that far rows have alike predictors by accident

_CODE = re.compile(r"-?9{2,}[789]?(\.9+)?|-9")


def find_strays(problem: Problem, context: Context) -> Ints:
    """Positions of the rows to set aside. Nearly all tables pass after one partial sort of the response."""
    found: list[int] = []
    if not problem.classes and len(problem.w) >= FEWEST_ROWS:
        for y in problem.y.T:
            negative = np.flatnonzero(y < 0)
            if 0 < len(negative) <= MOST_CODES * len(y) and _is_code(y[negative]):
                found += negative.tolist()  # among large amounts, -999 is not far off, but it is no amount
            sides = [(side, *_suspects(side * y)) for side in (1, -1)]
            rest = np.delete(np.arange(len(y)), np.concatenate([rows for _, rows, _ in sides]))
            for side, rows, leap in sides:
                if len(rows):
                    found += _unexplained(problem, side * y, rows, rest, leap, _is_code(y[rows]), context).tolist()
    return np.unique(np.array(found, dtype=int))


def _suspects(y: Floats) -> tuple[Ints, float]:
    """The highest rows, if a wide gap parts them from the rest, and the size of that leap."""
    most = max(MOST_STRAYS, len(y) // 2000)
    top = np.flatnonzero(y == y.max())
    coded = len(top) if len(top) <= MOST_CODES * len(y) and (_is_code(y[top]) or _is_code(-y[top])) else 0
    leaps = _leaps(y, min(max(most, coded), len(y) // 10))
    allowed = [k for k in range(1, len(leaps) + 1) if (k <= most or k == coded) and leaps[k - 1] >= SUSPECT]
    if not allowed:
        return np.zeros(0, int), 0.0
    # The lowest clear gap, so that a larger stray does not hide a smaller one.
    k = max((k for k in allowed if leaps[k - 1] >= CLEAR), default=max(allowed, key=lambda k: leaps[k - 1]))
    return np.argpartition(y, -k)[-k:], float(leaps[k - 1])


def _leaps(y: Floats, most: int) -> Floats:
    """For k from 1 to `most`: the gap under the k highest values, over the gap that the tail below them leads to.

    On a log scale, the i-th gap from the top of a tail is about its weight over i (Hill, 1975).
    """
    tail = min(TAIL_ROWS, len(y) // 4)
    middle, first = len(y) // 2, len(y) - most - tail - 1
    ordered = np.partition(y, [middle, first])
    top = np.sort(ordered[first:])[::-1]
    # Distances start a little below the median, so that a side with no spread of its own still has a scale.
    distances = np.sort(np.abs(y[:: len(y) // 2000 + 1] - ordered[middle]))
    # The farthest tenth count as less far; or, where nearly all values are one, only those that may be strays.
    spread = np.minimum(distances, distances[int(0.9 * len(distances))] or distances[-1 - MOST_STRAYS]).mean()
    if not spread > 0:
        return np.zeros(most)
    logs = np.log(top - ordered[middle] + spread)
    sums = np.cumsum(logs)
    weights = (sums[tail:-1] - sums[:most]) / tail - logs[tail + 1 :]
    return (logs[:most] - logs[1 : most + 1]) / np.maximum(weights, LIGHTEST_TAIL)


def _is_code(values: Floats) -> bool:
    return bool((values == values[0]).all() and _CODE.fullmatch(f"{values[0]:.12g}"))


def _unexplained(
    problem: Problem, y: Floats, rows: Ints, rest: Ints, leap: float, coded: bool, context: Context
) -> Ints:
    """Those of the high `rows` for which the predictors give no reason."""
    x = problem.x
    if problem.offset is not None:
        x = np.column_stack([x, problem.offset])
        rates = y / np.exp(problem.offset)
        rows = rows[rates[rows] > rates[rest].max()]
    rest = rest[np.argsort(y[rest], kind="stable")]  # so that the sample spans the response, in any order of rows
    some = rest[np.linspace(0, len(rest) - 1, min(PILOT_ROWS, len(rest))).astype(int)]
    middle, highest = y[rest[len(rest) // 2]], y[rest[-1]]
    if len(rows) > 1 and not coded and _alike(x[rows], x[some]):
        return rows[:0]
    straight = linear_fit(x[some], y[some, None], problem.w[some])(x[rows])[:, 0]
    rows = rows[straight - middle < (y[rows] - middle) / 2]
    if not len(rows) or (coded and leap >= CLEAR):
        return rows

    ordinary = np.bincount(rest, minlength=len(x))[:, None] > 0
    low = x.min(axis=0, where=ordinary, initial=np.inf)
    high = x.max(axis=0, where=ordinary, initial=-np.inf)
    beyond = np.maximum(x[rows] - high, low - x[rows]) / np.where(high > low, high - low, np.inf)
    predicted = _pilot(x, y, problem.w, some, context)
    if predicted is None:
        return rows[:0]
    foreseen = predicted[rows] >= np.quantile(predicted[rest], 1 - EXTREME)
    # A predictor as far out as the response may be its cause, by a curve that no other row can show.
    explained = (beyond.max(axis=1) > 0.5) | (foreseen & ((beyond.max(axis=1) > 0) | (leap < 2 * CLEAR)))
    rows = rows[~explained & (y[rows] > highest)]
    if not len(rows) or leap >= CLEAR:
        return rows
    # The response alone leaves a doubt, so the model's errors must show the leap.
    errors = y - predicted
    clear = errors[rows].min() > errors[rest].max() and _leaps(errors[np.append(rest, rows)], len(rows))[-1] >= CLEAR
    return rows if clear else rows[:0]


def _alike(far: Floats, others: Floats) -> bool:
    """Whether the far rows share a corner of the predictors that few others are in, such as a rare level."""
    n_far, n_features = far.shape
    inside = ((others >= far.min(axis=0)) & (others <= far.max(axis=0))).sum(axis=0)
    chances = n_features * n_far * ((inside + 0.5) / len(others)) ** (n_far - 1)
    return bool(np.minimum(chances, 1).prod() < CHANCE or (inside == 0)[np.ptp(far, axis=0) == 0].any())


def _pilot(x: Floats, y: Floats, w: Floats, some: Ints, context: Context) -> Floats | None:
    """Every row's prediction by a small PPR that has not seen it. The same one judges strays for every learner."""
    learner = context.registry.create("learner", "ppr", {"max_terms": 3, "sparse": False})
    names = tuple(map(str, range(x.shape[1])))
    problem = Problem(x[some], y[some, None], w[some], names, ("y",), family=Gaussian())
    try:
        state = fit_learner(learner, problem, replace(context, task=context.task.quiet(), seed=0))
    except InputError:
        return None
    predicted = learner.predict(state, x)[:, 0]
    rows, outputs = learner.held_out(state)
    predicted[some[rows]] = outputs[:, 0]
    return predicted
