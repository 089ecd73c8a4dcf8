"""A prediction splits by predictor, and the parts add up."""

import re
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from ppr.data import Roles
from ppr.errors import Cancelled, InputError
from ppr.explain.predictors import find_predictors
from ppr.explain.scales import TIMES, Scale
from ppr.explain.split import Splitter
from ppr.pipeline import Decision, Recipe, learners_for, train
from ppr.selection import Plan
from ppr.task import Task
from ppr.workflows.explain import Explainer
from ppr.workflows.predict import predict
from ppr.workflows.validate import validate


def split(trained, frame, registry, output=0, task=None):
    """The typical row's prediction, and the pushes, on the model's own scale."""
    scale = Scale.of(trained, registry, output)
    splitter = Splitter(trained, registry, find_predictors(trained.encoder), scale)
    x = trained.encoder.x(frame)
    pushes = splitter.pushes(x, trained.outputs_at(x, registry), np.full(len(x), output), task or Task())
    return splitter.start[output], pushes, scale


def assert_adds_up(trained, frame, registry, output=0):
    start, pushes, scale = split(trained, frame, registry, output)
    predicted = trained.encoder.restore(trained.outputs(frame, registry))[:, output]
    assert scale.restore(start + pushes.sum(axis=1)) == pytest.approx(predicted, rel=1e-7, abs=1e-7)
    return pushes


@pytest.mark.parametrize(("target", "task"), [("y", "regression"), ("high", "classification")])
def test_pushes_add_up_for_every_learner(fit, frame, registry, target, task):
    for learner in learners_for(task, registry):
        assert_adds_up(fit(target, learner, frame[:150]), frame, registry)


@pytest.mark.parametrize("transform", ["log", "sqrt"])
def test_pushes_add_up_under_a_transform(fit, frame, registry, transform):
    table = frame.with_columns(pl.col("y").exp())
    assert_adds_up(fit(table=table, transforms={"y": transform}), table, registry)


@pytest.mark.parametrize("options", [{"n_average": 3}, {"solver": "backfit", "n_terms": 2}])
@pytest.mark.parametrize("target", ["y", "high"])
def test_pushes_add_up_for_averages_and_backfitting(fit, frame, registry, options, target):
    sizes = np.abs(assert_adds_up(fit(target, options=options), frame, registry)).mean(axis=0)
    assert sizes[2] < 0.3 * sizes[0]  # the noise


def test_pushes_add_up_for_each_of_many_classes_and_under_priors(frame, registry):
    recipe = Recipe(Roles("colour", ("y", "a", "b")), decision=Decision(priors={"red": 0.9}))
    trained = train(frame, recipe, registry)
    for output in range(3):
        assert_adds_up(trained, frame, registry, output)


@pytest.mark.parametrize("learner", ["ppr", "linear", "mars"])
def test_an_additive_truth_is_recovered(registry, learner):
    rng = np.random.default_rng(0)
    a, b = rng.uniform(-1, 1, (2, 500))
    kind = rng.choice(["usual", "rare"], 500, p=[0.8, 0.2])
    truth = np.column_stack([3 * (a - np.median(a)), -(b - np.median(b)), 2 * (kind == "rare")])
    frame = pl.DataFrame({"a": a, "b": b, "kind": kind, "y": truth.sum(axis=1) + rng.normal(0, 0.05, 500)})
    _, pushes, _ = split(train(frame, Recipe(Roles("y", ("a", "b", "kind")), learner), registry), frame, registry)
    assert np.abs(pushes - truth).max() < 0.1
    assert (pushes[kind == "usual", 2] == 0).all()


@pytest.mark.parametrize("learner", ["ppr", "tree"])
def test_reasons_name_a_predictor_its_value_and_its_push(fit, frame, registry, learner):
    trained = fit(learner=learner)
    scored = predict(trained, frame, registry, reasons=3)
    assert scored.columns[-4:] == ["reason_1", "reason_2", "reason_3", "status"]
    _, pushes, _ = split(trained, frame, registry)
    for row in (0, 7, 399):
        ranked = [place for place in np.argsort(-np.abs(pushes[row]))[:3] if pushes[row, place]]
        for rank, place in enumerate(ranked, 1):
            name, value, push = re.fullmatch(r"(\w+) = (.+): ([+-].+)", scored[row, f"reason_{rank}"]).groups()
            assert name == trained.recipe.roles.predictors[place]
            assert value == frame[row, name] or float(value) == pytest.approx(frame[row, name], rel=1e-5)
            assert float(push) == pytest.approx(pushes[row, place], rel=0.006)
        assert predict(trained, frame[row], registry, reasons=3).row(0)[-4:] == scored.row(row)[-4:]
        bars = Explainer(trained, frame, registry).contributions(row)
        assert f"{bars.names[0]}: {bars.texts[0]}" == scored[row, "reason_1"]


def test_reasons_are_factors_for_a_log_target_and_points_for_a_class(fit, frame, registry):
    table = frame.with_columns(pl.col("y").exp())
    logged = predict(fit(table=table, transforms={"y": "log"}), table, registry, reasons=1)
    assert logged["reason_1"].str.contains(f": {TIMES}[0-9.]+$").all()
    classes = predict(fit("high", "logistic"), frame, registry, reasons=1)
    assert classes["reason_1"].str.contains(r": [+-][0-9.e-]+ points$").all()


def test_gaps_dates_and_rows_with_fewer_reasons(registry):
    days = [date(2020, 1, 1) + timedelta(days=k) for k in range(61)]
    size = [None if k % 10 == 0 else float(k % 7) for k in range(61)]
    frame = pl.DataFrame({"day": days, "size": size, "y": [k / 100 + 9 * (k % 10 == 0) for k in range(61)]})
    trained = train(frame, Recipe(Roles("y", ("day", "size"), automatic=False), "linear"), registry)
    first = predict(trained, frame, registry, reasons=3).row(0, named=True)
    assert first["reason_1"] == "size is missing: +9" and first["reason_2"] == "day = 2020-01-01: -0.3"
    assert first["reason_3"] is None
    assert predict(trained, frame[30].with_columns(size=3.0), registry, reasons=1)[0, "reason_1"].endswith(": +0")
    assert "size missing rather than known: about +9." in Explainer(trained, frame, registry).findings()[0].text
    assert predict(trained, frame.clear(), registry, reasons=2).columns[-3:] == ["reason_1", "reason_2", "status"]


def test_each_target_has_its_reasons(fit, frame, registry):
    scored = predict(fit(("y", "other"), "linear"), frame, registry, reasons=1)
    assert scored["reason_1_other"].str.starts_with("a = ").mean() > 0.95
    assert scored["reason_1_y"].str.starts_with("colour = ").mean() > 0.4


def test_mistakes_and_stop(fit, frame, registry):
    trained = fit(learner="linear")
    with pytest.raises(InputError, match="number of reasons"):
        predict(trained, frame, registry, reasons=-1)
    with pytest.raises(InputError, match="vote"):
        predict(trained, frame, registry, reasons=1, vote=validate(frame, trained.recipe, Plan(folds=2), registry))
    with pytest.raises(InputError, match="no row 401"):
        Explainer(trained, frame, registry).contributions(400)
    task = Task()
    task.cancel()
    with pytest.raises(Cancelled):
        split(trained, frame, registry, task=task)
