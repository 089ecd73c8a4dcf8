"""Grids of settings to try."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from ppr.errors import InputError
from ppr.figures import show
from ppr.pipeline import Recipe
from ppr.plugin.options import Option, describe_options, validate_options
from ppr.plugin.registry import Registry

Grid = Mapping[str, Sequence[Any]]
MAX_TRIALS = 500


def expand(grid: Grid, recipe: Recipe, registry: Registry) -> list[dict[str, Any]]:
    """Every combination, with values of the fields' own types. The last field changes fastest."""
    if any(isinstance(values, str) or not len(values) for values in grid.values()):
        raise InputError("Give each setting of the grid a list of one or more values.")
    if (count := prod(len(values) for values in grid.values())) > MAX_TRIALS:
        raise InputError(f"The grid has {count:,} combinations, and the limit is {MAX_TRIALS}.")
    trials = [_parse(dict(zip(grid, values, strict=True)), recipe, registry) for values in product(*grid.values())]
    return [trial for k, trial in enumerate(trials) if trial not in trials[:k]]


def _parse(trial: dict[str, Any], recipe: Recipe, registry: Registry) -> dict[str, Any]:
    """A smoother's or classifier's field is dropped where the grid has moved to a plugin without it."""
    learner, chosen, parsed = registry.get("learner", recipe.learner), recipe.with_options(trial), {}
    named = {o.name: (o.plugin, chosen.options.get(o.name, o.default)) for o in describe_options(learner) if o.plugin}
    named["classifier"] = ("classifier", chosen.classifier)
    plugins = {field: registry.get(kind, name) for field, (kind, name) in named.items()}  # type: ignore[arg-type]
    for key, value in trial.items():
        field, _, inner = key.partition("_options.")
        if inner and field in plugins:
            if field not in trial or inner in [option.name for option in describe_options(plugins[field])]:
                parsed[key] = validate_options(plugins[field], {inner: value})[inner]
        else:
            parsed[key] = value if key == "classifier" else validate_options(learner, {key: value})[key]
    return {key: list(value) if isinstance(value, tuple) else value for key, value in parsed.items()}


def tunable(recipe: Recipe, registry: Registry, classes: bool) -> dict[str, tuple[str, str]]:
    """The label and help of each key that a grid may have: the learner's fields, and those of plugins it uses."""
    learner = registry.get("learner", recipe.learner)
    keys: dict[str, tuple[str, str]] = {}

    def add(key: str, option: Option, owner: str = "") -> None:
        wanted = " or ".join(registry.names(option.plugin)) if option.plugin else option.wanted  # type: ignore[arg-type]
        keys[key] = f"{owner}: {option.label.lower()}" if owner else option.label, f"{option.help} Each is {wanted}."

    def add_inner(field: str, kind: str, name: str) -> None:
        if name in registry.names(kind):  # type: ignore[arg-type]
            for inner in describe_options(registry.get(kind, name)):  # type: ignore[arg-type]
                add(f"{field}_options.{inner.name}", inner, kind.capitalize())

    for option in describe_options(learner):
        if option.kind != "mapping":
            add(option.name, option)
        if option.plugin:
            add_inner(option.name, option.plugin, recipe.options.get(option.name, option.default))
    if classes and getattr(learner, "gives_scores", False):
        keys["classifier"] = (
            "Classifier",
            f"How scores become probabilities: {' or '.join(registry.names('classifier'))}.",
        )
        add_inner("classifier", "classifier", recipe.classifier)
    return keys


def setting_labels(recipe: Recipe, registry: Registry) -> dict[str, str]:
    """Kept with results, which must read the same when a plugin is gone."""
    return {key: label for key, (label, _) in tunable(recipe, registry, classes=True).items()}


def setting_name(key: str, labels: Mapping[str, str]) -> str:
    return labels.get(key) or key.rpartition(".")[2]


def setting_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(setting_text, value))
    if isinstance(value, bool | None):
        return str(value).lower()
    return show(value) if isinstance(value, float) else str(value)


def settings_text(options: Mapping[str, Any], labels: Mapping[str, str]) -> str:
    named = (
        (setting_name(key, labels), "auto" if value is None else setting_text(value)) for key, value in options.items()
    )
    return ", ".join(f"{name[:1].lower()}{name[1:]} {text}" for name, text in named)
