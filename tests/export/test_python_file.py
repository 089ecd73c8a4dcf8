"""The exported Python file as a program, and on data frames."""

import io
import runpy
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

from ppr.data import Roles
from ppr.pipeline import Recipe, train
from ppr.report import export_python

ALONE = "import sys, runpy; sys.modules.update(ppr=None, polars=None, scipy=None); del sys.argv[0]; "


def exported(registry, frame, folder):
    trained = train(frame, Recipe(Roles("y", tuple(frame.columns[:-1])), "linear"), registry)
    (folder / "model.py").write_text(export_python(trained), encoding="utf-8")
    return trained


def test_it_scores_a_csv_without_this_program(registry, tmp_path):
    frame = pl.DataFrame({"x": np.arange(40.0), "region": ["NA", "EU", "EU", "é"] * 10})
    frame = frame.with_columns(y=pl.col("x") + 50 * (pl.col("region") == "NA"))
    trained = exported(registry, frame, tmp_path)

    def score(text):
        (tmp_path / "rows.csv").write_text(text, encoding="utf-8")
        command = [sys.executable, "-c", ALONE + "runpy.run_path('model.py', run_name='__main__')", "_", "rows.csv"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    scored = pl.read_csv(io.StringIO(score(frame.with_columns(prediction=0).write_csv()).stdout))
    assert scored.columns[-2:] == ["prediction", "prediction_2"]
    assert scored["prediction_2"].to_list() == pytest.approx(trained.predict(frame, registry), abs=1e-9)
    assert score("x,region\n12%,NA\n").stderr.startswith("Cannot read '12%' in the column 'x'.")
    assert score("x\n1\n").stderr == "The file has no column 'region'.\n"


def test_it_takes_pandas_and_polars_frames(registry, tmp_path):
    rng = np.random.default_rng(0)
    columns = {
        "when": [None, *(datetime(2024, 1, 1, tzinfo=UTC) + timedelta(hours=int(k)) for k in rng.permutation(39))],
        "took": [*(timedelta(seconds=int(k)) for k in rng.permutation(39)), None],
        "kind": ["a", "b", None, "c"] * 10,
        "flag": [True, None, False, False, True] * 8,
        "y": rng.normal(size=40),
    }
    frame = pl.DataFrame(columns)
    expected = exported(registry, frame, tmp_path).predict(frame, registry)
    predict = runpy.run_path(tmp_path / "model.py")["predict"]
    for table in frame, pd.DataFrame(columns), pd.DataFrame(columns).convert_dtypes().astype({"kind": "category"}):
        assert predict(table)["prediction"] == pytest.approx(expected, abs=1e-9)
