"""Monotone effects: what can honour them, and what they mean for classes."""

from typing import Any

import numpy as np

from ppr.arrays import Floats, Ints, State
from ppr.data import Category, Encoder
from ppr.data.wording import quote
from ppr.errors import InputError
from ppr.pipeline.fitting import backfits
from ppr.pipeline.recipe import Recipe
from ppr.plugin import Problem
from ppr.plugin.registry import Registry


def check_constraints(recipe: Recipe, learner: Any, registry: Registry) -> None:
    if not recipe.roles.monotone:
        return
    if len(recipe.roles.targets) > 1:
        raise InputError("Effects can be kept rising or falling for one target only.")
    if backfits(learner, registry):
        raise InputError(
            "Backfitting cannot keep an effect rising or falling. Choose the joint solver with the spline smoother."
        )
    if not getattr(learner, "takes_monotone", False):
        able = [n for n in registry.names("learner") if getattr(registry.get("learner", n), "takes_monotone", False)]
        raise InputError(
            f"{registry.title('learner', recipe.learner)} cannot keep an effect rising or falling. "
            f"Remove the constraints, or choose one of {', '.join(able)}."
        )


def signs_for(problem: Problem, recipe: Recipe, shares: Floats) -> Ints | None:
    """The user's signs are about the positive class, and a learner's are about the second."""
    if problem.monotone is None or not problem.classes:
        return problem.monotone
    if len(problem.outputs) > 2:
        raise InputError(
            "Effects can be kept rising or falling for a number or for two classes, "
            f"but the target has {len(problem.outputs)} classes."
        )
    second = recipe.decision.positive_class(problem.outputs, shares) == problem.outputs[1]
    return problem.monotone if second else -problem.monotone


def check_calibration(classifier: Any, calibration: State) -> None:
    """A classifier that turns the order of some scores round would undo the constraints."""
    second = 1 / (1 + np.exp(-np.linspace(-15, 15, 601)))
    chances = classifier.probabilities(calibration, np.column_stack([1 - second, second]))[:, 1]
    if (np.diff(chances) < -1e-12).any():
        raise InputError(
            f"The classifier {classifier.name!r} does not keep the order of the scores, so effects would not stay "
            "rising or falling. Choose the classifier calibrated."
        )


def constraint_notes(encoder: Encoder, recipe: Recipe, shares: Floats) -> list[str]:
    """Each constraint in words, so that a sign the wrong way round is seen."""
    subject = "The prediction"
    if encoder.classes:
        subject = f"The chance of {quote(recipe.decision.positive_class(encoder.outputs, shares))}"
    notes = []
    for predictor in encoder.predictors:
        if sign := recipe.roles.monotone.get(predictor.name):
            change = "rises"
            if isinstance(predictor, Category) and predictor.levels:
                change = f"goes from {quote(predictor.levels[0])} to {quote(predictor.levels[-1])}"
            notes.append(f"{subject} never {'falls' if sign > 0 else 'rises'} as {quote(predictor.name)} {change}.")
    return notes
