"""Least squares on Hermite functions, with backward elimination."""

import numpy as np

from ppr.plugin import Floats, kernel

RIDGE = 1e-10


@kernel
def fill_functions(z: Floats, scale: float, out: Floats) -> None:
    """Row 0 of `out` gets ones, and row r + 1 the Hermite function of order r, by the normalised recurrence."""
    for i in range(len(z)):
        out[0, i] = 1.0
        out[1, i] = np.pi**-0.25 * np.exp(-0.5 * (scale * z[i]) ** 2)
    for r in range(1, len(out) - 1):
        up, back = scale * np.sqrt(2 / r), np.sqrt((r - 1) / r)
        for i in range(len(z)):
            out[r + 1, i] = up * z[i] * out[r, i] - back * out[r - 1, i]


@kernel
def eliminate(moments: Floats, n: int, critical: Floats, coefficients: Floats) -> float:
    """Regress the last variable of `moments` on the others, and return the residual sum of squares.

    While the smallest F statistic of a model with k functions is under `critical[k]`, that function is dropped.
    The first function always stays. Those dropped, or too like the others to enter, keep a coefficient of zero.
    """
    last = len(moments) - 1
    inside, floor = np.zeros(last, np.int64), np.zeros(last)
    for j in range(last):
        # At small scales the functions are nearly collinear, and sweeping would lose every digit without this.
        floor[j] = 3 * RIDGE * moments[j, j]
        moments[j, j] *= 1 + RIDGE * (j > 0)
    count, entering = 0, 0
    while True:
        pivot = entering
        if entering < last:
            entering += 1
            if count >= max(n - 2, min(n, 2)) or not moments[pivot, pivot] > floor[pivot]:
                continue
        else:
            pivot, least = -1, critical[count] * moments[last, last] / max(n - count, 1)
            for j in range(1, last):
                if inside[j] and -(moments[j, last] ** 2) / moments[j, j] < least:
                    pivot, least = j, -(moments[j, last] ** 2) / moments[j, j]
            if pivot < 0 or count <= 2 or critical[count] == 0:
                break
        # The sweep operator moves one function into or out of the regression.
        sign = 1 - 2 * inside[pivot]
        inside[pivot] += sign
        count += sign
        per_pivot = 1 / moments[pivot, pivot]
        for a in range(last + 1):
            for b in range(last + 1):
                if a != pivot and b != pivot:
                    moments[a, b] -= moments[a, pivot] * moments[pivot, b] * per_pivot
        for a in range(last + 1):
            moments[a, pivot] = moments[pivot, a] = sign * moments[a, pivot] * per_pivot
        moments[pivot, pivot] = -per_pivot
    for j in range(last):
        coefficients[j] = moments[j, last] * inside[j]
    return max(moments[last, last], 0.0)
