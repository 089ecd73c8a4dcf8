"""Choosing a method's settings for a fold, without looking at the rows that the fold holds out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from ppr.errors import Cancelled, InputError, PPRError
from ppr.pipeline import Decision, Recipe, check_recipe
from ppr.plugin.options import describe_options
from ppr.plugin.registry import Registry
from ppr.selection.cases import Cases
from ppr.selection.fold import Fold, Yardstick
from ppr.selection.grid import expand
from ppr.selection.metrics import METRICS
from ppr.selection.plan import Plan
from ppr.selection.predictions import Predictions
from ppr.selection.splits import Split, design
from ppr.task import Task

INNER_FOLDS = 3
INNER_FOLD_ROWS = 1200  # with more, a search holds out one part instead of each in turn
SEARCH_ROWS = 6000  # with more, a search uses this many of them
# Folds that share a search leave it fewer rows, so a small table has more searches. Each entry is the rows from which
# it applies, and the least share of one fold's training rows that a search must keep.
KEPT_SHARE = ((1500, 0.65), (200, 0.85), (0, 1.0))


class Search:
    """A validation within the rows that several folds all train on. One search so serves them all, and none leaks."""

    def __init__(self, splits: Sequence[Split], seed: int) -> None:
        self.n_folds = len(splits)
        rows = reduce(np.intersect1d, [split.training_rows for split in splits])
        self.splits = _inner_splits(splits[0].cases.take(rows), seed)

    def best(self, recipe: Recipe, yardstick: Yardstick, registry: Registry, task: Task) -> dict[str, Any]:
        """The best settings of the learner's own grid. No change, if the rows are too few to choose."""
        learner = check_recipe(recipe, registry)
        try:
            folds = [Fold(split, yardstick, registry, task) for split in self.splits]
        except InputError:
            return {}
        if not folds:
            return {}
        options = describe_options(registry.get("learner", recipe.learner))
        fixed = {option.name for option in options if getattr(learner, option.name) != option.default}
        grid = {key: values for key, values in learner.grid(folds[0].problem).items() if key not in fixed}
        trials = expand(grid, recipe, registry)
        if len(trials) == 1:
            return trials[0]
        metric, decision = yardstick.metric, recipe.decision
        if folds[0].problem.classes and getattr(learner, "gives_scores", False):
            metric, decision = "brier", Decision()  # squared error judges raw scores, and spares calibrating each
        losses = {}
        for k, trial in enumerate(trials):
            try:
                held = [fold.predict(fold.train(recipe.with_options(trial), "scores")) for fold in folds]
            except Cancelled:
                raise
            except PPRError:
                continue
            losses[k] = METRICS[metric].sign * np.nan_to_num(Predictions.join(held).measure(metric, decision))
        return trials[min(losses, key=losses.__getitem__)] if losses else {}


def needs_search(learner: Any) -> bool:
    return hasattr(learner, "grid") and not getattr(learner, "tunes_itself", False)


def searches(splits: Sequence[Split], seed: int) -> list[Search]:
    """In order: the first serves the first `n_folds` of the splits, and so on."""
    share = next(share for rows, share in KEPT_SHARE if len(splits[0].cases) >= rows)
    teams: list[list[Split]] = []
    shared = np.zeros(0, dtype=int)
    for split in splits:
        own = split.training_rows
        shared = np.intersect1d(shared, own, assume_unique=True)
        if len(shared) < share * len(own):
            teams.append([])
            shared = own
        teams[-1].append(split)
    return [Search(team, seed) for team in teams]


def _inner_splits(cases: Cases, seed: int) -> Sequence[Split]:
    try:
        if len(cases) > 1.2 * SEARCH_ROWS:
            # A sample of all times, since the latest rows alone may not span a season.
            some = Plan("holdout", holdout=max(SEARCH_ROWS / len(cases), 0.01), seed=seed)
            cases = cases.take(design(replace(cases, time=None), some).splits[0].held)
        if len(cases) > INNER_FOLD_ROWS:
            return design(cases, Plan("holdout", holdout=1 / INNER_FOLDS, seed=seed)).splits
        return design(cases, Plan("kfold", INNER_FOLDS, seed=seed)).splits
    except InputError:
        return ()
