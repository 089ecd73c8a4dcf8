"""The engine's entry points."""

from collections.abc import Generator

from ppr.arrays import Floats
from ppr.engine.driver import Driver
from ppr.engine.sample import make_sample
from ppr.engine.settings import Settings
from ppr.engine.smoother import Smoother
from ppr.model import FitPath, Snapshot
from ppr.task import Task


def fit_steps(
    x: Floats, y: Floats, w: Floats | None, smoother: Smoother, settings: Settings, task: Task | None = None
) -> Generator[Snapshot, None, FitPath]:
    """Yield a snapshot for each step of the fit, and return its path."""
    from ppr.engine.backfit import BackfitSolver

    task = task or Task()
    sample = make_sample(x, y, w, settings)
    return (yield from Driver(BackfitSolver(sample, smoother, settings, task), "backfit", sample, settings, task).run())


def fit_path(
    x: Floats, y: Floats, w: Floats | None, smoother: Smoother, settings: Settings, task: Task | None = None
) -> FitPath:
    """Fit, handing each snapshot to `task.partial`. A cancelled fit returns the best model so far."""
    task = task or Task()
    steps = fit_steps(x, y, w, smoother, settings, task)
    try:
        while True:
            task.partial(next(steps))
    except StopIteration as end:
        return end.value
