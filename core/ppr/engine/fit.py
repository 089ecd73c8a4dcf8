"""The engine's entry points. Solvers are imported on first use, because they bring numba."""

from collections.abc import Generator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ppr.arrays import Floats
from ppr.engine.average import average, finish
from ppr.engine.driver import Driver
from ppr.engine.error_sizes import with_error_sizes
from ppr.engine.sample import Sample, make_sample
from ppr.engine.settings import Settings
from ppr.engine.smoother import Smoother
from ppr.engine.structure import Structure
from ppr.errors import InputError
from ppr.family import Gaussian, Multinomial
from ppr.model import FitPath, Snapshot
from ppr.task import Task
from ppr.threads import one_blas_thread

PILOT = Settings(max_terms=6, sparse=False)  # for the size of the errors, which need be known only roughly


def fit_steps(
    x: Floats,
    y: Floats,
    w: Floats | None,
    smoother: Smoother,
    settings: Settings,
    task: Task | None = None,
    *,
    structure: Structure | None = None,
) -> Generator[Snapshot, None, FitPath]:
    """Yield a snapshot for each step of the fit, and return its path."""
    task = task or Task()
    structure = structure or Structure(Multinomial() if settings.classes else Gaussian())
    solver = _solver_name(smoother, settings)
    _check(solver, settings, structure, y)
    run = partial(_run, smoother, solver)
    with one_blas_thread(with_scipy=True):
        sample = make_sample(x, y, w, structure, settings, task, joint=solver == "joint")
        if solver == "backfit":  # the paper fits classes' indicators by least squares too
            sample = replace(sample, family=Gaussian())
        if sample.family.needs_scale:
            task.progress(None, "Measuring the size of the errors")
            sample = with_error_sizes(sample, x, lambda rows: finish(run(rows, PILOT, task.quiet())))
        if settings.n_average > 1:
            return (yield from average(run, x, sample, settings, task))
        return (yield from run(sample, settings, task))


def fit_path(
    x: Floats,
    y: Floats,
    w: Floats | None,
    smoother: Smoother,
    settings: Settings,
    task: Task | None = None,
    *,
    structure: Structure | None = None,
) -> FitPath:
    """Fit, handing each snapshot to `task.partial`. A cancelled fit returns the best model so far."""
    task = task or Task()
    return finish(fit_steps(x, y, w, smoother, settings, task, structure=structure), task.partial)


def _solver_name(smoother: Smoother, settings: Settings) -> str:
    able = hasattr(smoother, "basis") and hasattr(smoother, "penalty") and getattr(smoother, "offers_basis", True)
    if settings.solver == "joint" and not able:
        raise InputError(
            f"The joint solver needs a basis and a penalty, which the smoother {getattr(smoother, 'name', '')!r} "
            "does not offer with these options. Choose the solver auto or backfit."
        )
    return "joint" if able and settings.solver != "backfit" else "backfit"


def _check(solver: str, settings: Settings, structure: Structure, y: Floats) -> None:
    """Refuse what would otherwise be ignored."""
    family = structure.family
    monotone = structure.monotone is not None and np.any(structure.monotone)
    if monotone and np.size(y) > len(y) * (2 if family.link == "softmax" else 1):
        raise InputError("Monotone effects need one target: a number, or two classes.")
    if structure.offset is not None and family.link != "log":
        raise InputError(f"An exposure needs a family with a log link, which {family.name} has not.")
    beyond_backfitting = {
        f"the family {family.name}": family.name not in (Gaussian.name, Multinomial.name),
        "monotone effects": monotone,
        "a cap on the predictors in a term": settings.max_predictors is not None,
    }
    for what, wanted in beyond_backfitting.items():
        if wanted and solver == "backfit":
            raise InputError(f"Backfitting cannot fit {what}. Choose the solver auto with the spline's defaults.")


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
