"""The Explain tab: what the selected model has learned, and where it errs."""

from ppr_gui.views.explain.view import ExplainView

__all__ = ["ExplainView"]
