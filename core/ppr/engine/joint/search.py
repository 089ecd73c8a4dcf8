"""Finding where a new term should start: many cheap candidates, of which the best are refined."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.engine.joint.cholesky import eliminate
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.terms import unit
from ppr.engine.sample import blocks
from ppr.jit import kernel

NODES = 10  # a candidate's curve is a broken line through this many even nodes
REACH = 2.7  # standard deviations that the nodes cover at most
RANDOM = 8
ROUNDS = 6
SETTLED = 0.03  # the search ends once a round adds less than this share to the best gain
AXES = 24  # on a wide table, only the predictors most related to the residual are tried by themselves
FULL_EIGEN = 400  # past this many components, finding all eigenvectors takes too long
DISTINCT = 0.97  # candidates that correlate more than this are one


class Start(NamedTuple):
    direction: Floats
    loadings: Floats
    values: Floats
    gain: float  # the fall in the squared error
    least: float
    most: float

    def curve(self, z: Floats) -> Floats:
        low, high = max(self.least, -REACH), min(self.most, REACH)
        return np.interp(z, low + (high - low) / (NODES - 1) * np.arange(NODES), self.values)


def search(problem: Problem, residuals: Floats, ridge: float, starts: int, rng: np.random.Generator) -> Start:
    """On the first rows, as many as there are residuals. `ridge` is the weight for each row."""
    sample, white, rows = problem.sample, problem.white, len(residuals)
    v, y, w = white.v[:, :rows], sample.y[:rows], sample.w[:rows]
    r, shrink = np.multiply(residuals.T, w, order="C"), 1 / (1 + ridge * white.cost)
    directions, loadings = _candidates(problem, v, r, np.sqrt(shrink), rng)
    best: Start | None = None
    for turn in range(ROUNDS + 1):
        problem.task.check()
        z, mixes = directions.astype(np.float32) @ v, loadings if len(r) > 1 else loadings[:1]
        targets, weights = np.dot(mixes, r), problem.link.information(y, residuals, mixes, w)
        lines, curves = np.empty((4, len(z))), np.empty((len(z), NODES))
        lines[1], lines[2] = z.min(axis=1), z.max(axis=1)
        _fit_lines(z, targets, weights, lines, curves)
        gains = lines[0] / (1 + directions**2 @ white.cost * ridge)
        top = int(gains.argmax())
        settled = best is not None and turn > 1 and gains[top] < (1 + SETTLED) * best.gain
        if best is None or gains[top] > best.gain:
            best = Start(directions[top], loadings[top], curves[top], gains[top], *lines[1:3, top].tolist())
        if settled or turn == ROUNDS:
            break
        if turn < 2:  # the field narrows as it runs
            keep = _distinct(directions, gains, starts if turn == 0 else (starts + 1) // 2)
            by_candidate: list[np.ndarray] = [directions, loadings, z, curves, targets, weights]
            directions, loadings, z, curves, targets, weights = (a[keep] if len(a) > 1 else a for a in by_candidate)
            lines = lines.take(keep, axis=1)
        fitted = np.empty_like(z)
        _pull_lines(z, targets, weights, lines, curves, fitted)
        # Gauss-Newton with the Hessian taken as the mean squared slope times the identity.
        directions = unit((z @ v.T / lines[3, :, None] + directions) * shrink)
        if len(r) > 1:
            loadings = unit(fitted @ r.T)
    assert best is not None
    return best


def _candidates(
    problem: Problem, v: Floats, weighted: Floats, root: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Least-squares and principal Hessian directions of the residual, the predictors, and random directions."""
    white = problem.white
    axes, single = white.axes, weighted.astype(np.float32)
    linear = single @ v.T * root
    directions: list[Floats]
    loadings: list[Floats]
    if len(weighted) == 1:
        mixes, directions, loadings = np.ones((1, 1)), [linear * root], [np.ones((1, 1))]
    else:
        left, _, right = np.linalg.svd(linear, full_matrices=False)
        mixes = np.linalg.eigh(weighted @ weighted.T)[1].T[:-4:-1]
        directions, loadings = [right[:3] * root], [left.T[:3]]
    related = np.zeros(len(axes))
    for mix in mixes:
        mixed = np.dot(mix.astype(np.float32), single)
        moments = reduce(np.add, ((v[:, at] * mixed[at]) @ v[:, at].T for at in blocks(len(mixed), problem.task)))
        sizes, vectors = _extremes(root[:, None] * moments * root)
        directions.append(vectors.T[np.argsort(-np.abs(sizes))[:4]] * root)
        loadings.append(mix[None].repeat(len(directions[-1]), axis=0))
        if len(axes) > AXES:
            related += (axes @ (v @ mixed)) ** 2 + ((axes @ moments) * axes).sum(axis=1) ** 2 / 2
    # Drawn for the predictors and then rotated, because principal components of equal variance are arbitrary.
    drawn = rng.standard_normal((min(RANDOM, 4 * len(v)), len(axes))) @ white.rotation
    directions += [axes[np.argsort(-related, kind="stable")[:AXES]], drawn * root]
    loadings.append(mixes[np.arange(len(directions[-2]) + len(drawn)) % len(mixes)])
    found = np.concatenate(directions)
    usable = found.any(axis=1)
    return unit(found[usable]), np.concatenate(loadings)[usable]


