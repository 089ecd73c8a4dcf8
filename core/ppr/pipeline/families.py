"""The family that a fit uses, and the bounds within which it predicts."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ppr.arrays import Floats
from ppr.data import Encoder, Number
from ppr.errors import InputError
from ppr.family import Family
from ppr.pipeline.family_choice import choose_family
from ppr.pipeline.fitting import as_rates, backfits, takes_family
from ppr.pipeline.recipe import Recipe
from ppr.plugin import Problem
from ppr.plugin.registry import Registry
from ppr.task import Task

LEAST_SQUARES = ("auto", "gaussian")  # the families that every learner and every task accepts
HEADROOM = 1.5  # times the largest response; the mean of a new row is very seldom above that


@dataclass(frozen=True)
class SettledFamily:
    family: Family
    options: dict[str, Any] = field(default_factory=dict)
    reason: str = ""  # why "auto" chose it
    notes: tuple[str, ...] = ()


def check_family(recipe: Recipe, learner: Any, registry: Registry) -> None:
    """Refuse a family that does not suit the task, the exposure or the learner."""
    name = recipe.family
    if name == "auto":
        if recipe.family_options:
            raise InputError(f"The option {next(iter(recipe.family_options))!r} needs a family, and none is chosen.")
        return
    family = registry.create("family", name, recipe.family_options)
    if recipe.roles.task == "classification":
        if name not in (*LEAST_SQUARES, "multinomial"):
            raise InputError(f"The family {name} is for numbers, but the target holds classes. Choose the family auto.")
        return
    if family.link == "softmax":
        raise InputError(f"The family {name} is for classes, but the target holds numbers. Choose the family auto.")
    if backfits(learner, registry):
        if name not in LEAST_SQUARES:
            raise InputError(
                f"Backfitting is least squares, so it cannot fit the family {name}. "
                "Choose the joint solver with the spline smoother, or the family auto."
            )
    elif recipe.roles.exposure is not None and family.link != "log":
        raise InputError(
            f"An exposure multiplies the prediction, so it needs a family with a log link, and {name} has none. "
            "Choose auto, poisson, gamma or tweedie."
        )
    elif family.metric == "pinball" and not takes_family(learner, registry):
        raise InputError(f"{registry.title('learner', recipe.learner)} predicts the mean, and cannot fit a quantile.")


def settle_family(problem: Problem, recipe: Recipe, registry: Registry, task: Task | None = None) -> SettledFamily:
    """The recipe's family, with "auto" replaced by a choice."""
    if problem.classes:
        return SettledFamily(problem.family)
    learner = registry.create("learner", recipe.learner, recipe.options)
    least_squares = f"{registry.title('learner', recipe.learner)} fits by least squares"
    name, reason = recipe.family, ""
    if name == "auto":
        if backfits(learner, registry):
            name, reason = "gaussian", "Backfitting is always least squares."
        elif set(recipe.roles.targets) & set(recipe.roles.transforms):
            name, reason = "gaussian", "The target is already transformed, so it is fitted by least squares."
        elif problem.offset is None and not takes_family(learner, registry):
            name, reason = "gaussian", f"{least_squares}."
        else:
            if problem.offset is not None and problem.y.min() < 0:
                raise InputError(f"With an exposure the target cannot be negative, but it has {problem.y.min():g}.")
            choice = choose_family(problem, registry, task)
            name, reason = choice.name, choice.reason
    family = registry.create("family", name, recipe.family_options)
    family.check(problem.y)
    notes = []
    if name != "gaussian" and not takes_family(learner, registry):
        rates = "" if problem.offset is None else ", to rates weighted by their exposure"
        notes.append(f"{least_squares}{rates}, whatever the family.")
    return SettledFamily(family, dict(recipe.family_options), reason, tuple(notes))


def find_bounds(encoder: Encoder, problem: Problem) -> tuple[Floats | None, Floats | None]:
    """The least and the most that each response can be. One that was never negative is taken to be unable to be."""
    if problem.classes:
        return None, None
    logged = np.array([isinstance(target, Number) and target.transform == "log" for target in encoder.targets])
    lower = np.maximum(np.where((problem.y.min(axis=0) >= 0) & ~logged, 0.0, -np.inf), problem.family.lower)
    upper = np.full(len(lower), float(problem.family.upper))
    return (lower if np.isfinite(lower).any() else None), (upper if np.isfinite(upper).any() else None)


def find_ceiling(problem: Problem) -> Floats:
    """Under a log link effects multiply, so a row that is high on several at once could get a wild prediction."""
    return np.minimum(HEADROOM * as_rates(problem).y.max(axis=0), problem.family.upper)
