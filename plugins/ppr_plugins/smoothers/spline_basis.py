"""The spline as the joint solver uses it: cubic B-splines on even pieces, with difference penalties."""

from functools import cache

import numpy as np

from ppr.plugin import Floats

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
    differences = [np.diff(np.eye(pieces + 3), order, axis=0) for order in ORDERS]
    penalties = np.array([difference.T @ difference for difference in differences])
    penalties.flags.writeable = False
    return penalties
