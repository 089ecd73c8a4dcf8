"""Ridge functions that only rise or only fall. Shows how to lean on scipy."""

from dataclasses import dataclass

import numpy as np

from ppr.plugin import Floats, Smoothed, hookimpl, option


@dataclass(frozen=True)
class Monotone:
    """Isotonic regression of group means, joined by a curve that keeps their order."""

    name = "monotone"
    title = "Monotone"

    groups: int = option(12, "How many equal groups of rows are averaged. Fewer is smoother.", minimum=2, maximum=200)

    def smooth(self, z: Floats, y: Floats, w: Floats) -> Smoothed:
        # Imported here, because every launch runs the top of a plugin file.
        from scipy.interpolate import PchipInterpolator
        from scipy.optimize import isotonic_regression

        # A group starts at the first of its ties, so that tied rows stay together.
        starts = np.unique(np.searchsorted(z, z[np.arange(self.groups) * len(z) // self.groups]))
        weight = np.add.reduceat(w, starts)
        centre, mean = np.add.reduceat([w * z, w * y], starts, axis=1) / weight
        if len(starts) == 1:
            return Smoothed(np.full(len(z), mean[0]), df=1)
        fits = [isotonic_regression(mean, weights=weight, increasing=rising).x for rising in (True, False)]
        best = min(fits, key=lambda fit: weight @ (mean - fit) ** 2)
        values = PchipInterpolator(centre, best)(np.clip(z, centre[0], centre[-1]))
        return Smoothed(values, df=len(np.unique(best)))


@hookimpl
def ppr_smoothers() -> list[type]:
    return [Monotone]
