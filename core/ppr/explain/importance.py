"""Permutation importance: how much worse predictions get when one predictor is shuffled."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ppr.arrays import Floats
from ppr.data.wording import count, listing
from ppr.explain.predictors import Predictor
from ppr.figures import Bars
from ppr.task import Task

REPEATS = 5
CELLS = 100_000_000  # all that the learner is asked to predict; wide tables use fewer rows
FEWEST_ROWS, MOST_ROWS = 100, 2000
MOST_BARS = 20
LOSS_NAMES = {"rmse": "RMSE", "mae": "absolute error", "pinball": "pinball loss", "log_loss": "log loss"}


@dataclass(frozen=True, eq=False)
class Shuffler:
    """`loss` scores predictions for the first rows of `x`. Predictors that are not `used` are known to do nothing."""

    x: Floats
    loss: Callable[[Floats], float]
    used: Collection[str]
    seed: int

    def rises(self, groups: Sequence[Sequence[Predictor]], task: Task) -> Floats:
        """Groups by repeats: the rise in the loss when a group's predictors are shuffled together."""
        n_rows = CELLS / (REPEATS * max(len(self.used), 1) * self.x.shape[1])
        x = self.x[: int(np.clip(n_rows, FEWEST_ROWS, MOST_ROWS))]
        random = np.random.default_rng(self.seed)
        orders = [random.permutation(len(x)) for _ in range(REPEATS)]
        shuffled = x.copy()
        base = self.loss(shuffled)
        rises = np.zeros((len(groups), REPEATS))
        for position, group in enumerate(groups):
            task.check()
            task.progress(position / len(groups), "Shuffling each predictor")
            if not any(predictor.name in self.used for predictor in group):
                continue
            columns = np.r_[tuple(predictor.columns for predictor in group)]
            own = x[:, columns]
            for repeat, order in enumerate(orders):
                task.check()
                shuffled[:, columns] = own[order]
                rises[position, repeat] = self.loss(shuffled) - base
            shuffled[:, columns] = own
        return rises

    def importance(self, predictors: Sequence[Predictor], metric: str, task: Task) -> Bars:
        """Those with no effect at all come last."""
        rises = self.rises([[predictor] for predictor in predictors], task)
        ranking = np.lexsort([-rises.mean(axis=1), ~rises.any(axis=1)])
        names = [predictors[position].name for position in ranking]
        rises = rises[ranking]
        label = f"Rise in training {LOSS_NAMES.get(metric, 'deviance')} when shuffled"
        return Bars("Permutation importance", label, names, rises.mean(axis=1), rises.min(axis=1), rises.max(axis=1))


def having_effect(importance: Bars) -> list[str]:
    """The predictors whose shuffling changed anything, the most important first."""
    return list(importance.names[: int(np.count_nonzero(importance.values))])


def leading(importance: Bars) -> Bars:
    """The top of the ranking, with a note on the rest."""
    used = len(having_effect(importance))
    shown = min(used, MOST_BARS) or len(importance.names[:MOST_BARS])
    notes = [f"The first {shown} of {used:,}."] * (used > shown)
    if unused := importance.names[used:]:
        notes.append(f"Not used: {listing(unused) if len(unused) < 4 else count(len(unused), 'predictor')}.")
    low, high = (None if ends is None else ends[:shown] for ends in (importance.low, importance.high))
    values = importance.values[:shown]
    return replace(importance, names=importance.names[:shown], values=values, low=low, high=high, note=" ".join(notes))
