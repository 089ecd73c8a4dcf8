"""Try a grid of settings on the same folds."""

from dataclasses import replace
from functools import partial

import polars as pl

from ppr.errors import Cancelled, InputError, PPRError
from ppr.pipeline import Recipe, check_recipe, encode, prepare
from ppr.plugin.patience import stoppable
from ppr.plugin.registry import Registry
from ppr.selection import Plan, Predictions, Trial, Tuning
from ppr.selection.fold import Fold, Yardstick
from ppr.selection.grid import Grid, expand, setting_labels, settings_text
from ppr.selection.parallel import run_on_folds
from ppr.selection.splits import Split
from ppr.selection.study import Study
from ppr.task import Task


def default_grid(frame: pl.DataFrame, recipe: Recipe, registry: Registry) -> Grid:
    """The grid that the learner suggests for this table; empty if it has nothing to tune."""
    used, _, roles = prepare(frame, recipe.roles)
    learner = check_recipe(replace(recipe, roles=roles), registry)
    return learner.grid(encode(used, roles)[1]) if hasattr(learner, "grid") else {}


def tune(
    frame: pl.DataFrame,
    recipe: Recipe,
    grid: Grid | None,
    plan: Plan,
    registry: Registry,
    task: Task | None = None,
    test: pl.DataFrame | None = None,
) -> Tuning:
    """Score every combination of `grid`, or of the learner's default grid.

    Its keys are the learner's fields, `smoother_options.FIELD`, `classifier` or `classifier_options.FIELD`; its
    values may be text as typed. A combination that fails does not stop the others. Stop returns those that are done.
    """
    task = task or Task()
    study = Study.of(frame, recipe, plan, test, registry, task)
    recipe = study.recipe
    check_recipe(recipe, registry)
    if not (grid := grid or stoppable(partial(default_grid, frame, recipe, registry), task)):
        raise InputError(f"{registry.title('learner', recipe.learner)} has no default grid. Give the values to try.")
    trials = [Trial(options) for options in expand(grid, recipe, registry)]
    labels = setting_labels(recipe, registry)
    result = Tuning(
        recipe, study.plan, study.design.description, study.metric, tuple(trials), labels, notes=study.notes
    )
    task.partial(result)

    works = [partial(_predict, recipe.with_options(trial.options), study.yardstick, registry) for trial in trials]
    names = [f"Trying {settings_text(trial.options, result.labels)}" for trial in trials]
    for k, folds in run_on_folds(works, study.design.splits, names, task):
        if isinstance(folds, PPRError):
            trials[k] = replace(trials[k], error=str(folds))
        else:
            trials[k] = replace(trials[k], score=Predictions.join(folds).score(recipe.decision))
        result = replace(result, trials=tuple(trials))
        task.partial(result)
    if result.best is None:
        raise Cancelled if task.cancelled else InputError(f"Every setting failed. {trials[0].error}")
    return replace(result, stopped=task.cancelled)


def _predict(recipe: Recipe, yardstick: Yardstick, registry: Registry, split: Split, task: Task) -> Predictions:
    fold = Fold(split, yardstick, registry, task)
    return fold.predict(fold.train(recipe))
