from dataclasses import dataclass

import numpy as np
import pytest

from ppr.errors import InputError
from ppr.selection import Plan, Score
from ppr.task import Task
from ppr.workflows.compare import compare
from ppr.workflows.tune import tune
from ppr.workflows.validate import validate

PLAN = Plan(folds=5, max_terms=0)


def test_the_tuning_table_is_the_lectures(table, recipe, registry):
    tuning = tune(table, recipe("line"), {"penalty": ["1000", 0, 0.0]}, PLAN, registry)
    results = tuning.table()
    assert results.columns == ["Penalty", "RMSE", "R squared", "RMSE SD", "R squared SD"]
    assert (len(results.rows), results.highlight, tuning.best_recipe.options) == (2, 1, {"penalty": 0.0})
    assert results.rows[1][1] == validate(table, tuning.best_recipe, PLAN, registry).metrics["rmse"]
    assert tuning.chart().x_names == ["1000", "0"]


def test_a_grid_reaches_the_smoothers_and_the_classifiers_fields(table, recipe, registry):
    ppr, plan = recipe("bowl", "ppr", options={"n_terms": 1, "max_terms": 1}), Plan("holdout")
    tuning = tune(table, ppr, {"smoother": ["hermite", "spline"], "smoother_options.order": ["1", "5"]}, plan, registry)
    assert [trial.options.get("smoother_options.order") for trial in tuning.trials] == [1, 5, None]
    assert len({trial.score.metrics["rmse"] for trial in tuning.trials}) == 3
    assert tuning.blocks()
    rules = tune(table, recipe("risk"), {"classifier": ["calibrated", "largest_score"]}, plan, registry)
    assert len({trial.score.metrics["log_loss"] for trial in rules.trials}) == 2


@pytest.mark.parametrize(
    ("grid", "message"),
    [({"alpha": [1]}, "no option 'alpha'"), ({"penalty": []}, "one or more"), ({"penalty": range(999)}, "limit")],
)
def test_a_bad_grid_is_refused(table, recipe, registry, grid, message):
    with pytest.raises(InputError, match=message):
        tune(table, recipe("line"), grid, PLAN, registry)


def test_a_failing_setting_does_not_stop_the_others(table, recipe, spies):
    tuning = tune(table, recipe("line", "guess"), {"seed": [-1, 1]}, PLAN, spies)
    assert (tuning.best, "bad luck" in tuning.table().rows[0][-1]) == (1, True)


def test_rows_appear_as_they_are_ready_and_a_failure_stops_no_other(table, recipe, spies):
    seen, broken = [], recipe("line", "guess", options={"seed": -1})
    result = compare(table, broken, ["guess", "lda", "baseline", "linear"], PLAN, spies, Task(on_partial=seen.append))
    assert [row.name for row in result.rows] == ["linear", "baseline", "guess", "lda"]
    assert [text.title for text in result.failures()] == ["Guess failed", "LDA failed"]
    assert [sum(bool(row.score or row.error) for row in each.rows) for each in seen] == [0, 1, 2, 3, 4]
    assert all(each.blocks() for each in seen)
    assert result.verdict.startswith("Linear model predicts best, clearly ahead of Baseline")


def test_the_verdict_says_when_ppr_wins_and_when_it_loses(table, recipe, registry):
    @dataclass(frozen=True)
    class Oracle:
        name = "oracle"

        def fit(self, problem, context):
            return {}

        def predict(self, state, x):
            return x[:, :1] ** 2 + np.sin(2 * x[:, 1:])

    ppr, registry = recipe("bowl", "ppr", options={"n_terms": 1, "max_terms": 1}), registry.including("learner", Oracle)
    assert compare(table, ppr, ["ppr", "oracle"], PLAN, registry).verdict.startswith("PPR loses here: Oracle")
    ppr = ppr.with_options({"n_terms": 2, "max_terms": 2})
    assert compare(table, ppr, ["linear", "ppr"], PLAN, registry).verdict.startswith("PPR predicts best, clearly")


def test_the_verdict_claims_nothing_for_noise_or_for_a_near_tie(table, recipe, registry):
    noise = compare(table, recipe("noise"), ["linear", "baseline"], PLAN, registry, nested=False)
    assert noise.verdict.startswith("No method predicts clearly better")
    tie = compare(table, recipe("risk"), ["lda", "logistic"], Plan("holdout", metric="auc"), registry, nested=False)
    assert "clearly" not in tie.verdict


def test_the_interval_is_the_corrected_resampled_t():
    ours, theirs = (Score({"rmse": v.mean()}, {"rmse": v}, 4) for v in np.array([[5.0, 7, 9, 11], [4, 5, 6, 7]]))
    assert ours.margin("rmse", 1 / 3, theirs) == pytest.approx(3.182446 * np.sqrt(5 / 3 * (1 / 4 + 1 / 3)))


def test_stop_keeps_the_learners_that_are_done(table, recipe, registry):
    task = Task()
    task.on_partial = lambda result: result.ranked and task.cancel()
    result = compare(table, recipe("line"), ["baseline", "neural_net"], PLAN, registry, task)
    assert (result.stopped, [row.name for row in result.ranked]) == (True, ["baseline"])
    assert result.verdict.endswith("1 did not finish.")
