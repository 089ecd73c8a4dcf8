"""Plugins written for an earlier release go on working, from the check to a saved model."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from ppr.cli import main
from ppr.plugin.conformance import assert_conforms
from ppr.plugin.registry import default_registry

RNG = np.random.default_rng(0)
A, B = RNG.uniform(-1, 1, (2, 200))
SIGNAL = 3 + A + B


@pytest.fixture(autouse=True)
def released(monkeypatch):
    monkeypatch.setenv("PPR_PLUGIN_PATH", str(Path(__file__).with_name("released")))


@pytest.fixture
def score(tmp_path):
    """Fits and saves a model of `y`, and returns what the saved model makes of the same rows."""

    def run(*flags, **columns):
        table, model, out = (str(tmp_path / name) for name in ("table.csv", "model.ppr", "out.csv"))
        pl.DataFrame({"a": A, "b": B, **columns}).write_csv(table)
        assert main(["fit", table, "--target", "y", "--out", model, *flags]) == 0
        assert main(["predict", model, table, "--out", out]) == 0
        return pl.read_csv(out)["prediction"].to_numpy()

    return run


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("smoother", "old_cubic"),
        ("smoother", "old_powers"),
        ("classifier", "old_sharpen"),
        ("learner", "old_ridge"),
        ("learner", "old_pursuit"),
    ],
)
def test_each_conforms(kind, name):
    assert_conforms(kind, default_registry().get(kind, name))


@pytest.mark.parametrize(
    "flags", ["--smoother old_cubic", "--smoother old_powers", "--learner old_ridge", "--learner old_pursuit"]
)
def test_numbers(score, flags):
    assert score(*flags.split(), y=SIGNAL + RNG.normal(0, 0.05, 200)) == pytest.approx(SIGNAL, abs=0.15)


@pytest.mark.parametrize("flags", ["--learner old_ridge --classifier old_sharpen", "--learner old_pursuit"])
def test_classes(score, flags):
    y = np.where(SIGNAL > 3, "up", "down")
    assert np.mean(score(*flags.split(), y=y) == y) > 0.9
