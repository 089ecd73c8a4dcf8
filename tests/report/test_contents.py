from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from bs4 import BeautifulSoup

from ppr import __version__
from ppr.data import Roles, Table, load_sample
from ppr.errors import InputError
from ppr.pipeline import Recipe, train
from ppr.selection import Plan
from ppr.store import Entry, Project
from ppr.workflows.compare import compare
from ppr.workflows.report import write_report


def project_of(table, recipe, registry):
    trained = train(table.frame, recipe, registry)
    return Project(table, recipe, Plan(folds=2), (Entry(trained.title, trained),), selected=0)


def page_of(project, registry, folder, **options):
    write_report(project, folder / "r.html", registry, **options)
    return BeautifulSoup((folder / "r.html").read_text(encoding="utf-8"), "html.parser")


@pytest.mark.parametrize("learner", ["ppr", "mars", "tree", "lda", "baseline"])
def test_a_report_has_notes_method_plots_validation_versions_and_seed(registry, tmp_path, learner):
    table = load_sample("penguins")
    recipe = Recipe(Roles("species", [name for name in table.frame.columns if name != "species"]), learner, seed=4711)
    page = page_of(project_of(table, recipe, registry), registry, tmp_path)
    assert {"Data", "Method", "Validation", "Effects", "Versions"} <= {heading.text for heading in page.select("h2")}
    for wanted in ("Gorman", "filled with the median", "2-fold", "4711", __version__, "Permutation importance"):
        assert wanted in page.text
    assert ("Term 1" in page.text) == (learner == "ppr")


def test_a_comparison_of_other_columns_is_left_out(registry, tmp_path):
    project = project_of(load_sample("simple"), Recipe(Roles("y", ("x1", "x2")), "linear"), registry)
    for predictors, shown in ((("x1", "x2"), True), (("x1",), False)):
        comparison = compare(project.table.frame, Recipe(Roles("y", predictors)), ["linear"], project.plan, registry)
        page = page_of(replace(project, comparison=comparison), registry, tmp_path, validating=False)
        assert ("Leaderboard" in page.text) == shown
        assert "has not been validated" in page.text


@pytest.mark.parametrize("y", [np.ones(30), np.array([1.0, 2.5, 2.0])])
def test_flat_and_tiny_models(registry, tmp_path, y):
    table = Table(pl.DataFrame({"x": np.arange(len(y)), "same": 1.0, "y": y}), "small")
    page = page_of(project_of(table, Recipe(Roles("y", ("x", "same"))), registry), registry, tmp_path)
    assert "Residuals against fitted" in page.text
    assert "nan" not in "".join(map(str, page.select("polyline, circle, polygon")))


def test_mistakes(registry, tmp_path):
    empty = Project(load_sample("simple"), Recipe(Roles()), Plan())
    with pytest.raises(InputError, match="Fit a model first"):
        write_report(empty, tmp_path / "r.html", registry)
    with pytest.raises(InputError, match="must end in"):
        write_report(empty, tmp_path / "r.docx", registry)
