"""Measuring models on rows they have not seen: folds, metrics, and the results of validating, tuning and comparing."""

from ppr.selection.comparison import Comparison, Standing
from ppr.selection.metrics import METRICS
from ppr.selection.plan import Plan
from ppr.selection.predictions import Predictions
from ppr.selection.score import Score
from ppr.selection.size_curve import SizeCurve
from ppr.selection.tuning import Trial, Tuning
from ppr.selection.validation import Validation
from ppr.selection.vote import Vote

__all__ = [
    "METRICS",
    "Comparison",
    "Plan",
    "Predictions",
    "Score",
    "SizeCurve",
    "Standing",
    "Trial",
    "Tuning",
    "Validation",
    "Vote",
]
