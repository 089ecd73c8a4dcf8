from dataclasses import replace
from threading import Event

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

from ppr.data import Roles
from ppr.errors import Cancelled, InputError, PluginError
from ppr.pipeline import Decision, Recipe
from ppr.selection import Plan, SizeCurve
from ppr.selection.parallel import run_jobs
from ppr.task import Task
from ppr.workflows.validate import validate

WEIGHTS = np.random.default_rng(1).uniform(0.5, 2, 150)


@pytest.fixture(scope="module")
def risk(table, recipe, registry):
    return validate(table, recipe("risk", "lda"), Plan(folds=5), registry)


def test_regression_metrics_match_scikit_learns(table, registry):
    roles = Roles("y", ("a", "b"), weight="w", transforms={"y": "log"}, excluded_rows=(0, 1))
    result = validate(table.with_columns(y=pl.col("line").exp(), w=WEIGHTS), Recipe(roles, "linear"), Plan(), registry)
    held = result.predictions
    assert sorted(held.rows) == list(range(2, 150))
    y, weighted = table["line"].to_numpy()[held.rows], {"sample_weight": WEIGHTS[held.rows]}
    assert result.metrics == pytest.approx(
        {
            "rmse": metrics.root_mean_squared_error(y, held.outputs, **weighted),
            "mae": metrics.mean_absolute_error(y, held.outputs, **weighted),
            "r2": metrics.r2_score(y, held.outputs, **weighted),
            "rmse_original": metrics.root_mean_squared_error(np.exp(y), np.exp(held.outputs), **weighted),
        }
    )


@pytest.mark.parametrize("cuts", [[0.5], [-1, 1]])
def test_class_metrics_match_scikit_learns(table, registry, cuts):
    labels = np.digitize(table["line"], cuts)
    recipe = Recipe(Roles("y", ("a",), weight="w", task="classification"), "tree")  # a tree's probabilities have ties
    result = validate(table.with_columns(y=labels, w=WEIGHTS), recipe, Plan(folds=2), registry)
    rows, p = result.predictions.rows, result.predictions.outputs
    y, weighted = labels[rows], {"sample_weight": WEIGHTS[rows]}
    expected = {
        "error_rate": 1 - metrics.accuracy_score(y, p.argmax(axis=1), **weighted),
        "auc": metrics.roc_auc_score(y, p[:, 1] if len(cuts) == 1 else p, multi_class="ovr", **weighted),
        "log_loss": metrics.log_loss(y, p, **weighted),
        "brier": metrics.brier_score_loss(y, p, **weighted),
    }
    assert {name: result.metrics[name] for name in expected} == pytest.approx(expected)


def test_a_new_decision_rescores_the_same_predictions(risk):
    bad, p = risk.predictions.observed == 0, risk.predictions.outputs[:, 0]
    costly = risk.with_decision(Decision(costs={"Bad": {"Good": 5}}))
    missed, alarms = (bad & (p < 1 / 6)).sum(), (~bad & (p > 1 / 6)).sum()
    assert costly.metrics["expected_cost"] == pytest.approx((5 * missed + alarms) / 150)
    assert [row[1:3] for row in costly.confusion().rows] == [
        [bad.sum() - missed, missed],
        [alarms, (~bad).sum() - alarms],
    ]
    here = costly.roc().layers[-1]
    assert (1 - here.x[0], here.y[0]) == pytest.approx((costly.metrics["specificity"], costly.metrics["sensitivity"]))
    assert (
        costly.precision_recall().layers[1].label == f"Average precision {metrics.average_precision_score(bad, p):.3f}"
    )
    assert risk.with_decision(Decision("Good", threshold=0)).metrics["sensitivity"] == 1


def test_priors_reweigh_the_metrics(risk):
    found = risk.with_decision(Decision(priors={"Bad": 0.9})).metrics
    assert found["sensitivity"] > 0.9
    assert found["error_rate"] == pytest.approx(0.9 * (1 - found["sensitivity"]) + 0.1 * (1 - found["specificity"]))


def test_the_calibration_plot_of_a_true_model_follows_the_diagonal(risk):
    _, band, line = risk.calibration().layers
    assert np.mean((band.low <= line.x) & (line.x <= band.high)) >= 0.8


def test_the_vote_is_the_majority_of_the_fold_models(risk, table, registry):
    ballots = np.array([model.predict(table, registry) == "Bad" for model in risk.models])
    assert ballots.std(axis=0).any()
    np.testing.assert_array_equal(risk.vote.predict(table, registry) == "Bad", ballots.sum(axis=0) >= 3)


