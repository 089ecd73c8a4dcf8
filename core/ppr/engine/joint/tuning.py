"""Choosing each term's smoothness and shrinkage, by marginal likelihood with the other terms held still."""

from math import log
from typing import NamedTuple

import numpy as np

from ppr.arrays import Floats
from ppr.engine.joint.cholesky import eliminate
from ppr.engine.joint.layout import Layout
from ppr.engine.joint.linearise import Linear
from ppr.engine.joint.newton import Step, expected_loss
from ppr.engine.joint.penalties import Prior, slope_energy
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.terms import Weights
from ppr.jit import kernel

RIDGE_BOOST = 1.75  # the likelihood does not know that the direction was the best of many
POOLING = 2.0  # each term's ridge weight leans on the shared one, with the force of this many parameters
TRUST = 0.5  # the most of the loss that a sampled or a varying Hessian is believed to take off
AGREEMENT = 1.0  # how much all terms' evidence counts, beside its own, when a term chooses among penalties
DOUBT = 6.0  # the most log evidence that one term may hold against a penalty
AVERAGED_BLUR = 0.25  # an average blurs its members' directions by itself
MOST_RIDGE, MOST_BLUR = 100.0, 30.0  # times the rows: enough to flatten a term, which can still come back
LEAST_SPARE = 0.1  # the share of the rows that is taken to be left over for the noise, however many parameters
UNSEEN_NOISE = 0.1  # of the variance: what is assumed where no rows are left over to measure it
SCAN = 8  # log weights that a new term tries
SCAN_STEP = 3.0  # between them; the evidence changes slowly
LOG_RANGE = 40.0  # a weight this far below a constraint's has no effect left
TINY = 1e-14  # a variance that is lost in rounding


class Tuned(NamedTuple):
    weights: Weights
    variance: float  # of the noise in one sum
    ridge: float  # the shared weight, from which a new term starts
    direction_df: Floats


class _Curves(NamedTuple):
    """What the evidence for a roughness weight is made from."""

    splines: Floats
    roughness: Floats
    noise: Floats
    top: float  # the largest log weight


def tune(problem: Problem, linear: Linear, step: Step) -> Tuned:
    """New penalty weights for the terms as they stand after a step in the splines alone."""
    terms, swept, layout, q = linear.terms, linear.swept, linear.layout, problem.loss.q
    weights, tally, rows = terms.weights, swept.tally, swept.rows
    change = step.change
    if linear.jacobian.few < rows or not problem.loss.standardised:
        change = change * min(1.0, TRUST * swept.loss / (step.spline_gain + 1e-300))
    splines = terms.splines + change[layout.splines].reshape(terms.splines.shape)

    # 1. How many of each direction's parameters the data determine, and how many of those the ridge weight governs.
    widths = np.array([len(axes.cost) for axes in terms.axes])
    owner, starts = np.arange(len(widths)).repeat(widths), widths.cumsum() - widths
    ridges = weights.ridge[owner] * np.concatenate([axes.cost for axes in terms.axes])
    shrinkage = ridges + weights.blur[owner]
    known = 1 / (1 + (linear.energy / (tally.steepness + 1e-30))[owner] * shrinkage)
    by_ridge = np.add.reduceat(known * ridges / shrinkage, starts) + 1e-3
    direction_df = (1 - 1 / widths) * (np.add.reduceat(known, starts) + 1e-3)  # a length is not a parameter

    # 2. The noise: overall, along each term, and where each curve is steep, which is where its direction is learnt.
    if (variance := problem.loss.dispersion) is not None:
        noise = sloped_noise = np.full(len(widths), variance)
    else:
        df = _spline_df(linear.hessian, step.prior, layout) + direction_df.sum() + (q - 1) * len(widths) + q
        left = max(expected_loss(linear, change) / (swept.loss + TINY * rows), 1e-6)
        inflation = left / max(1 - df / (q * rows), LEAST_SPARE)
        # A fit through nearly every row would see no noise, and so keep its weights low for ever.
        least = TINY + UNSEEN_NOISE / q * (rows * q - df < 2)
        noise = inflation * tally.noise / tally.curvature + least
        variance = float(noise.mean())
        sloped_noise = np.sqrt(noise * (inflation * tally.sloped_noise / (tally.steepness + 1e-30) + least))

    # 3. Fellner and Schall's rule: a weight is the noise variance times the parameters it governs, over their size.
    energy = slope_energy(splines, linear.steps) / sloped_noise
    size = energy * layout.by_term(linear.cost * linear.coordinates**2) / RIDGE_BOOST
    shared = float(by_ridge.sum() / size.sum())
    if q > 1:  # terms share their weights, or the first would lower its own by growing, and starve the rest
        ridge = np.full(len(widths), shared)
        blur = np.full(len(widths), direction_df.sum() / energy.sum())
    else:
        ridge = (by_ridge + POOLING) / (size + POOLING / shared)
        blur = (AVERAGED_BLUR if problem.settings.n_average > 1 else 1.0) * direction_df / energy
    ridge, blur = np.minimum(ridge, MOST_RIDGE * rows), np.minimum(blur, MOST_BLUR * rows)

    # 4. Roughness: each candidate penalty climbs its evidence, and the best is chosen.
    if problem.straight:
        stiff = np.full(weights.log_roughness.shape, log(problem.space.stiff))
        return Tuned(Weights(stiff, 0 * weights.choice, ridge, blur), variance, shared, direction_df)
    log_roughness = weights.log_roughness.copy()
    evidence = np.empty(log_roughness.shape)
    curves = _Curves(splines, terms.bases.roughness, noise, top=log(problem.space.stiff))
    _climb(linear.hessian, step.prior, layout, curves, log_roughness, evidence)
    evidence = np.maximum(evidence - evidence.max(axis=1, keepdims=True), -DOUBT)
    choice = (evidence + AGREEMENT * evidence.sum(axis=0)).argmax(axis=1)
    return Tuned(Weights(log_roughness, choice, ridge, blur), variance, shared, direction_df)


