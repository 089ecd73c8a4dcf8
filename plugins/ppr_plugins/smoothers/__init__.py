"""The built-in smoothers."""
