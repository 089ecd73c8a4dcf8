"""Fit the learner of a recipe, and calibrate its scores."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
import polars as pl

from ppr.arrays import Ints
from ppr.data import Encoder, row_notes
from ppr.errors import InputError
from ppr.pipeline.constraints import check_constraints, constraint_notes, signs_for
from ppr.pipeline.copies import merge_copies
from ppr.pipeline.counts import repeat_counted
from ppr.pipeline.encoding import encode, select
from ppr.pipeline.families import check_family, find_bounds, find_ceiling, settle_family
from ppr.pipeline.fitting import fit_learner, takes_family
from ppr.pipeline.held_out import HeldOut, find_held_out
from ppr.pipeline.recipe import Recipe
from ppr.pipeline.settling import settle_roles
from ppr.pipeline.strays import find_strays
from ppr.pipeline.trained import Trained
from ppr.pipeline.trend import find_trends, trend_notes
from ppr.pipeline.unusual import describe_influential, describe_strays, unusual_notes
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
    settled = stoppable(lambda: settle_roles(frame, recipe.roles), task)
    roles = settled.roles
    used, rows = select(frame, roles)
    recipe = replace(recipe, roles=roles)
    check_recipe(recipe, registry)
    encoder, problem = stoppable(lambda: encode(used, roles), task)
    recipe.decision.check(encoder.outputs if encoder.classes else ())
    task.partial(encoder)
    notes = [*settled.notes, *(row_notes(frame, roles) if used.height < frame.height else []), *encoder.notes()]
    if roles.count is not None:
        repeats = repeat_counted(used, roles)
        rows = rows[repeats.rows]
        notes.append(repeats.note)
    trained = train_encoded(encoder, problem, recipe, registry, task, rows=rows)
    return replace(trained, notes=(*notes, *trained.notes))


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
    check_family(recipe, learner, registry)
    check_constraints(recipe, learner, registry)
    return learner


def train_encoded(
    encoder: Encoder,
    problem: Problem,
    recipe: Recipe,
    registry: Registry,
    task: Task,
    need: Need = "intervals",
    rows: Ints | None = None,
) -> Trained:
    """Fit on encoded rows. Out-of-sample outputs can cost several more fits, so they are found only if needed.

    "predictions" does without intervals. "scores" also does without the classifier, and leaves class scores raw.
    `rows` are the rows' positions in the user's table, by which unusual ones are named.
    """
    if problem.classes and len(problem.outputs) < 2:
        raise InputError(f"There is only one class to learn from, {problem.outputs[0]!r}. Two or more are needed.")
    if not problem.x.shape[1]:
        raise InputError("The predictors hold no values to learn from.")
    learner, context = check_recipe(recipe, registry), Context(recipe.seed, task, registry)
    method = registry.title("learner", recipe.learner)
    task.progress(None, f"Fitting {method}")
    rows = np.arange(len(problem.w)) if rows is None else rows
    shares = problem.w @ problem.y / problem.w.sum() if problem.classes else np.zeros(0)

    strays = np.zeros(0, int) if recipe.roles.keep_strays else find_strays(problem, context)
    unusual = describe_strays(encoder, problem, strays, rows)
    if len(strays):
        kept = np.delete(np.arange(len(rows)), strays)
        problem, rows = subset(problem, kept), rows[kept]
    family = settle_family(problem, recipe, registry, task)
    whole = replace(problem, family=family.family, monotone=signs_for(problem, recipe, shares))
    problem = _in_order(whole if recipe.roles.count else merge_copies(whole))

    state = fit_learner(learner, problem, context)
    unusual += describe_influential(state.get("path"), problem, whole, rows)
    notes = [*family.notes, *constraint_notes(encoder, recipe, shares), *unusual_notes(unusual)]
    if copies := len(whole.w) - len(problem.w):
        notes.append(f"Rows that are exact copies of another ({copies:,}) add to its weight.")
    lower, upper = find_bounds(encoder, problem)
    trained = Trained(
        recipe,
        encoder,
        state,
        method,
        len(whole.w),
        shares,
        notes=tuple(notes),
        family=family.family.name,
        family_options=family.options,
        link=family.family.link,
        family_reason=family.reason,
        lower=lower,
        upper=upper,
        unusual=unusual,
    )
    if trends := find_trends(encoder, problem, lambda x: trained.outputs_at(x, registry)):
        trained = replace(trained, trends=trends, notes=(*notes, *trend_notes(trends, encoder)))
    multiplies = trained.link == "log" and takes_family(learner, registry)
    if multiplies and not any(trend.slopes for trend in trends):
        trained = replace(trained, upper=find_ceiling(problem))
    if trained.path is not None and trained.path.members > 1:
        trained = replace(trained, sample=problem.x[trained.path.held_out_rows[:SAMPLE_ROWS]])

    scores = need != "scores" and problem.classes and getattr(learner, "gives_scores", False)
    wanted = scores or (need == "intervals" and not problem.classes)
    held_out = find_held_out(learner, state, problem, context) if wanted else None
    trained = replace(trained, held_out=held_out and replace(held_out, outputs=trained.bounded(held_out.outputs)))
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
