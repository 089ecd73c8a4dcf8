import json
import signal
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from ppr.store import load_entry, load_project

FIT = "fit surface.csv --target y --out m.ppr"


def test_fit_predict_report_export(ppr):
    summary = ppr(f"{FIT} --learner ppr --smoother hermite --terms 2 --max-terms 3 --seed 1").out
    for wanted in ("Error by size", "Coefficient", "Degrees of freedom", "Directions", "x1"):
        assert wanted in summary
    assert ppr("predict m.ppr surface.csv --out p.csv").out == ""
    scored = pl.read_csv("p.csv")
    assert scored.columns == ["x1", "x2", "y", "prediction", "lower_90", "upper_90", "status"]
    assert (scored["prediction"] - scored["y"]).std() < 0.3
    ppr("report m.ppr --out r.html --no-validate")
    assert "hermite" in Path("r.html").read_text(encoding="utf-8")
    ppr("export m.ppr --to python --out m.py")
    assert "def predict" in Path("m.py").read_text(encoding="utf-8")
    assert '"rows"' in ppr("export m.ppr --to sql --table rows").out


def test_json_is_clean_even_when_a_plugin_prints(ppr, ppr_home):
    (ppr_home / "plugins").mkdir()
    kernel = (Path(__file__).parents[2] / "plugins/examples/kernel.py").read_text(encoding="utf-8")
    (ppr_home / "plugins/kernel.py").write_text(kernel + "\nprint('hello')\n", encoding="utf-8")
    result = json.loads(ppr(f"{FIT} --terms 1 --smoother kernel --smoother-option bandwidth=0.3 --json").out)
    assert result["options"]["smoother_options"] == {"bandwidth": 0.3}
    assert result["n_terms"] == len(result["terms"]) == 1
    (ppr_home / "plugins/kernel.py").unlink()
    ppr("predict m.ppr surface.csv --out p.xlsx")


def test_identifiers_and_rows_without_a_target_come_back(ppr):
    ppr(f"{FIT} --learner linear")
    Path("new.csv").write_text("id,y,x2,x1\n007,,0.5,0.5\n12,3,0.1,\n")
    ppr("predict m.ppr new.csv --out p.csv")
    assert pl.read_csv("p.csv", infer_schema=False)["id", "status"].rows() == [("007", "ok"), ("12", "imputed x1")]


def test_costs_change_decisions_without_a_new_fit(ppr):
    ppr("fit penguins.csv --target sex -x body_mass_g --out m.ppr")
    ppr("predict m.ppr penguins.csv --out plain.csv")
    ppr("predict m.ppr penguins.csv --out costly.csv --cost male:female=5")
    plain, costly = pl.read_csv("plain.csv"), pl.read_csv("costly.csv")
    assert plain.height == 344
    assert ((plain["prediction"] == "male") == (plain["probability_male"] > 1 / 2)).all()
    assert ((costly["prediction"] == "male") == (costly["probability_male"] > 1 / 6)).all()


@pytest.mark.parametrize(("data", "metric"), [("surface.csv -y y", "rmse"), ("penguins.csv -y species", "error_rate")])
def test_compare(ppr, data, metric):
    result = json.loads(ppr(f"compare {data} --learners ppr,baseline --folds 2 --json --out m.ppr").out)
    best, worst = result["learners"]
    assert (best["name"], worst["name"]) == ("ppr", "baseline")
    assert best["metrics"][metric] < worst["metrics"][metric]
    assert load_project("m.ppr").comparison.verdict == result["verdict"]


def test_validate_a_saved_model_and_vote(ppr):
    ppr(f"{FIT} --terms 2")
    assert "no fold models" in ppr("predict m.ppr surface.csv --out p.csv --vote", 1).err
    result = json.loads(ppr("validate m.ppr --folds 3 --sizes 2 --json --out v.ppr").out)
    assert result["metrics"]["rmse"] < 0.35 and len(result["sizes"]["rows"]) == 2
    assert len(load_entry("v.ppr", results=True).validation.models) == 3
    ppr("predict v.ppr surface.csv --out p.csv --vote")
    assert "Held-out RMSE" in ppr("validate surface.csv -y y --learner linear --test surface.csv").out


