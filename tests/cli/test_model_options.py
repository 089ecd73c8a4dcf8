"""Each option that shapes a model, from the command line to the scored file."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from ppr.store import load_entry

FIT = "fit policies.csv -y claims --out m.ppr --json"


@pytest.fixture(autouse=True)
def policies(ppr):
    """Claims grow with years insured, with `age` and with `size`."""
    random = np.random.default_rng(0)
    years, age, size = random.integers(1, 30, 300), random.uniform(0, 1, 300), random.integers(0, 3, 300)
    frame = pl.DataFrame({"years": years, "age": age, "size": np.array(["small", "medium, or so", "large"])[size]})
    frame.with_columns(claims=random.poisson(years * np.exp(age + size / 2))).write_csv("policies.csv")


def scored(ppr, text, options=""):
    Path("new.csv").write_text(text)
    ppr(f"predict m.ppr new.csv --out p.csv {options}")
    return pl.read_csv("p.csv")


def test_exposure(ppr):
    result = json.loads(ppr(f"{FIT} --exposure years").out)
    assert (result["family"], result["link"], result["converged"]) == ("poisson", "log", True)
    assert result["family_reason"] and result["roles"]["predictors"] == ["age", "size"]
    one, ten = scored(ppr, "years,age,size\n1,0.5,small\n10,0.5,small\n")["prediction"]
    assert one == pytest.approx(np.exp(0.5), rel=0.1) and ten == pytest.approx(10 * one)


def test_a_quantile_implies_its_family(ppr):
    result = json.loads(ppr(f"{FIT} --learner linear --quantile 0.9").out)
    assert (result["family"], result["family_options"]) == ("quantile", {"quantile": 0.9})
    rows = scored(ppr, Path("policies.csv").read_text())
    assert 0.85 < (rows["claims"] <= rows["prediction"]).mean() < 0.95
    assert json.loads(ppr("validate m.ppr --folds 2 --json").out)["metric"] == "pinball"


def test_a_constraint_follows_the_order_of_levels(ppr):
    ppr(f"""{FIT} --order 'size=small, "medium, or so", large' --increasing size --decreasing age""")
    rows = 'years,age,size\n9,0.2,small\n9,0.2,"medium, or so"\n9,0.2,large\n9,0.9,large\n'
    small, medium, large, older = scored(ppr, rows)["prediction"]
    assert small < medium < large and older <= large


def test_derived_columns_are_made_again_for_new_rows(ppr):
    derive = "--derive 'rate = claims / years' --derive 'curve=exp(age)'"
    ppr(f"fit policies.csv {derive} -y rate --ignore age --learner linear --out m.ppr")
    assert load_entry("m.ppr").trained.recipe.roles.predictors == ("size", "curve")
    assert scored(ppr, "age,size\n0.5,large\n")["prediction"][0] == pytest.approx(4.5, rel=0.15)
    assert json.loads(ppr("validate m.ppr --test policies.csv --json").out)["metrics"]["r2"] > 0.7


def test_a_count_and_a_time(ppr):
    roles = json.loads(ppr(f"{FIT} --learner linear --count years --time age").out)["roles"]
    assert (roles["count"], roles["time"], roles["predictors"]) == ("years", "age", ["age", "size"])
    assert "forward" in json.loads(ppr("validate m.ppr --json").out)["validation"].lower()


def test_a_recognised_group_can_be_declined(ppr):
    pl.read_csv("policies.csv").with_columns(customer_id=pl.int_range(300) // 5 + 1000).write_csv("policies.csv")
    groups = [
        json.loads(ppr(f"{FIT} --learner linear {more}").out)["roles"]["group"] for more in ("", "--no-auto-roles")
    ]
    assert groups == ["customer_id", None]


def test_one_predictor_in_each_term_and_reasons(ppr):
    result = json.loads(ppr("fit surface.csv -y y --max-predictors 1 --out m.ppr --json").out)
    assert {np.count_nonzero(term["direction"]) for term in result["terms"]} == {1}
    row = scored(ppr, "x1,x2\n0.9,0.1\n", "--reasons 2").row(0, named=True)
    assert {row["reason_1"][:2], row["reason_2"][:2]} == {"x1", "x2"}


def test_a_stray_response_is_named_by_its_row(ppr):
    frame = pl.read_csv("surface.csv")
    frame.with_columns(frame["y"].scatter(6, -999)).write_csv("surface.csv")
    unusual = json.loads(ppr("fit surface.csv -y y --learner linear --json").out)["unusual"]
    assert [row["row"] for row in unusual if row["set_aside"]] == [7]


def test_times_and_durations_are_scored(ppr):
    ppr(f"fit '{Path(__file__).parents[1] / 'data/awkward/time_and_duration.xlsx'}' -y y --learner linear --out m.ppr")
    rows = scored(ppr, "start,elapsed\n08:00,20:00\n19:11,53:00\n")
    assert rows["start", "elapsed", "status"].rows() == [("08:00:00", "20:00:00", "ok"), ("19:11:00", "53:00:00", "ok")]
    assert rows["prediction"].to_list() == pytest.approx([0, 18.5], abs=1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--family magic", "'magic'"),
        ("--family gamma --quantile 0.9", "--quantile"),
        ("--quantile 90", "quantile"),
        ("--family-option power=1.2", "--family"),
        ("--increasing age --decreasing age", "only one"),
        ("--increasing agee", "'agee'"),
        ("--learner linear --order size=small,huge --increasing size", "large"),
        ("--derive 'a=age +'", "age +"),
        ("--derive 'a=2 * claims' -x a", "'claims'"),
        ("--exposure size", "'size'"),
        ("--time size", "'size'"),
    ],
)
def test_a_mistake_is_named(ppr, options, cause):
    assert cause in ppr(f"{FIT} {options}", 1).err.splitlines()[-1]
