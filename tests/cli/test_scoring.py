"""What a file to be scored keeps from the training file, and what it keeps of its own."""

import json
from pathlib import Path

import polars as pl
import pytest


@pytest.fixture
def score(ppr):
    """Scores rows with y = x + 10 where the region is NA, learned from a file that writes -999 for a gap."""
    regions = ["EU", "NA", "US"] * 10
    rows = [f"{x},{region},{x + 10 * (region == 'NA')}" for x, region in enumerate(regions, -3)]
    Path("train.csv").write_text("\n".join(["x,region,y", *rows, "-999,EU,14"]))
    ppr("fit train.csv --target y --learner linear --missing -999 --out m.ppr")

    def run(text):
        Path("new.csv").write_text(text)
        ppr("predict m.ppr new.csv --out p.csv --level 0")
        return pl.read_csv("p.csv", infer_schema=False)

    return run


@pytest.mark.parametrize(
    "cells",
    [
        ("1e5", "2E3"),
        ("1.10", "1.1"),
        ("+4712345678", "+4787654321"),
        ("123456789012345678901", "5"),
        ("12%", "$5.00"),
        ("03/04/2024", "13/04/2024"),
        ("TRUE", "FALSE"),
        ("NA", "?"),
        ("-999", "7"),
        ("0.5", "2"),
    ],
    ids=" ".join,
)
def test_other_columns_come_back_as_they_were_written(score, cells):
    assert tuple(score("key,x,region\n" + "".join(f"{cell},1,EU\n" for cell in cells))["key"]) == cells


def test_an_unnamed_index_comes_back(score):
    assert score(",x,region\n101,1,EU\n507,2,EU\n")["row_name"].to_list() == ["101", "507"]


def test_a_workbook_keeps_its_types(score, ppr):
    rows = pl.DataFrame(
        {"key": ["007", "12"], "amount": [5.5, 3.0], "count": [1, 2], "x": [1, 2], "region": ["EU"] * 2}
    )
    rows.write_excel("new.xlsx")
    ppr("predict m.ppr new.xlsx --out p.parquet")
    assert pl.read_parquet("p.parquet")[rows.columns].equals(rows)


def test_a_level_spelled_na_is_known_when_it_comes_alone(score, ppr):
    scored = score("x,region,y\n5,NA,15\n8,NA,18\n")
    assert scored["region", "status"].rows() == [("NA", "ok")] * 2
    assert scored["prediction"].cast(float).to_list() == pytest.approx([15, 18], abs=0.01)
    assert json.loads(ppr("validate m.ppr --test new.csv --json").out)["metrics"]["rmse"] < 0.01


def test_the_training_files_spelling_of_missing_carries_over(score):
    scored = score("x,region\n-999,EU\n,EU\n")
    assert scored.row(0) == scored.row(1)


def test_two_columns_of_one_name_are_refused(score, ppr):
    Path("new.csv").write_text("x,x,region\n1,2,EU\n")
    assert "two columns called 'x'" in ppr("predict m.ppr new.csv --out p.csv", 1).err
