"""What happens in the background once the window has painted."""

import threading
from importlib import import_module

from ppr.task import Task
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


def view_class(tab: str) -> type:
    module, name = TABS[tab]
    return getattr(import_module(f"ppr_gui.views.{module}"), name)


def preload(session: Session) -> None:
    """Import the views and load the plugins, so that the interface thread never waits for either."""
    with _importing:  # two threads that enter a package by different modules can deadlock
        import_module("ppr_gui.views.workspace")
        for tab in TABS:
            view_class(tab)
        _ = session.registry


def warm_up(session: Session, task: Task) -> None:
    """Compile or load the kernels."""
    preload(session)
    import_module("ppr.workflows.warmup").warm_up(session.registry, task)