def test_tune_keeps_the_best(ppr):
    result = json.loads(ppr("tune surface.csv -y y --grid n_terms=1,2 --holdout 0.3 --json --out m.ppr").out)
    assert result["best"]["options"] == load_entry("m.ppr").trained.recipe.options == {"n_terms": 2}


def test_explain(ppr):
    ppr(f"{FIT} --terms 2")
    assert "z1 = " in ppr("explain m.ppr").out
    out = ppr("explain m.ppr --row 3 --dependence x1").out
    assert "Row 3" in out and "Mean y" in out
    assert "Predicted y" in ppr("explain m.ppr --set x1=0.5").out
    (block,) = json.loads(ppr("explain m.ppr --surface x1 x2 --json --out s.html").out)["blocks"]
    assert block["kind"] == "surface" and "<svg" in Path("s.html").read_text(encoding="utf-8")


def test_preview_takes_overrides_and_prints_text_as_text(ppr):
    Path("t.csv").write_text("[bold]a\x1b[2J|b\n1,5|-99\n2,5|7\n3,5|8\n", encoding="utf-8")
    line = "preview t.csv --separator pipe --decimal , --missing -99"
    result = json.loads(ppr(f"{line} --json").out)
    assert list(result["head"][0].values()) == [1.5, None]
    out = ppr(line).out
    assert "[bold]a" in out and "\x1b" not in out
    assert "order=7" in ppr("options smoother hermite").out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit absent.csv --target y", "absent.csv"),
        ("fit surface.csv", "--target"),
        ("fit surface.csv --target Y", "Did you mean 'y'"),
        (f"{FIT} --ignore x3", "'x3'"),
        (f"{FIT} -x x3", "'x3'"),
        (f"{FIT} --learner magic", "'magic'"),
        (f"{FIT} --terms many", "'many'"),
        (f"{FIT} --terms 3 --max-terms 2", "max_terms"),
        (f"{FIT} --option starts", "NAME=VALUE"),
        (f"{FIT} --smoother-option colour=1", "'colour'"),
        (f"{FIT} --exclude-rows 5-999", "1 to 225"),
        (f"{FIT} --log x1 --sqrt x1", "only one"),
        (f"{FIT} --cost a=1", "ACTUAL:PREDICTED"),
        (f"{FIT} --prior a=0.5", "classes"),
        ("fit surface.csv --target y --out nowhere/m.ppr", "no folder"),
        ("validate surface.csv --target y --folds 3 --holdout 0.2", "only one"),
        ("predict surface.csv surface.csv --out p.csv", "surface.csv"),
    ],
)
def test_a_mistake_ends_in_one_message(ppr, line, cause):
    result = ppr(line, 1)
    assert result.out == "" and result.err.count("\n") == 1 and cause in result.err
    assert not Path("m.ppr").exists()


def test_inputs_are_never_overwritten(ppr):
    ppr(f"{FIT} --learner linear")
    Path("link.csv").hardlink_to("surface.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for line in (
        "fit surface.csv --target y --out ./surface.csv",
        "fit surface.csv --target y --out penguins.csv",
        "predict m.ppr surface.csv --out link.csv",
        "report m.ppr --out m.ppr",
        "export m.ppr --to sql --out surface.csv",
    ):
        assert "write" in (error := ppr(line, 1).err) or "overwritten" in error
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_ctrl_c_keeps_the_best_model_but_replaces_no_file(ppr, monkeypatch):
    def interrupt(_, value):
        if getattr(value, "phase", "") == "refit" and value.n_terms == 1:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr("ppr.task.Task.partial", interrupt)
    assert "best model so far" in ppr(f"{FIT} --family gaussian --terms 3", 130).err
    assert load_entry("m.ppr").trained.path.stopped
    saved = Path("m.ppr").read_bytes()
    assert "Nothing was saved" in ppr(f"{FIT} --family gaussian --terms 4", 130).err
    assert Path("m.ppr").read_bytes() == saved


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["--help"], {"numpy", "polars"}),
        (["predict", "m.ppr", "surface.csv", "--out", "p.csv"], {"numba", "scipy", "sklearn", "jinja2"}),
    ],
)
def test_quick_commands_leave_slow_libraries_alone(ppr, words, unwanted):
    ppr(f"{FIT} --terms 1")
    code = f"import sys, ppr.cli; assert ppr.cli.main({words}) == 0; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not unwanted & set(loaded.splitlines()[-1].split())
