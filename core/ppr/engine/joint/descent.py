"""Levenberg-Marquardt on all parameters, with the penalty weights retuned between steps."""

from typing import NamedTuple

import numpy as np

from ppr.arrays import Floats
from ppr.engine.joint.linearise import Linear, linearise
from ppr.engine.joint.monotone import enforce
from ppr.engine.joint.newton import Step, move, solve
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.space import respline
from ppr.engine.joint.sweep import Sweep, sweep
from ppr.engine.joint.terms import Bases, Terms
from ppr.engine.joint.tuning import Tuned, tune

FIRST_DAMPING = 0.03  # a small share of a typical direction's curvature, so that only loose ones are held back
LEAST_DAMPING = 1e-4  # as good as none
EASE = 4  # the damping is divided by this after a whole step
STIFFEN = 3  # and multiplied by this after a shortened one; the line search does the rest
TRIES = 4  # of the line search, which can then have shortened the step a thousandfold
ENOUGH = 0.05  # of the fall that the slope promises, as in Armijo's rule
ROUNDING = 1e-6  # of the loss: what single precision in the projections can move it by
SPLINE_DOUBT = 0.3  # the splines' step is nearly exact, so only this share of its gain suggests that more will follow
HASTE = 0.1  # a hasty descent converges this much less closely
DRIFT = 0.08  # knots are laid anew once they are out of place by this share of the range, which is about one piece
UNSETTLED = 0.02  # a last step that gains this share of the loss shows that the descent has not converged


class Descent(NamedTuple):
    """The last linear problem, the step that it gave, and the weights it was under."""

    linear: Linear
    step: Step
    tuned: Tuned
    swept: Sweep  # after that step
    settled: bool  # it ended within the tolerances
    converged: bool  # or so near them that no user would see a change


def visit(problem: Problem, terms: Terms, intercept: Floats, rows: int) -> Sweep:
    """Sweep the first rows, on knots that suit the projections."""
    return _follow(problem, sweep(problem, terms, intercept, rows))


def _follow(problem: Problem, swept: Sweep) -> Sweep:
    """The same sweep, or one on new knots if the projections have left the old ones."""
    terms, intercept, rows = swept.terms, swept.intercept, swept.rows
    tally, old = swept.tally, terms.bases.knots
    wanted = problem.space.knots(tally.least, tally.most, old, tally.mass.cumsum(axis=1)[:, :-1] / rows)
    misplaced = np.abs(wanted - old)
    drift = np.maximum(misplaced[:, 0] + misplaced[:, -1], misplaced.max(axis=1)) / (wanted[:, -1] - wanted[:, 0])
    if drift.max() <= DRIFT:
        return swept
    bases, splines = terms.bases.each(), terms.splines.copy()
    for m in np.flatnonzero(drift > DRIFT):
        new = problem.space.basis(wanted[m])
        splines[m] = respline(splines[m], bases[m], new)
        bases[m] = new
    level = splines.mean(axis=1)
    laid = enforce(problem, terms._replace(splines=splines - level[:, None], bases=Bases.of(bases)))
    return sweep(problem, laid, intercept + level @ terms.coefficients, rows)


def descend(problem: Problem, swept: Sweep, steps: int, hasty: bool, near: bool) -> Descent:
    """`near` says that the minimum is close, so that steps need no damping."""
    settings, momentum = problem.settings, None
    damping = LEAST_DAMPING if near else FIRST_DAMPING
    for iteration in range(steps):
        # 1. Stand a quadratic in for the loss, and retune the penalty weights on it.
        linear = linearise(problem, _follow(problem, swept) if iteration else swept, momentum, rough=hasty)
        refitted = solve(problem, linear, damping, splines_only=True)
        tuned = tune(problem, linear, refitted)
        linear = linear._replace(terms=linear.terms._replace(weights=tuned.weights))

        # 2. Go towards its minimum, as far as the true penalised loss falls.
        step = solve(problem, linear, damping)
        swept, length = _line_search(problem, linear, step)
        damping = max(damping / EASE, LEAST_DAMPING) if length == 1 else max(STIFFEN * damping, FIRST_DAMPING)
        momentum = swept.terms.directions - linear.terms.directions

        # 3. Stop when neither the step nor the retuning changed much.
        gain = (step.gain + step.spline_gain * SPLINE_DOUBT) * length
        unsettled = HASTE * gain if hasty else gain + abs(step.objective - refitted.objective)
        tolerance = settings.relative_tolerance * step.objective + settings.absolute_tolerance * swept.rows
        if settled := unsettled < tolerance:
            break
    converged = bool(settled or gain < UNSETTLED * step.objective)
    return Descent(linear, step, tuned, swept, settled=settled, converged=converged)


def _line_search(problem: Problem, linear: Linear, step: Step) -> tuple[Sweep, float]:
    """The sweep after the step, or after the part of it that gains; and that part's length."""
    promised, length = step.gain + step.spline_gain, 1.0
    for _ in range(TRIES):
        terms, intercept, penalties = move(problem, linear, length * step.change)
        swept = sweep(problem, terms, intercept, linear.swept.rows)
        fall = step.objective - swept.loss - penalties
        if fall >= ENOUGH * 2 * promised * length - ROUNDING * step.objective:
            return swept, length
        # The lowest point of the parabola with the promised slope, through what was found.
        lowest = promised * length / (2 * promised * length - fall) if fall == fall else 0.0
        length *= min(max(lowest, 0.1), 0.7)
    return linear.swept._replace(terms=linear.terms), 0.0
