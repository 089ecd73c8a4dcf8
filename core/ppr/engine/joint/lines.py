"""Broken lines through a few even nodes: the cheap curves by which the search judges a direction."""

from typing import NamedTuple

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.engine.joint.cholesky import eliminate
from ppr.jit import kernel

NODES = 10  # enough to show two waves
REACH = 2.7  # standard deviations that the nodes cover at most; further out the rows are too few
FLOOR = 1e-3  # of a row's weight, on each node, in case no row is near it


class Lines(NamedTuple):
    """For each of some projections."""

    least: Floats
    most: Floats
    values: Floats  # at the nodes
    gain: Floats  # the fall in the loss

    def take(self, keep: Ints) -> Lines:
        return Lines._make(field[keep] for field in self)

    def nodes(self, line: int) -> Floats:
        low, high = max(self.least[line], -REACH), min(self.most[line], REACH)
        return low + (high - low) / (NODES - 1) * np.arange(NODES)


def fit_lines(z: Floats, targets: Floats, weights: Floats) -> Lines:
    """Targets come times their weights. One row of either may stand for all projections."""
    lines = Lines(z.min(axis=1).astype(float), z.max(axis=1).astype(float), np.empty((len(z), NODES)), np.empty(len(z)))
    _fit(z, targets, weights, lines)
    return lines


def pull_lines(z: Floats, targets: Floats, weights: Floats, lines: Lines) -> tuple[Floats, Floats]:
    """Turn `z` into each row's Gauss-Newton pull on the projection. Gives the fits, and the squared slopes' sums."""
    fitted, steepness = np.empty_like(z), np.empty(len(z))
    _pull(z, targets, weights, lines, fitted, steepness)
    return fitted, steepness


@kernel
def _place(z: float, least: float, most: float) -> tuple[int, float, float]:
    """The node before `z`, how far `z` is towards the next, and the nodes in one standard deviation."""
    low = max(least, -REACH)
    scale = (NODES - 1) / max(min(most, REACH) - low, 1e-9)
    t = (z - low) * scale
    t = min(t, NODES - 1.0) if t > 0 else 0.0
    node = min(int(t), NODES - 2)
    return node, t - node, scale


@kernel
def _fit(z: Floats, targets: Floats, weights: Floats, lines: Lines) -> None:
    matrix, sums = np.empty((NODES, NODES)), np.empty((NODES, 5))
    for m in range(len(z)):
        target, w = targets[m % len(targets)], weights[m % len(weights)]
        least, most = lines.least[m], lines.most[m]
        sums.fill(0.0)
        for i in range(len(w)):
            node, a, _ = _place(z[m, i], least, most)
            k = np.uintp(node)
            sums[k, 0] += w[i]
            sums[k, 1] += w[i] * a
            sums[k, 2] += w[i] * a * a
            sums[k, 3] += target[i]
            sums[k, 4] += a * target[i]

        values = lines.values[m]
        matrix.fill(0.0)
        values.fill(0.0)
        for j in range(NODES - 1):
            matrix[j, j] += sums[j, 0] - 2 * sums[j, 1] + sums[j, 2] + FLOOR
            matrix[j + 1, j] += sums[j, 1] - sums[j, 2]
            matrix[j + 1, j + 1] += sums[j, 2] + FLOOR
            values[j] += sums[j, 3] - sums[j, 4]
            values[j + 1] += sums[j, 4]
        for j in range(NODES - 2):  # one row's worth of penalty on second differences bridges empty stretches
            for row in range(3):
                for column in range(row + 1):
                    matrix[j + row, j + column] += (1 - 3 * (row % 2)) * (1 - 3 * (column % 2))

        lines.gain[m] = eliminate(matrix, values)[1]
        for j in range(NODES - 1, -1, -1):
            for later in range(j + 1, NODES):
                values[j] -= matrix[later, j] * values[later]
            values[j] *= matrix[j, j]


@kernel
def _pull(z: Floats, targets: Floats, weights: Floats, lines: Lines, fitted: Floats, steepness: Floats) -> None:
    for m in range(len(z)):
        target, w = targets[m % len(targets)], weights[m % len(weights)]
        least, most, values = lines.least[m], lines.most[m], lines.values[m]
        steep = 1e-30
        for i in range(len(w)):
            node, a, scale = _place(z[m, i], least, most)
            left = values[np.uintp(node)]
            rise = values[np.uintp(node + 1)] - left
            fitted[m, i] = left + a * rise
            z[m, i] = rise * scale * (target[i] - w[i] * fitted[m, i])
            steep += w[i] * (rise * scale) ** 2
        steepness[m] = steep
