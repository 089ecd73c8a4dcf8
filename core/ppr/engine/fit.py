"""The engine's entry points. Solvers are imported on first use, because they bring numba."""

from collections.abc import Generator
from functools import partial
from typing import Any

from ppr.arrays import Floats
from ppr.engine.driver import Driver
from ppr.engine.sample import Sample, make_sample
from ppr.engine.settings import Settings
from ppr.engine.smoother import Smoother
from ppr.errors import InputError
from ppr.model import FitPath, Snapshot
from ppr.task import Task
from ppr.threads import one_blas_thread


def fit_steps(
    x: Floats, y: Floats, w: Floats | None, smoother: Smoother, settings: Settings, task: Task | None = None
) -> Generator[Snapshot, None, FitPath]:
    """Yield a snapshot for each step of the fit, and return its path."""
    from ppr.engine.average import average

    task = task or Task()
    run = partial(_run, smoother, _solver_name(smoother, settings))
    with one_blas_thread(with_scipy=True):
        sample = make_sample(x, y, w, settings, task)
        if settings.n_average > 1:
            return (yield from average(run, x, sample, settings, task))
        return (yield from run(sample, settings, task))


def fit_path(
    x: Floats, y: Floats, w: Floats | None, smoother: Smoother, settings: Settings, task: Task | None = None
) -> FitPath:
    """Fit, handing each snapshot to `task.partial`. A cancelled fit returns the best model so far."""
    from ppr.engine.average import finish

    task = task or Task()
    return finish(fit_steps(x, y, w, smoother, settings, task), task.partial)


def _solver_name(smoother: Smoother, settings: Settings) -> str:
    able = hasattr(smoother, "basis") and hasattr(smoother, "penalty") and getattr(smoother, "offers_basis", True)
    if settings.solver == "joint" and not able:
        raise InputError(
            f"The joint solver needs a basis and a penalty, which the smoother {getattr(smoother, 'name', '')!r} "
            "does not offer with these options. Choose the solver auto or backfit."
        )
    return "joint" if able and settings.solver != "backfit" else "backfit"


def _run(
    smoother: Any, name: str, sample: Sample, settings: Settings, task: Task
) -> Generator[Snapshot, None, FitPath]:
    solver: Any
    if name == "joint":
        from ppr.engine.joint.solver import JointSolver

        solver = JointSolver(sample, smoother, settings, task)
    else:
        from ppr.engine.backfit import BackfitSolver

        solver = BackfitSolver(sample, smoother, settings, task)
    return Driver(solver, name, sample, settings, task).run()
