from ppr.figures.axis import Axis, chart_axes

__all__ = ["Axis", "chart_axes"]
