"""What happens in the background once the window has painted."""

import threading
from importlib import import_module
from types import ModuleType

from ppr.task import Task
from ppr_gui.jobs import Jobs
from ppr_gui.state import Session

# Tab: the module and class of its view.
TABS = {
    "Data": ("data", "DataView"),
    "Fit": ("fit", "FitView"),
    "Validate": ("validate", "ValidateView"),
    "Compare": ("compare", "CompareView"),
    "Explain": ("explain", "ExplainView"),
    "Predict": ("predict", "PredictView"),
}
WARM_UP = "warm-up"
_importing = threading.Lock()


def load(module: str) -> ModuleType:
    """Import in turn with other threads: two that enter a package by different modules can see it half made."""
    with _importing:
        return import_module(module)


def view_class(tab: str) -> type:
    module, name = TABS[tab]
    return getattr(load(f"ppr_gui.views.{module}"), name)


def preload(session: Session) -> None:
    """Import the views and load the plugins, so that the interface thread never waits for either."""
    load("ppr_gui.views.workspace")
    for tab in TABS:
        view_class(tab)
    _ = session.registry


def warm_up(session: Session, jobs: Jobs, task: Task) -> None:
    """Compile or load the kernels, a step at a time, while the user is not waiting for anything else."""
    reached = 0.0

    def report(fraction: float | None, text: str) -> None:
        nonlocal reached
        if fraction and fraction > reached:  # between two steps
            reached = fraction
            jobs.give_way(task)
        task.progress(fraction, text)

    try:
        jobs.give_way(task)
        import_module("ppr.workflows.warmup").warm_up(session.registry, Task(report, parent=task))
    finally:
        jobs.way_clear.set()
