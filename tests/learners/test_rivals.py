"""Boosting, the lasso, partial least squares and the network, against their libraries and on inner splits."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn import linear_model
from sklearn.cross_decomposition import PLSRegression

from ppr.errors import InputError
from ppr.plugin import Context, Problem
from ppr.task import Task
from ppr_plugins.learners.boosting import Boosting, _Ensemble
from ppr_plugins.learners.lasso import Lasso
from ppr_plugins.learners.loss import to_mean
from ppr_plugins.learners.neural_net_fit import Network
from ppr_plugins.learners.pls import PartialLeastSquares

CONTEXT = Context(0, Task(), None)
rng = np.random.default_rng(0)
X = rng.normal(size=(300, 12)) * np.logspace(-3, 3, 12)
U = (X - X.mean(axis=0)) / X.std(axis=0)
Y = 2 * U[:, 0] - U[:, 1] + rng.normal(size=300)
COUNTS = rng.integers(1, 4, 300)


def problem(y, x=X, w=None, **fields):
    y = y.reshape(len(y), -1)
    w = np.ones(len(y)) if w is None else w.astype(float)
    return Problem(x, y, w, tuple(map(str, range(x.shape[1]))), tuple("pqr"[: y.shape[1]]), **fields)


def test_the_lasso_is_scikit_learns():
    largest = np.abs(U.T @ Y).max() / len(Y)
    theirs = linear_model.Lasso(0.02 * largest, tol=1e-10).fit(U, Y)
    state = Lasso(0.02).fit(problem(Y), CONTEXT)
    np.testing.assert_allclose(Lasso().predict(state, X)[:, 0], theirs.predict(U), atol=1e-3)
    np.testing.assert_array_equal(state["weights"][:, 0] == 0, theirs.coef_ == 0)


@pytest.mark.parametrize("cuts", [[0], [-1, 1]])
def test_the_lasso_of_classes_meets_its_conditions_for_a_minimum(cuts):
    y = np.eye(len(cuts) + 1)[np.digitize(Y, cuts)]
    state = Lasso(0.1).fit(problem(y, classes=True), CONTEXT)
    weights = state["weights"]
    pulls = (U.T @ (y - Lasso().predict(state, X)))[:, -weights.shape[1] :] / (0.1 * np.abs(U.T @ y).max())
    np.testing.assert_allclose(pulls[weights != 0], np.sign(weights[weights != 0]), atol=0.02)
    assert np.abs(pulls).max() < 1.02


def test_the_lasso_finds_a_few_predictors_among_more_than_there_are_rows():
    x = np.random.default_rng(1).normal(size=(80, 300))
    weights = Lasso().fit(problem(3 * x[:, 0] - 2 * x[:, 1] + Y[:80] / 5, x), CONTEXT)["weights"][:, 0]
    assert np.abs(weights[2:]).max() < 0.2 < 1.5 < np.abs(weights[:2]).min()


@pytest.mark.parametrize("rows", [300, 9])
def test_pls_is_scikit_learns_on_repeated_rows(rows):
    x, y, counts = X[:rows], Y[:rows], COUNTS[:rows]
    theirs = PLSRegression(3).fit(np.repeat(x, counts, axis=0), np.repeat(y, counts))
    learner = PartialLeastSquares(3)
    ours = learner.predict(learner.fit(problem(y, x, counts), CONTEXT), X)
    np.testing.assert_allclose(ours[:, 0], theirs.predict(X).ravel(), atol=1e-8)


def test_pls_takes_as_many_components_as_the_spectra_hold():
    own = np.random.default_rng(0)
    amounts = own.normal(size=(100, 3)) * [10, 3, 1]
    x = amounts @ own.normal(size=(3, 60)) + own.normal(size=(100, 60)) / 10
    assert 3 <= PartialLeastSquares().fit(problem(amounts.sum(axis=1) + Y[:100] / 10, x), CONTEXT)["components"] <= 4


@pytest.mark.parametrize("y", [Y, np.eye(2)[1 * (Y > 0)], np.eye(3)[np.digitize(Y, [-1, 1])]], ids=["1", "2", "3"])
def test_the_arrays_predict_as_lightgbm_does(y):
    own, learner = problem(y, classes=y.ndim == 2), Boosting(rounds=15)
    ensemble = _Ensemble(learner, own, CONTEXT)
    ensemble.grow(15)
    theirs = to_mean(own.family.link, ensemble.bias + ensemble.sums_since(0, 1.1 * X))
    np.testing.assert_allclose(learner.predict(learner.fit(own, CONTEXT), 1.1 * X), theirs, atol=1e-12)


def test_boosting_stops_early_when_only_a_rows_own_group_foretells_it():
    groups = np.arange(300) // 10
    leaky = problem(Y[groups], X[groups + 100])
    assert Boosting().fit(leaky, CONTEXT)["rounds"] > 200
    assert Boosting().fit(replace(leaky, groups=groups), CONTEXT)["rounds"] < 40


def test_boosting_stops_early_when_only_neighbours_in_time_foretell_a_row():
    waves = np.cumsum(np.random.default_rng(0).normal(size=(300, 4)), axis=0)
    y = np.convolve(np.random.default_rng(1).normal(size=309), np.ones(10), "valid")
    leaky = problem(y, waves)
    forward = replace(leaky, time=np.arange(300.0))
    assert Boosting().fit(forward, CONTEXT)["rounds"] < Boosting().fit(leaky, CONTEXT)["rounds"] / 3


@pytest.mark.parametrize(("array", "value"), [("left", 0), ("left", 10**6), ("feature", 12), ("roots", -1)])
def test_damaged_trees_are_refused(array, value):
    state = Boosting(rounds=2).fit(problem(Y), CONTEXT)
    state["trees"][array][0] = value
    with pytest.raises(InputError, match="damaged"):
        Boosting().predict(state, X)


def test_without_lightgbm_a_model_predicts_and_a_fit_says_what_is_needed(monkeypatch):
    state = Boosting(rounds=30).fit(problem(Y), CONTEXT)
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    assert np.corrcoef(Boosting().predict(state, X)[:, 0], Y)[0, 1] > 0.8
    with pytest.raises(InputError, match="libgomp1"):
        Boosting().fit(problem(Y), CONTEXT)


@pytest.mark.parametrize("y", [U[:, :2], np.eye(2)[1 * (Y > 0)], np.eye(3)[np.digitize(Y, [-1, 1])]], ids="123")
def test_the_networks_gradient(y):
    network = Network(U[:, :4], y, COUNTS, classes=y.min() == 0, size=3, decay=20.0, task=Task())
    start = network.start(np.random.default_rng(0))
    ahead, behind = (approx_fprime(start, lambda at: network.loss(at)[0], step) for step in (0.01, -0.01))
    np.testing.assert_allclose(network.loss(start)[1], (ahead + behind) / 2, atol=1e-4)
