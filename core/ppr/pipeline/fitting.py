"""Running a learner's fit so that Stop answers at once, whatever the learner is doing."""

from dataclasses import replace
from typing import Any

import numpy as np

from ppr.arrays import State
from ppr.family import Gaussian
from ppr.plugin import Context, Problem
from ppr.plugin.patience import stoppable
from ppr.plugin.registry import Registry
from ppr.threads import one_blas_thread


def fit_learner(learner: Any, problem: Problem, context: Context) -> State:
    """A library call cannot be interrupted, so it runs in a thread that Stop leaves to end by itself."""

    @one_blas_thread(with_scipy=True)  # an optimiser that calls both libraries would set their threads at odds
    def fit() -> State:
        return learner.fit(problem if takes_family(learner, context.registry) else as_rates(problem), context)

    context.task.check()
    return fit() if getattr(learner, "stops_itself", False) else stoppable(fit, context.task)


def backfits(learner: Any, registry: Registry) -> bool:
    """Whether this is PPR by the paper's procedure, which is least squares without constraints."""
    if not (hasattr(learner, "solver") and hasattr(learner, "smoother_options")):
        return False
    if learner.solver != "auto":
        return learner.solver == "backfit"
    smoother = registry.create("smoother", learner.smoother, learner.smoother_options)
    return not (hasattr(smoother, "basis") and hasattr(smoother, "penalty") and getattr(smoother, "offers_basis", True))


def takes_family(learner: Any, registry: Registry) -> bool:
    return getattr(learner, "takes_family", False) and not backfits(learner, registry)


def as_rates(problem: Problem) -> Problem:
    """The problem as least squares can solve it: the target for one unit of exposure, weighted by the exposure."""
    if problem.offset is None:
        return replace(problem, family=Gaussian())
    exposure = np.exp(problem.offset)
    return replace(problem, y=problem.y / exposure[:, None], w=problem.w * exposure, offset=None, family=Gaussian())
