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
from ppr.data.wording import count, listing
from ppr.errors import InputError, PluginError
from ppr.explain.progress import criteria_chart, loadings_chart
from ppr.figures import Block, Cell, Text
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
OTHER_ROLES = ("exposure", "weight", "count", "group", "time")
TERMS_NOTE = (
    "How to read these. The model adds up smooth curves. Each follows one projection: a sum of some predictors, "
    "weighted by its loadings. Grey points are what the other terms leave unexplained (for classes and counts, in "
    "groups of rows). Bands and whiskers reach about two standard errors to each side. A correlation says how closely "
    "the projection follows that predictor alone."
)
EFFECTS_NOTE = (
    "How to read these. Importance is how much the error rises when a predictor is shuffled. Dependence is the mean "
    "prediction when every row is given one value, and the strip at its foot shows where the rows really lie. Both "
    "describe the model, not causes."
)
TRANSFORMS_NOTE = (
    "Some predictors are transformed before they enter the terms. A scale draws a long tail in, as a logarithm does. "
    "A shape is a smooth curve that the data chose for that predictor."
)


def write_report(
    project: Project, path: str | Path, registry: Registry, task: Task | None = None, validating: bool = True
) -> None:
    """Report on the selected model, as HTML or PDF.

    With `validating`, a model that has no validation is given one, and PPR's terms are tried on halves of the rows.
    """
    task = task or Task()
    check_report_path(Path(path))
    save_report(build_report(project, registry, task, validating), Path(path), task)


def build_report(project: Project, registry: Registry, task: Task, validating: bool = True) -> Report:
    if project.entry is None:
        raise InputError("Fit a model first: there is nothing to report on.")
    entry, table, trained = project.entry, project.table, project.entry.trained
    validation = _validation(project, entry, registry, task, validating)
    validated = validation if isinstance(validation, Validation) else None
    explainer = Explainer(trained, table.frame, registry)
    # Results that were made for other settings are left out, and those for another threshold are scored again.
    comparison = project.comparison and project.comparison.for_recipe(trained.recipe)
    tuning = entry.tuning and entry.tuning.for_recipe(trained.recipe)
    verdicts = [validation.summary() if isinstance(validation, Validation) else validation]
    verdicts += [Text(comparison.verdict)] if comparison else []
    terms, transforms, unusual = explainer.card_blocks(), explainer.transforms(), explainer.unusual_rows()
    stability = explainer.stability(task) if validating else []
    effects_note = Text(f"{EFFECTS_NOTE} {explainer.correlation_warning()}".strip())
    sections: dict[str, Sequence[Block]] = {
        "Summary": [*explainer.opening(task, validated), Text(" ".join(text.text for text in verdicts), "Validation")],
        "Effects": [*explainer.effect_blocks(task), effects_note],
        "Terms": [*explainer.term_findings(), *stability, *terms, Text(TERMS_NOTE)] if terms else [],
        "Transforms": [Text(TRANSFORMS_NOTE), *transforms] if transforms else [],
        "Validation": validated.blocks()[1:] if validated else [],
        "Comparison": comparison.blocks()[1:] if comparison else [],
        "Residuals on the training rows": [*explainer.residuals(task), *([unusual] if unusual else [])],
        "Data": _data(table, explainer, task),
        "Method": _method(trained, registry),
        "Tuning": tuning.blocks() if tuning else [],
        "Model": _model(explainer, registry),
        "Loadings": explainer.loading_blocks(),
        "Versions": [_versions(trained)],
    }
    title = f"Predicting {listing(trained.recipe.roles.targets)}"
    subtitle = f"{entry.name} \N{MIDDLE DOT} {table.name} \N{MIDDLE DOT} {date.today():%Y-%m-%d}"
    return Report(title, subtitle, [Section(name, blocks) for name, blocks in sections.items() if blocks])


def _validation(project: Project, entry: Entry, registry: Registry, task: Task, validating: bool) -> Validation | Text:
    """The model's validation, or why there is none."""
    stopped = entry.trained.path is not None and entry.trained.path.stopped  # folds would score the finished fit
    own = entry.validation and entry.validation.for_recipe(entry.trained.recipe)
    if own or stopped or not validating:
        return own or Text("The model has not been validated, so its error on new rows may be larger than said above.")
    quiet = Task(on_progress=task.on_progress, parent=task)
    try:
        validation = validate(
            project.table.frame, entry.trained.recipe, replace(project.plan, max_terms=0), registry, quiet
        )
    except (InputError, PluginError) as error:
        return Text(f"The model could not be validated. {error}")
    task.check()
    return validation


def _model(explainer: Explainer, registry: Registry) -> list[Block]:
    """The fit's own summary, without what other sections hold."""
    path, told = explainer.trained.path, explainer.cautions()
    blocks = [
        block
        for block in explainer.trained.blocks(registry)[1:]  # the first holds the notes on the data
        if not block.title.startswith("Directions") and not (isinstance(block, Text) and block.text in told)
    ]
    if path is None or not explainer.has_terms:
        return blocks
    charts = [criteria_chart(path, recipe=explainer.trained.recipe), loadings_chart(path)]
    return [*blocks, *filter(None, charts), explainer.shares()]


def _data(table: Table, explainer: Explainer, task: Task) -> list[Block]:
    """The columns are in order of importance, since a PDF prints only the first of many."""
    frame, trained, roles = explainer.frame, explainer.trained, explainer.trained.recipe.roles
    named = {name: role for role in OTHER_ROLES if (name := getattr(roles, role)) is not None}
    order = [*roles.targets, *named, *(each.name for each in explainer.ranked(task)), *frame.columns]
    summaries = {column.name: column for column in summarise(frame, task)}
    rows: list[list[Cell]] = []
    for name in dict.fromkeys(order):
        column = summaries[name]
        rows.append([name, _role(name, roles, named), roles.kinds.get(name, column.type), column.missing, column.text])
    notes = dict.fromkeys([*table.notes, *suggest_roles(frame, roles.targets).notes_for(roles), *trained.notes])
    size = f"{table.name} has {count(frame.height, 'row')} and {count(table.frame.width, 'column')}."
    size += (
        f" The model learned from {count(trained.n_rows, 'row')}, as {count(len(trained.encoder.features), 'feature')}."
    )
    columns = figures.Table("Columns, the most important first", ["Column", "Role", "Type", "Missing", "Values"], rows)
    return [Text("\n".join([size, *notes])), columns]


def _role(name: str, roles: Roles, named: Mapping[str, str]) -> str:
    parts = [
        "target" * (name in roles.targets),
        "predictor" * (name in roles.predictors),
        named.get(name, ""),
        roles.transforms.get(name, ""),
        {1: "rising only", -1: "falling only"}.get(roles.monotone.get(name, 0), ""),
        f"order: {', '.join(roles.orders[name])}" if name in roles.orders else "",
        f"made as {roles.derived[name]}" if name in roles.derived else "",
    ]
    return ", ".join(filter(None, parts)) or "ignored"


def _method(trained: Trained, registry: Registry) -> list[Block]:
    recipe, decision = trained.recipe, trained.recipe.decision
    settings: dict[str, Any] = {
        "Method": trained.title,
        **_options("learner", recipe.learner, recipe.options, registry),
    }
    if not trained.classes:
        settings |= {"Family": trained.family, "Link": trained.link}
        settings |= _options("family", trained.family, trained.family_options, registry)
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
