"""A damped Gauss-Newton step on the penalised loss."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtrs

from ppr.arrays import Floats
from ppr.engine.joint.layout import Layout
from ppr.engine.joint.linearise import Linear
from ppr.engine.joint.monotone import constrain, enforce
from ppr.engine.joint.penalties import Prior, add_penalties, make_prior
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.terms import Terms, unit
from ppr.jit import kernel

JITTERS = (2e-6, 1e-4, 1e-2, 1.0)  # the first covers the rounding of a Hessian summed in single precision
SPLINE_DAMPING = 0.01  # of a direction's: where curvature varies, the splines' step can overshoot too
GAUGE = 1e3  # times the rows: stops a step from changing the length of a direction or of its coefficients
COEFFICIENT_FLOOR = 1e-3  # a flat curve gives its coefficients no curvature of their own


class Step(NamedTuple):
    factor: Floats  # Cholesky's, of the penalised and damped Hessian
    prior: Prior
    objective: float  # the penalised loss before the step
    spline_gain: float  # what moving the splines alone is expected to take off
    gain: float  # what moving the directions and coefficients as well is expected to take off
    change: Floats


class _Damping(NamedTuple):
    level: float
    rows: float
    on_splines: float
    jitter: float


def solve(problem: Problem, linear: Linear, damping: float, splines_only: bool = False) -> Step:
    """(H + S + damping) change = g - S parameters, with S the penalties, by Cholesky's method."""
    terms, swept, layout = linear.terms, linear.swept, linear.layout
    quadratic = problem.loss.standardised
    cut = layout.curves.stop
    end = cut if splines_only else layout.size
    prior = make_prior(terms, layout, linear.coordinates, linear.cost, linear.steps)
    for jitter in JITTERS:
        hessian = linear.hessian[:end, :end].copy()
        gradient = linear.gradient[:end].copy()
        damped = _Damping(damping, float(swept.rows), 0.0 if quadratic else SPLINE_DAMPING, jitter)
        _damp(prior, layout, damped, terms.weights.blur, terms.coefficients, hessian)
        penalties = add_penalties(prior, layout, hessian, gradient)
        factor, failed = dpotrf(hessian.T, lower=True, overwrite_a=True)
        if not failed:
            break
    else:
        raise ArithmeticError("The joint Hessian is not positive definite.")

    half = dtrtrs(factor, gradient, lower=True)[0]
    spline_gain, gain = half[:cut] @ half[:cut], half[cut:] @ half[cut:]
    if terms.rising.any():
        spline_gain = constrain(problem, linear, factor[:cut, :cut], half[:cut])[1]
        half, whole_gain = constrain(problem, linear, factor, half)
        gain = max(whole_gain - spline_gain, 0.0)
    change = dtrtrs(factor, half, lower=True, trans=1)[0]
    return Step(factor, prior, swept.loss + penalties, spline_gain, gain, change)


def move(problem: Problem, linear: Linear, change: Floats) -> tuple[Terms, Floats, float]:
    """The terms, the intercept and the sum of the penalties after a change in all parameters."""
    terms, layout = linear.terms, linear.layout
    coordinates = linear.coordinates + change[layout.directions]
    coordinates /= np.sqrt(layout.by_term(coordinates**2))[layout.axis_terms]
    starts = layout.direction_at[:-1] - layout.direction_at[0]
    coefficients = terms.coefficients
    if problem.loss.q > 1:
        coefficients = unit(coefficients + change[layout.coefficients].reshape(coefficients.shape))
    terms = terms._replace(
        splines=terms.splines + change[layout.splines].reshape(terms.splines.shape),
        directions=np.add.reduceat(coordinates[:, None] * linear.matrix, starts),
        coefficients=coefficients,
    )
    terms = enforce(problem, terms)
    penalty = make_prior(terms, layout, coordinates, linear.cost, linear.steps).penalty
    penalties = np.vdot(terms.splines[:, None] @ penalty, terms.splines)
    return terms, linear.swept.intercept + change[layout.intercept], float(penalties)


def expected_loss(linear: Linear, change: Floats) -> float:
    cut = len(change)
    return linear.swept.loss + float(change @ (linear.hessian[:cut, :cut] @ change - 2 * linear.gradient[:cut]))


@kernel
def _damp(prior: Prior, layout: Layout, damping: _Damping, blur: Floats, coefficients: Floats, hessian: Floats) -> None:
    """Add what shortens a step without moving the minimum, and what holds lengths at one."""
    for i in range(len(hessian)):
        hessian[i, i] *= 1 + damping.jitter
    for i in range(layout.spline_at[-1]):
        hessian[i, i] += damping.on_splines * damping.level * damping.rows
    if len(hessian) == layout.spline_at[-1]:
        return
    gauge = GAUGE * damping.rows
    for m in range(len(blur)):
        at, first = layout.direction_at[m], layout.direction_at[m] - layout.direction_at[0]
        a = prior.coordinates[first : first + layout.direction_at[m + 1] - at]
        for i in range(len(a)):
            held = damping.level * (damping.rows + blur[m] + prior.ridges[first + i]) + blur[m]
            hessian[at + i, at + i] += prior.energy[m] * held
            for j in range(len(a)):
                hessian[at + i, at + j] += prior.energy[m] * gauge * a[i] * a[j]
        at = layout.coefficient_at[m]
        for i in range(layout.coefficient_at[m + 1] - at):
            hessian[at + i, at + i] = hessian[at + i, at + i] * (1 + damping.level) + COEFFICIENT_FLOOR
            for j in range(coefficients.shape[1]):
                hessian[at + i, at + j] += gauge * coefficients[m, i] * coefficients[m, j]
