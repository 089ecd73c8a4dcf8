"""Choosing how each predictor is clipped, centred and scaled."""

import numpy as np

from ppr.arrays import Floats
from ppr.errors import InputError
from ppr.model import Scaling
from ppr.task import Task

FAR = 3.0  # a value is a far outlier this many central ranges beyond the central range
TAIL = 0.01  # the share of rows on each side that the central range leaves out


def find_scaling(x: Floats, w: Floats, task: Task | None = None) -> Scaling:
    table = np.empty((5, x.shape[1]))
    for j, column in enumerate(x.T):
        if task:
            task.check()
        table[:, j] = _column(np.ascontiguousarray(column), w)
    return Scaling(*table)


def _column(x: Floats, w: Floats) -> tuple[float, float, float, float, float]:
    ordered = np.sort(x)
    least, most = ordered[0], ordered[-1]
    if not np.isfinite(most - least):
        raise InputError("The predictors have missing or infinite values.")
    if most - least <= 4e-16 * abs(most):
        return least, least, least, 1.0, 0.0
    tail = max(1, int(TAIL * len(x))) if len(x) >= 10 else 0
    low, high = ordered[tail], ordered[-1 - tail]
    if low == high:
        low, high = least, most
    lower, upper = low - FAR * (high - low), high + FAR * (high - low)
    x = np.clip(x, lower, upper)
    centre = low + w @ (x - low) / w.sum()
    deviation = np.sqrt(w @ (x - centre) ** 2 / w.sum())
    two_valued = ordered[np.searchsorted(ordered, least, side="right")] == most
    scale = most - least if two_valued else deviation
    return lower, upper, centre, scale, deviation / scale
