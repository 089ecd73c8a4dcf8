"""Tables in which a few of many predictors matter."""

import numpy as np
import pytest

from ppr import PPRClassifier, PPRRegressor
from ppr.engine.joint import relevance


def draw(n, p=60, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p)) + 0.5 * rng.normal(size=(n, 1))
    truth = x[:, 0] - x[:, 5] + np.tanh(2 * x[:, 9] + x[:, 11]) + 0.4 * x[:, 14] ** 2
    return x, truth + 0.4 * rng.normal(size=n), truth


X, Y, _ = draw(300)
TEST, _, TRUTH = draw(2000, seed=1)


def fvu(predicted, expected=TRUTH):
    return np.mean((predicted - expected) ** 2) / expected.var()


@pytest.fixture(scope="module")
def model():
    return PPRRegressor().fit(X, Y)


@pytest.fixture
def alike(monkeypatch):
    """Call this to have all predictors shrunk alike."""
    return lambda: monkeypatch.setattr(relevance, "PROOF", np.inf)


def test_idle_predictors_cost_little(model, alike):
    alike()
    assert fvu(model.predict(TEST)) < min(0.03, fvu(PPRRegressor().fit(X, Y).predict(TEST)) / 3)


def test_idle_predictors_get_small_loadings(model):
    idle = np.delete(model.model_.loadings(), [0, 5, 9, 11, 14], axis=1)
    assert model.model_.shares() @ (idle**2).sum(axis=1) < 0.02


def test_classes_gain_too(alike):
    def error():
        return np.mean(PPRClassifier().fit(X, Y > 0.5).predict(TEST) != (TRUTH > 0.5))

    selective = error()
    alike()
    assert selective < 0.8 * error()


def test_a_direction_through_every_predictor_is_left_alone(alike):
    y = np.sin(X @ np.cos(np.arange(60) ** 2) / 6) + 0.1 * Y.std() * np.cos(np.arange(300) ** 3)
    before = PPRRegressor().fit(X, y).predict(TEST)
    alike()
    assert (PPRRegressor().fit(X, y).predict(TEST) == before).all()


def test_order_units_and_constant_columns_change_nothing(model):
    def change(x):
        return np.column_stack([x * np.geomspace(1e-9, 1e9, 60), np.ones(len(x))])

    assert fvu(PPRRegressor().fit(change(X)[::-1], Y[::-1]).predict(change(TEST)), model.predict(TEST)) < 1e-4


@pytest.mark.parametrize("x", [np.column_stack([X, X[:, :10]]), np.column_stack([X, draw(300, 280, 2)[0]])])
def test_dependent_columns_give_the_model_whose_error_is_reported(x):
    fitted = PPRRegressor().fit(x, Y)
    assert fitted.path_.chosen.error == pytest.approx(fvu(fitted.predict(x), Y), rel=1e-3)
    assert fitted.path_.chosen.error < 0.2
