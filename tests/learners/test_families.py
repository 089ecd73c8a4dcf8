"""The learners that take a family fit its loss, with exposure, and those that take constraints keep them."""

from dataclasses import dataclass

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.metrics import mean_pinball_loss

from ppr.plugin import Context, Family, Problem
from ppr.task import Task

N = 600
rng = np.random.default_rng(0)
X = rng.normal(size=(N, 3))
W = rng.integers(1, 4, N).astype(float)
MEAN = np.exp(0.5 + 0.6 * X[:, 0] - 0.3 * X[:, 1])
COUNTS = rng.poisson(MEAN).astype(float)
AMOUNTS = MEAN * rng.gamma(3, 1 / 3, N)
NOISE = rng.normal(size=N)
TAKERS = ["linear", "lasso", "boosting"]


@pytest.fixture
def fit(registry):
    def fitted(learner, y, family="gaussian", x=X, w=W, options=None, classes=False, **fields):
        y = np.eye(2)[y * 1] if classes else y.reshape(len(y), -1)
        family = registry.get("family", family)() if isinstance(family, str) else family
        problem = Problem(x, y, w, ("a", "b", "c"), ("p", "q")[: y.shape[1]], classes, family=family, **fields)
        plugin = registry.create("learner", learner, options)
        state = plugin.fit(problem, Context(0, Task(), registry))
        assert plugin.describe(state, problem.features, problem.outputs)
        return lambda new: plugin.predict(state, new)[:, -1]

    return fitted


@pytest.mark.parametrize(
    ("family", "y", "power"), [("poisson", COUNTS, 1), ("gamma", AMOUNTS, 2), ("tweedie", COUNTS * AMOUNTS, 1.5)]
)
def test_linear_is_the_familys_glm(fit, family, y, power):
    theirs = linear_model.TweedieRegressor(power=power, alpha=0, link="log", solver="newton-cholesky", tol=1e-10)
    np.testing.assert_allclose(fit("linear", y, family)(X), theirs.fit(X, y, W).predict(X), rtol=1e-4)


def test_linear_proportions_are_logistic_regression(fit):
    yes = COUNTS > 1
    theirs = linear_model.LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-10).fit(X, yes, W)
    np.testing.assert_allclose(fit("linear", 1.0 * yes, "proportion")(X), theirs.predict_proba(X)[:, 1], atol=1e-5)


def test_linear_quantiles_lose_next_to_nothing_to_the_exact_fit(fit, registry):
    y = 1e4 * (5 * X[:, 0] + NOISE)
    ours = fit("linear", y, registry.get("family", "quantile")(0.9))(X)
    theirs = linear_model.QuantileRegressor(quantile=0.9, alpha=0).fit(X, y, W).predict(X)
    losses = [mean_pinball_loss(y, own, sample_weight=W, alpha=0.9) for own in (ours, theirs)]
    assert losses[0] < 1.005 * losses[1]


@pytest.mark.parametrize("learner", TAKERS)
def test_a_quantile_covers_new_rows(fit, registry, learner):
    own = np.random.default_rng(1)
    x = own.normal(size=(6000, 3))
    y = 1000 + 3 * x[:, 0] + own.normal(size=6000)
    predict = fit(learner, y[:2000], registry.get("family", "quantile")(0.9), x[:2000], np.ones(2000))
    assert 0.86 < (y[2000:] <= predict(x[2000:])).mean() < 0.93


@pytest.mark.parametrize("learner", TAKERS)
def test_the_robust_family_ignores_wild_responses(fit, learner):
    y = np.where(np.arange(N) % 20, X[:, 0] + NOISE / 5, 1e6)
    assert np.abs(fit(learner, y, "robust")(X) - X[:, 0]).mean() < 0.15


@pytest.mark.parametrize("learner", [*TAKERS, "baseline"])
def test_predictions_are_for_one_unit_of_exposure(fit, learner):
    exposure = np.exp(3 + X[:, 2])
    y = np.random.default_rng(1).poisson(exposure * MEAN).astype(float)
    rates = fit(learner, y, "poisson", offset=np.log(exposure))(X)
    assert W @ (rates * exposure) == pytest.approx(W @ y, rel=0.01)
    assert learner == "baseline" or np.abs(np.log(rates / MEAN)).mean() < 0.1


@dataclass(frozen=True)
class NegativeBinomial(Family):
    name = "own"
    link = "log"
    lower = 0.0

    def deviance(self, y, mean):
        return 2 * (y * np.log(np.maximum(y, 1e-9) / mean) - (y + 2) * np.log((y + 2) / (mean + 2)))

    def variance(self, mean):
        return mean + mean**2 / 2


def test_a_plugins_family(fit):
    family = NegativeBinomial()
    gradient = W * family.gradient(COUNTS, fit("linear", COUNTS, family)(X))
    np.testing.assert_allclose(gradient @ X / N, 0, atol=1e-5)
    assert np.abs(np.log(fit("boosting", COUNTS, family)(X) / MEAN)).mean() < 0.25


def test_the_baseline_is_the_familys_constant(fit, registry):
    ones = np.ones(N)
    assert fit("baseline", AMOUNTS, "gamma")(X) == pytest.approx(np.average(AMOUNTS, weights=W))
    upper = fit("baseline", AMOUNTS, registry.get("family", "quantile")(0.9), w=ones)(X)
    assert upper == pytest.approx(np.quantile(AMOUNTS, 0.9), rel=0.01)
    assert abs(fit("baseline", np.append(NOISE[1:], 1e9), "robust", w=ones)(X)[0]) < 0.1


@pytest.mark.parametrize("learner", [*TAKERS, "pls"])
@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_the_targets_unit_does_not_matter(fit, learner, unit):
    family = "gaussian" if unit < 1 or learner == "pls" else "poisson"
    np.testing.assert_allclose(
        fit(learner, unit * COUNTS, family)(X) / unit, fit(learner, COUNTS, family)(X), atol=0.02
    )


@pytest.mark.parametrize(
    ("learner", "family"),
    [
        *((learner, family) for learner in ("linear", "boosting") for family in ("gaussian", "poisson", "quantile")),
        *((learner, "multinomial") for learner in ("linear", "logistic", "boosting")),
    ],
)
def test_constraints_hold_even_against_the_data(fit, learner, family):
    classes = family == "multinomial"
    signs = np.array([1, 1, -1])
    predict = fit(learner, COUNTS > 1 if classes else COUNTS, family, classes=classes, monotone=signs)
    steps = [sign * (predict(3 * X + 0.4 * own) - predict(3 * X)) for sign, own in zip(signs, np.eye(3), strict=True)]
    assert np.min(steps) >= -1e-12
    assert steps[0].mean() > 0.01


@pytest.mark.parametrize("classifier", ["calibrated", "largest_score"])
@pytest.mark.parametrize("shift", [0.0, 2.0])
@pytest.mark.parametrize("truth", [lambda p: p, lambda p: 1 - p, lambda p: np.abs(2 * p - 1)])
def test_calibration_never_turns_a_two_class_model_round(registry, classifier, shift, truth):
    def scores(second):
        second = (1 + shift) * second - shift / 2  # a linear model's scores leave the range of probabilities
        return np.column_stack([1 - second, second])

    own = np.random.default_rng(0)
    chances = own.random(N)
    plugin = registry.create("classifier", classifier)
    state = plugin.fit(scores(chances), 1 * (own.random(N) < truth(chances)), W)
    assert np.diff(plugin.probabilities(state, scores(np.linspace(-2, 3, 2001)))[:, 1]).min() >= -1e-15
