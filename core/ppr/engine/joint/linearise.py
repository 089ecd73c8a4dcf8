"""The least-squares problem near the present parameters: its Jacobian, Hessian and gradient.

Parameters are in the order intercept, splines, directions, loadings. One response has no loadings to fit.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.engine.joint.bspline import polynomials, powers
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.sweep import SLOPE, Sweep, curves_at
from ppr.engine.joint.terms import Terms
from ppr.engine.joint.whitening import Whitening
from ppr.jit import kernel
from ppr.task import Task

_identity = lru_cache(maxsize=8)(np.eye)

EXACT = 200  # with more direction parameters than this, each step moves the directions within a subspace
GRAM_WORK = 3 * 10**9  # products, which take some 40 ms
TAIL_FLOOR = 0.5  # slopes are penalised by the rows under them, plus this much spread evenly, which calms the tails


class Linear(NamedTuple):
    terms: Terms  # those of the sweep, under the newest penalty weights
    intercept: Floats
    swept: Sweep
    frame: Floats  # components by the orthonormal axes in which the directions may move
    jacobian: Floats  # functions by the chosen rows, weighted so that they stand in for all rows
    hessian: Floats
    gradient: Floats
    steps: Floats  # a term's mean squared slope is steps @ diff(splines)**2
    energy: Floats  # that mean squared slope


def linearise(problem: Problem, swept: Sweep, momentum: Floats) -> Linear:
    sample, white, terms, intercept, few = problem.sample, problem.white, swept.terms, swept.intercept, swept.few
    (count, size), q = terms.splines.shape, len(intercept)
    steps = (swept.mass @ _spread_steps(size) / swept.rows + TAIL_FLOOR / (size - 1)) / terms.width[:, None] ** 2
    energy = slope_energy(terms.splines, steps)
    frame = _frame(terms, white, swept, energy, momentum)
    rows = swept.chosen.nonzero()[0] if few < swept.rows else slice(swept.rows)
    v, w = np.ascontiguousarray(white.v[:, rows]), sample.w[rows] * swept.rows
    z = terms.directions.astype(np.float32) @ v
    if frame.shape[1] < len(v):
        v = frame.T.astype(np.float32) @ v
    reach = np.minimum(few * white.oddness[rows], swept.rows)
    curves = curves_at(z, w, terms, polynomials(terms.splines), np.zeros(swept.sums.shape))
    jacobian = np.zeros((1 + count * (size + len(v) + (q > 1)), len(w)), np.float32)
    _fill_jacobian(*curves, v, w, reach, swept.cutoff, powers(size), jacobian)
    function, owner = layout(count, size, len(v), q)
    vectors = response_vectors(terms)
    if factors := problem.link.factors(sample.y[rows] - swept.residuals[rows], 2 * few):
        rows_used, mixes = factors
        full = by_parameter(jacobian.take(rows_used, axis=1), function, owner, vectors @ mixes.T)
        hessian = _gram(full, problem.task).astype(float)
    else:  # every row weighs the responses alike, so they need not be multiplied out
        hessian = np.empty((len(function), len(function)))
        _expand(_gram(jacobian, problem.task), function, owner, vectors @ vectors.T, hessian)
    parts = [swept.by_loadings[0], swept.by_splines, swept.by_directions @ frame, swept.by_loadings[1:]]
    gradient = np.concatenate(parts, axis=None)[: len(function)]
    return Linear(terms, intercept, swept, frame, jacobian, hessian, gradient, steps, energy)


def _gram(jacobian: Floats, task: Task) -> Floats:
    """In parts that are short enough for Stop to be heard."""
    step = max(256, GRAM_WORK // len(jacobian) ** 2)
    gram = jacobian[:, :step] @ jacobian[:, :step].T
    for start in range(step, jacobian.shape[1], step):
        task.check()
        gram += jacobian[:, start : start + step] @ jacobian[:, start : start + step].T
    return gram


def slope_energy(splines: Floats, steps: Floats) -> Floats:
    return (steps * (splines[:, 1:] - splines[:, :-1]) ** 2).sum(axis=1) + 1e-14


def dimensions(count: int, components: int) -> int:
    """How many axes each direction may move along in one step."""
    return components if count * components <= EXACT else min(components, 3 * count)


@lru_cache(maxsize=256)
def layout(count: int, size: int, axes: int, q: int) -> tuple[Ints, Ints]:
    """A parameter's derivative is a row of the Jacobian times a row of `response_vectors`. Which, for each."""
    terms, responses, shared = np.arange(count), count + np.arange(q), count * (size + axes)
    function = [np.zeros(q, int), 1 + np.arange(shared)]
    owner = [responses, terms.repeat(size), terms.repeat(axes)]
    if q > 1:
        function.append(1 + shared + terms.repeat(q))
        owner.append(np.tile(responses, count))
    return np.concatenate(function), np.concatenate(owner)


