from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from ppr import PPRRegressor
from ppr.data import Roles
from ppr.pipeline import Recipe, train
from ppr.pipeline.unusual import describe_influential
from ppr.plugin import Problem, subset

ROLES = Roles("y", ("a", "b", "c"))


def table(respond, n=500, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 3))
    return pl.DataFrame(x, list("abc")).with_columns(y=respond(x, rng))


def ordinary(x, rng):
    return x[:, 0] + np.sin(2 * x[:, 1]) + 0.3 * rng.normal(size=len(x))


def with_cells(frame, rows, **values):
    return frame.with_columns(frame[name].clone().scatter(rows, value) for name, value in values.items())


def set_aside(frame, registry, roles=ROLES):
    trained = train(frame, Recipe(roles, "baseline", family="gaussian"), registry)
    return [each.row for each in trained.unusual if each.set_aside]


@pytest.mark.parametrize("learner", ["ppr", "linear", "tree", "mars"])
@pytest.mark.parametrize("value", [-999.0, 100.0])
def test_a_stray_is_set_aside_and_named_by_its_row_in_the_table(value, learner, registry):
    frame, new = table(ordinary), table(ordinary, 2000, seed=1)
    recipe = Recipe(replace(ROLES, excluded_rows=(3, 4)), learner)
    clean, spoilt = (train(each, recipe, registry) for each in (frame, with_cells(frame, 41, y=value)))
    errors = [np.std(model.predict(new, registry) - new["y"].to_numpy()) for model in (clean, spoilt)]
    assert errors[1] < 1.2 * errors[0]
    assert [each.row for each in spoilt.unusual if each.set_aside] == [41]
    assert any(f"row 42: 'y' is {value:g}" in note for note in spoilt.notes)


def test_several_strays_and_a_common_code(registry):
    frame = table(ordinary)
    assert set_aside(with_cells(frame, [5, 9, 70], y=[-999.0, 5000.0, 100.0]), registry) == [5, 9, 70]
    assert set_aside(with_cells(frame, range(15), y=-999.0), registry) == list(range(15))
    assert set_aside(with_cells(frame, 8, y=-999.0, c=-999.0, b=-999.0), registry) == [8]
    prices = frame.with_columns(y=2e5 * (pl.col("y") / 3).exp())
    assert set_aside(with_cells(prices, [2, 3], y=-999.0), registry) == [2, 3]
    assert set_aside(with_cells(frame, 8, y=100.0), registry, replace(ROLES, keep_strays=True)) == []


@pytest.mark.parametrize(
    "respond",
    [
        lambda x, rng: np.exp(x[:, 0] + rng.normal(size=len(x))),
        lambda x, rng: rng.lognormal(0, 2, len(x)),
        lambda x, rng: (rng.random(len(x)) < 0.03) * rng.lognormal(5, 1, len(x)),
        lambda x, rng: rng.poisson(0.1, len(x)) * 1.0,
        lambda x, rng: np.exp(2 * x[:, 0]),
    ],
    ids=["skewed", "lognormal", "mostly zero", "small counts", "steep"],
)
def test_honest_tails_are_kept(respond, registry):
    assert [set_aside(table(respond, seed=seed), registry) for seed in range(6)] == [[]] * 6


def test_far_values_that_the_predictors_explain_are_kept(registry):
    line = table(lambda x, rng: 3 * x[:, 0] + rng.normal(size=len(x)))
    assert set_aside(with_cells(line, 7, a=333.0, y=999.0), registry) == []
    curve = table(lambda x, rng: x[:, 0] ** 2 + rng.normal(size=len(x)))
    assert set_aside(with_cells(curve, 7, a=-30.0, y=900.0), registry) == []
    rare = with_cells(line.with_columns(c=0.0), [1, 2, 3], c=1.0, y=[500.0, 510.0, 490.0])
    assert set_aside(rare, registry) == []


def test_a_large_exposure_explains_a_large_count(registry):
    frame = table(lambda x, rng: rng.poisson(3, len(x)) * 1.0).with_columns(years=1.0)
    recipe = Recipe(replace(ROLES, exposure="years"), "linear")
    assert not train(with_cells(frame, 7, years=100.0, y=310.0), recipe, registry).unusual


def test_rows_of_an_array_keep_their_numbers_past_weights_of_zero():
    frame = with_cells(table(ordinary), 41, y=-999.0)
    model = PPRRegressor(n_terms=1).fit(frame.drop("y").to_numpy(), frame["y"], np.arange(500) > 9)
    assert [each.row for each in model.trained_.unusual if each.set_aside] == [41]


def test_influential_rows_are_traced_through_reordering_and_copies(registry):
    x = np.array([[0.0], [1.0], [2.0], [1.0]])
    whole = Problem(x, np.array([[5.0], [5.0], [6.0], [5.0]]), np.ones(4), ("x",), ("y",))
    path = replace(train(table(ordinary, 50), Recipe(ROLES), registry).path, influential=(2,))
    found = describe_influential(path, subset(whole, np.array([2, 0, 1])), whole, np.array([10, 11, 12, 13]))
    assert [(each.row, each.set_aside) for each in found] == [(11, False), (13, False)]
