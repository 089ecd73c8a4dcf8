"""The opening sentences, and what dates, ordered levels, spectra and families do to the figures."""

import re
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from ppr.data import Roles
from ppr.explain.residuals import fitted_chart
from ppr.explain.sample import sample_rows
from ppr.figures import Line
from ppr.pipeline import Recipe, train
from ppr.pipeline.summary import error_text
from ppr.workflows.explain import Explainer
from ppr.workflows.predict import OK, predict


def explain(columns, registry, learner="ppr", family="gaussian", family_options=None, **roles):
    frame = pl.DataFrame(columns)
    roles = Roles("y", [name for name in frame.columns if name != "y"], **roles)
    recipe = Recipe(roles, learner, family=family, family_options=family_options or {})
    return Explainer(train(frame, recipe, registry), frame, registry)


def number_after(words, text):
    return float(re.search(re.escape(words) + r"([+-]?[\d,]+(\.\d+)?)", text)[1].replace(",", ""))


def test_a_slope_a_peak_a_level_and_the_typical_error(registry):
    rng = np.random.default_rng(0)
    area, hour, garden = rng.uniform(500, 3000, 800), rng.integers(0, 24, 800), rng.random(800) < 0.3
    y = 0.1 * area - (hour - 14) ** 2 + 40 * garden + rng.normal(0, 10, 800)
    effects, accuracy = explain({"area": area, "hour": hour, "garden": garden, "y": y}, registry).findings()
    assert number_after("1,000 more area: about ", effects.text) == pytest.approx(100, abs=10)
    assert number_after("garden = true rather than false: about ", effects.text) == pytest.approx(40, abs=4)
    assert "where y is lowest, to 14, where it is highest" in effects.text
    assert number_after("typically off by ", accuracy.text) == pytest.approx(6.7, abs=0.8)


def test_an_interaction_is_named(registry):
    rng = np.random.default_rng(0)
    bmi, smoker = rng.uniform(18, 42, 600), rng.choice(["no", "yes"], 600, p=[0.7, 0.3])
    y = 20 * (smoker == "yes") * (bmi > 30) + rng.normal(0, 1, 600)
    text = explain({"bmi": bmi, "smoker": smoker, "y": y}, registry, "tree").findings()[0].text
    assert re.search(r"bmi from .* most of it between (29|30).* It is stronger where smoker is yes", text)


def test_predictors_in_step_are_moved_together(registry):
    rng = np.random.default_rng(0)
    a = rng.uniform(0, 10, 400)
    b = a + rng.normal(0, 0.1, 400)
    explainer = explain({"a": a, "b": b, "y": 5 * a - 4 * b + rng.normal(0, 0.05, 400)}, registry, "linear")
    text = explainer.findings()[0].text
    assert (
        number_after("1 more a: about ", text) == pytest.approx(1, abs=0.2)
        and "includes b, which moves with it" in text
    )
    assert explainer.correlation_warning().startswith("a and b move almost in step")


def test_ordered_levels_keep_their_order(registry):
    grades = ("poor", "fair", "good")
    codes = np.arange(90) % 3
    columns = {"grade": np.array(grades)[codes], "y": np.array([1.0, 3, 2])[codes] + np.arange(90) / 1000}
    assert explain(columns, registry, "linear").dependence("grade").names == ["fair", "good", "poor"]
    assert explain(columns, registry, "linear", orders={"grade": grades}).dependence("grade").names == list(grades)


def test_spectra_have_their_loadings_as_a_line(registry):
    rng = np.random.default_rng(0)
    waves = np.linspace(0, 1, 30)
    x = sum(rng.normal(size=(200, 1)) * np.cos(np.pi * k * waves) / (1 + k) for k in range(6))
    x = x + rng.normal(0, 0.01, x.shape)
    frame = pl.DataFrame(x, [f"nm{800 + 5 * j}" for j in range(30)]).with_columns(y=x @ np.sin(6 * waves))
    recipe = Recipe(Roles("y", frame.columns[:-1]), options={"n_terms": 1, "solver": "backfit"})
    trained = train(frame, recipe, registry)
    line = next(
        each for each in Explainer(trained, frame, registry).cards()[0].channels.layers if isinstance(each, Line)
    )
    assert line.x.tolist() == list(range(800, 950, 5)) and line.y == pytest.approx(trained.path.model.loadings()[0])


