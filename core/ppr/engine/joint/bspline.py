"""Cubic B-splines on even pieces, straight beyond the ends."""

import numpy as np

from ppr.arrays import Floats
from ppr.jit import kernel

Four = tuple[float, float, float, float]


@kernel
def locate(t: float, pieces: int) -> tuple[int, Four, Four]:
    """At `t` pieces from the start: the first B-spline that is not zero, and the values and slopes of four."""
    inside = min(t, pieces) if t > 0 else 0.0  # NaN lands inside too
    first = min(int(inside), pieces - 1)
    a, beyond = inside - first, t - inside
    b = 1 - a
    s0, s1, s3 = -0.5 * b * b, a * (1.5 * a - 2), 0.5 * a * a
    s2 = -(s0 + s1 + s3)
    v0, v1, v3 = b * b * b / 6, 2 / 3 + a * a * (0.5 * a - 1), a * a * a / 6
    v2 = 1 - v0 - v1 - v3
    return first, (v0 + beyond * s0, v1 + beyond * s1, v2 + beyond * s2, v3 + beyond * s3), (s0, s1, s2, s3)


@kernel
def _fill_design(t: Floats, out: Floats) -> None:
    for i in range(len(t)):
        first, values, slopes = locate(t[i], out.shape[2] - 3)
        for j in range(4):
            out[0, i, first + j] = values[j]
            out[1, i, first + j] = slopes[j]


def design(t: Floats, size: int) -> Floats:
    """The values and the slopes of `size` B-splines at a few points, measured in pieces."""
    out = np.zeros((2, t.size, size))
    _fill_design(t.ravel(), out)
    return out.reshape(2, *t.shape, size)
