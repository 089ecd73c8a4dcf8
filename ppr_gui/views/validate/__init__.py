"""The Validate tab: held-out error, the decision threshold, and tuning."""

from ppr_gui.views.validate.view import ValidateView

__all__ = ["ValidateView"]
