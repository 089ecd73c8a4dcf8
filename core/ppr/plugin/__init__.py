"""The one module that plugin authors import."""

from ppr import figures
from ppr.arrays import Bools, Floats, Ints, State
from ppr.engine import Settings, Smoothed, Structure, fit_path
from ppr.engine.scaling import find_scaling
from ppr.errors import Cancelled, InputError
from ppr.family import LINKS, Family, Gaussian, Multinomial, Robust, softmax
from ppr.jit import kernel
from ppr.model import Criterion, Curve, FitPath
from ppr.plugin.contracts import Context, Problem
from ppr.plugin.folds import inner_folds, subset
from ppr.plugin.hooks import hookimpl
from ppr.plugin.options import option
from ppr.threads import one_blas_thread

__all__ = [
    "LINKS",
    "Bools",
    "Cancelled",
    "Context",
    "Criterion",
    "Curve",
    "Family",
    "FitPath",
    "Floats",
    "Gaussian",
    "InputError",
    "Ints",
    "Multinomial",
    "Problem",
    "Robust",
    "Settings",
    "Smoothed",
    "State",
    "Structure",
    "figures",
    "find_scaling",
    "fit_path",
    "hookimpl",
    "inner_folds",
    "kernel",
    "one_blas_thread",
    "option",
    "softmax",
    "subset",
]
