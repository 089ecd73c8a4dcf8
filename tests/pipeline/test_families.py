from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.exceptions import NotFittedError

from ppr import PPRRegressor
from ppr.data import Roles
from ppr.errors import InputError
from ppr.pipeline import Recipe, learners_for, train

RNG = np.random.default_rng(0)
X = RNG.normal(size=(600, 2))
YEARS = RNG.uniform(0.2, 20, 600)
RATES = np.exp(0.5 * X[:, 0])
FRAME = pl.DataFrame({"a": X[:, 0], "b": X[:, 1], "years": YEARS, "y": RNG.poisson(YEARS * RATES)})
ROLES = Roles("y", ("a", "b"), exposure="years")


@pytest.mark.parametrize(
    ("learner", "options"), [("ppr", {}), ("ppr", {"solver": "backfit"}), ("linear", {}), ("mars", {})]
)
def test_predictions_are_in_proportion_to_exposure(learner, options, registry):
    trained = train(FRAME, Recipe(ROLES, learner, options), registry)
    assert trained.family == ("gaussian" if options else "poisson")
    assert np.median(np.abs(trained.predict(FRAME, registry) / (YEARS * RATES) - 1)) < 0.06
    gap = FRAME[:2].with_columns(years=pl.Series([None, 0.0]))
    assert np.array_equal(trained.predict(gap, registry), [np.nan, 0], equal_nan=True)
    assert trained.encoder.status(gap).to_list() == ["no usable years", ""]


def test_no_learner_predicts_below_zero_for_a_target_that_never_is(registry):
    frame = FRAME[:150].with_columns(y=pl.col("a").clip(0) * 5)
    far = pl.DataFrame({"a": np.linspace(-9, 3, 50), "b": 3.0})
    for learner in learners_for("regression", registry):
        trained = train(frame, Recipe(Roles("y", ("a", "b")), learner, family="gaussian"), registry)
        assert trained.predict(far, registry).min() >= 0 and trained.held_out.outputs.min() >= 0


def test_terms_that_multiply_stay_near_the_largest_response(registry):
    frame = FRAME.with_columns(y=(pl.col("a").abs() + pl.col("b").abs()).exp())
    trained = train(frame, Recipe(Roles("y", ("a", "b")), family="gamma"), registry)
    (corner,) = trained.predict(pl.DataFrame({"a": [9.0], "b": [9.0]}), registry)
    assert corner == pytest.approx(1.5 * frame["y"].max())


def test_a_logarithm_may_be_negative(registry):
    frame = FRAME.with_columns(y=(pl.col("a") + 5).exp())
    trained = train(frame, Recipe(Roles("y", "a", transforms={"y": "log"}), "linear"), registry)
    assert trained.family == "gaussian" and trained.lower is None


@pytest.mark.parametrize(
    ("roles", "recipe", "cause"),
    [
        ({}, {"family": "gaussian"}, "needs a family with a log link"),
        ({}, {"family": "gamma"}, "above 0"),
        ({}, {"family": "poison"}, "poisson"),
        ({}, {"family": "poisson", "options": {"smoother": "supersmoother"}}, "Backfitting is least squares"),
        ({"transforms": {"y": "sqrt"}}, {}, "with no transform"),
        ({"exposure": "a", "predictors": "b"}, {}, "Exposures must be"),
        ({"exposure": None}, {"family": "quantile", "learner": "mars"}, "cannot fit a quantile"),
        ({"exposure": None}, {"family": "multinomial"}, "is for classes"),
        ({"exposure": None, "task": "classification"}, {"family": "poisson"}, "is for numbers"),
    ],
)
def test_what_cannot_be_done_is_refused(roles, recipe, cause, registry):
    with pytest.raises(InputError, match=cause):
        train(FRAME, Recipe(replace(ROLES, **roles), **recipe), registry)


def test_the_estimator_takes_an_exposure():
    model = PPRRegressor().fit(X, FRAME["y"], exposure=YEARS)
    assert model.family_ == "poisson" and model.trained_.family_reason
    assert np.allclose(model.predict(X, exposure=YEARS), YEARS * model.predict(X))
    assert model.score(X, FRAME["y"], exposure=YEARS) > 0.8
    with pytest.raises(InputError, match="one value for each"):
        model.predict(X, exposure=YEARS[:5])
    with pytest.raises(InputError, match="without an exposure"):
        PPRRegressor(n_terms=1).fit(X, RATES).predict(X, exposure=YEARS)


def test_a_failed_fit_leaves_the_estimator_unfitted():
    model = PPRRegressor(n_terms=1).fit(X, RATES)
    with pytest.raises(InputError):
        model.set_params(family="gamma").fit(X, X[:, 0])
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_a_column_of_words_is_not_taken_for_gaps():
    model = PPRRegressor(n_terms=1).fit(FRAME["a", "b"], RATES)
    with pytest.raises(InputError, match="'b' must hold numbers, but has the text 'high'"):
        model.predict(pl.DataFrame({"a": [0.0, 1.0], "b": ["high", "low"]}))
