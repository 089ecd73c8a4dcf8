"""Grids of settings to try."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from ppr.errors import InputError
from ppr.figures import show
from ppr.pipeline import Recipe
from ppr.plugin.options import describe_options, validate_options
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


def setting_name(key: str) -> str:
    return key.rpartition(".")[2]


def setting_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(setting_text, value))
    if isinstance(value, bool | None):
        return str(value).lower()
    return show(value) if isinstance(value, float) else str(value)


def settings_text(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{setting_name(key)} {setting_text(value)}" for key, value in options.items())
