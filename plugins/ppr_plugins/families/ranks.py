"""Families that predict something other than the mean: the typical value, or a quantile."""

from dataclasses import dataclass

import numpy as np

from ppr.plugin import Family, Floats, Robust, hookimpl, option

# The corner of the loss is rounded over this share of the errors' size. For normal errors that moves a 0.9 quantile to
# 0.907, which about makes up for the fit's following its own rows.
ROUNDING = 0.14
FAR = 2.0  # times the errors' size; few rows of a finished fit are further, so little curvature is added to it
HALVINGS = 60  # of the range, in finding the intercept: enough for double precision


@dataclass(frozen=True)
class Quantile(Family):
    """The value that a given share of rows stay under. Its loss is the pinball loss, with the corner rounded."""

    name = "quantile"
    title = "A quantile"
    metric = "pinball"
    needs_scale = True

    quantile: float = option(
        0.5, "The share of rows that should fall below the prediction: 0.5 is the median.", minimum=0.01, maximum=0.99
    )

    def deviance(self, y: Floats, mean: Floats) -> Floats:
        error, share = y - mean, self.quantile
        least = -share * np.log(share) - (1 - share) * np.log(1 - share)
        return 2 * (share * error + ROUNDING * (np.logaddexp(0, -error / ROUNDING) - least))

    def gradient(self, y: Floats, mean: Floats) -> Floats:
        return _below(y, mean) - self.quantile

    def curvature(self, y: Floats, mean: Floats) -> Floats:
        """Far from the corner the loss is straight. There it is given the curvature that would step a row to it."""
        below = _below(y, mean)
        far = np.abs(below - self.quantile) / np.maximum(np.abs(y - mean), FAR)
        return np.maximum(below * (1 - below) / ROUNDING, far)

    def intercept(self, y: Floats, w: Floats, offset: Floats | None = None) -> Floats:
        """By halving, since far from the corner the loss has no curvature for Newton's method to use."""
        low, high = y.min(axis=0) - 1, y.max(axis=0) + 1
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            too_high = w @ self.gradient(y, middle) > 0
            low = np.where(too_high, low, middle)
            high = np.where(too_high, middle, high)
        return (low + high) / 2


def _below(y: Floats, mean: Floats) -> Floats:
    """One where the response is well below the prediction, and zero where it is well above."""
    return 0.5 + 0.5 * np.tanh((mean - y) / (2 * ROUNDING))


@hookimpl
def ppr_families() -> list[type]:
    return [Robust, Quantile]
