"""The spline as the joint solver uses it: cubic B-splines, with difference penalties."""

from functools import cache

import numpy as np

from ppr.plugin import Floats, kernel

ORDERS = (2, 3, 6)  # heavily weighted, they leave a line, a parabola and a quintic


@cache
def even_basis(points: int, pieces: int) -> Floats:
    """Points by pieces + 3: the B-splines at an even grid that spans the pieces."""
    distance = np.abs(np.linspace(0, pieces, points)[:, None] - np.arange(-1, pieces + 2))
    basis = (np.maximum(2 - distance, 0) ** 3 - 4 * np.maximum(1 - distance, 0) ** 3) / 6
    basis.flags.writeable = False
    return basis


@cache
def difference_penalties(pieces: int) -> Floats:
    """A stack of roughness matrices, one for each of ORDERS."""
    penalties = knot_penalties(np.arange(pieces + 7.0))
    penalties.flags.writeable = False
    return penalties


def knot_penalties(knots: Floats) -> Floats:
    """The same for B-splines on any knots, of which three lie beyond each end.

    Each derivative is measured over the pieces around it, so a curve bends more easily where knots are close. On even
    knots these are plain differences of the coefficients.
    """
    differences = np.zeros((len(ORDERS), len(knots) - 4, len(knots) - 4))
    _fill_differences(np.array(knots), differences)
    return differences.mT @ differences


@kernel
def _fill_differences(knots: Floats, out: Floats) -> None:
    size = out.shape[1]
    derivative = np.zeros((size, size))  # its rows turn a spline's coefficients into those of a derivative
    for i in range(size):
        derivative[i, i] = 1.0
    for order in range(1, ORDERS[-1] + 1):
        for i in range(size - order):
            if order < 4:
                span = (knots[i + 4] - knots[i + order]) / (4 - order)
            else:  # a cubic's higher derivatives are differences between pieces, over all the pieces involved
                span = (knots[i + order + 1] - knots[i + 3]) / (order - 2)
            for j in range(size):
                derivative[i, j] = (derivative[i + 1, j] - derivative[i, j]) / span
            for o in range(len(ORDERS)):
                if ORDERS[o] == order:
                    for j in range(size):
                        out[o, i, j] = derivative[i, j] * span**order
