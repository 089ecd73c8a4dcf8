"""The Fit tab: terms growing and being pruned, or another learner's own view."""

from ppr_gui.views.fit.view import FitView

__all__ = ["FitView"]
