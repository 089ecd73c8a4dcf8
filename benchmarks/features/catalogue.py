"""The features, and what a user of each surface does to get them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from benchmarks.features.inputs import Input
from ppr.data import load_table, write_table
from ppr.pipeline import Recipe, learners_for
from ppr.report import export_python, export_sql
from ppr.selection import Plan
from ppr.store import load_project, save_project
from ppr.task import Task
from ppr.workflows.compare import compare
from ppr.workflows.explain import Explainer
from ppr.workflows.fit import fit
from ppr.workflows.predict import predict
from ppr.workflows.report import write_report
from ppr.workflows.tune import tune
from ppr.workflows.validate import validate

if TYPE_CHECKING:
    from benchmarks.driver import Driver


@dataclass(frozen=True)
class Feature:
    name: str
    python: Callable[[Task], object]
    command: str | None  # run in the input's folder
    window: Callable[[Driver], object]
    fits: Literal["none", "default", "other", "many"] = "none"  # which models it fits
    before: Callable[[Driver], object] | None = None  # sets the window up, untimed


def features(data: Input) -> list[Feature]:
    return [*_files(data), *_fits(data), *_studies(data), *_uses(data)]


def _files(data: Input) -> Iterator[Feature]:
    csv, saved, project, copy = data.csv, data.saved, data.project, data.folder / "copy.ppr"
    yield Feature("read", lambda t: load_table(csv, task=t), f"preview {csv.name}", lambda w: w.menu("Open", csv))
    yield Feature(
        "open", lambda t: load_project(saved, task=t), f"preview {saved.name}", lambda w: w.menu("Open", saved)
    )
    yield Feature("save", lambda t: save_project(project, copy, t), None, lambda w: w.menu("Save as", copy))


def _fits(data: Input) -> Iterator[Feature]:
    recipes = {f"smoother {name}": data.recipe(smoother=name) for name in data.registry.names("smoother")}
    numeric = learners_for("regression", data.registry)
    for name in data.registry.names("learner"):
        if name != "ppr":  # it is timed with each smoother
            recipes[f"learner {name}"] = data.recipe(name, classes=name not in numeric)
    if data.recipe(classes=True) != data.recipe():
        recipes["classify"] = data.recipe(classes=True)
    for name, recipe in recipes.items():
        command = f"fit {_flags(data, recipe)} --learner {recipe.learner} --out new.ppr"
        command += "".join(f" --{key} {value}" for key, value in recipe.options.items())
        python = partial(fit, data.frame, recipe, data.registry)
        fits = "default" if name == "smoother spline" else "other"
        yield Feature(name, python, command, lambda w: w.menu("Fit"), fits, partial(_set_recipe, recipe))


def _studies(data: Input) -> Iterator[Feature]:
    frame, recipe, registry, flags = data.frame, data.recipe(), data.registry, _flags(data, data.recipe())
    for name, plan in {"validate": Plan(max_terms=0), "validate by size": Plan()}.items():
        python, command = partial(validate, frame, recipe, plan, registry), f"validate {flags} --sizes {plan.max_terms}"
        yield Feature(name, python, command, lambda w: w.menu("Validate"), "many", partial(_set_plan, plan))
    python = partial(tune, frame, recipe, None, Plan(), registry)
    yield Feature("tune", python, f"tune {flags}", lambda w: w.tab("Validate").run_tuning(), "many", _show_tuning)
    python = partial(compare, frame, recipe, None, Plan(), registry)
    yield Feature("compare", python, f"compare {flags}", lambda w: w.menu("Compare methods"), "many")


def _uses(data: Input) -> Iterator[Feature]:
    frame, registry, project, model = data.frame, data.registry, data.project, data.saved.name
    trained, score = project.entries[0].trained, f"predict {model} {data.csv.name} --out"
    yield Feature(
        "explain",
        lambda t: Explainer(trained, frame, registry).blocks(t),
        f"explain {model} --out plots.html",
        lambda w: w.menu("Explain tab"),
    )

    def choose(window: Driver) -> None:
        window.menu("Predict a file", data.csv)

    yield Feature("predict", partial(predict, trained, frame, registry), f"{score} scored.parquet", choose)
    for kind in ("csv", "xlsx"):
        path = data.folder / f"scored.{kind}"
        python, window = partial(write_table, data.scored, path), partial(_menu, "Save predictions", path)
        yield Feature(f"write {kind}", python, f"{score} {path.name}", window, before=choose)
    for kind in ("html", "pdf"):
        path = data.folder / f"report.{kind}"
        python, window = partial(write_report, project, path, registry), partial(_menu, "Save report", path)
        yield Feature(f"report {kind}", python, f"report {model} --out {path.name}", window)
    for language, export in {"Python": export_python, "SQL": export_sql}.items():
        name, window = language.lower(), partial(_menu, f"Export model as {language}", data.folder / "model.txt")
        yield Feature(f"export {name}", lambda _, export=export: export(trained), f"export {model} --to {name}", window)


def _flags(data: Input, recipe: Recipe) -> str:
    ignored = [name for name in data.frame.columns if name not in recipe.roles.columns]
    return " ".join([data.csv.name, "--target", *recipe.roles.targets, *(f"--ignore {name}" for name in ignored)])


def _menu(text: str, path: Path, window: Driver) -> None:
    window.menu(text, path)


def _set_recipe(recipe: Recipe, window: Driver) -> None:
    window.session.set_recipe(recipe)


def _set_plan(plan: Plan, window: Driver) -> None:
    window.session.set_plan(plan)


def _show_tuning(window: Driver) -> None:
    view = window.tab("Validate")
    view.sections.open(view.tuning)