@kernel
def _spline_df(hessian: Floats, prior: Prior, layout: Layout) -> float:
    """The curves' degrees of freedom: the slope of log|t Gram + penalty| in log t, less one for each level."""
    size, nudge = prior.splines.shape[1], 0.05
    matrix, vector = np.empty((size, size)), np.zeros(size)
    total = 0.0
    for m in range(len(prior.splines)):
        at, change = layout.spline_at[m], 0.0
        for side in range(-1, 2, 2):
            for i in range(size):
                for j in range(i + 1):
                    matrix[i, j] = (1 + nudge * side) * hessian[at + i, at + j] + prior.penalty[m, i, j]
            change += side * eliminate(matrix, vector)[0]
        total += change / (2 * nudge) - 1 if change == change else size
    return total


@kernel
def _climb(
    hessian: Floats, prior: Prior, layout: Layout, curves: _Curves, log_weights: Floats, evidence: Floats
) -> None:
    """Move each log weight to the top of a parabola through three values of the evidence; a new one scans first.

    For a penalty S, twice the log evidence is t' (Gram + S)^-1 t / noise + log|S| - log|Gram + S|.
    """
    size = curves.splines.shape[1]
    matrix, vector, target = np.empty((size, size)), np.empty(size), np.empty(size)
    found = np.empty(3 + SCAN)
    for m in range(len(curves.splines)):
        gram = hessian[layout.spline_at[m] :, layout.spline_at[m] :]
        for i in range(size):
            target[i] = 0.0
            for j in range(size):
                target[i] += (gram[i, j] + prior.penalty[m, i, j]) * curves.splines[m, j]
        for o in range(log_weights.shape[1]):
            base, roughness = prior.base[m], curves.roughness[m, o]
            centre, best = log_weights[m, o], -np.inf
            for trial in range(2 if centre == centre else 2 + SCAN, -1, -1):
                log_weight = centre + trial - 1 if trial < 3 else curves.top - SCAN_STEP * (trial - 3)
                weight, value = np.exp(log_weight), 0.0
                for with_data in range(2):
                    for i in range(size):
                        vector[i] = with_data * target[i]
                        for j in range(i + 1):
                            matrix[i, j] = base[i, j] + weight * roughness[i, j] + with_data * gram[i, j]
                    log_determinant, quadratic = eliminate(matrix, vector)
                    value += 0.5 * (quadratic / curves.noise[m] + (1 - 2 * with_data) * log_determinant)
                found[trial] = value = value if value == value else -1e300
                if trial >= 3 and value > best:
                    centre, best = log_weight, value
            slope = (found[2] - found[0]) / 2
            bend = max(2 * found[1] - found[0] - found[2], abs(slope) / 2, 1e-3)  # so that it moves by two at most
            log_weights[m, o] = min(max(centre + slope / bend, curves.top - LOG_RANGE), curves.top)
            evidence[m, o] = found[1] + 0.5 * slope * (slope / bend)
