"""Fit the learner of a recipe, and calibrate its scores."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
import polars as pl

from ppr.data import Encoder, row_notes
from ppr.errors import InputError
from ppr.pipeline.copies import merge_copies
from ppr.pipeline.encoding import encode, prepare
from ppr.pipeline.fitting import fit_learner
from ppr.pipeline.held_out import HeldOut, find_held_out
from ppr.pipeline.recipe import Recipe
from ppr.pipeline.trained import Trained
from ppr.plugin import Context, Problem, subset
from ppr.plugin.patience import stoppable
from ppr.plugin.registry import Registry
from ppr.task import Task

SAMPLE_ROWS = 500
FEW_ROWS = 100
Need = Literal["intervals", "predictions", "scores"]


def train(frame: pl.DataFrame, recipe: Recipe, registry: Registry, task: Task | None = None) -> Trained:
    """Fit on the usable rows of a whole table. `task.partial` gets the `Encoder`, then what the learner sends."""
    task = task or Task()
    task.progress(None, "Preparing the table")
    used, _, roles = prepare(frame, recipe.roles)
    recipe = replace(recipe, roles=roles)
    check_recipe(recipe, registry)
    encoder, problem = stoppable(lambda: encode(used, roles), task)
    recipe.decision.check(encoder.outputs if encoder.classes else ())
    task.partial(encoder)
    trained = train_encoded(encoder, problem, recipe, registry, task)
    left_out = row_notes(frame, roles) if used.height < frame.height else []
    return replace(trained, notes=(*left_out, *encoder.notes(), *trained.notes))


def learners_for(task_name: str, registry: Registry) -> list[str]:
    """The learners that can do "regression" or "classification", PPR first and the baseline last."""
    names = registry.names("learner")
    suited = [name for name in names if task_name in getattr(registry.get("learner", name), "tasks", (task_name,))]
    return sorted(suited, key=lambda name: (name == "baseline") - (name == "ppr"))


def check_recipe(recipe: Recipe, registry: Registry) -> Any:
    """Refuse an unknown or unsuited plugin, or a bad option, before any work is done. Returns the learner."""
    learner, task_name = registry.create("learner", recipe.learner, recipe.options), recipe.roles.task
    if task_name not in getattr(learner, "tasks", (task_name,)):
        title, others = registry.title("learner", recipe.learner), ", ".join(learners_for(task_name, registry))
        raise InputError(f"{title} cannot do {task_name}. Choose one of {others}.")
    if task_name == "classification" and getattr(learner, "gives_scores", False):
        registry.create("classifier", recipe.classifier, recipe.classifier_options)
    return learner


def train_encoded(
    encoder: Encoder, problem: Problem, recipe: Recipe, registry: Registry, task: Task, need: Need = "intervals"
) -> Trained:
    """Fit on encoded rows. Out-of-sample outputs can cost several more fits, so they are found only if needed.

    "predictions" does without intervals. "scores" also does without the classifier, and leaves class scores raw.
    """
    if problem.classes and len(problem.outputs) < 2:
        raise InputError(f"There is only one class to learn from, {problem.outputs[0]!r}. Two or more are needed.")
    if not problem.x.shape[1]:
        raise InputError("The predictors hold no values to learn from.")
    learner, context = check_recipe(recipe, registry), Context(recipe.seed, task, registry)
    method = registry.title("learner", recipe.learner)
    task.progress(None, f"Fitting {method}")
    n_rows, problem = len(problem.w), _in_order(merge_copies(problem))
    copies = n_rows - len(problem.w)
    notes = (f"Rows that are exact copies of another ({copies:,}) add to its weight.",) if copies else ()
    state = fit_learner(learner, problem, context)
    scores = need != "scores" and problem.classes and getattr(learner, "gives_scores", False)
    wanted = scores or (need == "intervals" and not problem.classes)
    held_out = find_held_out(learner, state, problem, context) if wanted else None
    shares = problem.w @ problem.y / problem.w.sum() if problem.classes else np.zeros(0)
    trained = Trained(recipe, encoder, state, method, n_rows, shares, held_out, notes=notes)
    if trained.path is not None and trained.path.members > 1:
        trained = replace(trained, sample=problem.x[trained.path.held_out_rows[:SAMPLE_ROWS]])
    if not scores:
        return trained
    if held_out is None:  # a handful of rows, none of which can be spared
        held_out = HeldOut(np.arange(len(problem.w)), learner.predict(state, problem.x), problem.y, problem.w)
    return trained.calibrated(held_out, registry)


def _in_order(problem: Problem) -> Problem:
    """Few rows pin a model down so loosely that rounding can show, so they are always summed in the same order."""
    if len(problem.w) > FEW_ROWS:
        return problem
    return subset(problem, np.lexsort([problem.w, *problem.y.T, *problem.x.T]))
