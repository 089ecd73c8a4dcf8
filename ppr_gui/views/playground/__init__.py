"""Smoothers side by side on one projection, redrawn as their options move."""

from ppr_gui.views.playground.view import Playground

__all__ = ["Playground"]