def _extremes(matrix: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues and vectors that include the four of greatest size."""
    if len(matrix) <= FULL_EIGEN or not matrix.any():
        return np.linalg.eigh(matrix)
    from scipy.sparse.linalg import eigsh

    return eigsh(matrix, 4, v0=matrix.sum(axis=1), tol=1e-3)


def _distinct(directions: Floats, gains: Floats, count: int) -> Ints:
    alike = (np.abs(directions @ directions.T) > DISTINCT).tolist()
    keep: list[int] = []
    for candidate in np.argsort(-gains).tolist():
        if not any(map(alike[candidate].__getitem__, keep)):
            keep.append(candidate)
    return np.array(keep[:count])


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
def _fit_lines(z: Floats, targets: Floats, weights: Floats, lines: Floats, curves: Floats) -> None:
    """Fill `curves`, and the fall in error as the first row of `lines`, whose next two are the extremes of `z`.

    Targets come times their weights. One line of either may stand for all candidates.
    """
    matrix, sums = np.empty((NODES, NODES)), np.empty((NODES, 5))
    for m in range(len(z)):
        target, w, values = targets[m % len(targets)], weights[m % len(weights)], curves[m]
        least, most = lines[1, m], lines[2, m]
        sums.fill(0.0)
        for i in range(len(w)):
            node, a, _ = _place(z[m, i], least, most)
            k = np.uintp(node)
            sums[k, 0] += w[i]
            sums[k, 1] += w[i] * a
            sums[k, 2] += w[i] * a * a
            sums[k, 3] += target[i]
            sums[k, 4] += a * target[i]
        matrix.fill(0.0)
        values.fill(0.0)
        for j in range(NODES - 1):
            matrix[j, j] += sums[j, 0] - 2 * sums[j, 1] + sums[j, 2] + 1e-3
            matrix[j + 1, j] += sums[j, 1] - sums[j, 2]
            matrix[j + 1, j + 1] += sums[j, 2] + 1e-3
            values[j] += sums[j, 3] - sums[j, 4]
            values[j + 1] += sums[j, 4]
        for j in range(NODES - 2):  # one row's worth of penalty on second differences bridges empty stretches
            for row in range(3):
                for column in range(row + 1):
                    matrix[j + row, j + column] += (1 - 3 * (row % 2)) * (1 - 3 * (column % 2))
        lines[0, m] = eliminate(matrix, values)[1]
        for j in range(NODES - 1, -1, -1):
            for later in range(j + 1, NODES):
                values[j] -= matrix[later, j] * values[later]
            values[j] *= matrix[j, j]


@kernel
def _pull_lines(z: Floats, targets: Floats, weights: Floats, lines: Floats, curves: Floats, fitted: Floats) -> None:
    """Turn `z` into each row's pull on the projection. Fill the fits, and the squared slopes' sum."""
    for m in range(len(z)):
        target, w = targets[m % len(targets)], weights[m % len(weights)]
        least, most, steep = lines[1, m], lines[2, m], 1e-30
        for i in range(len(w)):
            node, a, scale = _place(z[m, i], least, most)
            left = curves[m, np.uintp(node)]
            rise = curves[m, np.uintp(node + 1)] - left
            fitted[m, i] = left + a * rise
            z[m, i] = rise * scale * (target[i] - w[i] * fitted[m, i])
            steep += w[i] * (rise * scale) ** 2
        lines[3, m] = steep
