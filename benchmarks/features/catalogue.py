"""The features, and what a user of each surface does to get them."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchmarks.features.inputs import GRADES, TARGET, Input
from ppr.data import load_table, suggest_roles, write_table
from ppr.data.formulas import add_derived
from ppr.data.scatter import against_target
from ppr.pipeline import Recipe, learners_for
from ppr.report import as_command, export_python, export_sql
from ppr.selection import Plan
from ppr.store import Entry, Project, load_project, save_project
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

FAMILY_TARGETS = {"poisson": "visits", "gamma": "amount", "tweedie": "cost", "proportion": "share"}
DIALECTS = ("SQLite", "PostgreSQL", "DuckDB")


@dataclass(frozen=True)
class Feature:
    """A surface that does not offer the feature by itself has None."""

    name: str
    python: Callable[[Task], object] | None
    command: str | None  # run in the input's folder
    window: Callable[[Driver], object] | None
    before: Callable[[Driver], object] | None = None  # sets the window up, untimed
    project: Callable[[], Project] | None = None  # what the window has open, if not the input's fitted project


def features(data: Input) -> list[Feature]:
    of_numbers = [*_families(data), *_roles(data)] if TARGET in data.frame else []
    return [*_files(data), *_columns(data), *_fits(data), *of_numbers, *_studies(data), *_uses(data), *_exports(data)]


def _files(data: Input) -> Iterator[Feature]:
    csv, saved, project, copy = data.csv, data.saved, data.project, data.folder / "copy.ppr"
    yield Feature("read", lambda t: load_table(csv, task=t), f"preview {csv.name}", lambda w: w.menu("Open", csv))
    yield Feature(
        "open", lambda t: load_project(saved, task=t), f"preview {saved.name}", lambda w: w.menu("Open", saved)
    )
    yield Feature("save", lambda t: save_project(project, copy, t), None, lambda w: w.menu("Save as", copy))


def _columns(data: Input) -> Iterator[Feature]:
    frame, roles = data.frame, data.recipe().roles
    first, second = roles.predictors[:2]
    derived = {"ratio": f"log1p(abs({first})) / (1 + {second} ^ 2)"}

    def derive(window: Driver) -> None:
        window.session.edit_roles(replace(roles, derived=derived))

    def exclude(window: Driver) -> None:
        window.tab("Data")
        window.session.edit_roles(replace(roles, excluded_rows=tuple(range(0, frame.height, 2))))

    yield Feature("suggest roles", lambda _: suggest_roles(frame), None, None)
    yield Feature("derive", lambda _: add_derived(frame, derived), None, derive, before=lambda w: w.tab("Data"))
    yield Feature(
        "scatter",
        lambda _: against_target(frame, roles, second),
        None,
        lambda w: w.tab("Data").scatter.show_column(second),
        before=lambda w: w.tab("Data").scatter.show_column(first),
    )
    yield Feature("undo", None, None, lambda w: w.menu("Undo"), before=exclude)


def _fits(data: Input) -> Iterator[Feature]:
    recipes = {f"smoother {name}": data.recipe(smoother=name) for name in data.registry.names("smoother")}
    recipes["dense terms"] = data.recipe(sparse=False)
    recipes["no transforms"] = data.recipe(transform=False)
    recipes["max predictors 3"] = data.recipe(max_predictors=3)
    recipes["average 10"] = data.recipe(n_average=10)
    numeric = learners_for("regression", data.registry)
    for name in data.registry.names("learner"):
        if name != "ppr":  # it is timed with each smoother
            recipes[f"learner {name}"] = data.recipe(name, classes=name not in numeric)
    if data.recipe(classes=True) != data.recipe():
        recipes["classify"] = data.recipe(classes=True)
    for name, recipe in recipes.items():
        yield _fit(name, data, data.project, recipe)


def _families(data: Input) -> Iterator[Feature]:
    for name in data.registry.names("family"):
        if name != "multinomial":
            recipe = replace(_with_roles(data, targets=(FAMILY_TARGETS.get(name, TARGET),)), family=name)
            options = {"quantile": 0.9} if name == "quantile" else {}
            yield _fit(f"family {name}", data, data.extras, replace(recipe, family_options=options))
    yield _fit("family auto", data, data.extras, _with_roles(data, targets=("amount",)))


def _roles(data: Input) -> Iterator[Feature]:
    csv, extras, predictors = data.extras_csv, data.extras, data.recipe().roles.predictors
    yield Feature("read dates", lambda t: load_table(csv, task=t), f"preview {csv.name}", lambda w: w.menu("Open", csv))
    recipes = {
        "exposure": _with_roles(data, targets=("claims",), exposure="years"),
        "count": _with_roles(data, count="cases"),
        "group": _with_roles(data, group="patient_id"),
        "time": _with_roles(data, targets=("sales",), predictors=(*predictors, "when", "start"), time="when"),
        "monotone": _with_roles(
            data, predictors=(*predictors, "grade"), monotone={predictors[0]: 1, "grade": 1}, orders={"grade": GRADES}
        ),
        "derived": _with_roles(data, predictors=(*predictors, "size"), derived={"size": f"abs({predictors[0]})"}),
    }
    for name, recipe in recipes.items():
        yield _fit(f"role {name}", data, extras, recipe)
    for name in ("group", "time"):
        yield _validate(f"validate by {name}", data, extras, recipes[name], Plan(max_terms=0))


def _studies(data: Input) -> Iterator[Feature]:
    frame, recipe, registry = data.frame, data.recipe(), data.registry
    flags = _flags(recipe, data.csv.name)
    for name, plan in {"validate": Plan(max_terms=0), "validate by size": Plan()}.items():
        yield _validate(name, data, data.project, recipe, plan)
    python = partial(tune, frame, recipe, None, Plan(), registry)
    yield Feature("tune", python, f"tune {flags}", lambda w: w.tab("Validate").run_tuning(), _show_tuning)
    python = partial(compare, frame, recipe, None, Plan(), registry)
    yield Feature("compare", python, f"compare {flags}", lambda w: w.menu("Compare methods"))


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
        window.tab("Predict").reasons.set_value(0)
        window.menu("Predict a file", data.csv)

    yield Feature("predict", partial(predict, trained, frame, registry), f"{score} scored.parquet", choose)
    yield Feature(
        "predict reasons",
        partial(predict, trained, frame, registry, reasons=3),
        f"{score} scored.parquet --reasons 3",
        lambda w: w.tab("Predict").reasons.choose(3),
        before=choose,
    )
    for kind in ("csv", "xlsx"):
        path = data.folder / f"scored.{kind}"
        python, window = partial(write_table, data.scored, path), partial(_menu, "Save predictions", path)
        yield Feature(f"write {kind}", python, f"{score} {path.name}", window, before=choose)
    for kind in ("html", "pdf"):
        path = data.folder / f"report.{kind}"
        python, window = partial(write_report, project, path, registry), partial(_menu, "Save report", path)
        yield Feature(f"report {kind}", python, f"report {model} --out {path.name}", window)


def _exports(data: Input) -> Iterator[Feature]:
    trained, command, file = data.project.entries[0].trained, f"export {data.saved.name} --to", data.folder / "code.txt"
    window = partial(_menu, "Export model as Python", file)
    yield Feature("export python", lambda _: export_python(trained), f"{command} python", window)
    for title in DIALECTS:
        dialect = title.lower()
        yield Feature(
            f"export {dialect}",
            lambda _, dialect=dialect: export_sql(trained, dialect=dialect),
            f"{command} sql --dialect {dialect}",
            partial(_menu, f"For {title}", file),
        )


def _with_roles(data: Input, **roles: Any) -> Recipe:
    """Nothing is recognised, or the extra columns would give every fit a group and a time."""
    return Recipe(replace(data.recipe().roles, automatic=False, **roles))


def _fit(name: str, data: Input, project: Project, recipe: Recipe) -> Feature:
    return Feature(
        name,
        partial(fit, project.table.frame, recipe, data.registry),
        f"fit {_flags(recipe, project.table.name)} --out new.ppr --overwrite",
        lambda w: w.menu("Fit"),
        project=lambda: replace(project, recipe=recipe),
    )


def _validate(name: str, data: Input, project: Project, recipe: Recipe, plan: Plan) -> Feature:
    frame = project.table.frame

    def fitted() -> Project:
        entries = project.entries or (Entry("PPR", fit(frame, recipe, data.registry)),)
        return replace(project, recipe=recipe, plan=plan, entries=entries, selected=0)

    return Feature(
        name,
        partial(validate, frame, recipe, plan, data.registry),
        f"validate {_flags(recipe, project.table.name)} --sizes {plan.max_terms}",
        lambda w: w.menu("Validate"),
        project=fitted,
    )


def _flags(recipe: Recipe, file: str) -> str:
    """What follows `ppr fit` in the command that the window would copy, up to where the model goes."""
    words = shlex.split(as_command(recipe, file))
    return " ".join(words[2 : words.index("--out")])


def _menu(text: str, path: Path, window: Driver) -> None:
    window.menu(text, path)


def _show_tuning(window: Driver) -> None:
    view = window.tab("Validate")
    view.sections.open(view.tuning)