def test_a_date_is_taken_apart_and_a_future_one_is_not_flagged(registry):
    rng = np.random.default_rng(0)
    days = [date(2020, 1, 1) + timedelta(days=k) for k in range(500)]
    heat = rng.uniform(0, 1, 500)
    y = np.arange(500) / 10 + 20 * np.array([day.weekday() == 5 for day in days]) + 5 * heat + rng.normal(0, 0.5, 500)
    explainer = explain({"day": days, "heat": heat, "y": y}, registry)
    week = explainer.dependence("weekday of day")
    assert week.names[0] == "Monday" and week.values[5] - week.values[0] == pytest.approx(20, abs=1)
    assert (np.diff(explainer.dependence("day").layers[0].y) > -0.2).all()
    assert number_after("One month later in day: about ", explainer.findings()[0].text) == pytest.approx(3, abs=0.3)
    assert [predictor.name for predictor in explainer.ranked()] == ["day", "heat"]

    future = pl.DataFrame({"day": [days[-1] + timedelta(days=k) for k in range(1, 200)], "heat": 0.9})
    scored = predict(explainer.trained, future, registry, reasons=2)
    assert set(scored["status"]) == {OK}
    assert number_after(": ", scored[-1, "reason_2"]) == pytest.approx(5 * (0.9 - np.median(heat)), abs=0.5)
    later = Explainer(explainer.trained, pl.concat([explainer.frame, future.with_columns(y=0.0)]), registry)
    assert later.split(698).prediction == pytest.approx(scored[-1, "prediction"])


def test_a_special_day_is_set_against_an_ordinary_one(registry):
    days = [date(2016, 1, 1) + timedelta(days=k) for k in range(1461)]
    closed = np.array([(day.month, day.day) == (12, 25) for day in days])
    y = 50 - 30 * closed + np.random.default_rng(0).normal(size=len(days))
    text = explain({"day": days, "y": y}, registry, "linear").findings()[0].text
    assert number_after("25 December rather than an ordinary day: about ", text) == pytest.approx(-30, abs=3)


def test_a_quantile_is_judged_by_the_rows_under_it(registry):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, 800)
    explainer = explain({"x": x, "y": x + rng.normal(0, 1, 800)}, registry, "linear", "quantile", {"quantile": 0.9})
    assert re.search(r"(8[89]|9[012])% lie at or under the prediction", explainer.findings()[1].text)
    residuals, coverage, _ = explainer.residuals()
    assert abs(residuals.layers[-1].y.mean()) < 0.15 and coverage.layers[0].y.mean() == pytest.approx(0.9, abs=0.02)
    assert "pinball" in explainer.importance().label


def test_a_rare_class_is_not_called_unexplained(registry):
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    explainer = explain({"x": x, "y": rng.random(2000) < 1 / (1 + np.exp(3.4 - x))}, registry, family="auto")
    trained, model = explainer.trained, explainer.trained.path.model
    assert re.fullmatch(r"log loss [\d.]+% better than guessing", error_text(0.9, trained.encoder, model.link))
    assert "nexplained" not in str(trained.blocks(registry))
    sample = sample_rows(explainer.frame, trained.recipe.roles, trained.encoder)
    assert number_after("AUC ", fitted_chart(model, trained.encoder, sample, 1).note) == pytest.approx(0.75, abs=0.05)


def test_a_real_term_survives_and_one_forced_on_noise_does_not(registry):
    x = np.random.default_rng(0).normal(size=(400, 7))
    frame = pl.DataFrame(x[:, :6], list("abcdef")).with_columns(y=np.tanh(x[:, 0] - x[:, 1]) + 0.2 * x[:, 6])
    trained = train(frame, Recipe(Roles("y", list("abcdef")), options={"n_terms": 2, "max_terms": 2}), registry)
    explainer = Explainer(trained, frame, registry)
    real, forced = sorted(explainer.cards(), key=lambda card: -card.share)
    (text,) = explainer.stability()
    assert f"{real.number} should survive" in text.text and f"{forced.number} should" not in text.text


def test_a_large_table_is_refitted_only_for_the_patient_and_only_once(registry, monkeypatch):
    monkeypatch.setattr("ppr.workflows.refits.MOST_CELLS", 100)
    x = np.random.default_rng(0).normal(size=(200, 3))
    explainer = explain({"a": x[:, 0], "b": x[:, 1], "y": x[:, 0] - x[:, 1] + 0.1 * x[:, 2]}, registry)
    assert "not checked" in explainer.stability()[0].text
    (checked,) = explainer.stability(patient=True)
    assert "should survive" in checked.text
    assert Explainer(explainer.trained, explainer.frame, registry).stability()[0] is checked


def test_a_term_that_rises_and_falls_says_where(registry):
    rng = np.random.default_rng(0)
    hour, working = rng.integers(0, 24, 1500), rng.integers(0, 2, 1500)
    y = np.exp(-((hour + 4 * working - 12) ** 2) / 8) + 0.03 * (hour + 4 * working) + rng.normal(0, 0.05, 1500)
    frame = pl.DataFrame({"hour": hour, "working": working, "y": y})
    recipe = Recipe(Roles("y", ("hour", "working")), options={"n_terms": 1}, family="gaussian")
    text = Explainer(train(frame, recipe, registry), frame, registry).term_findings()[0].text
    assert re.search(r"most where hour is near (8 and working is 1|12 and working is 0)", text)
