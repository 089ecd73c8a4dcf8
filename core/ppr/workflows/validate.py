"""Measure one recipe on rows it has not seen."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from math import ceil
from statistics import median_low

import numpy as np
import polars as pl

from ppr.arrays import Floats
from ppr.errors import Cancelled, PPRError
from ppr.pipeline import Recipe, Trained, check_recipe
from ppr.plugin.registry import Registry
from ppr.selection import Plan, Predictions, SizeCurve, Validation
from ppr.selection.fold import Fold, Yardstick
from ppr.selection.parallel import run_jobs
from ppr.selection.splits import Split
from ppr.selection.study import Study
from ppr.task import Task

UPDATES = 20  # half-filled results in each stage, at most
FIRST_STAGE = 0.6  # of the progress bar, when error by size follows
SURE_SIZES = 8  # a limit up to this is cheap, so it is reached even when further terms do not help
FEWEST_SIZES = 3  # fewer cannot show whether the error still falls


@dataclass(frozen=True)
class _Scored:
    predictions: Predictions
    model: Trained
    by_size: Floats  # the training and the held-out error at the sizes that the fit reached by itself


def validate(
    frame: pl.DataFrame,
    recipe: Recipe,
    plan: Plan,
    registry: Registry,
    task: Task | None = None,
    test: pl.DataFrame | None = None,
) -> Validation:
    """Score the recipe as it stands; and PPR at each size, for as long as more terms help.

    With `test`, all of `frame` trains and that table is scored. Stop returns the folds that are done.
    """
    task = task or Task()
    study = Study.of(frame, recipe, plan, test, registry, task)
    splits = study.design.splits
    by_size = hasattr(check_recipe(study.recipe, registry), "every_size") and plan.max_terms > 0
    share = FIRST_STAGE if by_size else 1.0
    sizes = _Sizes(study.recipe, study.yardstick, _size_metric(study), registry)

    result = None
    task.progress(0.0, f"Validating: 0 of {len(splits)} folds")
    for done in _gather(partial(_score, sizes, plan.max_terms * by_size), splits, task):
        result = Validation(
            recipe=study.recipe,
            plan=study.plan,
            description=study.design.description,
            metric=study.metric,
            n_folds=len(splits),
            predictions=Predictions.join([fold.predictions for fold in done]),
            models=tuple(fold.model for fold in done),
            on_test_table=test is not None,
            notes=study.notes,
        )
        task.progress(share * len(done) / len(splits), f"Validating: {len(done)} of {len(splits)} folds")
        task.partial(result)
    if result is None:
        raise Cancelled
    if by_size and not task.cancelled:
        for curve in _curves(sizes, done, study, task):
            result = replace(result, curve=curve)
            task.partial(result)
    return replace(result, stopped=task.cancelled)


def _size_metric(study: Study) -> str:
    """A fold of one class has no AUC, a small one no R squared worth plotting, and a threshold may yet be moved."""
    if study.plan.metric == "auto" and study.metric == "expected_cost":
        return "log_loss"
    return {"auc": "log_loss", "r2": "rmse"}.get(study.metric, study.metric)


@dataclass(frozen=True)
class _Sizes:
    """Measures one fold's errors at every number of terms."""

    recipe: Recipe
    yardstick: Yardstick
    metric: str
    registry: Registry

    def of(self, fold: Fold, trained: Trained, most: int) -> Floats:
        return fold.errors_by_size(trained, most, self.metric, self.recipe.decision)

    def up_to(self, most: int, known: tuple[Split, Floats], task: Task) -> Floats:
        """The errors that are known, if they reach so far. Otherwise the fold grows a longer path."""
        split, errors = known
        if errors.shape[1] >= most:
            return errors
        fold = Fold(split, self.yardstick, self.registry, task)
        longer = self.recipe.with_options({"n_terms": "auto", "max_terms": most, "every_size": True})
        return self.of(fold, fold.train(longer), most)


def _score(sizes: _Sizes, most: int, split: Split, task: Task) -> _Scored:
    fold = Fold(split, sizes.yardstick, sizes.registry, task)
    trained = fold.train(sizes.recipe)
    settled = {size.n_terms for size in trained.path.sizes if not size.hasty} if trained.path else set()
    reached = next(n_terms for n_terms in count() if n_terms == most or n_terms + 1 not in settled)
    return _Scored(fold.predict(trained), trained.slim(), sizes.of(fold, trained, reached))


def _curves(sizes: _Sizes, folds: Sequence[_Scored], study: Study, task: Task) -> Iterator[SizeCurve]:
    """The curve as it fills in. It starts from the paths that the folds have, and grows while its end is its best."""
    splits, limit = study.design.splits, study.plan.max_terms
    chosen = median_low(fold.model.path.chosen.n_terms if fold.model.path else 0 for fold in folds)
    errors, curve = [fold.by_size for fold in folds], None
    # A fold whose path is too short must be fitted again, so ask for little more than all of them have.
    most = max(chosen + 1, min(own.shape[1] for own in errors), FEWEST_SIZES)
    most = limit if limit <= SURE_SIZES else min(most, limit)
    while True:
        filling = curve is None  # a longer curve is shown only when it is whole
        for done in _gather(partial(sizes.up_to, most), list(zip(splits, errors, strict=True)), task):
            text = f"Error by number of terms, up to {most}: {len(done)} of {len(splits)} folds"
            task.progress(FIRST_STAGE + (1 - FIRST_STAGE) * len(done) / len(splits), text)
            if filling or len(done) == len(splits):
                training, held_out = np.stack([own[:, :most] for own in done], axis=1)
                curve = SizeCurve(sizes.metric, training, held_out, study.plan.repeats)
                yield curve
        if task.cancelled or curve is None or most == limit or not curve.still_falling:
            return
        errors, most = done, min(most + max(most // 2, 2), limit)


def _gather[S, R](work: Callable[[S, Task], R], splits: Sequence[S], task: Task) -> Iterator[list[R]]:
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
