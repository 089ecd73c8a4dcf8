"""Both exports are run, and must agree with the library."""

import csv
import io
import runpy
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

import numpy as np
import polars as pl
import pytest

from ppr.data import Encoder, Number, Roles
from ppr.errors import InputError
from ppr.model import Curve, Model
from ppr.pipeline import Decision, Recipe, train
from ppr.plugin import find_scaling
from ppr.report import export_python, export_sql
from ppr.workflows.predict import predict

A, B, C = 'a"; DROP TABLE data; --', "'''\"\"\"\nimport os\\", "{{ 7 * 7 }} 価格 */ %s ?"
LEVELS = ["O'Brien", '"); raise SystemExit #', "line\nbreak\\", "NULL", "\u202e é"]
PREDICTORS = (A, B, C, "ppr_row", "day", "flag", "code", "z")


def table(n, seed, odd=False):
    rng = np.random.default_rng(seed)
    a, b, level = rng.normal(size=n) * (5 if odd else 1), rng.uniform(0.1, 4, n), rng.integers(0, 5, n)
    days = rng.uniform(0, 500, n)
    y = np.sin(a) + np.log(b) + level / 3 + days / 500 + rng.normal(0, 0.1, n)
    frame = pl.DataFrame(
        {
            A: pl.Series(a).scatter([3, 9], None),
            B: pl.Series(b).scatter([4, 5, 6], [None, 0, -1] if odd else [1, 2, 3]),
            C: pl.Series([LEVELS[k] for k in level]).scatter([0, 1, 2], [f"rare {seed}", "rare too", None]),
            "ppr_row": rng.uniform(0, 9, n),
            "day": [datetime(2024, 1, 1) + timedelta(seconds=int(86400 * d)) for d in days],
            "flag": pl.Series(rng.random(n) < 0.4).scatter([7] if odd else [], None),
            "code": rng.integers(1, 6 if odd else 4, n),
            "z": rng.normal(1e6, 1, n),
        }
    )
    classes = [LEVELS[k] for k in np.digitize(y, np.quantile(y, [0.3, 0.7]))]
    return frame.with_columns(y=np.exp(y), root=b + a**2, kind=pl.Series(classes), yes=y > 1.5)


@cache
def usual(registry, targets):
    return fitted(registry, targets)


def fitted(registry, targets, options=None, **recipe):
    transforms = {B: "log", "ppr_row": "sqrt", "y": "log", "root": "sqrt"}
    roles = Roles(targets, PREDICTORS, kinds={"code": "category"}, transforms=transforms)
    return train(table(200, 0), Recipe(roles, options=options or {"n_terms": 2}, **recipe), registry)


def run_python(trained, frame, folder):
    (path := folder / "model.py").write_text(export_python(trained), encoding="utf-8")
    return runpy.run_path(path)["predict"](frame.to_dict(as_series=False))


def run_sql(trained, frame, name='my "rows"'):
    def quoted(text):
        return '"' + text.replace('"', '""') + '"'

    rows = [[str(cell) if isinstance(cell, datetime) else cell for cell in row] for row in frame.rows()]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE {quoted(name)} ({', '.join(map(quoted, frame.columns))})")
        database.executemany(f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * frame.width)})", rows)
        cursor = database.execute(export_sql(trained, name))
        return dict(zip((column[0] for column in cursor.description), zip(*cursor, strict=True), strict=True))


def check(trained, frame, registry, folder):
    expected = predict(trained, frame, registry, level=None)[:, frame.width : -1]
    for result in (run_python(trained, frame, folder), run_sql(trained, frame)):
        for column in expected:
            wanted = column.to_list()
            assert list(result[column.name]) == (
                pytest.approx(wanted, 1e-9, 1e-9) if column.dtype.is_float() else wanted
            )


COSTS = {LEVELS[0]: {LEVELS[1]: 5.0, LEVELS[2]: 3.0}}


@pytest.mark.parametrize(
    ("targets", "recipe"),
    [
        ("y", {}),
        (("y", "root"), {}),
        ("y", {"options": {"n_terms": 2, "smoother": "supersmoother"}}),
        ("y", {"options": {"n_terms": 2, "n_average": 3}}),
        ("yes", {}),
        ("yes", {"decision": Decision(threshold=0.2)}),
        ("kind", {"decision": Decision(priors={LEVELS[0]: 0.05}, costs=COSTS)}),
        ("kind", {"classifier": "largest_score", "decision": Decision(LEVELS[1], threshold=0.3)}),
    ],
)
def test_exports_match_with_hostile_names_and_odd_rows(registry, tmp_path, targets, recipe):
    check(fitted(registry, targets, **recipe), table(60, 1, odd=True), registry, tmp_path)


