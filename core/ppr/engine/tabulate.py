"""Turning a smoother's fitted values into a curve that predicts without the smoother."""

import numpy as np

from ppr.arrays import Floats
from ppr.jit import kernel
from ppr.model import Curve

KNOTS = 64
MARGIN = 0.1  # the share of the data's range over which a curve runs on straight, and again over which it levels off
RISE = 0.5  # the most that it may climb out there, as a share of its own height


def tabulate(z: Floats, values: Floats) -> Curve:
    """The curve through `values` at sorted `z`. It does not overshoot, is straight just past the data, then flat."""
    table = np.empty((3, KNOTS + 6))
    count = _interpolate(np.array(z, float), np.array(values, float), table)
    return _extended(table, count, RISE)


def extend(curve: Curve, rise: float = RISE) -> Curve:
    """A curve continued past its ends as a tabulated one is."""
    table = np.empty((3, len(curve.knots) + 4))
    table[:, 2:-2] = curve.knots, curve.values, curve.slopes
    return _extended(table, len(curve.knots), rise)


def _extended(table: Floats, count: int, rise: float) -> Curve:
    _add_margins(table, count, rise)
    return Curve(table[0, : count + 4], table[1, : count + 4], table[2, : count + 4])


@kernel
def _interpolate(z: Floats, fitted: Floats, table: Floats) -> int:
    """Write knots, values and slopes from the table's third column on, and return their number."""
    knots, values, slopes = table[0, 2:], table[1, 2:], table[2, 2:]
    n = len(z)
    span = z[n - 1] - z[0]
    middle = z[3 * n // 4] - z[n // 4]
    longest, length = middle / 2 if middle > 1e-9 * span else span, 1e-300  # a longer gap counts as no more
    for i in range(1, n):
        length += min(z[i] - z[i - 1], longest)
    count, start, due, walked = 0, 0, 0.0, 0.0
    while start < n:
        stop, total = start, 0.0
        while stop < n and z[stop] - z[start] <= 1e-9 * span:
            total += fitted[stop]
            stop += 1
        # Knots go mostly by rank, so that an outlier cannot starve the bulk, and partly by distance, for the tails.
        walked += min(z[start] - z[max(start - 1, 0)], longest)
        place = (KNOTS - 1) * (0.7 * stop / n + 0.3 * walked / length)
        crowded = count > 0 and z[start] - knots[count - 1] < 1e-3 * middle
        if stop == n or (place >= due and not crowded):
            if stop == n and count > 1 and z[start] - knots[count - 1] < 0.2 * (knots[count - 1] - knots[count - 2]):
                count -= 1
            knots[count], values[count] = z[start], total / (stop - start)
            count += 1
            due = int(place) + 1.0
        start = stop
    if count == 1:
        knots[1], values[1], count = knots[0] + 1.0, values[0], 2
    slopes[0] = (values[1] - values[0]) / (knots[1] - knots[0])
    slopes[count - 1] = (values[count - 1] - values[count - 2]) / (knots[count - 1] - knots[count - 2])
    for k in range(1, count - 1):
        # A parabola's slope, limited so that each piece stays between its two values (Steffen, 1990).
        before, after = knots[k] - knots[k - 1], knots[k + 1] - knots[k]
        left, right = (values[k] - values[k - 1]) / before, (values[k + 1] - values[k]) / after
        slope = (left * after + right * before) / (before + after)
        limit = 2 * min(abs(left), abs(right)) if left * right > 0 else 0.0
        slopes[k] = max(-limit, min(limit, slope))
    return count


@kernel
def _add_margins(table: Floats, count: int, rise: float) -> None:
    """Fill the two columns on each side of the `count` that start at the third."""
    low, high = table[1, 2], table[1, 2]
    for k in range(2, count + 2):
        low, high = min(low, table[1, k]), max(high, table[1, k])
    span = table[0, count + 1] - table[0, 2]
    for side in range(-1, 2, 2):
        end = 2 if side < 0 else count + 1
        slope = table[2, end]
        reach = side * max(1e-6 * span, min(MARGIN * span, rise * (high - low) / (1.5 * abs(slope) + 1e-300)))
        for k in range(1, 3):
            table[0, end + k * side] = table[0, end] + k * reach
            table[1, end + k * side] = table[1, end] + (1 + k) / 2 * slope * reach
            table[2, end + k * side] = (2 - k) * slope
