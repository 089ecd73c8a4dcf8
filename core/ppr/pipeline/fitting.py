"""Running a learner's fit so that Stop answers at once, whatever the learner is doing."""

from math import inf
from typing import Any

from ppr.arrays import State
from ppr.plugin import Context, Problem
from ppr.plugin.patience import within


def fit_learner(learner: Any, problem: Problem, context: Context) -> State:
    """A library call cannot be interrupted, so it runs in a thread that Stop leaves to end by itself."""
    context.task.check()
    if getattr(learner, "stops_itself", False):
        return learner.fit(problem, context)
    return within(inf, lambda: learner.fit(problem, context), context.task)
