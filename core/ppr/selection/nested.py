"""Choosing a method's settings for a fold, without looking at the rows that the fold holds out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from math import ceil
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
ENOUGH_ROWS = 1000  # once this many have been held out, the leading settings differ by little
TIE = 0.005  # settings whose losses differ by less than this share are not worth telling apart
SEARCH_ROWS = 6000  # with more, a search uses this many of them
# Folds that share a search leave it fewer rows, so a small table has more searches. Each entry is the rows from which
# it applies, and the least share of one fold's training rows that a search must keep.
KEPT_SHARE = ((1500, 0.65), (200, 0.85), (0, 1.0))


class Search:
    """A validation within the rows that several folds all train on. One search so serves them all, and none leaks."""

    def __init__(self, splits: Sequence[Split], seed: int) -> None:
        self.n_folds = len(splits)
        rows = np.flatnonzero(np.logical_and.reduce([split.trains for split in splits]))
        self.splits = _inner_splits(splits[0].cases.take(rows), seed)

    def best(self, recipe: Recipe, yardstick: Yardstick, registry: Registry, task: Task) -> dict[str, Any]:
        """The best settings of the learner's own grid. No change, if the rows are too few to choose."""
        learner = check_recipe(recipe, registry)
        folds = self._folds(yardstick, registry, task)
        if (first := next(folds, None)) is None:
            return {}
        options = describe_options(registry.get("learner", recipe.learner))
        fixed = {option.name for option in options if getattr(learner, option.name) != option.default}
        grid = {key: values for key, values in learner.grid(first.problem).items() if key not in fixed}
        metric, decision = yardstick.metric, recipe.decision
        if first.problem.classes and getattr(learner, "gives_scores", False):
            metric, decision = "brier", Decision()  # squared error judges raw scores, and spares calibrating each

        def loss(runner: _Runner) -> float:
            return METRICS[metric].sign * np.nan_to_num(Predictions.join(runner.held).measure(metric, decision))

        # A race: after each inner fold, only the better half of the settings goes on, and at least two.
        runners, rows = [_Runner(trial) for trial in expand(grid, recipe, registry)], 0
        for fold in chain([first], folds):
            if len(runners) <= 1:
                break
            runners = sorted((runner for runner in runners if runner.runs(recipe, fold)), key=loss)
            runners = runners[: max(ceil(len(runners) / 2), 2)]
            rows += len(fold.held_out)
            losses = [loss(runner) for runner in runners]
            if rows >= ENOUGH_ROWS or (losses and losses[-1] - losses[0] <= TIE * abs(losses[0])):
                break
        return runners[0].options if runners else {}

    def _folds(self, yardstick: Yardstick, registry: Registry, task: Task) -> Iterator[Fold]:
        for split in self.splits:
            with suppress(InputError):  # these few rows cannot be encoded
                yield Fold(split, yardstick, registry, task)


@dataclass(frozen=True)
class _Runner:
    options: dict[str, Any]
    held: list[Predictions] = field(default_factory=list)

    def runs(self, recipe: Recipe, fold: Fold) -> bool:
        """Predict one more fold. Settings that fail are out of the race."""
        try:
            self.held.append(fold.predict(fold.train(recipe.with_options(self.options), "scores")))
        except Cancelled:
            raise
        except PPRError:
            return False
        return True


def needs_search(learner: Any) -> bool:
    return hasattr(learner, "grid") and not getattr(learner, "tunes_itself", False)


def searches(splits: Sequence[Split], seed: int) -> list[Search]:
    """In order: the first serves the first `n_folds` of the splits, and so on."""
    share = next(share for rows, share in KEPT_SHARE if len(splits[0].cases) >= rows)
    teams: list[list[Split]] = []
    shared = np.zeros(len(splits[0].cases), dtype=bool)
    for split in splits:
        own = split.trains
        shared &= own
        if shared.sum() < share * own.sum():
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
        return design(cases, Plan("kfold", INNER_FOLDS, seed=seed)).splits[::-1]  # with a time, the latest first
    except InputError:
        return ()
