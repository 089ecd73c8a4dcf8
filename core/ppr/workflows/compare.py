"""Score several learners on the same folds, each tuned inside every fold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import polars as pl

from ppr.errors import Cancelled, InputError, PPRError
from ppr.pipeline import Recipe, check_recipe, learners_for
from ppr.plugin.options import describe_options
from ppr.plugin.registry import Registry
from ppr.selection import Comparison, Plan, Predictions, Standing
from ppr.selection.fold import Fold
from ppr.selection.grid import expand, setting_labels
from ppr.selection.parallel import run_on_folds
from ppr.selection.splits import Split
from ppr.selection.study import Study
from ppr.task import Task


class _Outcome(NamedTuple):
    predictions: Predictions
    tuned: dict[str, Any]
    seconds: float


def compare(
    frame: pl.DataFrame,
    recipe: Recipe,
    learners: Sequence[str] | None,
    plan: Plan,
    registry: Registry,
    task: Task | None = None,
    test: pl.DataFrame | None = None,
    nested: bool = True,
) -> Comparison:
    """Compare `learners`, or all that suit the target. The recipe's options apply to its own learner, and stay fixed.

    With `nested`, each learner's default grid is searched inside each fold. A learner that fails does not stop the
    others. Stop returns those that are done.
    """
    task = task or Task()
    study = Study.of(frame, recipe, plan, test, task)
    recipe = study.recipe
    names = list(dict.fromkeys(learners_for(recipe.roles.task, registry) if learners is None else learners))
    if not names:
        raise InputError("Choose at least one method to compare.")
    for name in names:
        registry.get("learner", name)
    recipes = [recipe if name == recipe.learner else replace(recipe, learner=name, options={}) for name in names]
    rows = [Standing(own, registry.title("learner", own.learner)) for own in recipes]
    result = Comparison(recipe, plan, study.design.description, study.metric, tuple(rows))
    task.partial(result)

    # Log loss tells settings apart with far fewer rows than a count of errors does.
    by = "log_loss" if plan.metric == "auto" and recipe.roles.task == "classification" else study.metric
    works = [partial(_run, own, by if nested else None, registry) for own in recipes]
    for k, folds in run_on_folds(works, study.design.splits, [row.title for row in rows], task):
        if isinstance(folds, PPRError):
            rows[k] = replace(rows[k], error=str(folds))
        else:
            rows[k] = replace(_scored(rows[k], folds), labels=setting_labels(recipes[k], registry))
        result = replace(result, rows=_ranked(rows, study))
        task.partial(result)
    if not any(row.score for row in rows):
        raise Cancelled if task.cancelled else InputError(f"Every method failed. {rows[0].error}")
    return replace(result, stopped=task.cancelled)


def _run(recipe: Recipe, tune_by: str | None, registry: Registry, split: Split, task: Task) -> _Outcome:
    start, learner = perf_counter(), check_recipe(recipe, registry)
    fold, tuned = Fold(split, registry, task), {}
    if tune_by and hasattr(learner, "grid") and not getattr(learner, "tunes_itself", False):
        options = describe_options(registry.get("learner", recipe.learner))
        fixed = {option.name for option in options if getattr(learner, option.name) != option.default}
        grid = {key: values for key, values in learner.grid(fold.problem).items() if key not in fixed}
        tuned = fold.tune(recipe, expand(grid, recipe, registry), tune_by)
    return _Outcome(fold.predict(fold.train(recipe.with_options(tuned))), tuned, perf_counter() - start)


def _scored(row: Standing, folds: Sequence[_Outcome]) -> Standing:
    choices = [fold.tuned for fold in folds]
    tuned = max(choices, key=choices.count)
    score = Predictions.join([fold.predictions for fold in folds]).score(row.recipe.decision)
    seconds = sum(fold.seconds for fold in folds)
    return replace(row, recipe=row.recipe.with_options(tuned), score=score, tuned=tuned, seconds=seconds)


def _ranked(rows: Sequence[Standing], study: Study) -> tuple[Standing, ...]:
    """In order of merit, each with its margins against the others."""
    scores = {row.name: row.score for row in rows if row.score and study.metric in row.metrics}
    ranked = []
    for name in sorted(scores, key=lambda name: scores[name].loss(study.metric)):
        margins = {rival: scores[name].margin(study.metric, study.design.overlap, scores[rival]) for rival in scores}
        known = {rival: margin for rival, margin in margins.items() if margin is not None}
        ranked += [replace(row, margins=known) for row in rows if row.name == name]
    return (*ranked, *sorted((row for row in rows if row.name not in scores), key=lambda row: bool(row.error)))
