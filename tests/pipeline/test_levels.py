from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from ppr.data import Category, Roles
from ppr.pipeline import Recipe, encode, train

ROLES = Roles("y", ("x", "town"))


def towns(n_levels, n, effect, seed=0):
    rng, effects = np.random.default_rng(seed), np.random.default_rng(9).normal(size=n_levels)
    town, x = rng.integers(n_levels, size=n), rng.normal(size=n)
    y = 3 * x + effect * effects[town] + rng.normal(size=n)
    return pl.DataFrame({"x": x, "town": [f"town of {k}" for k in town], "y": y})


def error(trained, frame, registry):
    return np.sqrt(np.mean((trained.predict(frame, registry) - frame["y"].to_numpy()) ** 2))


@pytest.mark.parametrize("learner", ["ppr", "linear"])
@pytest.mark.parametrize(("n_levels", "most"), [(80, 1.07), (300, 1.12), (1000, 1.55)])
def test_every_level_of_a_large_factor_has_its_effect(n_levels, most, learner, registry):
    trained = train(towns(n_levels, 3000, 2.0), Recipe(ROLES, learner), registry)
    assert error(trained, towns(n_levels, 3000, 2.0, seed=1), registry) < most  # 2.24 without the factor


@pytest.mark.parametrize("repeats", [1, 4])
def test_scores_do_not_give_the_target_away(repeats):
    frame = pl.concat([towns(1000, 3000, 0.0)] * repeats)
    encoder, problem = encode(frame, ROLES)
    assert encoder.feature_names == ("x", "town effect")
    noise = problem.y[:, 0] - 3 * problem.x[:, 0]
    assert abs(np.corrcoef(problem.x[:, 1], noise)[0, 1]) < 0.06
    assert np.corrcoef(encoder.x(frame)[:, 1], noise)[0, 1] > 0.4  # as scores from a row's own target would


def test_scores_serve_classes_and_ignore_the_order_of_rows(registry):
    frame = towns(300, 3000, 3.0).with_columns(y=(pl.col("y") / 4).round().clip(-1, 1).cast(pl.Int8).cast(pl.String))
    shuffled = frame.sample(fraction=1, shuffle=True, seed=0)
    first, second = (train(each, Recipe(ROLES, "lda"), registry) for each in (frame, shuffled))
    assert len(first.encoder.features) == 4
    assert np.allclose(first.outputs(frame, registry), second.outputs(frame, registry))


def test_an_unseen_level_is_average_and_not_one_of_the_rare(registry):
    frame = towns(6, 600, 1.0)
    dear = pl.DataFrame({"x": [0.0] * 4, "town": ["p", "p", "q", "q"], "y": [8.0, 8.5, 9.0, 8.2]})
    trained = train(pl.concat([frame, dear]), Recipe(ROLES, "linear"), registry)
    new = pl.DataFrame({"x": 0.0, "town": ["nowhere", "p"]})
    unseen, pooled = trained.predict(new, registry)
    assert abs(unseen - (frame["y"] - 3 * frame["x"]).mean()) < 0.15 and pooled > 4
    assert trained.encoder.unknown(new).tolist() == [[False, True], [False, False]]


@pytest.mark.parametrize(
    ("given", "level"),
    [
        *[("North Ames", "North_Ames"), ("north-ames ", "North_Ames"), ("ST JOHNS", "St. John's"), ("a", "A")],
        *[("18 - 24", "18-24"), ("A-", None), ("A+", None), ("1.5", None), ("-15", None), ("XY", None), ("x y", "x y")],
    ],
)
def test_a_level_is_matched_despite_case_spaces_and_punctuation(given, level):
    category = Category.fit(pl.Series("c", ["North_Ames", "St. John's", "A", "15", "18-24", "x y", "x_y"]))
    (code,) = category.codes(pl.Series([given]))
    assert [*category.levels, None][code] == level


def test_a_model_saved_without_shares_treats_levels_as_it_did():
    category = replace(Category.fit(pl.Series("c", ["a", "b", "b", "c"])), shares=())
    assert np.column_stack(category.encode(pl.Series(["A", "a"]))).tolist() == [[0, 1, 0], [1, 0, 0]]


def test_an_order_comes_from_the_column_or_the_user():
    frame = pl.DataFrame({"size": pl.Series(["high", "low", "mid"], dtype=pl.Enum(["low", "mid", "odd", "high"]))})
    frame = frame.with_columns(y=pl.Series([1.0, 2.0, 4.0]))
    (own,) = encode(frame, Roles("y", "size"))[0].predictors
    (given,) = encode(frame, Roles("y", "size", orders={"size": ["mid", "high", "low"]}))[0].predictors
    assert own.ordered and own.levels == ("low", "mid", "high") and given.levels == ("mid", "high", "low")


@pytest.mark.parametrize(
    "levels", [("<25", "25-29", "30-35", ">35"), ("<1l", "1-1.5l", "1.5-2l", ">2l"), ("2nd", "10th"), ("10", "9", "x")]
)
def test_bands_are_in_the_order_of_their_numbers(levels):
    assert Category.fit(pl.Series("band", levels[::-1] * 10)).levels == levels