def test_error_by_size_fills_in_and_finds_the_two_ridges(table, recipe, registry):
    seen, ppr = [], recipe("bowl", "ppr", options={"n_terms": 1, "max_terms": 1})
    result = validate(table, ppr, Plan(folds=2, max_terms=3), registry, Task(on_partial=seen.append))
    assert [(len(v.models), v.curve and len(v.curve.held_out)) for v in seen] == [(1, None), (2, None), (2, 1), (2, 2)]
    assert all(v.blocks() for v in seen)
    held_out = result.curve.held_out.mean(axis=0)
    assert held_out[1] < held_out[0] / 2
    assert result.curve.table().rows[0][3] ** 2 == pytest.approx(np.mean(result.curve.held_out[:, 0] ** 2))
    assert (result.curve.training.mean(axis=0) < held_out).all()
    assert result.metrics["rmse"] > held_out[1]  # the recipe's own one term is what is scored


@pytest.mark.parametrize("learner", ["ppr", "lda"])
@pytest.mark.parametrize("others", [["Good"], ["Good", "Bad"]])
def test_a_class_of_one_row_is_handled(table, recipe, registry, learner, others):
    frame = table[:31].with_columns(risk=pl.Series(["Alone", *(others * 30)[:30]]))
    result = validate(frame, recipe("risk", learner), Plan(folds=3, max_terms=0), registry)
    assert len(result.predictions.rows) == 29 + len(others)
    assert np.isfinite(list(result.metrics.values())).all()
    assert result.blocks()
    assert set(result.vote.predict(frame, registry)) <= {"Alone", *others}


def test_a_test_table_may_lack_a_class_or_bring_a_new_one(table, recipe, registry):
    training, test = table[:100], table[100:]
    good = validate(training, recipe("risk", "lda"), Plan(), registry, test=test.filter(risk="Good"))
    assert good.models[0].n_rows == 100
    assert good.metrics["error_rate"] < 0.3
    assert "auc" not in good.metrics
    assert good.blocks()
    new = validate(training, recipe("risk", "lda"), Plan(), registry, test=test.with_columns(risk=pl.lit("Ugly")))
    assert (new.classes, new.metrics["error_rate"]) == (("Bad", "Good", "Ugly"), 1)
    with pytest.raises(InputError, match=r"test table.*'b'"):
        validate(training, recipe("risk", "lda"), Plan(), registry, test=test.drop("b"))


def test_stop_keeps_the_folds_that_are_done(table, recipe, registry):
    task = Task()
    task.on_partial = lambda _: task.cancel()
    result = validate(table, recipe("line"), Plan(folds=150), registry, task)
    assert result.stopped
    assert f"Stopped after {len(result.models)} of 150 folds" in result.summary().text
    with pytest.raises(Cancelled):
        validate(table, recipe("line"), Plan(), registry, task)


def test_a_failing_fold_is_reported(table, recipe, spies):
    with pytest.raises(PluginError, match=r"'guess'.*bad luck"):
        validate(table, replace(recipe("line", "guess"), options={"seed": -1}), Plan(), spies)


def test_a_flat_curve_marks_the_fewest_terms_that_will_do():
    held_out = np.array([[3.0, 1.11, 1.1], [3.0, 0.91, 0.9]])
    curve = SizeCurve("rmse", held_out, held_out, 1)
    assert (curve.best, curve.enough, curve.table().rows[1][0]) == (3, 2, 2)


def test_the_summary_names_the_scale_and_what_guessing_would_cost(registry):
    frame = pl.DataFrame({"x": np.arange(40.0), "y": np.arange(1.0, 41), "c": ["a"] * 10 + ["b"] * 30})
    logged = Recipe(Roles("y", ("x",), transforms={"y": "log"}), "linear")
    assert "RMSE of log(y)" in validate(frame, logged, Plan(folds=2), registry).summary().text
    costly = Recipe(Roles("c", ("x",)), "lda", decision=Decision(costs={"a": {"b": 5}}))
    assert "Always predicting 'a' would give 0.75." in validate(frame, costly, Plan(folds=2), registry).summary().text


def test_stop_does_not_wait_for_a_fold_that_is_stuck():
    task, stuck = Task(), Event()
    assert list(run_jobs([(0, lambda _: (task.cancel(), stuck.wait(5)))], task)) == []
    stuck.set()
