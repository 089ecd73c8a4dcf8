"""Measure one recipe on rows it has not seen."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from math import ceil
from typing import TypeVar

import numpy as np
import polars as pl

from ppr.arrays import Floats
from ppr.errors import Cancelled, PPRError
from ppr.pipeline import Recipe, Trained, check_recipe
from ppr.plugin.registry import Registry
from ppr.selection import Plan, Predictions, SizeCurve, Validation
from ppr.selection.fold import Fold
from ppr.selection.parallel import run_jobs
from ppr.selection.splits import Split
from ppr.selection.study import Study
from ppr.task import Task

R = TypeVar("R")

UPDATES = 20  # half-filled results in each stage, at most
FIRST_STAGE = 0.2  # of the progress bar, when error by size follows


def validate(
    frame: pl.DataFrame,
    recipe: Recipe,
    plan: Plan,
    registry: Registry,
    task: Task | None = None,
    test: pl.DataFrame | None = None,
) -> Validation:
    """Score the recipe as it stands; then, for PPR, grow one path in each fold for the error at every size.

    With `test`, all of `frame` trains and that table is scored. Stop returns the folds that are done.
    """
    task = task or Task()
    study = Study.of(frame, recipe, plan, test, task)
    recipe, splits, result = study.recipe, study.design.splits, None
    learner = check_recipe(recipe, registry)
    by_size = plan.max_terms > 0 and hasattr(learner, "every_size")
    share = FIRST_STAGE if by_size else 1.0

    task.progress(0.0, f"Validating: 0 of {len(splits)} folds")
    for done in _gather(partial(_score, recipe, registry), splits, task):
        held, models = zip(*done, strict=True)
        described = study.design.description, study.metric, len(splits)
        result = Validation(recipe, plan, *described, Predictions.join(held), models, on_test_table=test is not None)
        task.progress(share * len(done) / len(splits), f"Validating: {len(done)} of {len(splits)} folds")
        task.partial(result)
    if result is None:
        raise Cancelled
    if by_size and not task.cancelled:
        task.progress(share, f"Error by number of terms: 0 of {len(splits)} folds")
        # A fold of one class has no AUC, and a small one no R squared worth plotting.
        metric = {"auc": "log_loss", "r2": "rmse"}.get(study.metric, study.metric)
        for errors in _gather(partial(_by_size, recipe, plan.max_terms, metric, registry), splits, task):
            training, held_out = np.stack(errors, axis=1)
            result = replace(result, curve=SizeCurve(metric, training, held_out, plan.repeats))
            text = f"Error by number of terms: {len(errors)} of {len(splits)} folds"
            task.progress(share + (1 - share) * len(errors) / len(splits), text)
            task.partial(result)
    return replace(result, stopped=task.cancelled)


def _gather(work: Callable[[Split, Task], R], splits: Sequence[Split], task: Task) -> Iterator[list[R]]:
    """The results so far, in the order of the folds. A fold that fails ends the run."""
    done: dict[int, R] = {}
    every = ceil(len(splits) / UPDATES)
    with closing(run_jobs(((k, partial(work, split)) for k, split in enumerate(splits)), task)) as results:
        for k, result in results:
            if isinstance(result, PPRError):
                raise type(result)(f"With some rows held out: {result}") from result
            done[k] = result
            if len(done) % every == 0:
                yield [done[k] for k in sorted(done)]
    if len(done) % every:
        yield [done[k] for k in sorted(done)]


def _score(recipe: Recipe, registry: Registry, split: Split, task: Task) -> tuple[Predictions, Trained]:
    fold = Fold(split, registry, task)
    trained = fold.train(recipe)
    return fold.predict(trained), trained.slim()


def _by_size(recipe: Recipe, most: int, metric: str, registry: Registry, split: Split, task: Task) -> Floats:
    return Fold(split, registry, task).errors_by_size(recipe, most, metric)
