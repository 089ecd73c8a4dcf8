"""Gather what is known of a model into a report."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from importlib.metadata import version
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ppr import __version__, figures
from ppr.data import Roles, Table, suggest_roles, summarise
from ppr.data.wording import count, listing, quote
from ppr.errors import InputError, PluginError
from ppr.explain.progress import criteria_chart
from ppr.figures import Bars, Block, Cell, Text
from ppr.pipeline import Trained
from ppr.plugin.options import describe_options
from ppr.plugin.registry import Registry
from ppr.report import Report, Section, check_report_path, save_report
from ppr.selection import Validation
from ppr.store import Entry, Project
from ppr.task import Task
from ppr.workflows.explain import Explainer
from ppr.workflows.validate import validate

LIBRARIES = ("numpy", "scipy", "polars", "numba", "scikit-learn")
TERMS_NOTE = (
    "The model adds up smooth curves. Each curve follows one projection, a sum of the predictors weighted "
    "by its loadings. Grey points are what the other terms leave unexplained (on log odds, in groups of rows). The "
    "band is about two standard errors either side, and takes the direction as known."
)
EFFECTS_NOTE = (
    "Importance is how much the error rises when a predictor is shuffled. Dependence is the mean prediction when "
    "every row is given one value. Both describe the model, not causes, and may mislead where predictors move together."
)


def write_report(
    project: Project, path: str | Path, registry: Registry, task: Task | None = None, validating: bool = True
) -> None:
    """Report on the selected model, as HTML or PDF. With `validating`, one that has no validation is given one."""
    task = task or Task()
    check_report_path(Path(path))
    save_report(build_report(project, registry, task, validating), Path(path), task)


def build_report(project: Project, registry: Registry, task: Task, validating: bool = True) -> Report:
    if project.entry is None:
        raise InputError("Fit a model first: there is nothing to report on.")
    entry, table, trained = project.entry, project.table, project.entry.trained
    validation = _validation(project, entry, registry, task, validating)
    explainer, (lead, *model) = Explainer(trained, table.frame, registry), trained.blocks(registry)
    terms = explainer.term_blocks()
    loadings = [block for block in terms if isinstance(block, figures.Table)]
    if terms and trained.path is not None:
        # The summary's own table of directions is in the appendix.
        model = [block for block in model if not block.title.startswith("Directions")]
        model += [criteria_chart(trained.path), explainer.shares()]
    importance = explainer.importance(task)
    comparison = project.comparison
    if comparison and comparison.recipe.roles != trained.recipe.roles:
        comparison = None  # it was made for other columns or rows
    sections: dict[str, Sequence[Block]] = {
        "Summary": [lead, *_findings(validation, importance), *([Text(comparison.verdict)] if comparison else [])],
        "Data": _data(table, trained.recipe.roles, task),
        "Method": _method(trained, registry),
        "Validation": validation.blocks()[1:] if isinstance(validation, Validation) else [],
        "Tuning": entry.tuning.blocks() if entry.tuning else [],
        "Comparison": comparison.blocks()[1:] if comparison else [],
        "Model": model,
        "Terms": [Text(TERMS_NOTE), *(block for block in terms if block not in loadings)] if terms else [],
        "Effects": [Text(EFFECTS_NOTE), *explainer.effect_blocks(importance, task)],
        "Residuals on the training rows": explainer.residuals(task),
        "Loadings": loadings,
        "Versions": [_versions(trained)],
    }
    title = f"Predicting {listing(trained.recipe.roles.targets)}"
    subtitle = f"{entry.name} \N{MIDDLE DOT} {table.name} \N{MIDDLE DOT} {date.today():%Y-%m-%d}"
    return Report(title, subtitle, [Section(name, blocks) for name, blocks in sections.items() if blocks])


def _validation(project: Project, entry: Entry, registry: Registry, task: Task, validating: bool) -> Validation | Text:
    """The model's validation, or why there is none."""
    stopped = entry.trained.path is not None and entry.trained.path.stopped  # folds would score the finished fit
    if entry.validation or stopped or not validating:
        return entry.validation or Text("The model has not been validated, so its error on new rows is unknown.")
    quiet = Task(on_progress=task.on_progress, parent=task)
    try:
        validation = validate(
            project.table.frame, entry.trained.recipe, replace(project.plan, max_terms=0), registry, quiet
        )
    except (InputError, PluginError) as error:
        return Text(f"The model could not be validated. {error}")
    task.check()
    return validation


