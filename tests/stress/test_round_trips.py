"""Random files through the command line: a row's prediction depends on that row alone, however it is delivered."""

import json
import re
import runpy

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal, assert_series_equal

from ppr.cli import main
from ppr.data import write_table

pytestmark = pytest.mark.long

METHODS = [
    "--max-terms 2",
    "--max-terms 2 --average 2",
    "--max-terms 2 --solver backfit",
    *(f"--max-terms 2 --smoother {name}" for name in ("supersmoother", "hermite", "hermite_auto")),
    *(f"--learner {name}" for name in ("mars", "tree", "linear", "baseline")),
    "--learner neural_net --option iterations=30 --option starts=1",
]
NAMES = ["a b", "<b>é", "*", "x=1", "'\"", "prediction", "status", "名"]
COLUMNS = [
    lambda rng, n: rng.normal(size=n) * 10.0 ** rng.integers(-9, 9),
    lambda rng, n: rng.integers(3, size=n),
    lambda rng, n: rng.random(n) < 0.3,
    lambda rng, n: rng.choice(["EU", "NA", "US"], n),
    lambda rng, n: rng.choice(["00123", "04500", "90210"], n),
    lambda rng, n: rng.choice(["1", "2", "3+", "None", "a, b", 'say "so"'], n),
    lambda rng, n: rng.integers(20_000, size=n).astype("datetime64[D]"),
]


def random_table(rng):
    n = rng.choice([6, 15, 60])
    names = rng.permutation(NAMES)[: rng.integers(1, 5)].tolist()
    columns = [
        pl.Series(name, rng.choice(COLUMNS)(rng, n)).scatter(np.flatnonzero(rng.random(n) < gaps), None)
        for name, gaps in zip(names, rng.choice([0, 0.2], len(names)), strict=True)
    ]
    keys = pl.Series("key", range(n))
    return pl.DataFrame([keys, *columns, pl.Series("y", rng.choice(COLUMNS[:5])(rng, n))])


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(2 * len(METHODS)))
def test_a_few_rows_in_another_order_and_format_score_as_before(seed, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(seed)
    table, method = random_table(rng), METHODS[seed % len(METHODS)].split()
    some = table[rng.permutation(table.height)[:2], ::-1].drop("y")
    whole, part = (f"{name}.{rng.choice(['csv', 'tsv', 'xlsx', 'parquet'])}" for name in ("whole", "part"))
    write_table(table, whole)
    write_table(some, part)
    predictors = [word for name in table.columns[1:-1] for word in ("-x", name)]
    if main(["fit", whole, "--target", "y", *predictors, *method, "--out", "m.ppr", "--json"]):
        assert re.search("only one class|hold no values", capsys.readouterr().err)
        return
    about = json.loads(capsys.readouterr().out)
    assert about["rows"] == table.height

    for name, out in ((whole, "whole_scored.parquet"), (part, "part_scored.parquet")):
        assert main(["predict", "m.ppr", name, "--out", out]) == 0, capsys.readouterr().err
    before, after = pl.read_parquet("whole_scored.parquet"), pl.read_parquet("part_scored.parquet")
    assert before["key"].equals(table["key"]) and after["key"].equals(some["key"])
    assert_frame_equal(after[:, some.width :], before[some["key"], table.width :], rel_tol=1e-9, abs_tol=0)
    if about["learner"] == "ppr":
        assert main(["export", "m.ppr", "--to", "python", "--out", "m.py"]) == 0
        exported = pl.Series(runpy.run_path("m.py")["predict"](before)["prediction"].tolist())
        assert_series_equal(exported, before[:, table.width], check_names=False, rel_tol=1e-9, abs_tol=1e-12)