def by_parameter(jacobian: Floats, function: Ints, owner: Ints, along: Floats) -> Floats:
    """Each parameter's derivative along one mix of responses for each row; `along` is the owners' part in it."""
    full = jacobian[function]
    full *= along.astype(np.float32)[owner]
    return full


def response_vectors(terms: Terms) -> Floats:
    return np.concatenate((terms.loadings, _identity(terms.loadings.shape[1])))


def _frame(terms: Terms, white: Whitening, swept: Sweep, energy: Floats, momentum: Floats) -> Floats:
    """All axes, or on a wide table the span of the directions, their gradients and their last step."""
    count, components = terms.directions.shape
    if dimensions(count, components) == components:
        return _identity(components)
    ridge = (energy * terms.ridge)[:, None] * white.cost
    curvature = (swept.sums[SLOPE] + energy * terms.blur)[:, None] + ridge
    downhill = (swept.by_directions - ridge * terms.directions) / curvature
    return np.linalg.qr(np.concatenate((terms.directions, downhill, momentum)).T)[0]


@cache
def _spread_steps(size: int) -> Floats:
    """Pieces by the steps from one B-spline to the next: how much of each piece's slope each step makes."""
    mean_slopes = powers(size)[:, 1:].sum(axis=1)
    return -np.cumsum(mean_slopes, axis=1)[:, :-1].clip(max=0)


@kernel
def _fill_jacobian(
    distance: Floats,
    piece: Ints,
    f: Floats,
    slopes: Floats,
    v: Floats,
    w: Floats,
    reach: Floats,
    cutoff: Ints,
    table: Floats,
    out: Floats,
) -> None:
    """A row is chosen when it is among the first `reach` or ahead of a piece's cutoff; that sets its weight."""
    count, size, axes, root = len(piece), table.shape[2], len(v), out[0]
    for m in range(count):
        for i in range(len(w)):
            reach[i] = max(reach[i], cutoff[m, piece[m, i]])
    for i in range(len(w)):
        root[i] = np.sqrt(w[i] / reach[i])
    for m in range(count):
        splines, last = out[1 + m * size :], 1 + count * (size + axes) + m
        for i in range(len(w)):
            k, a = piece[m, i], distance[m, i]
            first = min(max(k - 1, 0), size - 4)
            for step in range(4):
                j = np.uintp(first + step)  # unsigned, which spares each look-up the test for a negative index
                splines[j, i] = root[i] * (
                    table[k, 0, j] + a * (table[k, 1, j] + a * (table[k, 2, j] + a * table[k, 3, j]))
                )
        for axis in range(axes):
            row = out[1 + count * size + m * axes + axis]
            for i in range(len(w)):
                row[i] = root[i] * slopes[m, i] * v[axis, i]
        for i in range(len(w) if last < len(out) else 0):
            out[last, i] = root[i] * f[m + 1, i]


@kernel
def _expand(gram: Floats, function: Ints, owner: Ints, overlap: Floats, out: Floats) -> None:
    for i in range(len(out)):
        products, overlaps = gram[function[i]], overlap[owner[i]]
        for j in range(len(out)):
            out[i, j] = products[np.uintp(function[j])] * overlaps[np.uintp(owner[j])]
