"""Widgets that draw `ppr.figures` blocks, in the colours of the current theme."""

from ppr_gui.plots.page import BlockList
from ppr_gui.plots.view import BlockView

__all__ = ["BlockList", "BlockView"]
