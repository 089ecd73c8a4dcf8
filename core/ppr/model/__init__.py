"""A fitted PPR model as plain data: it predicts, saves and exports without the smoother that made it."""

from ppr.model.curve import Curve
from ppr.model.model import Model, Scaling, Shape, Term
from ppr.model.path import CRITERIA, Criterion, FitPath, Size, Snapshot
from ppr.model.recurrence import Recurrence, recurrences

__all__ = [
    "CRITERIA",
    "Criterion",
    "Curve",
    "FitPath",
    "Model",
    "Recurrence",
    "Scaling",
    "Shape",
    "Size",
    "Snapshot",
    "Term",
    "recurrences",
]
