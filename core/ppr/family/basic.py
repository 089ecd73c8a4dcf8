"""The families that the library itself leans on. Like all others, they reach users through `ppr_families`."""

from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats
from ppr.family.base import Family
from ppr.family.links import LINKS, TINY

HUBER = 1.345  # errors this large are halfway to counting by their size; normal data then lose about 5% in efficiency


@dataclass(frozen=True)
class Gaussian(Family):
    """Least squares: errors are of about the same size whatever the prediction."""

    name = "gaussian"
    title = "Any number"
    metric = "rmse"
    constant_curvature = True

    def deviance(self, y: Floats, mean: Floats) -> Floats:
        return (y - mean) ** 2

    def gradient(self, y: Floats, mean: Floats) -> Floats:
        return mean - y


@dataclass(frozen=True)
class Multinomial(Family):
    """Classes. `y` has a 0/1 column for each, and a row's deviance is the sum of its cells.

    `curvature` is the diagonal of a row's matrix, diag(p) - p p'.
    """

    name = "multinomial"
    title = "Classes"
    link = "softmax"
    lower = 0.0
    upper = 1.0
    metric = "log_loss"
    dispersion = 1.0

    def deviance(self, y: Floats, mean: Floats) -> Floats:
        return -2 * y * np.log(mean + TINY)

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def gradient(self, y: Floats, mean: Floats) -> Floats:
        return mean - y

    def curvature(self, y: Floats, mean: Floats) -> Floats:
        return self.variance(mean)

    def intercept(self, y: Floats, w: Floats, offset: Floats | None = None) -> Floats:
        level = LINKS[self.link].apply(w @ y / w.sum())
        return level - level.mean()


@dataclass(frozen=True)
class Robust(Family):
    """The typical value. Small errors count by their square and large ones by their size (a smooth Huber loss)."""

    name = "robust"
    title = "A typical value, despite outliers"
    metric = "mae"
    needs_scale = True

    def deviance(self, y: Floats, mean: Floats) -> Floats:
        return 2 * HUBER * (np.hypot(HUBER, y - mean) - HUBER)

    def gradient(self, y: Floats, mean: Floats) -> Floats:
        return (mean - y) * self.curvature(y, mean)

    def curvature(self, y: Floats, mean: Floats) -> Floats:
        """That of the parabola that touches the loss from above, so that no step overshoots."""
        return HUBER / np.hypot(HUBER, y - mean)
