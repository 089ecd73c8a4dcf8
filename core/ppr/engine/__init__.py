"""The PPR engine. It is handed a smoother, and knows nothing of plugins."""

from ppr.engine.fit import fit_path, fit_steps
from ppr.engine.settings import Settings
from ppr.engine.smoother import BasisSmoother, Smoothed, Smoother

__all__ = ["BasisSmoother", "Settings", "Smoothed", "Smoother", "fit_path", "fit_steps"]
