from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from ppr.data import Roles
from ppr.errors import InputError
from ppr.pipeline import Recipe, train
from ppr.selection import Plan
from ppr.workflows import predict as module
from ppr.workflows.predict import CAPPED, OK, OUTSIDE, predict, remarks
from ppr.workflows.validate import validate


def test_columns_match_by_name_and_every_row_comes_back(model, frame, registry):
    new = frame.reverse().select("colour", "b", "noise", "a", y=None, extra=pl.lit("kept"))
    scored = predict(model, new, registry)
    assert_frame_equal(scored[new.columns], new)
    assert scored.columns[new.width :] == ["prediction", "lower_90", "upper_90", "status"]
    assert scored["prediction"].to_numpy() == pytest.approx(model.predict(frame, registry)[::-1])
    assert set(scored["status"]) == {OK}


def test_a_missing_column_is_named(model, frame, registry):
    with pytest.raises(InputError, match="'noise'"):
        predict(model, frame.drop("noise"), registry)


@pytest.mark.parametrize("target", ["y", "high"])
def test_no_rows(fit, frame, registry, target):
    assert predict(fit(target), frame.clear(), registry).height == 0


def test_status(model, registry):
    new = pl.DataFrame({"a": [0.0, None, 0.0, 1.01], "b": [0, 0, 0, -50], "colour": ["red", "red", "pink", "red"]})
    scored = predict(model, new.with_columns(noise=0.0), registry)
    assert scored["status"].to_list() == [OK, "imputed a", "unseen level of colour", "a outside the training range"]
    assert remarks(scored[:, :4], scored)[0] == "Scored 4 rows; 3 flagged."


def test_a_row_can_leave_a_projection_while_each_predictor_is_in_range(registry):
    a, gap = np.random.default_rng(0).uniform(-1, 1, (2, 300))
    frame = pl.DataFrame({"a": a, "b": a + gap / 4, "y": gap**2})
    trained = train(frame, Recipe(Roles("y", ("a", "b")), options={"n_terms": 1}), registry)
    assert predict(trained, pl.DataFrame({"a": [0.5, 0.9], "b": [0.5, -0.9]}), registry)["status"].to_list() == [
        OK,
        OUTSIDE,
    ]


def test_input_columns_are_never_replaced(model, frame, registry):
    new = frame.with_columns(prediction=1, status=pl.lit("mine"))
    scored = predict(model, new, registry, level=None)
    assert_frame_equal(scored[new.columns], new)
    assert scored.columns[new.width :] == ["prediction_2", "status_2"]
    assert "'prediction_2'" in " ".join(remarks(new, scored))


def test_slices_give_the_same_as_the_whole(model, draw, registry, monkeypatch):
    new = draw(9000, seed=1)
    whole = predict(model, new, registry)
    monkeypatch.setattr(module, "PART_CELLS", 1)
    assert_frame_equal(predict(model, new, registry), whole)


@pytest.mark.parametrize("learner", ["ppr", "linear"])
@pytest.mark.parametrize("level", [0.5, 0.9])
def test_intervals_cover_new_rows_in_original_units(fit, draw, registry, learner, level):
    old, new = (draw(n, seed=n).with_columns(pl.col("y").exp()) for n in (1000, 4000))
    scored = predict(fit(learner=learner, table=old, transforms={"y": "log"}), new, registry, level=level)
    covered = scored["y"].is_between(scored[f"lower_{100 * level:g}"], scored[f"upper_{100 * level:g}"]).mean()
    assert covered == pytest.approx(level, abs=0.04)


def test_too_few_rows_give_no_interval(fit, frame, registry):
    assert "lower_99" not in predict(fit(learner="linear", table=frame[:30]), frame, registry, level=0.99).columns
    with pytest.raises(InputError, match="between 0 and 1"):
        predict(fit(learner="linear"), frame, registry, level=90)


def test_several_responses(fit, frame, registry):
    scored = predict(fit(("y", "other")), frame, registry)
    assert (scored["prediction_other"] - frame["other"]).std() < 0.2
    assert (scored["lower_90_y"] < scored["upper_90_y"]).all()


def test_classes_keep_their_type_and_names(fit, frame, registry):
    scored = predict(fit("high"), frame, registry)
    assert (scored["prediction"] == frame["high"]).mean() > 0.85
    assert (scored["prediction"] == (scored["probability_true"] > scored["probability_false"])).all()


@pytest.mark.parametrize("target", ["y", "high"])
def test_fold_models_vote(fit, frame, registry, target):
    trained = fit(target, "tree")
    validation = validate(frame, trained.recipe, Plan(folds=3), registry)
    each = np.mean([model.predict(frame, registry) for model in validation.models], axis=0)
    voted = predict(trained, frame, registry, vote=validation)["prediction"].to_numpy()
    assert voted.astype(float) == pytest.approx(each if target == "y" else (each > 0.5).astype(float))


def test_a_duration_is_predicted_as_one(registry):
    frame = pl.DataFrame({"laps": range(1, 41), "took": [timedelta(seconds=90 * laps) for laps in range(1, 41)]})
    trained = train(frame, Recipe(Roles("took", ("laps",)), "linear", family="gaussian"), registry)
    last = predict(trained, frame, registry, reasons=1).row(-1, named=True)
    assert abs(last["prediction"] - timedelta(hours=1)) < timedelta(seconds=1)
    assert last["reason_1"] == "laps = 40: +1,800 seconds"
    assert "RMSE of took in seconds is" in validate(frame, trained.recipe, Plan(folds=2), registry).summary().text


def test_a_capped_prediction_is_flagged_and_its_interval_is_not_capped(registry):
    rng = np.random.default_rng(0)
    x = rng.random((600, 3)) / 2
    frame = pl.DataFrame(x, list("abc")).with_columns(y=rng.gamma(50, np.exp(3 * x.sum(axis=1)) / 50))
    trained = train(frame, Recipe(Roles("y", list("abc")), family="gamma"), registry)
    trained = replace(trained, upper=np.array([10.0]))
    scored = predict(trained, frame, registry)
    capped = scored["prediction"] == 10
    assert 0 < capped.mean() < 1
    assert (scored["status"].str.contains(CAPPED) == capped).all()
    assert (scored.filter(capped)["upper_90"] > 10).all()


@pytest.mark.parametrize("learner", ["ppr", "linear", "lasso"])
def test_a_row_that_is_high_on_every_factor_gets_no_wild_prediction(registry, learner):
    rng = np.random.default_rng(0)
    x = rng.random((600, 8))
    frame = pl.DataFrame(x, list("abcdefgh")).with_columns(y=rng.gamma(50, np.exp(2 * x.sum(axis=1)) / 50))
    trained = train(frame, Recipe(Roles("y", list("abcdefgh")), learner=learner, family="gamma"), registry)
    scored = predict(trained, frame.head(1).with_columns(pl.all() * 0 + 0.99), registry)
    assert scored["prediction"][0] == pytest.approx(1.5 * frame["y"].max())
    assert CAPPED in scored["status"][0]
