from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from bs4 import BeautifulSoup

from ppr import __version__
from ppr.data import Roles, Table, load_sample
from ppr.errors import InputError
from ppr.explain.scales import TIMES
from ppr.pipeline import Decision, Recipe, train
from ppr.selection import Plan
from ppr.store import Entry, Project
from ppr.task import Task
from ppr.workflows.compare import compare
from ppr.workflows.report import build_report, write_report
from ppr.workflows.validate import validate


def project_of(table, recipe, registry):
    trained = train(table.frame, recipe, registry)
    return Project(table, recipe, Plan(folds=2), (Entry(trained.title, trained),), selected=0)


def page_of(project, registry, folder, **options):
    write_report(project, folder / "r.html", registry, **options)
    return BeautifulSoup((folder / "r.html").read_text(encoding="utf-8"), "html.parser")


@pytest.mark.long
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


def test_findings_come_first_and_a_cut_table_keeps_what_matters(registry):
    x = np.random.default_rng(0).normal(size=(400, 130))
    frame = pl.DataFrame(x, [f"c{j}x" for j in range(130)]).with_columns(y=5 * x[:, -1] + 0.1 * x[:, 0])
    recipe = Recipe(Roles("y", frame.columns[:-1]), options={"n_terms": 1, "max_terms": 1, "starts": 1})
    report = build_report(project_of(Table(frame, "wide"), recipe, registry), registry, Task(), validating=False)
    sections = {section.title: section.blocks for section in report.sections}
    assert list(sections)[:3] == ["Summary", "Effects", "Terms"]
    assert "1 more c129x: about +5." in sections["Summary"][0].text
    assert sections["Data"][-1].rows[1][0] == "c129x" and "c129x" in sections["Loadings"][1].rows[0]


def test_no_result_is_shown_for_another_threshold(registry):
    table = load_sample("german_credit")
    recipe = Recipe(Roles(table.frame.columns[-1], table.frame.columns[:3]), "logistic")
    project = project_of(table, recipe, registry)
    validation = validate(table.frame, recipe, project.plan, registry)
    comparison = compare(table.frame, recipe, ["logistic"], project.plan, registry)
    moved = project.entry.trained.with_decision(Decision(threshold=0.1))
    project = replace(project, entries=(Entry("moved", moved, validation),), comparison=comparison)
    sections = {section.title: section.blocks for section in build_report(project, registry, Task()).sections}
    rates = [row[1] for row in sections["Validation"][0].rows if row[0] == "Error rate"]
    assert (
        rates
        == [validation.with_decision(moved.recipe.decision).metrics["error_rate"]]
        != [validation.metrics["error_rate"]]
    )
    assert not any("Error rate" in getattr(block, "columns", ()) for block in sections["Comparison"])


@pytest.mark.parametrize("family", ["poisson", "gamma", "tweedie", "proportion", "robust", "quantile"])
def test_each_family_has_a_report(registry, tmp_path, family):
    rng = np.random.default_rng(0)
    a, b = rng.uniform(0, 1, (2, 150))
    y = rng.poisson(np.exp(1 + a - b)) if family in ("poisson", "tweedie") else rng.beta(2 + 9 * a, 2 + 9 * b)
    table = Table(pl.DataFrame({"a": a, "b": b, "y": y}), "small")
    recipe = Recipe(Roles("y", ("a", "b")), options={"n_terms": 1, "max_terms": 1}, family=family)
    page = page_of(project_of(table, recipe, registry), registry, tmp_path, validating=False)
    assert f"family '{family}'" in page.text and "Residuals against fitted" in page.text
    assert (TIMES in page.select_one("#part-1").text) == (family in ("poisson", "gamma", "tweedie"))
    assert "nan" not in "".join(map(str, page.select("polyline, circle, polygon")))
