"""What `--out` may replace, and options that must not be ignored."""

import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

from ppr.store import load_project, save_project

FIT = "fit surface.csv -y y --learner linear --out m.ppr"


def names(path):
    return [entry.name for entry in load_project(path).entries]


@pytest.mark.parametrize("origin", ["window", "several models", "not a project"])
def test_other_work_is_replaced_only_when_asked(ppr, origin):
    ppr(FIT)
    if origin == "window":
        save_project(load_project("m.ppr"), "m.ppr")
    elif origin == "several models":
        ppr("fit m.ppr --learner baseline --out m.ppr")
        assert len(names("m.ppr")) == 2
    else:
        Path("m.ppr").write_text("notes")
    before = Path("m.ppr").read_bytes()
    assert "--overwrite" in ppr(FIT, 1).err
    assert Path("m.ppr").read_bytes() == before
    ppr(f"{FIT} --overwrite")
    assert len(names("m.ppr")) == 1


def test_a_script_can_be_run_again(ppr):
    for _ in range(2):
        ppr(FIT)
        ppr("validate m.ppr --folds 2 --out m.ppr")
        ppr("fit m.ppr --learner baseline --out both.ppr")
    assert (len(names("m.ppr")), len(names("both.ppr"))) == (1, 2)


def test_validating_a_project_in_place_keeps_its_models_and_its_protection(ppr):
    ppr(FIT)
    ppr("fit m.ppr --learner baseline --out m.ppr")
    before = names("m.ppr")
    ppr("validate m.ppr --folds 2 --out m.ppr")
    assert names("m.ppr") == before
    assert [entry.validation is not None for entry in load_project("m.ppr").entries] == [False, True]
    ppr(FIT, 1)


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("validate m.ppr --missing -999", "--missing"),
        ("fit sample:simple --type x1=text", "--type"),
        ("preview m.ppr --no-header", "--header"),
        ("predict m.ppr m.ppr --skip-rows 0 --out p.csv", "--skip-rows"),
        ("export m.ppr --to python --dialect duckdb", "--dialect"),
    ],
)
def test_an_option_that_could_only_be_ignored_is_refused(ppr, line, option):
    ppr(FIT)
    assert option in ppr(line, 1).err


def test_a_saved_model_remembers_its_units(ppr):
    Path("kg.csv").write_text("mass,y\n" + "".join(f"{60 + n} kg,{n % 7 + n}\n" for n in range(30)))
    Path("lb.csv").write_text("mass\n150 lb\n")
    ppr("fit kg.csv -y y --learner linear --out m.ppr")
    error = ppr("predict m.ppr lb.csv --out p.csv", 1).err
    assert "'lb'" in error and "'kg'" in error and not Path("p.csv").exists()


def test_exported_code_knows_the_missing_codes_of_training(ppr):
    pl.read_csv("surface.csv").with_columns(pl.col("x1").replace(pl.col("x1").first(), -999)).write_csv("coded.csv")
    ppr("fit coded.csv -y y --learner linear --missing -999 --out m.ppr")
    Path("new.csv").write_text("x1,x2\n-999,0.5\n")
    ppr("predict m.ppr new.csv --out p.csv")
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE data AS SELECT -999 AS x1, 0.5 AS x2, 7 AS prediction")
        cursor = database.execute(ppr("export m.ppr --to sql --taken prediction").out)
        row = dict(zip([column[0] for column in cursor.description], cursor.fetchone(), strict=True))
    assert (row["prediction"], row["prediction_2"]) == (7, pytest.approx(pl.read_csv("p.csv")["prediction"][0]))
