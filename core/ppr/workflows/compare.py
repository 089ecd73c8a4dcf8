"""Score several learners on the same folds, each tuned without the rows that score it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from time import perf_counter
from typing import Any

import polars as pl

from ppr.data.wording import listing
from ppr.errors import Cancelled, InputError, PPRError
from ppr.pipeline import Recipe, check_recipe, learners_for
from ppr.plugin.registry import Registry
from ppr.selection import Comparison, Plan, Predictions, Score, Standing
from ppr.selection.fold import Fold, Yardstick
from ppr.selection.grid import setting_labels
from ppr.selection.nested import Search, needs_search, searches
from ppr.selection.parallel import run_on_folds
from ppr.selection.splits import Split
from ppr.selection.study import Study
from ppr.task import Task


@dataclass(frozen=True)
class _Choice:
    """The settings for one fold, and that fold's share of the time spent on finding them."""

    options: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0.0


@dataclass(frozen=True)
class _Outcome:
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

    With `nested`, each learner's default grid is searched within the training rows. A learner that fails does not
    stop the others. Stop returns those that are done.
    """
    task = task or Task()
    # One family serves all, so it is settled as for a learner that can fit any.
    able = getattr(registry.get("learner", recipe.learner), "takes_family", False)
    study = Study.of(frame, recipe if able else _for(recipe, "baseline"), plan, test, registry, task)
    recipe = replace(recipe, roles=study.recipe.roles)
    names = list(dict.fromkeys(suitable_learners(recipe, registry) if learners is None else learners))
    if not names:
        raise InputError("Choose at least one method to compare.")
    recipes = [_for(recipe, name) for name in names]
    notes = (*study.notes, *_family_notes(study, names, registry))
    rows = [Standing(own, registry.title("learner", own.learner)) for own in recipes]
    result = Comparison(recipe, study.plan, study.design.description, study.metric, tuple(rows), notes=notes)
    task.partial(result)

    for k, folds in _outcomes(tuple(rows), study, nested, registry, task):
        if isinstance(folds, PPRError):
            rows[k] = replace(rows[k], error=str(folds))
        else:
            rows[k] = replace(_scored(rows[k], folds), labels=setting_labels(recipes[k], registry))
        result = replace(result, rows=_ranked(rows, study))
        task.partial(result)
    if not any(row.score for row in rows):
        raise Cancelled if task.cancelled else InputError(f"Every method failed. {rows[0].error}")
    return replace(result, stopped=task.cancelled)


def suitable_learners(recipe: Recipe, registry: Registry) -> list[str]:
    """Those that can fit the recipe's target, family and monotone effects. Its task must be settled."""

    def suits(name: str) -> bool:
        try:
            check_recipe(_for(recipe, name), registry)
        except InputError:
            return name == recipe.learner  # the user is told why it cannot
        return True

    return list(filter(suits, learners_for(recipe.roles.task, registry)))


def _for(recipe: Recipe, learner: str) -> Recipe:
    return recipe if learner == recipe.learner else replace(recipe, learner=learner, options={})


def _family_notes(study: Study, names: Sequence[str], registry: Registry) -> list[str]:
    """Also refuses a name that is no learner."""
    plain = [name for name in names if not getattr(registry.get("learner", name), "takes_family", False)]
    family = study.yardstick.family
    if not plain or family.name in ("gaussian", "multinomial"):
        return []
    titles = listing([registry.title("learner", name) for name in plain])
    return [f"{titles} can fit only by least squares, not by the {family.name} family's loss."]


def _outcomes(
    rows: Sequence[Standing], study: Study, nested: bool, registry: Registry, task: Task
) -> Iterator[tuple[int, list[_Outcome] | PPRError]]:
    """Each learner's position with its folds, as they finish. Those that need no search come first."""
    splits = study.design.splits
    searched = [k for k, row in enumerate(rows) if nested and needs_search(registry.get("learner", row.name))]
    direct = {k: [_Choice()] * len(splits) for k in range(len(rows)) if k not in searched}
    first = len(direct) / len(rows)
    second = (1 + first) / 2

    def score(choices: dict[int, list[_Choice]], task: Task) -> Iterator[tuple[int, list[_Outcome] | PPRError]]:
        order = sorted(choices)
        works = [partial(_run, rows[k].recipe, choices[k], study.yardstick, registry) for k in order]
        for i, folds in run_on_folds(works, list(enumerate(splits)), [rows[k].title for k in order], task):
            yield order[i], folds

    yield from score(direct, _stage(task, 0.0, first))
    if not searched or task.cancelled:
        return
    # Log loss tells settings apart with far fewer rows than a count of errors or their cost does.
    by_loss = study.plan.metric == "auto" and study.recipe.roles.task == "classification"
    yardstick = replace(study.yardstick, metric="log_loss") if by_loss else study.yardstick
    works = [partial(_search, rows[k].recipe, yardstick, registry) for k in searched]
    titles = [f"Tuning {rows[k].title}" for k in searched]
    tuned = {}
    for i, found in run_on_folds(works, searches(splits, study.recipe.seed), titles, _stage(task, first, second)):
        if isinstance(found, PPRError):
            yield searched[i], found
        else:
            tuned[searched[i]] = [choice for team in found for choice in team]
    yield from score(tuned, _stage(task, second, 1.0))


def _stage(task: Task, start: float, end: float) -> Task:
    """A task whose progress fills part of the bar."""
    return Task(lambda done, text: task.progress(start + (end - start) * (done or 0.0), text), parent=task)


def _search(recipe: Recipe, yardstick: Yardstick, registry: Registry, search: Search, task: Task) -> list[_Choice]:
    start = perf_counter()
    options = search.best(recipe, yardstick, registry, task)
    return [_Choice(options, (perf_counter() - start) / search.n_folds)] * search.n_folds


def _run(
    recipe: Recipe,
    choices: Sequence[_Choice],
    yardstick: Yardstick,
    registry: Registry,
    numbered: tuple[int, Split],
    task: Task,
) -> _Outcome:
    start = perf_counter()
    k, split = numbered
    fold = Fold(split, yardstick, registry, task)
    predictions = fold.predict(fold.train(recipe.with_options(choices[k].options)))
    return _Outcome(predictions, choices[k].options, choices[k].seconds + perf_counter() - start)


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
        beats = "baseline" in scores and _ranks_better(scores[name], scores["baseline"], study.design.overlap)
        ranked += [replace(row, margins=known, beats_chance=beats) for row in rows if row.name == name]
    return (*ranked, *sorted((row for row in rows if row.name not in scores), key=lambda row: bool(row.error)))


def _ranks_better(score: Score, baseline: Score, overlap: float) -> bool:
    if "auc" not in score.metrics or "auc" not in baseline.metrics:
        return False
    margin = score.margin("auc", overlap, baseline)
    return margin is not None and score.metrics["auc"] - max(baseline.metrics["auc"], 0.5) > margin
