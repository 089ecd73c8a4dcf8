"""A model reduced to the plain numbers from which both exports are written."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from ppr.data import Category, Number, as_numbers
from ppr.data.formulas import Column, Constant, Formula, formulas_for
from ppr.data.read.missing import ANYWHERE
from ppr.data.read.units import MINUTES_FIRST
from ppr.errors import InputError
from ppr.pipeline import Trained
from ppr.report.export.learners import LEARNERS, Plain, describe_learner, nonzero

CLASSIFIERS = ("calibrated", "largest_score")
TRUTHS = {"true": 1, "false": 0}
LOOSE_TRUTHS = TRUTHS | {"yes": 1, "no": 0, "t": 1, "f": 0, "y": 1, "n": 0}  # in a column of true and false


def can_export(trained: Trained) -> bool:
    return not _obstacle(trained)


def describe_scorer(trained: Trained, missing: Sequence[str], units: Mapping[str, str]) -> Plain:
    """`missing` and `units` are those of the options that the training file was read with."""
    if obstacle := _obstacle(trained):
        raise InputError(obstacle)
    encoder = trained.encoder
    predictors = [_number(p) if isinstance(p, Number) else _category(p, missing) for p in encoder.predictors]
    wanted = [*(p["name"] for p in predictors if not p.get("text")), *filter(None, [encoder.exposure])]
    derived = formulas_for(encoder.derived, wanted)
    types = {**encoder.sources, **{p.name: p.type for p in encoder.predictors}}
    responses = [target for target in encoder.targets if isinstance(target, Number)]
    codes = as_numbers(pl.Series([code.replace(",", ".") for code in missing], dtype=pl.String))
    return {
        "types": {name: types.get(name, "number") for name in encoder.inputs},
        "minutes_first": [name for name in encoder.inputs if units.get(name) == MINUTES_FIRST],
        "gaps": list(dict.fromkeys([*missing, *ANYWHERE])),
        "codes": codes[np.isfinite(codes)].tolist(),
        "derived": {name: _formula(formula) for name, formula in derived.items()},
        "predictors": predictors,
        "trends": [asdict(trend) for trend in trained.trends],
        "learner": describe_learner(trained),
        "exposure": encoder.exposure,
        "responses": [_response(trained, response, k) for k, response in enumerate(responses)],
        "classes": _classes(trained) if trained.classes else None,
    }


def _obstacle(trained: Trained) -> str:
    recipe = trained.recipe
    if trained.path is None and recipe.learner not in LEARNERS:
        return f"The learner {recipe.learner!r} is a plugin, whose code cannot be exported. Every built-in one can."
    if trained.calibration is not None and recipe.classifier not in CLASSIFIERS:
        return (
            f"The classifier {recipe.classifier!r} is a plugin, whose code cannot be exported. "
            f"Fit with {' or '.join(CLASSIFIERS)} instead."
        )
    return ""


def _formula(formula: Formula) -> list[Any]:
    if isinstance(formula, Column):
        return ["column", formula.name]
    if isinstance(formula, Constant):
        return ["constant", formula.value]
    return [formula.name, *map(_formula, formula.arguments)]


def _number(number: Number) -> Plain:
    calendar = asdict(number.calendar) if number.calendar else None
    return {
        "name": number.name,
        "transform": number.transform,
        "fill": number.fill,
        "gaps": number.gaps,
        "calendar": calendar,
    }


def _category(category: Category, missing: Sequence[str]) -> Plain:
    """Each cell leads to a slot, and each of `features` gives its value for the slots where that is not zero."""
    known = category.levels + category.pooled
    slots: dict[Any, int] = {level: min(k, len(category.levels)) for k, level in enumerate(known)}
    gap = int(category.codes(pl.Series([None], dtype=pl.String))[0])
    respelled = {short: slots[level] for short, level in category.respelled.items()}
    values = None if category.type == "text" else _level_values(category, known)
    if values is None:
        slots |= {short: slots[level] for short, level in category.unpadded.items()}
        slots |= dict.fromkeys(missing, gap)
    else:
        slots = dict(zip(values, slots.values(), strict=True))
    return {
        "name": category.name,
        "text": values is None,
        "slots": slots,
        "respelled": respelled,
        "missing": gap,
        "unseen": len(category.slots),
        "features": [nonzero(values) for values in category.coding.T],
    }


def _level_values(category: Category, levels: tuple[str, ...]) -> list[float] | None:
    """Numbers, dates and the like have many spellings, so they are matched by value, unless that confuses two."""
    if category.type == "boolean":
        return [float(level == "true") for level in levels]
    reader = Number.of_values(category.name, np.zeros(0), category.type)
    values = reader.raw(pl.Series(levels, dtype=pl.String))
    return values.tolist() if (np.abs(values) < 2.0**53).all() else None


def _response(trained: Trained, response: Number, k: int) -> Plain:
    lower, upper = (
        None if ends is None or np.isinf(ends[k]) else float(ends[k]) for ends in (trained.lower, trained.upper)
    )
    column = "prediction" if len(trained.encoder.targets) == 1 else f"prediction_{response.name}"
    return {"column": column, "lower": lower, "upper": upper, "transform": response.transform}


def _classes(trained: Trained) -> Plain:
    decision, classes = trained.recipe.decision, trained.classes
    return {
        "labels": list(trained.encoder.classes),
        "columns": [f"probability_{name}" for name in classes],
        "classifier": None if trained.calibration is None else trained.recipe.classifier,
        **{name: np.asarray(values).tolist() for name, values in (trained.calibration or {}).items()},
        "odds": (decision.odds(classes, trained.shares) if decision.priors else np.ones(len(classes))).tolist(),
        "costs": decision.cost_matrix(classes).tolist() if decision.costs else None,
        "positive": classes.index(trained.positive),
        "threshold": decision.threshold,
    }