def _findings(validation: Validation | Text, importance: Bars) -> list[Block]:
    sentences = [validation.text if isinstance(validation, Text) else validation.summary().text]
    if isinstance(validation, Validation) and (r2 := validation.metrics.get("r2")) is not None:
        explained = (
            f"explains {100 * min(r2, 0.999):.1f}% of the variance" if r2 > 0 else "does no better than the mean"
        )
        sentences.append(f"On rows it has not seen, the model {explained}.")
    if leading := [
        quote(name) for name, rise in zip(importance.names[:3], importance.values, strict=False) if rise > 0
    ]:
        sentences.append(f"It leans most on {listing(leading)}.")
    return [Text(" ".join(sentences))]


def _data(table: Table, roles: Roles, task: Task) -> list[Block]:
    frame = table.frame
    role = dict.fromkeys(roles.predictors, "predictor") | dict.fromkeys(roles.targets, "target")
    role |= {name: what for what, name in (("weight", roles.weight), ("group", roles.group)) if name is not None}
    rows: list[list[Cell]] = []
    for column in summarise(frame, task):
        used_as = f"{role.get(column.name, 'ignored')}, {roles.transforms.get(column.name, '')}".rstrip(", ")
        rows.append([column.name, used_as, roles.kinds.get(column.name, column.type), column.missing, column.text])
    notes = [*table.notes, *suggest_roles(frame, roles.targets).notes_for(roles)]
    size = f"{table.name} has {count(frame.height, 'row')} and {count(frame.width, 'column')}."
    columns = figures.Table("Columns", ["Column", "Role", "Type", "Missing", "Values"], rows)
    return [Text("\n".join([size, *notes])), columns]


def _method(trained: Trained, registry: Registry) -> list[Block]:
    recipe, decision = trained.recipe, trained.recipe.decision
    settings: dict[str, Any] = {
        "Method": trained.method,
        **_options("learner", recipe.learner, recipe.options, registry),
    }
    if trained.path is not None:
        settings["Solver"] = trained.path.solver
    if trained.calibration is not None:
        settings["Classifier"] = registry.title("classifier", recipe.classifier)
        settings |= _options("classifier", recipe.classifier, recipe.classifier_options, registry)
    if trained.classes:
        settings |= {"Positive class": trained.positive, "Threshold": decision.threshold}
        settings |= {f"Prior of {name}": prior for name, prior in (decision.priors or {}).items()}
        for actual, costs in (decision.costs or {}).items():
            settings |= {f"Cost of {actual} predicted as {predicted}": cost for predicted, cost in costs.items()}
    settings["Seed"] = recipe.seed
    rows = [[name, _setting(value)] for name, value in settings.items() if value is not None]
    half = (len(rows) + 1) // 2
    side_by_side = [left + right for left, right in zip_longest(rows[:half], rows[half:], fillvalue=["", ""])]
    return [figures.Table("", ["Setting", "Value"] * 2, side_by_side)]


def _options(kind: Any, name: str, given: Mapping[str, Any], registry: Registry) -> dict[str, Any]:
    """Every option by its label; only those that were given, if the plugin is gone."""
    if name not in registry.names(kind):
        return dict(given)
    values = {}
    for option in describe_options(registry.get(kind, name)):
        if not option.name.endswith("_options"):
            values[option.label] = value = given.get(option.name, option.default)
            if option.plugin:
                own = _options(option.plugin, value, given.get(f"{option.name}_options") or {}, registry)
                values |= {f"{option.label}: {label.lower()}": inner for label, inner in own.items()}
    return values


def _setting(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(_setting, value)) if isinstance(value, tuple | list) else str(value).removesuffix(".0")


def _versions(trained: Trained) -> Text:
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return Text(
        f"Written by PPR Workbench {__version__} on {platform.system()}, with Python {platform.python_version()}, "
        f"{libraries}. The fit's seed is {trained.recipe.seed}."
    )
