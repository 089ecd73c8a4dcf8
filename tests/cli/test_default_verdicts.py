"""The command line gives honest verdicts on awkward tables, with nothing but the target named."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from ppr.data import read_table, suggest_roles
from ppr.pipeline import Decision
from ppr.store import load_project, save_project


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def validated(ppr, frame, options="--target y"):
    frame.write_csv("t.csv")
    return json.loads(ppr(f"validate t.csv {options} --folds 4 --json").out)


def test_a_date_in_the_last_column_is_the_time_and_not_the_target(ppr, rng):
    dates = np.datetime64("2019-01-01") + np.arange(400)
    pl.DataFrame({"x": rng.normal(size=400), "y": rng.normal(size=400).cumsum(), "date": dates}).write_csv("t.csv")
    found = json.loads(ppr("validate t.csv --target y --learner tree --json").out)
    assert found["metrics"]["r2"] < 0.1 and "forward in date" in found["validation"]
    assert suggest_roles(read_table("t.csv")).roles.targets == ("y",)


def test_a_repeating_identifier_is_the_group_and_the_user_is_told(ppr, rng):
    patient = np.arange(480) // 8
    values = rng.normal(size=(60, 4))[patient] + 0.05 * rng.normal(size=(480, 4))
    pl.DataFrame(values, ["a", "b", "c", "y"]).with_columns(patient_id=patient + 100).write_csv("t.csv")
    said = ppr("validate t.csv --target y --learner tree --folds 4 --json")
    found = json.loads(said.out)
    assert found["metrics"]["r2"] < 0.1 and "grouped by patient_id" in found["validation"]
    assert "patient_id" in said.err + " ".join(found["notes"])


def test_a_report_has_one_error_rate_for_a_model_whose_threshold_was_moved(ppr, rng):
    x = rng.normal(size=600)
    pl.DataFrame({"x": x, "y": np.where(x + rng.normal(size=600) > 2, "yes", "no")}).write_csv("t.csv")
    line = "compare t.csv --target y --learner logistic --learners logistic,baseline --no-tune --out m.ppr --json"
    found = json.loads(ppr(line).out)
    assert (found["metric"], found["learners"][0]["name"]) == ("log_loss", "logistic")
    project = load_project("m.ppr")
    entry = replace(project.entry, trained=project.entry.trained.with_decision(Decision(threshold=0.1)))
    save_project(replace(project, entries=(entry,)), "m.ppr")
    ppr("report m.ppr --out r.html")
    page = Path("r.html").read_text(encoding="utf-8")
    assert "Leaderboard" in page and "Gains and lift" in page
    assert len(re.findall(">Error rate<", page)) == 1


def test_each_target_has_its_errors(ppr, rng):
    frame = pl.DataFrame(rng.normal(size=(100, 3)), ["x", "y", "z"]).with_columns(pl.col("z") * 100)
    found = validated(ppr, frame, "--target y --target z --learner linear")["by_target"]
    assert found["z"]["rmse"] > 50 * found["y"]["rmse"]
