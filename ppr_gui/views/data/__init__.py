"""The Data tab: the columns with their roles, and the rows."""

from ppr_gui.views.data.view import DataView

__all__ = ["DataView"]