def test_a_code_that_lost_its_leading_zeros_is_still_its_level(registry, tmp_path):
    frame = pl.DataFrame({"zip": ["00123", "04500", "07", "7", "90210"] * 8, "y": [1.0, 5, 9, 13, 2] * 8})
    trained = train(frame, Recipe(Roles("y", "zip")), registry)
    stripped = pl.DataFrame({"zip": [123, 4500, 7, 90210]})
    scored = predict(trained, stripped, registry)
    assert scored["prediction"].to_list() == pytest.approx([1, 5, 13, 2], abs=0.3)
    assert not scored["status"].str.contains("unseen").any()
    check(trained, stripped, registry, tmp_path)


def with_model(trained, model):
    return replace(
        trained, state={"path": replace(trained.path, chosen=replace(trained.path.chosen, build=lambda: model))}
    )


@pytest.mark.parametrize("softmax", [False, True])
@pytest.mark.parametrize("target", ["yes", "kind"])
def test_sums_as_scores_and_as_log_odds(registry, tmp_path, target, softmax):
    trained = usual(registry, target)
    check(with_model(trained, replace(trained.path.model, softmax=softmax)), table(30, 1), registry, tmp_path)


@pytest.mark.parametrize("copies", [0, 1100])
def test_no_terms_and_more_terms_than_sqlite_has_columns(registry, tmp_path, copies):
    trained = usual(registry, "yes")
    curve = Curve(np.array([-2.0, 2.0]), np.array([-1.0, 1.0]), np.zeros(2))
    terms = [replace(t, curve=curve, coefficients=t.coefficients / 1100) for t in trained.path.model.terms] * copies
    trained, frame = with_model(trained, replace(trained.path.model, terms=tuple(terms))), table(12, 1)
    expected = trained.outputs(frame, registry)[:, 1]
    assert run_sql(trained, frame)["probability_true"] == pytest.approx(expected, abs=1e-9)
    if not copies:
        check(trained, frame, registry, tmp_path)


def test_more_predictors_than_sqlites_expression_depth(registry, tmp_path):
    x = np.random.default_rng(0).normal(size=(12, 1200))
    frame = pl.DataFrame(x)
    trained = usual(registry, "y")
    term = replace(trained.path.model.terms[0], direction=x[0] / np.linalg.norm(x[0]))
    model = Model(find_scaling(x, np.ones(12)), np.zeros(1), (term,))
    encoder = Encoder(tuple(Number.of_values(c.name, c.to_numpy()) for c in frame), trained.encoder.targets)
    check(replace(with_model(trained, model), encoder=encoder), frame, registry, tmp_path)


def test_sql_reads_text_as_a_csv_import_leaves_it(registry):
    trained, frame = usual(registry, "y"), table(20, 1, odd=True)
    text = frame.cast(pl.String).fill_null("")
    assert run_sql(trained, text)["prediction"] == pytest.approx(trained.predict(frame, registry), 1e-8)


def test_sql_refuses_a_table_that_lacks_a_column(registry):
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        run_sql(usual(registry, "y"), table(20, 1).drop("z"))


def test_the_python_file_scores_a_csv_without_this_program(registry, tmp_path):
    trained, frame = usual(registry, "y"), table(20, 1, odd=True)
    (tmp_path / "model.py").write_text(export_python(trained), encoding="utf-8")
    frame.write_csv(tmp_path / "rows.csv")
    hide = "import sys, runpy; sys.modules.update(ppr=None, polars=None, scipy=None); del sys.argv[0]; "
    command = [sys.executable, "-c", hide + "runpy.run_path('model.py', run_name='__main__')", "model.py", "rows.csv"]
    out = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout.decode()
    predicted = [float(row["prediction"]) for row in csv.DictReader(io.StringIO(out, newline=""))]
    assert predicted == pytest.approx(trained.predict(frame, registry), 1e-9)


def test_the_python_file_keeps_the_level_na_and_refuses_spelled_numbers(registry, tmp_path):
    frame = pl.DataFrame({"x": np.arange(40.0), "region": ["NA", "EU", "EU", "US"] * 10})
    frame = frame.with_columns(y=pl.col("x") + 50 * (pl.col("region") == "NA"))
    trained = train(frame, Recipe(Roles("y", ("x", "region"))), registry)
    (tmp_path / "model.py").write_text(export_python(trained))

    def score(rows):
        (tmp_path / "rows.csv").write_text(f"x,region\n{rows}\n")
        return subprocess.run([sys.executable, "model.py", "rows.csv"], cwd=tmp_path, capture_output=True, text=True)

    assert float(score("0,NA").stdout.split(",")[-1]) == pytest.approx(trained.predict(frame, registry)[0])
    assert "Cannot read '12%'" in score("12%,NA").stderr


def test_what_cannot_be_exported_is_named(registry):
    with pytest.raises(InputError, match="Only PPR"):
        export_sql(train(table(30, 0), Recipe(Roles("y", ("z",)), "linear"), registry))
    trained = usual(registry, "yes")
    with pytest.raises(InputError, match="'mine' is a plugin"):
        export_python(replace(trained, recipe=replace(trained.recipe, classifier="mine")))
