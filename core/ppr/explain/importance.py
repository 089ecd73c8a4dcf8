"""Permutation importance: how much worse predictions get when one predictor is shuffled."""

from collections.abc import Callable, Sequence

import numpy as np

from ppr.arrays import Floats
from ppr.explain.predictors import Predictor
from ppr.figures import Bars
from ppr.task import Task

REPEATS = 5
CELLS = 100_000_000  # all that the learner is asked to predict; wide tables use fewer rows
FEWEST_ROWS, MOST_ROWS = 100, 2000


def permutation_importance(
    predictors: Sequence[Predictor], x: Floats, loss: Callable[[Floats], float], name: str, seed: int, task: Task
) -> Bars:
    """`loss` scores predictions for the first rows of `x`. A factor's levels are shuffled together."""
    x = x[: int(np.clip(CELLS / (REPEATS * len(predictors) * x.shape[1]), FEWEST_ROWS, MOST_ROWS))]
    random = np.random.default_rng(seed)
    orders = [random.permutation(len(x)) for _ in range(REPEATS)]
    base, shuffled, rises = loss(x), x.copy(), np.empty((len(predictors), REPEATS))
    for position, predictor in enumerate(predictors):
        task.progress(position / len(predictors), "Shuffling each predictor")
        own = x[:, predictor.columns]
        for repeat, order in enumerate(orders):
            task.check()
            shuffled[:, predictor.columns] = own[order]
            rises[position, repeat] = loss(shuffled) - base
        shuffled[:, predictor.columns] = own
    ranking = np.argsort(-rises.mean(axis=1), kind="stable")
    names, rises = [predictors[position].name for position in ranking], rises[ranking]
    label = f"Rise in training {name} when shuffled"
    return Bars("Permutation importance", label, names, rises.mean(axis=1), rises.min(axis=1), rises.max(axis=1))
