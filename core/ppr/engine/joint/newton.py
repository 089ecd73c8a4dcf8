"""A damped Gauss-Newton step on the penalised error."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtrs

from ppr.arrays import Floats, Ints
from ppr.engine.joint.linearise import Linear
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.terms import Terms, unit
from ppr.jit import kernel

JITTERS = (2e-6, 1e-4, 1e-2, 1.0)  # the first covers the rounding of a Hessian summed in single precision
CREDIT = 0.9
SPLINE_DAMPING = 0.01
GAUGE = 1e3  # times the rows: stops a step from changing the length of a direction or of its loadings


class Step(NamedTuple):
    """The splines come first, so one factorisation also tells what they could gain by themselves."""

    factor: Floats
    base: Floats  # each term's penalty on its splines, apart from roughness
    penalty: Floats  # and with it
    objective: float  # the penalised error once the splines alone are refitted
    spline_gain: float  # what that refit is expected to take off
    gain: float  # what moving the directions and loadings as well is expected to take off
    change: Floats


def solve(problem: Problem, linear: Linear, damping: float, splines_only: bool = False) -> Step:
    terms, swept, cost = linear.terms, linear.swept, problem.white.cost
    cut, curved = len(linear.intercept) + terms.splines.size, bool(problem.link.dispersion)
    frame, end = (linear.frame[:, :0], cut) if splines_only else (linear.frame, len(linear.gradient))
    base, penalty = terms.fixed.copy(), np.empty(terms.fixed.shape)
    weights = terms.ridge * (terms.directions**2 @ cost) + terms.blur
    _fill_penalties(linear.steps, weights, terms.roughness, terms.log_weights, terms.choice, base, penalty)
    shape = terms.splines, terms.directions @ frame, terms.loadings
    prior = penalty, linear.steps, terms.ridge, terms.blur, (frame.T * cost) @ frame
    for jitter in JITTERS:
        hessian, gradient = linear.hessian[:end, :end].copy(), linear.gradient[:end].copy()
        if curved:  # under a softmax the splines' step can overshoot too
            hessian.ravel()[: cut * (end + 1) : end + 1] += SPLINE_DAMPING * damping * swept.rows
        penalties = _penalise(hessian, gradient, *shape, *prior, swept.rows, damping, jitter)
        factor, failed = dpotrf(hessian.T, lower=True, overwrite_a=True)
        if not failed:
            break
    else:
        raise ArithmeticError("The joint Hessian is not positive definite.")
    half = dtrtrs(factor, gradient, lower=True)[0]
    spline_gain, gain = half[:cut] @ half[:cut], half[cut:] @ half[cut:]
    # A gain that is only expected must not excuse a wild step: a sampled or a softmax's Hessian can promise anything.
    objective = swept.loss + penalties - min(spline_gain, penalties + (0 if curved else CREDIT * swept.loss))
    return Step(factor, base, penalty, objective, spline_gain, gain, dtrtrs(factor, half, lower=True, trans=1)[0])


def move(linear: Linear, change: Floats) -> tuple[Terms, Floats]:
    """The terms and intercept after a `Step.change`."""
    terms, q = linear.terms, len(linear.intercept)
    cut = q + terms.splines.size
    end = cut + len(terms.ids) * linear.frame.shape[1]
    splines, directions, loadings = change[q:cut].reshape(terms.splines.shape), terms.directions, terms.loadings
    if len(change) > cut:
        directions = unit(directions + change[cut:end].reshape(len(terms.ids), -1) @ linear.frame.T)
    if len(change) > end:
        loadings = unit(loadings + change[end:].reshape(-1, q))
    moved = terms._replace(splines=terms.splines + splines, directions=directions, loadings=loadings)
    return moved, linear.intercept + change[:q]


def expected_loss(linear: Linear, change: Floats) -> float:
    cut = len(change)
    return linear.swept.loss + float(change @ (linear.hessian[:cut, :cut] @ change - 2 * linear.gradient[:cut]))


@kernel
def _fill_penalties(
    steps: Floats, weights: Floats, roughness: Floats, log_weights: Floats, choice: Ints, base: Floats, out: Floats
) -> None:
    for m in range(len(steps)):
        for k in range(steps.shape[1]):
            step = weights[m] * steps[m, k]
            base[m, k, k] += step
            base[m, k + 1, k + 1] += step
            base[m, k, k + 1] -= step
            base[m, k + 1, k] -= step
        log_weight = log_weights[m, choice[m]]
        weight = np.exp(log_weight) if log_weight == log_weight else 10.0
        for i in range(out.shape[1]):
            for j in range(out.shape[1]):
                out[m, i, j] = base[m, i, j] + weight * roughness[m, choice[m], i, j]


@kernel
def _penalise(
    hessian: Floats,
    gradient: Floats,
    splines: Floats,
    directions: Floats,
    loadings: Floats,
    penalty: Floats,
    steps: Floats,
    ridge: Floats,
    blur: Floats,
    costs: Floats,
    rows: int,
    damping: float,
    jitter: float,
) -> float:
    """Add the penalties and the damping to the upper triangle and the gradient, and return the penalties' sum."""
    (count, size), axes, q = splines.shape, directions.shape[1], loadings.shape[1]
    for i in range(len(hessian)):
        hessian[i, i] *= 1 + jitter
    total = 0.0
    for m in range(count):
        c, a = splines[m], directions[m]
        at_c, at_a, at_b = q + m * size, q + count * size + m * axes, q + count * (size + axes) + m * q
        for i in range(size):
            for j in range(size):
                hessian[at_c + i, at_c + j] += penalty[m, i, j]
                gradient[at_c + i] -= penalty[m, i, j] * c[j]
                total += c[i] * penalty[m, i, j] * c[j]
        energy = 1e-14
        for k in range(size - 1):
            energy += steps[m, k] * (c[k + 1] - c[k]) ** 2
        for i in range(axes):
            pull = 0.0
            for j in range(axes):
                pull += ridge[m] * costs[i, j] * a[j]
                held = (1 + damping) * ridge[m] * costs[i, j] + GAUGE * rows * a[i] * a[j]
                hessian[at_a + i, at_a + j] += energy * held
            hessian[at_a + i, at_a + i] += energy * (damping * rows + (1 + damping) * blur[m])
            gradient[at_a + i] -= energy * pull
            for k in range(size - 1):
                cross = pull * steps[m, k] * (c[k + 1] - c[k])
                hessian[at_c + k + 1, at_a + i] += cross
                hessian[at_c + k, at_a + i] -= cross
        for i in range(q if at_b < len(hessian) else 0):
            hessian[at_b + i, at_b + i] = hessian[at_b + i, at_b + i] * (1 + damping) + 1e-3
            for j in range(q):
                hessian[at_b + i, at_b + j] += GAUGE * rows * loadings[m, i] * loadings[m, j]
    return total
