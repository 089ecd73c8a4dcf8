"""The solver under each family, and the choice that "auto" makes."""

import numpy as np
import pytest

from ppr import PPRRegressor
from ppr.engine import Settings, Structure, fit_path
from ppr.engine.joint import solver
from ppr.errors import InputError
from ppr_plugins.families.means import Poisson
from ppr_plugins.smoothers.spline import Spline

X = np.random.default_rng(0).uniform(-1, 1, (6500, 4))
TRAIN, TEST = slice(1500), slice(1500, None)
SUMS = np.sin(2 * X[:, 0] + X[:, 1]) + X[:, 2]
MEANS = {
    "gaussian": 5 + SUMS,
    "poisson": np.exp(SUMS),
    "gamma": 1000 * np.exp(SUMS),
    "tweedie": 50 * np.exp(SUMS),
    "proportion": 1 / (1 + np.exp(-2 * SUMS)),
}


def respond(name):
    rng, mean = np.random.default_rng(1), MEANS[name]
    if name == "tweedie":
        return rng.gamma(rng.poisson(np.sqrt(mean) / 4) + 1e-300, 4 * np.sqrt(mean))
    draws = {
        "gaussian": lambda: mean + 0.5 * rng.normal(size=len(X)),
        "poisson": lambda: rng.poisson(mean * rng.gamma(5, 1 / 5, len(X))),
        "gamma": lambda: mean * rng.gamma(4, 1 / 4, len(X)),
        "proportion": lambda: rng.binomial(10, mean) / 10,
    }
    return draws[name]()


@pytest.mark.parametrize("name", MEANS)
def test_auto_finds_the_family_that_made_the_data_and_predicts_its_mean(name):
    fitted, mean = PPRRegressor().fit(X[TRAIN], respond(name)[TRAIN]), MEANS[name][TEST]
    assert fitted.family_ == name
    assert fitted.trained_.family_reason.endswith(".")
    assert np.mean((fitted.predict(X[TEST]) - mean) ** 2) < 0.04 * mean.var()
    assert fitted.predict(X[TEST]).mean() == pytest.approx(mean.mean(), rel=0.1)


def test_an_exposure_scales_the_mean_and_is_left_out_of_the_model():
    exposure = np.exp(2 + 2 * X[:, 3])
    y = np.random.default_rng(2).poisson(exposure * MEANS["poisson"])
    structure = Structure(family=Poisson(), offset=np.log(exposure[TRAIN]))
    model = fit_path(X[TRAIN], y[TRAIN], None, Spline(), Settings(), structure=structure).model
    assert model.link == "log"
    assert np.median(np.abs(model.predict(X[TEST])[:, 0] / MEANS["poisson"][TEST] - 1)) < 0.03


@pytest.mark.parametrize("noise", [np.where(X[:, 3] > 0, 2, 0.3), np.exp(1.2 * X[:, 3]), 1.2 + X[:, 0]])
def test_a_quantile_covers_its_share_in_the_quiet_half_and_the_noisy_half(noise):
    y = 2 * SUMS + noise * np.random.default_rng(3).normal(size=len(X))
    covered = PPRRegressor(family="quantile", quantile=0.9).fit(X[TRAIN], y[TRAIN]).predict(X[TEST]) > y[TEST]
    quiet = np.argsort(np.argsort(noise[TEST])) < 2500
    assert 0.87 <= covered[quiet].mean() <= 0.93
    assert 0.87 <= covered[~quiet].mean() <= 0.93


def test_the_robust_family_ignores_a_tenth_of_wild_rows():
    rng = np.random.default_rng(4)
    y = SUMS + 0.3 * rng.normal(size=len(X)) + (rng.random(len(X)) < 0.1) * rng.uniform(5, 20, len(X))
    assert np.sqrt(np.mean((PPRRegressor(family="robust").fit(X[TRAIN], y[TRAIN]).predict(X) - SUMS) ** 2)) < 0.12


@pytest.mark.parametrize(("name", "value"), [("poisson", -1), ("gamma", 0), ("proportion", 1.5)])
def test_a_response_out_of_range_is_refused_by_its_value(name, value):
    y = np.append(np.linspace(0.1, 0.9, 49), value)
    with pytest.raises(InputError, match=f"{name} needs .* the value {value}"):
        PPRRegressor(family=name).fit(X[:50], y)


def test_a_fit_that_runs_out_of_steps_says_so(monkeypatch):
    y = np.sin(4 * X[TRAIN, 0] * X[TRAIN, 1])
    assert fit_path(X[TRAIN], SUMS[TRAIN] + y, None, Spline(), Settings()).sizes[2].converged
    monkeypatch.setattr(solver, "GIVEN_STEPS", 1)
    assert not fit_path(X[TRAIN], y, None, Spline(), Settings(n_terms=4, max_terms=4, sparse=False)).chosen.converged
