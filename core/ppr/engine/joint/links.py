"""How the sum of the terms is compared with the responses: by least squares, or for classes through a softmax.

Losses are in the units of a squared error, and residuals are half their downhill gradient.
"""

from dataclasses import replace

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.engine.sample import Sample
from ppr.model import softmax

TINY = 1e-300
MOST_RARITY = 30


class Squares:
    dispersion = 0.0  # none is known: the noise is estimated
    rarity = 1  # how many times more rows than usual a subsample needs

    def __init__(self, sample: Sample) -> None:
        self.units = sample.units

    def intercept(self, y: Floats, w: Floats) -> Floats:
        return w @ y / len(w)

    def compare(self, y: Floats, sums: Floats, w: Floats) -> tuple[Floats, float]:
        """The residuals, and the weighted loss."""
        r = y - sums
        return r, float(np.vdot(r * w[:, None], r))

    def information(self, y: Floats, r: Floats, loadings: Floats, w: Floats) -> Floats:
        """The loss's weighted curvature along each of `loadings`, by row. One line may stand for all."""
        return w[None]

    def information_along(self, expected: Floats, own: Floats) -> Floats:
        """The curvature along each row's own unit vector."""
        return np.ones(len(own))

    def factors(self, expected: Floats, most: int) -> tuple[Ints, Floats] | None:
        """Rows, with repeats, and for each a vector, whose outer products sum to the rows' curvatures.

        None if every row's curvature is the identity.
        """
        return None


class Softmax(Squares):
    """Least squares on indicators wastes curves on holding sure rows at 0 and 1; the likelihood lets them go."""

    def __init__(self, sample: Sample) -> None:
        self.shares, self.back, self.classes = sample.mean, sample.back, len(sample.mean)
        self.scale = float(np.linalg.norm(self.back[:1]))  # the rows of `back` are orthogonal, and all this long
        self.dispersion = 1 / (self.classes * self.scale**2 + TINY)
        self.rarity = int(min(1 + 0.5 / (self.classes * self.shares.min() + TINY), MOST_RARITY))
        level = np.log(self.shares + TINY)
        self.units = replace(sample.units, mean=level - level.mean(), back=self.classes * self.back, softmax=True)

    def intercept(self, y: Floats, w: Floats) -> Floats:
        return np.zeros(y.shape[1])

    def compare(self, y: Floats, sums: Floats, w: Floats) -> tuple[Floats, float]:
        p = softmax(self.units.mean + sums @ self.units.back)
        right = np.einsum("ij,ij->i", p, np.rint(self.shares + y @ self.back))
        return y - (p - self.shares) @ (self.back.T / self.scale**2), -2 * self.dispersion * float(
            w @ np.log(right + TINY)
        )

    def information(self, y: Floats, r: Floats, loadings: Floats, w: Floats) -> Floats:
        p, along = self._probabilities(y - r).T, loadings @ (self.back / self.scale)
        return np.maximum(along**2 @ p - (along @ p) ** 2, 1e-9) * (self.classes * w)

    def information_along(self, expected: Floats, own: Floats) -> Floats:
        p, along = self._probabilities(expected), own @ (self.back / self.scale)
        return self.classes * (np.einsum("ij,ij->i", along**2, p) - np.einsum("ij,ij->i", along, p) ** 2)

    def factors(self, expected: Floats, most: int) -> tuple[Ints, Floats]:
        """Class by class, the curvature of that class against all later ones; thinned to about `most` by size."""
        p = self._probabilities(expected) + 1e-12
        later = np.cumsum(p[:, :0:-1], axis=1)[:, ::-1]
        sizes = p[:, :-1] * later / (p[:, :-1] + later)
        floor = max(sizes.sum() / most, 1e-2 * sizes.mean())
        # A sequence that covers 0..1 evenly stands in for random draws, so that the fit is repeatable.
        draws = (np.arange(sizes.size) * 0.6180339887498949 % 1).reshape(sizes.shape)
        rows, first = np.nonzero(sizes > floor * draws)
        vectors = np.where(np.arange(self.classes) > first[:, None], p[rows] / -later[rows, first, None], 0)
        vectors[np.arange(len(rows)), first] = 1
        length = np.sqrt(self.classes * np.maximum(sizes[rows, first], floor))
        return rows, length[:, None] * vectors @ (self.back.T / self.scale)

    def _probabilities(self, expected: Floats) -> Floats:
        return np.maximum(self.shares + expected @ self.back, 0)
