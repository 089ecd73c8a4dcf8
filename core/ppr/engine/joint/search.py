"""Finding where a new term should start: many cheap candidates, of which the best are refined."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ppr.arrays import Bools, Floats, Ints
from ppr.engine.joint.inputs import Axes
from ppr.engine.joint.lines import Lines, fit_lines, pull_lines
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.terms import unit
from ppr.engine.loss import Compared
from ppr.engine.sample import blocks

RANDOM = 8  # directions; more found nothing that the others missed
ROUNDS = 6  # of refining; the joint descent does the rest better
SETTLED = 0.03  # the search ends once a round adds less than this share to the best gain
SINGLES = 24  # on a wide table, only the predictors most related to the residual are tried by themselves
BENDS = 4  # principal Hessian directions: two for a product, and two to spare
MIXES = 3  # of several sums, those with the largest residuals
FULL_EIGEN = 400  # past this many axes, finding all eigenvectors takes too long
DISTINCT = 0.97  # candidates that correlate more than this are one


class Start(NamedTuple):
    direction: Floats  # over the inputs
    axes: Axes
    coefficients: Floats
    nodes: Floats  # its curve is the broken line through these and `values`
    values: Floats
    gain: float  # the fall in the loss
    rising: bool = False


@dataclass(frozen=True, eq=False)
class Residual:
    """What the terms so far leave on the first rows."""

    problem: Problem
    compared: Compared
    ridge: float  # the weight for each row
    variance: float  # of the noise
    term_id: int

    @property
    def rows(self) -> int:
        return len(self.compared.losses)

    @cached_property
    def pulls(self) -> Floats:
        """Sums by rows: the weighted residuals."""
        return np.multiply(self.compared.residuals.T, self.problem.w[: self.rows], order="C")

    def along(self, mixes: Floats) -> tuple[Floats, Floats]:
        """The targets and the weights for lines that move the sums in these mixes."""
        mixes = mixes if len(self.pulls) > 1 else mixes[:1]
        w, curvatures = self.problem.w[: self.rows], self.compared.curvatures
        return np.dot(mixes, self.pulls), w[None] if curvatures is None else w * self.problem.loss.along(
            curvatures, mixes
        )


def search(residual: Residual, axes: Axes, starts: int) -> Start:
    """The best direction on these axes."""
    v = axes.matrix.astype(np.float32) @ residual.problem.inputs.u[:, : residual.rows]
    shrink = 1 / (1 + residual.ridge * axes.cost)
    directions, mixes = _candidates(residual, axes, v, np.sqrt(shrink))
    best: Start | None = None
    for turn in range(ROUNDS + 1):
        residual.problem.task.check()
        z = directions.astype(np.float32) @ v
        targets, weights = residual.along(mixes)
        lines = fit_lines(z, targets, weights)
        gains = lines.gain / (1 + directions**2 @ axes.cost * residual.ridge)
        top = int(gains.argmax())
        settled = best is not None and turn > 1 and gains[top] < (1 + SETTLED) * best.gain
        if best is None or gains[top] > best.gain:
            best = _start(directions[top] @ axes.matrix, axes, mixes[top], lines, top)._replace(gain=gains[top])
        if settled or turn == ROUNDS:
            break
        if turn < 2:  # the field narrows as it runs
            keep = _distinct(directions, gains, starts if turn == 0 else (starts + 1) // 2)
            directions, mixes, z, lines = directions[keep], mixes[keep], z[keep], lines.take(keep)
            targets, weights = (rows[keep] if len(rows) > 1 else rows for rows in (targets, weights))
        fitted, steepness = pull_lines(z, targets, weights, lines)
        # Gauss-Newton with the Hessian taken as the mean squared slope times the identity.
        directions = unit((z @ v.T / steepness[:, None] + directions) * shrink)
        if len(residual.pulls) > 1:
            mixes = unit(fitted @ residual.pulls.T)
    assert best is not None
    return best


def best_single(residual: Residual, held: Bools) -> Start:
    """The best term that holds one predictor, out of these inputs."""
    inputs = residual.problem.inputs
    mix = _leading_mixes(residual.pulls)[0]
    directions = _singles(residual, held, mix)
    if len(directions) > SINGLES and residual.problem.settings.max_predictors is None:
        z = directions.astype(np.float32) @ inputs.u[:, : residual.rows]
        pulls = np.dot(mix, residual.pulls).astype(np.float32)
        directions = directions[np.argsort(-np.abs(z @ pulls) / np.linalg.norm(z, axis=1).clip(1e-30))[:SINGLES]]
    directions /= np.sqrt(np.vecdot(directions @ inputs.covariance, directions) + 1e-300)[:, None]
    lines = fit_lines(directions.astype(np.float32) @ inputs.u[:, : residual.rows], *residual.along(mix[None]))
    top = int((lines.gain / (1 + (directions**2) @ (1 / inputs.relevance) * residual.ridge)).argmax())
    return _start(directions[top], inputs.axes(directions[top] != 0), mix, lines, top)


def _start(direction: Floats, axes: Axes, mix: Floats, lines: Lines, line: int) -> Start:
    return Start(direction, axes, mix, nodes=lines.nodes(line), values=lines.values[line], gain=lines.gain[line])


def _candidates(residual: Residual, axes: Axes, v: Floats, root: Floats) -> tuple[Floats, Floats]:
    """Least-squares and principal Hessian directions of the residual, single predictors, and random directions."""
    task, pulls = residual.problem.task, residual.pulls.astype(np.float32)
    leading = _leading_mixes(residual.pulls)
    linear = pulls @ v.T * root
    directions: list[Floats]
    if len(pulls) == 1:
        directions, mixes = [linear * root], [leading]
    else:
        left, _, right = np.linalg.svd(linear, full_matrices=False)
        directions, mixes = [right[:MIXES] * root], [left.T[:MIXES]]

    singles = unit(_singles(residual, axes.held, leading[0]) @ axes.dual.T)
    related = np.zeros(len(singles))
    for mix in leading:
        mixed = np.dot(mix.astype(np.float32), pulls)
        moments = sum((v[:, at] * mixed[at]) @ v[:, at].T for at in blocks(len(mixed), task))
        sizes, vectors = _extremes(root[:, None] * moments * root)
        directions.append(vectors.T[np.argsort(-np.abs(sizes))[:BENDS]] * root)
        mixes.append(mix[None].repeat(len(directions[-1]), axis=0))
        if len(singles) > SINGLES:
            related += (singles @ (v @ mixed)) ** 2 + np.vecdot(singles @ moments, singles) ** 2 / 2
    singles = singles[np.argsort(-related, kind="stable")[:SINGLES]]

    # Drawn for the inputs and then turned, because axes of equal variance are arbitrary.
    rng = np.random.default_rng(residual.term_id)
    drawn = rng.standard_normal((min(RANDOM, 4 * len(v)), len(axes.held))) @ axes.dual.T * np.sqrt(axes.cost)
    directions += [singles, drawn * root]
    mixes.append(leading[np.arange(len(singles) + len(drawn)) % len(leading)])
    found = np.concatenate(directions)
    usable = found.any(axis=1)
    return unit(found[usable]), np.concatenate(mixes)[usable]


def _leading_mixes(pulls: Floats) -> Floats:
    return np.ones((1, 1)) if len(pulls) == 1 else np.linalg.eigh(pulls @ pulls.T)[1].T[: -MIXES - 1 : -1]


def _singles(residual: Residual, held: Bools, mix: Floats) -> Floats:
    """A direction for each predictor. One with several inputs weighs each by its own least-squares slope."""
    inputs = residual.problem.inputs
    scores = inputs.u[:, : residual.rows] @ np.dot(mix, residual.pulls).astype(np.float32) / residual.rows
    slopes = (scores + 1e-12) / (inputs.covariance.diagonal() + residual.ridge / inputs.relevance + 1e-12)
    return unit((np.unique(inputs.blocks[held])[:, None] == inputs.blocks) * (slopes * held))


def _extremes(matrix: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues and vectors that include those of greatest size."""
    if len(matrix) <= FULL_EIGEN or not matrix.any():
        return np.linalg.eigh(matrix)
    from scipy.sparse.linalg import eigsh

    return eigsh(matrix, BENDS, v0=matrix.sum(axis=1), tol=1e-3)


def _distinct(directions: Floats, gains: Floats, count: int) -> Ints:
    alike = (np.abs(directions @ directions.T) > DISTINCT).tolist()
    keep: list[int] = []
    for candidate in np.argsort(-gains).tolist():
        if not any(map(alike[candidate].__getitem__, keep)):
            keep.append(candidate)
    return np.array(keep[:count])
