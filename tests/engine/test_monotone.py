"""Monotone effects hold for every row, however the data argue."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ppr import PPRClassifier, PPRRegressor

NAMES = ["a", "b", "c", "d"]


def frame(x):
    return pl.DataFrame(x, schema=NAMES, orient="row")


@pytest.mark.long
@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 1000),
    signs=st.lists(st.sampled_from([-1, 0, 1]), min_size=4, max_size=4).filter(any),
    kind=st.sampled_from(["gaussian", "poisson", "quantile", "classes"]),
    options=st.sampled_from([{}, {}, {"n_average": 2}, {"max_predictors": 1}, {"max_predictors": 2}, {"n_terms": 3}]),
)
def test_no_step_goes_against_a_constraint(seed, signs, kind, options):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(250, 4)) + rng.normal(size=(250, 1))
    x[:, 1], x[:, 3] = np.exp(x[:, 1]), x[:, 3] > 0
    y = np.sin(x @ rng.normal(size=4) / 2) + x[:, 0] * x[:, 2] / 3 + x[:, 0] * signs[0] + 0.3 * rng.normal(size=250)
    options = {"monotone": {name: sign for name, sign in zip(NAMES, signs, strict=True) if sign}, **options}
    if kind == "classes":
        fitted = PPRClassifier(positive=True, **options).fit(frame(x), y > np.median(y))
    else:
        target = rng.poisson(np.exp(np.tanh(y))) if kind == "poisson" else y
        fitted = PPRRegressor(family=kind, **options).fit(frame(x), target)

    def predict(rows):
        return fitted.predict_proba(frame(rows))[:, 1] if kind == "classes" else fitted.predict(frame(rows))

    rows = np.vstack([x, 5 * rng.normal(size=(250, 4))])
    for j in np.flatnonzero(signs):
        stepped = rows + np.eye(4)[j] * np.exp(3 * rng.normal(size=(500, 1)) - 2)
        assert (signs[j] * (predict(stepped) - predict(rows))).min() > -1e-10


@pytest.mark.parametrize("seed", range(3))
def test_true_constraints_cost_nothing_and_leave_the_others_free(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(2400, 4))
    truth = np.tanh(x[:, 0] - x[:, 1] + x[:, 2]) + np.cos(1.5 * x[:, 3]) + np.maximum(x[:, 0], 0)
    y = truth[:800] + 0.4 * rng.normal(size=800)
    free, held = (
        np.mean((PPRRegressor(monotone=signs).fit(frame(x[:800]), y).predict(frame(x[800:])) - truth[800:]) ** 2) + 0.16
        for signs in (None, {"a": 1, "b": -1})
    )
    assert np.sqrt(held / free) < 1.02
