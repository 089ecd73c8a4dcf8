"""Choosing how each predictor is bounded, centred and scaled."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ppr.arrays import Floats
from ppr.errors import InputError
from ppr.model import Scaling
from ppr.task import Task

FAR = 3.0  # a value is a far outlier this many central ranges beyond the central range
TAIL = 0.01  # the share of rows on each side that the central range leaves out


class ColumnScaling(NamedTuple):
    """One column of a `Scaling`."""

    lower: float
    upper: float
    centre: float
    scale: float
    spread: float


def find_scaling(x: Floats, w: Floats, task: Task | None = None) -> Scaling:
    """Standardise each column, after clipping its far outliers."""
    columns = []
    for column in x.T:
        if task:
            task.check()
        values = np.ascontiguousarray(column)
        columns.append(scale_column(values, np.sort(values), w, clip=True))
    return join_columns(columns)


def join_columns(columns: list[ColumnScaling]) -> Scaling:
    return Scaling(*np.array(columns).reshape(-1, len(ColumnScaling._fields)).T.copy())


def far_bounds(ordered: Floats, scale: Callable[[Floats], Floats] = np.asarray) -> tuple[float, float]:
    """Past these, a value of a sorted column is a far outlier on that scale."""
    tail = max(1, int(TAIL * len(ordered))) if len(ordered) >= 10 else 0
    if ordered[tail] == ordered[-1 - tail]:
        tail = 0
    low, high = scale(ordered[[tail, -1 - tail]])
    return low - FAR * (high - low), high + FAR * (high - low)


def is_two_valued(ordered: Floats) -> bool:
    return bool(ordered[min(ordered.searchsorted(ordered[0], side="right"), len(ordered) - 1)] == ordered[-1])


def scale_column(x: Floats, ordered: Floats, w: Floats, clip: bool) -> ColumnScaling:
    """Without `clip`, the bounds take in every row, and hold only for later ones."""
    least, most = ordered[0], ordered[-1]
    if not np.isfinite(most - least):
        raise InputError("The predictors have missing or infinite values.")
    if most - least <= 4e-16 * abs(most):
        return ColumnScaling(lower=least, upper=least, centre=least, scale=1.0, spread=0.0)
    lower, upper = far_bounds(ordered)
    if not clip:
        lower, upper = min(lower, least), max(upper, most)
    middle = ordered[len(x) // 2]
    offsets = (x.clip(lower, upper) if clip else x) - middle
    shift = w @ offsets / w.sum()
    offsets -= shift
    deviation = np.sqrt(w @ (offsets * offsets) / w.sum())
    scale = most - least if is_two_valued(ordered) else deviation
    return ColumnScaling(lower=lower, upper=upper, centre=middle + shift, scale=scale, spread=deviation / scale)
