"""The solver's gradient and Hessian against finite differences, for every family."""

from dataclasses import replace

import numpy as np
import pytest

from ppr.engine import Settings, Structure
from ppr.engine.joint import linearise as module
from ppr.engine.joint.layout import make_layout
from ppr.engine.joint.linearise import linearise
from ppr.engine.joint.newton import move
from ppr.engine.joint.penalties import add_penalties, make_prior
from ppr.engine.joint.solver import JointSolver
from ppr.engine.joint.sweep import sweep
from ppr.engine.loss import Loss
from ppr.engine.sample import make_sample
from ppr.family import LINKS
from ppr.plugin.registry import built_in_registry
from ppr.task import Task
from ppr_plugins.smoothers.spline import Spline

REGISTRY = built_in_registry()
CASES = [(name, columns) for name in REGISTRY.names("family") for columns in (1, 2)]
RNG = np.random.default_rng(0)
X = RNG.uniform(-1, 1, (300, 3))
SUMS = np.column_stack([np.sin(2 * X[:, 0] + X[:, 1]), X[:, 2] ** 2 - X[:, 0], 0 * X[:, 0]])
W = RNG.uniform(0.5, 2, 300)


def responses(family, columns):
    rng = np.random.default_rng(1)
    if family.link == "softmax":
        return np.eye(columns + 1)[(3 * SUMS[:, -columns - 1 :] + rng.gumbel(size=(300, columns + 1))).argmax(axis=1)]
    return LINKS[family.link].mean(SUMS[:, :columns] + 0.3 * rng.normal(size=(300, columns)))


def two_terms(name, columns):
    """A problem, and a sweep that is near the minimum but not at it."""
    family = REGISTRY.get("family", name)()
    y = responses(family, columns)
    structure = Structure(family=family, offset=0.3 * X[:, 1] if family.link == "log" else None)
    sample = make_sample(X, y, W, structure, Settings(), Task(), joint=True)
    if family.needs_scale:
        sample = replace(sample, error_sizes=np.full(y.shape, 0.5) + 0.1 * sample.u[:, :1])
    solver = JointSolver(sample, Spline(), Settings(), Task())
    state = solver.grow(solver.refit(solver.grow(solver.start(), 0), hasty=True), 1)
    return state.problem, state.swept


def directions_of_change(linear):
    """Random changes in each kind of parameter, which keep the lengths of directions and coefficients."""
    layout, rng = linear.layout, np.random.default_rng(2)
    for part in (layout.intercept, layout.splines, layout.directions, layout.coefficients, slice(None)):
        change = np.zeros(layout.size)
        change[part] = rng.normal(size=layout.size)[part]
        along = layout.by_term(change[layout.directions] * linear.coordinates)
        change[layout.directions] -= along[layout.axis_terms] * linear.coordinates
        turns = change[layout.coefficients].reshape(-1, linear.terms.coefficients.shape[1])
        if len(turns):
            turns -= np.vecdot(turns, linear.terms.coefficients)[:, None] * linear.terms.coefficients
        if change.any():
            yield change / np.linalg.norm(change)


def moved(problem, linear, change):
    terms, intercept, penalties = move(problem, linear, change)
    return sweep(problem, terms, intercept, linear.swept.rows), penalties


@pytest.mark.parametrize(("name", "columns"), CASES)
def test_the_gradient_is_the_slope_of_the_penalised_loss(name, columns):
    problem, swept = two_terms(name, columns)
    linear = linearise(problem, swept)
    prior = make_prior(linear.terms, linear.layout, linear.coordinates, linear.cost, linear.steps)
    penalised = linear.gradient.copy()
    add_penalties(prior, linear.layout, linear.hessian.copy(), penalised)
    for change in directions_of_change(linear):
        (up, more), (down, less) = (moved(problem, linear, step * change) for step in (1e-3, -1e-3))
        assert (down.loss - up.loss) / 4e-3 == pytest.approx(linear.gradient @ change, rel=0.01, abs=0.02)
        assert (less - more) / 4e-3 == pytest.approx((penalised - linear.gradient) @ change, rel=0.01, abs=1e-3)


@pytest.mark.parametrize(("name", "columns"), CASES)
def test_the_hessian_is_the_curvature_of_the_loss_where_the_fit_is_exact(name, columns, monkeypatch):
    """Gauss and Newton leave out what residuals add, and a family may give its expected curvature."""
    monkeypatch.setattr(module, "FACTORS_EACH", 10**6)
    problem, swept = two_terms(name, columns)
    loss, sample = problem.loss, problem.loss.sample
    exposure = 1 if sample.offset is None else np.exp(sample.offset)[:, None]
    exact = Loss(sample)
    exact.sample = replace(sample, raw=loss.predictions(swept.sums) * exposure, y=swept.sums)
    problem = replace(problem, loss=exact)
    linear = linearise(problem, sweep(problem, swept.terms, swept.intercept, swept.rows))
    assert np.abs(linear.gradient).max() < 1e-3
    for change in directions_of_change(linear):
        up, down = (moved(problem, linear, step * change)[0].loss for step in (4e-3, -4e-3))
        bend = (up + down - 2 * linear.swept.loss) / 2 / 4e-3**2
        assert bend == pytest.approx(change @ linear.hessian @ change, rel=0.03)


@pytest.mark.parametrize("name", REGISTRY.names("family"))
def test_a_familys_intercept_is_where_its_deviance_is_least(name):
    family = REGISTRY.get("family", name)()
    y, link = responses(family, 2), LINKS[family.link]
    offset = 0.3 * X[:, 1] if family.link == "log" else None
    best = family.intercept(y, W, offset)

    def deviance(level):
        return (
            W @ family.deviance(y, link.mean(level + np.zeros((300, 1)) + (0 if offset is None else offset[:, None])))
        ).sum()

    assert all(
        deviance(best + step) > deviance(best) for step in 0.01 * np.vstack([np.eye(len(best)), -np.eye(len(best))])
    )


def test_the_layout_gives_each_parameter_one_place():
    layout = make_layout(5, (2, 3), 2)
    parts = [layout.intercept, layout.spline(0), layout.spline(1), layout.direction(0), layout.direction(1)]
    assert np.r_[(*parts, layout.coefficients)].tolist() == list(range(2 + 10 + 5 + 4))
    assert len(layout.function) == len(layout.vector) == layout.size
