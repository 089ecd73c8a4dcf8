from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from ppr.data import Roles
from ppr.pipeline import Recipe
from ppr.selection import Plan
from ppr.workflows.compare import compare
from ppr.workflows.tune import tune
from ppr.workflows.validate import validate


@pytest.mark.parametrize(("target", "learner"), [("risk", "ppr"), ("risk", "linear"), ("bowl", "tree")])
def test_nothing_in_a_held_out_row_changes_what_its_fold_learns(table, registry, target, learner):
    """Imputation, levels, scaling, pruning and calibration would each move if they had seen the spoilt rows."""
    place = pl.int_range(150)
    frame = table.with_columns(pl.when(place % 7 > 0).then("b"), kind=pl.format("k{}", place % 3))
    recipe = Recipe(Roles(target, ("a", "b", "kind")), learner, {"max_terms": 1} if learner == "ppr" else {})
    plan = Plan("holdout", holdout=0.4, stratified=False, max_terms=0)
    clean = validate(frame, recipe, plan, registry)

    spoil = pl.when(place.is_in(clean.predictions.rows.tolist()))
    junk = {"a": 1e3 + place, "b": 1e3, "kind": pl.lit("new"), target: pl.lit("Bad") if target == "risk" else 1e3}
    spoilt = frame.with_columns(spoil.then(value).otherwise(name).alias(name) for name, value in junk.items())
    (model,), (other,) = clean.models, validate(spoilt, recipe, plan, registry).models
    assert other.encoder == model.encoder
    np.testing.assert_array_equal(other.outputs(frame, registry), model.outputs(frame, registry))


def test_a_learner_that_memorises_gets_no_credit_for_groups_or_copies(table, recipe, spies):
    def r2(frame, **roles):
        return validate(frame, recipe("noise", "nearest", **roles), Plan(folds=5), spies).metrics["r2"]

    table = table.with_row_index("g")
    measured_twice = pl.concat([table, table.with_columns(pl.col("a") + 1e-6)])
    assert r2(measured_twice) > 0.3
    assert r2(measured_twice, group="g") < 0
    assert r2(pl.concat([table, table])) < 0


def test_nested_tuning_finds_no_skill_in_the_luckiest_of_many_guesses(table, recipe, spies):
    frame, guess, plan = table[:40].with_columns(pl.col("noise").sign()), recipe("noise", "guess"), Plan(folds=4)
    guess = replace(guess, roles=replace(guess.roles, task="regression"))
    tuning = tune(frame, guess, None, plan, spies)
    (nested,) = compare(frame, guess, ["guess"], plan, spies).rows
    assert tuning.trials[tuning.best].score.metrics["rmse"] < 1.25 < nested.metrics["rmse"]  # chance is 1.41
