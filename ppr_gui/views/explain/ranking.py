"""Which predictors to show first, and when moving one by itself misleads."""

from weakref import WeakKeyDictionary

import numpy as np

from ppr.explain.predictors import Predictor
from ppr.explain.sample import sample_rows
from ppr.figures import Bars
from ppr.task import Task
from ppr.workflows.explain import Explainer

CLOSE = 0.95  # a correlation at which one predictor cannot move far without the other
_measured: WeakKeyDictionary[Explainer, Bars] = WeakKeyDictionary()


def importance(explainer: Explainer, task: Task) -> Bars:
    """Measured once, for whichever page asks first."""
    if explainer not in _measured:
        _measured[explainer] = explainer.importance(task)
    return _measured[explainer]


def ranked(explainer: Explainer, task: Task) -> list[Predictor]:
    """Every predictor, the most important first."""
    places = {name: place for place, name in enumerate(importance(explainer, task).names)}
    return sorted(explainer.predictors, key=lambda predictor: places.get(predictor.name, len(places)))


def correlation_warning(explainer: Explainer) -> str:
    numbers = [p for p in explainer.predictors if not p.levels]
    x = sample_rows(explainer.frame, explainer.trained.recipe.roles, explainer.encoder).x
    x = x[:, [p.columns.start for p in numbers]]
    x = (x - x.mean(axis=0)) / np.where(x.std(axis=0) > 0, x.std(axis=0), np.inf)
    close = np.triu(np.abs(x.T @ x) > CLOSE * len(x), 1)
    if not close.any():
        return ""
    names = " and ".join(numbers[at].name for at in np.argwhere(close)[0])
    total = int((close | close.T).any(axis=0).sum())
    who = names if total == 2 else f"{total:,} predictors, such as {names},"
    return (
        f"{who} move almost in step. Changing one alone makes rows unlike any in the table, "
        "so do not read these plots as its own effect."
    )
