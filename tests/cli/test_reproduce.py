"""Running "Copy as command" and "Copy as Python" gives the same fit again."""

import sys

import numpy as np
import polars as pl
import pytest

from ppr.data import ReadOptions, Roles, load_sample, load_table
from ppr.pipeline import Decision, Recipe, train
from ppr.report import as_command, as_python
from ppr.selection import Plan
from ppr.store import Project, load_entry, save_project

A, B, FILE = "-a=$(x) 'b'", 'b "1"; c', "it's a file.csv"
BAD, GOOD = 'bad: "x=1"', "good"
OPTIONS = ReadOptions(separator="|", decimal=",", header=True, missing=("-99",), types={"code": "text"})
RECIPES = [
    Recipe(
        Roles("y", (B, A, "code"), weight="w", transforms={"y": "log"}, excluded_rows=(0, 4, 5, 6)),
        options={"n_terms": 2, "max_terms": None, "smoother": "hermite", "smoother_options": {"order": 4}, "starts": 3},
        seed=7,
    ),
    Recipe(
        Roles("class", (A, B, "w"), kinds={"w": "category"}),
        options={"n_terms": 1},
        classifier="largest_score",
        decision=Decision(BAD, {BAD: 0.1}, {BAD: {GOOD: 5.0}}, 0.25),
    ),
    Recipe(Roles(("y", "w"), (A, B)), options={"n_terms": 1, "response_weights": (1.0, 0.5)}),
    Recipe(Roles("w", (A, B), group="code", task="classification"), "tree"),
    Recipe(
        Roles(
            "y",
            (A, "code", "twice"),
            exposure="w",
            monotone={A: 1, "code": -1},
            orders={"code": ("5", "4", "3", "2", "1", "0", 'a, "b"')},
            derived={"twice": "2 * w"},
            automatic=False,
        ),
        "boosting",
        family="tweedie",
        family_options={"power": 1.2},
    ),
    Recipe(Roles("y", (A,), count="w", time=B), "linear", family="quantile", family_options={"quantile": 0.9}),
    Recipe(Roles("y", (A, B), keep_strays=True), options={"max_predictors": 1}),
]


def check(ppr, registry, frame, recipe, source, options=None):
    expected, script = train(frame, recipe, registry), {}
    exec(as_python(recipe, source, options), script)
    models = [script["model"]]
    if sys.platform != "win32":
        ppr(as_command(recipe, source, options).removeprefix("ppr "))
        models.append(load_entry("model.ppr").trained)
    for model in models:
        assert model.recipe == expected.recipe
        assert np.array_equal(model.outputs(frame, registry), expected.outputs(frame, registry))


@pytest.mark.parametrize("recipe", RECIPES)
def test_from_a_file(ppr, registry, recipe):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 80))
    columns = {A: pl.Series(a).scatter(9, -99), B: b, "code": rng.integers(0, 6, 80), "w": rng.integers(1, 4, 80)}
    frame = pl.DataFrame(columns | {"y": np.exp(a + b), "class": np.where(a > b**2, BAD, GOOD)})
    frame.write_csv(FILE, separator="|", decimal_comma=True)
    check(ppr, registry, load_table(FILE, OPTIONS).frame, recipe, FILE, OPTIONS)


@pytest.mark.parametrize("source", ["sample:simple", "pasted.ppr"])
def test_from_a_sample_and_a_project(ppr, registry, source):
    table, recipe = load_sample("simple"), Recipe(Roles("x1", ("y",)), "linear")
    save_project(Project(table, RECIPES[0], Plan()), "pasted.ppr")
    check(ppr, registry, table.frame, recipe, source, table.options)


@pytest.mark.parametrize("wanted", [4, "auto"])
def test_a_size_picked_from_the_path(registry, wanted):
    frame = load_sample("boston").frame
    trained = train(frame, Recipe(Roles("medv", frame.columns[:-1]), options={"n_terms": wanted}), registry)
    picked = trained
    for n_terms in (1, 5, 4):  # one that was only grown, and two that pruning passed
        picked = picked.with_terms(n_terms, registry)
        exec(as_python(picked.recipe, "sample:boston"), script := {})
        assert np.array_equal(script["model"].predict(frame, registry), picked.predict(frame, registry))
