"""Levenberg-Marquardt on all parameters, with the penalty weights retuned between steps."""

from collections.abc import Iterator
from typing import NamedTuple

from ppr.arrays import Floats
from ppr.engine.joint.bspline import LEAST, MOST
from ppr.engine.joint.linearise import Linear, dimensions, linearise
from ppr.engine.joint.newton import Step, expected_loss, move, solve
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.sweep import Sweep, sweep
from ppr.engine.joint.terms import Terms
from ppr.engine.joint.tuning import Tuned, tune
from ppr.engine.settings import Settings

ITERATIONS, GIVEN_ITERATIONS, HASTY_ITERATIONS, FINAL_ITERATIONS = 10, 6, 2, 4
FIRST_DAMPING, LEAST_DAMPING = 0.03, 1e-4
HESSIAN_ROWS, HESSIAN_ROWS_EACH = 400, 4  # at least, and for each parameter
HESSIAN_WORK = 2 * 10**9  # products, which take some 30 ms
SPLINE_DOUBT = 0.1  # under least squares the splines' step is exact but for the sampling of the Hessian
HASTE = 0.1  # a hasty descent converges this much less closely


class Descent(NamedTuple):
    """The last linear problem, the step that it gave, and the weights it was under."""

    linear: Linear
    step: Step
    tuned: Tuned


def visit(problem: Problem, terms: Terms, intercept: Floats, rows: int, follow: bool = True) -> Sweep:
    """Sweep the first rows, on new pieces if the projections have left the old ones."""
    swept = sweep(problem, terms, intercept, rows, _hessian_rows(problem, terms, rows))
    if follow and (laid := problem.space.follow(terms, swept.sums[LEAST], swept.sums[MOST])):
        return visit(problem, laid[0], intercept + laid[1], rows, follow=False)
    return swept


def converge(problem: Problem, swept: Sweep, hasty: bool) -> tuple[Sweep, Descent]:
    """Descend on the rows of `swept` and then on all. The sweep returned is of all rows, after the last step."""
    rows = len(problem.sample.w)
    linear, step, _ = descent = _descend(problem, swept, FIRST_DAMPING, _iterations(problem.settings, hasty), hasty)
    if swept.rows < rows:
        swept = visit(problem, *move(linear, step.change), rows)
        linear, step, _ = descent = _descend(problem, swept, LEAST_DAMPING, FINAL_ITERATIONS, hasty)
    # The last step is taken without a new Hessian, so it must show that it did what was expected.
    for change in _last_changes(problem, linear, step):
        swept = visit(problem, *move(linear, change), rows, follow=False)
        expected = expected_loss(linear, change) + step.gain + _tolerance(problem, step, rows)
        if swept.loss <= (expected if change is step.change else max(expected, (1 + SPLINE_DOUBT) * step.objective)):
            break
    return swept, descent


def _iterations(settings: Settings, hasty: bool) -> int:
    """Late steps finish shrinking a weak term. That decides between sizes, but hardly changes one size's fit."""
    given = settings.n_terms != "auto" and settings.refine == "auto" and not settings.every_size
    return HASTY_ITERATIONS if hasty else GIVEN_ITERATIONS if given else ITERATIONS


def _descend(problem: Problem, swept: Sweep, damping: float, most: int, hasty: bool) -> Descent:
    """Each step is judged by the error once the splines are refitted, with the same weights at both its ends."""
    ceiling, momentum = None, swept.terms.directions[:0]
    for iteration in range(1, most + 1):
        trial = linearise(problem, swept, momentum)
        refitted = solve(problem, trial, damping, splines_only=True)
        if accepted := ceiling is None or refitted.objective <= ceiling:
            tuned = tune(problem, trial, refitted)
            linear = trial._replace(terms=tuned.terms)
            damping = damping if ceiling is None else max(damping / 4, LEAST_DAMPING)
        else:
            damping = max(8 * damping, 0.1)
        step = solve(problem, linear, damping)
        gain = step.gain + step.spline_gain * (1 if problem.link.dispersion else SPLINE_DOUBT)
        unsettled = HASTE * gain if hasty else gain + accepted * abs(step.objective - refitted.objective)
        if iteration == most or unsettled < _tolerance(problem, step, swept.rows):
            break
        swept = visit(problem, *move(linear, step.change), swept.rows)
        ceiling, momentum = step.objective, swept.terms.directions - linear.terms.directions
    return Descent(linear, step, tuned)


def _last_changes(problem: Problem, linear: Linear, step: Step) -> Iterator[Floats]:
    """The whole step; failing that the splines' alone, and failing that too, none."""
    yield step.change
    refit = solve(problem, linear, FIRST_DAMPING, splines_only=True).change
    yield refit
    yield 0 * refit


def _tolerance(problem: Problem, step: Step, rows: int) -> float:
    return problem.settings.relative_tolerance * step.objective + problem.settings.absolute_tolerance * rows


def _hessian_rows(problem: Problem, terms: Terms, rows: int) -> int:
    """A pass over many rows is dear, so it is worth a better Hessian to need fewer of them."""
    count, components = terms.directions.shape
    parameters = count * (problem.space.size + dimensions(count, components))
    usual = max(HESSIAN_ROWS, HESSIAN_ROWS_EACH * parameters)
    few = max(usual, min(max(rows // 25, usual * problem.link.rarity), HESSIAN_WORK // parameters**2))
    return rows if rows < 1.5 * few else few
