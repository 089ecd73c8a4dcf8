"""From typed options to the library's settings."""

import csv
import re
from dataclasses import replace
from typing import Any

import polars as pl

from ppr.cli.flags import Columns, Deciding, Folds, Method, Reading, Texts
from ppr.data import ReadOptions, Roles
from ppr.data.wording import quote, require_columns
from ppr.errors import InputError
from ppr.pipeline import Decision, Recipe
from ppr.plugin.options import validate_options
from ppr.plugin.registry import Registry
from ppr.selection import Plan


def pairs(texts: Texts, flag: str, free_value: bool = False) -> dict[str, str]:
    """NAME=VALUE options. A further "=" belongs to the name, which is often a user's own, unless `free_value`."""
    found = {}
    for text in texts or ():
        name, equals, value = text.partition("=") if free_value else text.rpartition("=")
        if not equals:
            raise InputError(f"{flag} needs NAME=VALUE, not {quote(text)}.")
        found[name] = value
    return found


def read_options(reading: Reading) -> ReadOptions:
    settings: dict[str, Any] = vars(reading) | {
        "missing": reading.missing or (),
        "types": pairs(reading.types, "--type"),
    }
    return ReadOptions(**settings)


def formulas(columns: Columns) -> dict[str, str]:
    return {name.strip(): formula.strip() for name, formula in pairs(columns.derive, "--derive", True).items()}


def change_roles(roles: Roles, columns: Columns, frame: pl.DataFrame) -> Roles:
    derived = {**roles.derived, **formulas(columns)}
    require_columns(columns.ignore or (), [*frame.columns, *derived])
    apart = _given(weight=columns.weight, group=columns.group, exposure=columns.exposure, count=columns.count)
    given = apart | _given(time=columns.time, task=columns.task, automatic=columns.auto_roles)
    given |= _given(keep_strays=columns.keep_strays)
    offered = [*roles.predictors, *(name for name in derived if name not in roles.derived)]
    predictors = columns.predictor or [name for name in offered if name not in apart.values()]
    predictors = [name for name in predictors if name not in (columns.ignore or ())]
    kinds: Any = _by_column(category=columns.category, number=columns.number)
    transforms: Any = _by_column(log=columns.log, sqrt=columns.sqrt)
    ways = _by_column(increasing=columns.increasing, decreasing=columns.decreasing)
    monotone = {name: 1 if way == "increasing" else -1 for name, way in ways.items()}
    orders = {name: _levels(text) for name, text in pairs(columns.order, "--order", True).items()}
    return replace(
        roles,
        **given,
        predictors=tuple(predictors),
        kinds={**roles.kinds, **kinds},
        transforms={**roles.transforms, **transforms},
        monotone={name: sign for name, sign in roles.monotone.items() if name in predictors} | monotone,
        orders={**roles.orders, **orders},
        derived=derived,
        excluded_rows=tuple(sorted({*roles.excluded_rows, *_rows(columns.exclude_rows or "", frame.height)})),
    )


def _levels(text: str) -> tuple[str, ...]:
    return tuple(next(csv.reader(text.splitlines(keepends=True), skipinitialspace=True), []))


def _change_family(recipe: Recipe, method: Method, registry: Registry) -> Recipe:
    if method.quantile is not None and method.family not in (None, "quantile"):
        raise InputError(f"--quantile needs the family quantile, not {quote(method.family)}.")
    family = method.family or (recipe.family if method.quantile is None else "quantile")
    options = dict(recipe.family_options) if family == recipe.family else {}
    options |= _given(quantile=method.quantile) | pairs(method.family_option, "--family-option", True)
    if family != "auto":
        options = validate_options(registry.get("family", family), options)
    elif options:
        raise InputError("--family-option needs a --family to belong to.")
    return replace(recipe, family=family, family_options=options)


def change_method(recipe: Recipe, method: Method, registry: Registry) -> Recipe:
    if method.learner not in (None, recipe.learner):
        recipe = replace(recipe, learner=method.learner or "", options={})
    recipe = _change_family(recipe, method, registry)
    changes = _given(n_terms=method.terms, max_terms=method.max_terms, n_average=method.average, solver=method.solver)
    changes |= _given(max_predictors=method.max_predictors, smoother=method.smoother, classifier=method.classifier)
    changes |= pairs(method.option, "--option", True)
    for plugin, texts in (("smoother", method.smoother_option), ("classifier", method.classifier_option)):
        changes |= {f"{plugin}_options.{k}": value for k, value in pairs(texts, f"--{plugin}-option", True).items()}
    recipe = recipe.with_options(changes)
    # Saved with their own types, as the window's forms expect them.
    learner = registry.get("learner", recipe.learner)
    options = validate_options(learner, recipe.options)
    if "smoother_options" in options:
        smoother = registry.get("smoother", options.get("smoother") or learner.smoother)
        options["smoother_options"] = validate_options(smoother, options["smoother_options"])
    for_classifier = validate_options(registry.get("classifier", recipe.classifier), recipe.classifier_options)
    return replace(recipe, options=options, classifier_options=for_classifier, **_given(seed=method.seed))


def change_decision(decision: Decision, deciding: Deciding) -> Decision:
    priors = {name: _number(text, "--prior") for name, text in pairs(deciding.prior, "--prior").items()}
    costs: dict[str, dict[str, float]] = {}
    for outcome, text in pairs(deciding.cost, "--cost").items():
        classes = next(csv.reader(outcome.splitlines(keepends=True), delimiter=":"), [])
        if len(classes) != 2:
            raise InputError(f"--cost needs ACTUAL:PREDICTED=COST, such as Bad:Good=5, not {quote(outcome)}.")
        costs.setdefault(classes[0], {})[classes[1]] = _number(text, "--cost")
    if costs:
        decision = replace(decision, costs=costs, threshold=None)  # an earlier threshold would overrule them
    return replace(decision, **_given(positive=deciding.positive, threshold=deciding.threshold, priors=priors or None))


def change_plan(plan: Plan, folds: Folds, seed: int | None) -> Plan:
    if len(ways := _given(folds=folds.folds, holdout=folds.holdout, test=folds.test)) > 1:
        raise InputError(f"Give only one of {' and '.join(f'--{way}' for way in ways)}.")
    changes = _given(**vars(folds), seed=seed, kind={"folds": "kfold", "holdout": "holdout"}.get(next(iter(ways), "")))
    changes.pop("test", None)
    return replace(plan, **changes)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _by_column(**columns: Texts) -> dict[str, str]:
    found: dict[str, str] = {}
    for how, names in columns.items():
        for name in names or ():
            if found.setdefault(name, how) != how:
                raise InputError(f"Give {quote(name)} only one of --{found[name]} and --{how}.")
    return found


def _number(text: str, flag: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{flag} needs a number after '=', not {quote(text)}.") from None


def _rows(text: str, height: int) -> set[int]:
    rows: set[int] = set()
    for part in text.replace(",", " ").split():
        match = re.fullmatch(r"(\d{1,12})(?:-(\d{1,12}))?", part)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= height:
            raise InputError(f"--exclude-rows needs rows from 1 to {height:,}, such as 3,10-12, not {quote(part)}.")
        rows.update(range(int(match[1]) - 1, int(match[2] or match[1])))
    return rows
