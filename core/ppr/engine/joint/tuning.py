"""Choosing each term's smoothness and shrinkage, by marginal likelihood with the other terms held still."""

from math import log
from typing import NamedTuple

import numpy as np

from ppr.arrays import Floats
from ppr.engine.joint.cholesky import eliminate
from ppr.engine.joint.linearise import Linear, slope_energy
from ppr.engine.joint.newton import Step, expected_loss
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.sweep import NOISE, SLOPE, SLOPED_NOISE
from ppr.engine.joint.terms import Terms
from ppr.jit import kernel

RIDGE_BOOST = 1.75  # the likelihood does not know that the direction was the best of many
POOLING = 2.0  # each term's ridge weight leans on the shared one, with the force of this many parameters
AGREEMENT = 0.5  # how much the other terms' evidence counts when a term chooses among the smoother's penalties
DOUBT = 6.0  # the most log evidence that one term may hold against a penalty
AVERAGED_BLUR = 0.5  # an average blurs its members' directions by itself


class Tuned(NamedTuple):
    terms: Terms
    variance: float  # of the noise in one response
    ridge: float  # the shared weight, from which a new term starts
    direction_df: Floats


def tune(problem: Problem, linear: Linear, step: Step) -> Tuned:
    """New penalty weights for the terms as they stand after a step in the splines alone."""
    terms, swept, cost, q = linear.terms, linear.swept, problem.white.cost, len(linear.intercept)
    splines = terms.splines + step.change[q:].reshape(terms.splines.shape)
    sums, rows, free = swept.sums + 1e-30, swept.rows, 1 - 1 / len(cost)  # a direction's length is not a parameter

    # How many of each direction's parameters the data determine, and how many of those the ridge weight governs.
    ridges = terms.ridge[:, None] * cost
    weights = ridges + terms.blur[:, None]
    known = 1 / (1 + (linear.energy / sums[SLOPE])[:, None] * weights)
    count, by_ridge = known.sum(axis=1) + 1e-3, (known * ridges / weights).sum(axis=1) + 1e-3

    if variance := problem.link.dispersion:
        noise = sloped_noise = np.full(len(count), variance)
    else:
        df = _spline_df(linear.hessian, step.penalty, q) + free * count.sum() + (q - 1) * len(count) + q
        left = max(expected_loss(linear, step.change) / (swept.loss + 1e-14 * rows), 1e-6)
        inflation = left / max(1 - df / (q * rows), 0.1)
        variance, noise = inflation * swept.loss / (rows * q) + 1e-14, inflation / rows * sums[NOISE] + 1e-14
        # A direction is learnt where its curve is steep, and the noise there may be far from the average.
        sloped_noise = np.sqrt(noise * (inflation * sums[SLOPED_NOISE] / sums[SLOPE] + 1e-14))

    # Fellner and Schall's rule: a weight is the noise variance times the parameters it governs, over their size.
    energy = slope_energy(splines, linear.steps) / sloped_noise
    size = energy * (terms.directions**2 @ cost) / RIDGE_BOOST
    shared = by_ridge.sum() / size.sum()
    ridge = np.minimum((by_ridge + POOLING) / (size + POOLING / shared), 100.0 * rows)
    blur = np.minimum((AVERAGED_BLUR if problem.settings.n_average > 1 else 1) * free * count / energy, 30.0 * rows)

    log_weights, evidence = terms.log_weights.copy(), np.empty(terms.log_weights.shape)
    penalties = step.base, step.penalty, terms.roughness
    _climb(linear.hessian, q, splines, *penalties, noise, log(problem.space.stiff), log_weights, evidence)
    evidence = np.maximum(evidence - evidence.max(axis=1, keepdims=True), -DOUBT)
    choice = (evidence + AGREEMENT / (1 - AGREEMENT) * evidence.sum(axis=0)).argmax(axis=1)
    tuned = terms._replace(log_weights=log_weights, choice=choice, ridge=ridge, blur=blur)
    return Tuned(tuned, variance, shared, free * count)


@kernel
def _spline_df(hessian: Floats, penalty: Floats, q: int) -> float:
    """The curves' degrees of freedom: the slope of log|t Gram + penalty| in log t, less one for each level."""
    size = penalty.shape[1]
    matrix, vector, total = np.empty((size, size)), np.zeros(size), 0.0
    for m in range(len(penalty)):
        at, change = q + m * size, 0.0
        for side in range(-1, 2, 2):
            for i in range(size):
                for j in range(i + 1):
                    matrix[i, j] = (1 + 0.05 * side) * hessian[at + i, at + j] + penalty[m, i, j]
            change += side * eliminate(matrix, vector)[0]
        total += change / 0.1 - 1 if change == change else size
    return total


@kernel
def _climb(
    hessian: Floats,
    q: int,
    splines: Floats,
    base: Floats,
    penalty: Floats,
    roughness: Floats,
    noise: Floats,
    top: float,
    log_weights: Floats,
    evidence: Floats,
) -> None:
    """Move each log weight to the top of a parabola through three values of the evidence; a new one scans first."""
    size = splines.shape[1]
    matrix, vector, target, found = np.empty((size, size)), np.empty(size), np.empty(size), np.empty(11)
    for m in range(len(splines)):
        at = q + m * size
        for i in range(size):
            target[i] = 0.0
            for j in range(size):
                target[i] += (hessian[at + i, at + j] + penalty[m, i, j]) * splines[m, j]
        for o in range(roughness.shape[1]):
            centre, best = log_weights[m, o], -np.inf
            for trial in range(3 if centre == centre else 11, 0, -1):
                log_weight = centre + trial - 2 if trial <= 3 else top - 3 * (trial - 4)
                weight, value = np.exp(log_weight), 0.0
                for data in range(2):
                    for i in range(size):
                        vector[i] = data * target[i]
                        for j in range(i + 1):
                            matrix[i, j] = (
                                base[m, i, j] + weight * roughness[m, o, i, j] + data * hessian[at + i, at + j]
                            )
                    log_determinant, quadratic = eliminate(matrix, vector)
                    value += 0.5 * (quadratic / noise[m] + (1 - 2 * data) * log_determinant)
                found[trial - 1] = value = value if value == value else -1e300
                if trial > 3 and value > best:
                    centre, best = log_weight, value
            slope = (found[2] - found[0]) / 2
            bend = max(2 * found[1] - found[0] - found[2], abs(slope) / 2, 1e-3)
            log_weights[m, o] = min(max(centre + slope / bend, top - 40), top)
            evidence[m, o] = found[1] + 0.5 * slope * (slope / bend)
