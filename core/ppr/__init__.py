"""Projection pursuit regression and classification."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ppr.data import read_table
    from ppr.estimators import PPRClassifier, PPRRegressor

__version__ = "0.2.0"
__all__ = ["PPRClassifier", "PPRRegressor", "read_table"]

_HOMES = {"PPRClassifier": "ppr.estimators", "PPRRegressor": "ppr.estimators", "read_table": "ppr.data"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the window and `ppr --help` start without scikit-learn or polars.
    if name not in _HOMES:
        raise AttributeError(f"module 'ppr' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
