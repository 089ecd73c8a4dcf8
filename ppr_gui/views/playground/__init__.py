"""Smoothers side by side on one projection, redrawn as their options move."""

from ppr_gui.views.playground.window import PlaygroundWindow

__all__ = ["PlaygroundWindow"]
