from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import pytest

from ppr import PPRRegressor
from ppr.data import Roles
from ppr.errors import InputError
from ppr.pipeline import Decision, Recipe, encode, train

GRADES = ("poor", "fair", "unheard of", "good", "best")
RNG = np.random.default_rng(0)
INCOME, GRADE, LATE = RNG.normal(size=400), RNG.choice([0, 1, 3, 4], 400), RNG.random(400) < 0.3
FRAME = pl.DataFrame({"income": INCOME, "grade": np.array(GRADES)[GRADE], "late": LATE})
# Each effect goes against its constraint somewhere.
FRAME = FRAME.with_columns(y=np.sin(2 * INCOME) + INCOME / 2 + GRADE / 2 - (GRADE == 1) + LATE + RNG.normal(size=400))
ROLES = Roles("y", FRAME.columns[:3], monotone={"income": 1, "grade": 1, "late": -1}, orders={"grade": GRADES})


def worst_step(predict):
    grid = pl.DataFrame({"income": np.linspace(-9, 9, 61)}).join(pl.DataFrame({"grade": GRADES}), how="cross")
    values = predict(grid.join(pl.DataFrame({"late": [True, False]}), how="cross")).reshape(61, 5, 2)
    assert np.ptp(values) > 0.1
    return min(np.diff(values, axis=axis).min() for axis in range(3))


@pytest.mark.parametrize("learner", ["ppr", "linear"])
def test_numbers_ordered_factors_and_booleans_are_constrained(learner, registry):
    trained = train(FRAME, Recipe(ROLES, learner), registry)
    assert worst_step(lambda grid: trained.predict(grid, registry)) >= -1e-12
    assert "The prediction never rises as 'late' goes from 'false' to 'true'." in trained.notes


@pytest.mark.parametrize("learner", ["ppr", "logistic"])
def test_signs_are_about_the_positive_class_even_when_it_is_the_first(learner, registry):
    frame = FRAME.with_columns(y=pl.when(pl.col("y") > 1).then(pl.lit("approved")).otherwise(pl.lit("refused")))
    trained = train(frame, Recipe(ROLES, learner, decision=Decision(positive="approved")), registry)
    assert worst_step(lambda grid: trained.outputs(grid, registry)[:, 0]) >= -1e-12
    assert trained.with_decision(Decision(positive="refused")).recipe.roles.monotone["income"] == -1


def test_a_gap_is_free_and_a_predictor_is_one_block():
    frame = FRAME.with_columns(FRAME[name].clone().scatter([0, 1], None) for name in ("income", "grade"))
    encoder, problem = encode(frame, ROLES)
    assert encoder.feature_names[1:3] == ("income is missing", "grade >= fair")
    assert problem.monotone.tolist() == [1, 0, 1, 1, 1, 1, 0, -1]
    assert problem.blocks.tolist() == [0, 0, 1, 1, 1, 1, 1, 2]


@pytest.mark.parametrize("monotone", [{0: 1}, {"x1": 1, "x2": 0}, [1, 0]])
def test_the_columns_of_an_array_are_constrained_by_position(monotone):
    model = PPRRegressor(monotone=monotone).fit(np.column_stack([INCOME, GRADE]), FRAME["y"])
    assert np.diff(model.predict(np.column_stack([np.linspace(-9, 9, 200), np.ones(200)]))).min() >= -1e-12


@pytest.mark.parametrize(
    ("roles", "recipe", "cause"),
    [
        ({"orders": {}}, {}, "levels of 'grade' have no order"),
        ({"orders": {"grade": ("poor", "fair", "good")}}, {}, "leaves out 'best'"),
        ({"predictors": ("income", "grade")}, {}, "'late' is not a predictor"),
        ({"monotone": {"income": 2}}, {}, "can be 1"),
        ({"targets": "grade", "predictors": "income", "monotone": {"income": 1}}, {}, "has 4 classes"),
        ({"derived": {"half": "income / 2"}, "predictors": (*ROLES.predictors, "half")}, {}, "could undo"),
        ({}, {"learner": "mars"}, "cannot keep an effect rising"),
        ({}, {"options": {"solver": "backfit"}}, "Backfitting cannot"),
    ],
)
def test_what_cannot_be_constrained_is_refused(roles, recipe, cause, registry):
    with pytest.raises(InputError, match=cause):
        train(FRAME, Recipe(replace(ROLES, **roles), **recipe), registry)


def test_a_classifier_that_turns_scores_round_is_refused(registry):
    @dataclass(frozen=True)
    class Folded:
        name = "folded"

        def fit(self, scores, labels, w):
            return {}

        def probabilities(self, state, scores):
            return np.column_stack([scores.min(axis=1), 1 - scores.min(axis=1)])

    with pytest.raises(InputError, match="does not keep the order"):
        recipe = Recipe(ROLES, classifier="folded")
        train(FRAME.with_columns(pl.col("y") > 1), recipe, registry.including("classifier", Folded))
