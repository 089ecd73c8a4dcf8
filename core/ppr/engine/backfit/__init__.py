"""Backfitting: the procedure of Friedman and of Park, Choi and Koo, which works with any smoother."""

from ppr.engine.backfit.solver import BackfitSolver

__all__ = ["BackfitSolver"]
