"""Monotone effects. A term that holds such a predictor has a curve that never falls, and a loading of the right sign.

A spline never falls if its coefficients never do, and its ends only run on straight or level. So the constraint holds
for every row, also beyond the training range.
"""

import numpy as np
from scipy.linalg.lapack import dtrtrs

from ppr.arrays import Floats, Ints
from ppr.engine.joint.linearise import Linear
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.terms import Terms


def wanted_signs(problem: Problem) -> Ints:
    """For each input, its sign in a rising term, whose one coefficient is positive."""
    return problem.inputs.signs * int(np.sign(problem.loss.units.back[0, -1]))


def constrain(problem: Problem, linear: Linear, factor: Floats, half: Floats) -> tuple[Floats, float]:
    """The nearest step that keeps the constraints, and its gain. Steps are given as factor' change.

    With constraints A change + slack >= 0 and B = factor^-1 A', this is half + B m for multipliers m >= 0, which
    Lawson and Hanson's least distance programming finds by non-negative least squares.
    """
    from scipy.optimize import nnls

    normals, slack = _constraints(problem, linear, len(half))
    pushes = dtrtrs(factor, normals.T, lower=True)[0]
    lengths = np.sqrt((pushes**2).sum(axis=0)) + 1e-300
    scale = np.linalg.norm(half) + 1e-300
    shortfall = -(half @ pushes + np.maximum(slack, 0)) / (lengths * scale)
    if shortfall.max() <= 0:
        return half, float(half @ half)
    near = shortfall > -1  # no step that gains is longer than `half` away from it, so the others cannot bind
    system = np.vstack([pushes[:, near] / lengths[near], shortfall[near]])
    target = np.zeros(len(system))
    target[-1] = 1
    miss = system @ nnls(system, target, maxiter=50 * len(slack))[0] - target
    push = -scale * miss[:-1] / min(miss[-1], -1e-12)
    return half + push, float(max(half @ half - push @ push, 0))


def enforce(problem: Problem, terms: Terms) -> Terms:
    """Make the constraints hold exactly, after a step that held them to rounding, or a change that ignored them."""
    if not terms.rising.any():
        return terms
    splines = np.where(terms.rising[:, None], np.maximum.accumulate(terms.splines, axis=1), terms.splines)
    directions = np.where(terms.directions * wanted_signs(problem) < 0, 0.0, terms.directions)
    return terms._replace(
        splines=splines, directions=np.where(directions.any(axis=1, keepdims=True), directions, -terms.directions)
    )


def _constraints(problem: Problem, linear: Linear, size: int) -> tuple[Floats, Floats]:
    terms, layout, signs = linear.terms, linear.layout, wanted_signs(problem)
    steps = np.diff(np.eye(terms.splines.shape[1]), axis=0)
    normals, slack = [], []
    for m in terms.rising.nonzero()[0].tolist():
        normals.append(np.zeros((len(steps), size)))
        normals[-1][:, layout.spline(m)] = steps
        slack.append(steps @ terms.splines[m])
        if size == layout.size:
            signed = np.flatnonzero(signs * terms.axes[m].held)
            normals.append(np.zeros((len(signed), size)))
            normals[-1][:, layout.direction(m)] = (linear.axes[m].matrix[:, signed] * signs[signed]).T
            slack.append((terms.directions[m] * signs)[signed])
    return np.concatenate(normals), np.concatenate(slack)
