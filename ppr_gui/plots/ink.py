from ppr_gui.plots.style import faded, mix
from ppr_gui.plots.style import style_of as ink_of

__all__ = ["faded", "ink_of", "mix"]
