"""The PPR engine. It is handed a smoother, and knows nothing of plugins."""

from ppr.engine.fit import fit_path, fit_steps
from ppr.engine.settings import Settings
from ppr.engine.smoother import BasisSmoother, Smoothed, Smoother
from ppr.engine.structure import Structure

__all__ = ["BasisSmoother", "Settings", "Smoothed", "Smoother", "Structure", "fit_path", "fit_steps"]
