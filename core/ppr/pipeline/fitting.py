"""Running a learner's fit so that Stop answers at once, whatever the learner is doing."""

from typing import Any

from ppr.arrays import State
from ppr.plugin import Context, Problem
from ppr.plugin.patience import stoppable
from ppr.threads import one_blas_thread


def fit_learner(learner: Any, problem: Problem, context: Context) -> State:
    """A library call cannot be interrupted, so it runs in a thread that Stop leaves to end by itself."""

    @one_blas_thread(with_scipy=True)  # an optimiser that calls both libraries would set their threads at odds
    def fit() -> State:
        return learner.fit(problem, context)

    context.task.check()
    return fit() if getattr(learner, "stops_itself", False) else stoppable(fit, context.task)
