"""A family's loss on a sample, in a solver's units.

In these units the intercept alone has a mean loss of one, and the loss's mean curvature there is one, whatever the
family and the target's own units. So the solver's tolerances and penalties mean the same in every fit.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.engine.sample import Sample
from ppr.family import LINKS

Rows = slice | Ints

TINY = 1e-300
LEAST_CURVATURE = 1e-9  # a row that is sure of its class has none, and much is divided by it
MOST_RARITY = 30  # past this, a subsample would be most of any table
GOLDEN = 0.6180339887498949  # its multiples cover 0..1 evenly


class Compared(NamedTuple):
    """Some rows' sums beside their responses. Nothing here is weighted."""

    losses: Floats  # by row
    residuals: Floats  # rows by sums: the downhill gradient of half the loss
    curvatures: Floats | None  # rows by responses, for `Loss.along`; None if constant


class Loss:
    def __init__(self, sample: Sample, response_weights: tuple[float, ...] | None = None) -> None:
        self.sample = sample
        self.family = family = sample.family
        self.link = LINKS[family.link]
        self.coupled = family.link == "softmax"  # a row's curvature is then diag(p) - p p'
        self.rarity = 1  # how many times more rows than usual a subsample needs
        # Constant curvature is least squares, to which units and axes are nothing, so it gets standardised responses.
        self.standardised = family.constant_curvature and family.link == "identity"
        if self.standardised:
            self.units = sample.units
            self.q = sample.y.shape[1]
            self.start = sample.w @ sample.y / len(sample.w)
            self.dispersion = None
            return

        y, w, sizes = sample.raw, sample.w, sample.error_sizes
        if sizes is None:
            level = family.intercept(y, w, sample.offset)
        else:
            typical = np.median(sizes, axis=0)
            level = family.intercept(y / typical, w) * typical
        flat = np.broadcast_to(level, y.shape)
        deviance, _, curvature = self._cells(slice(None), flat)
        null = np.maximum(w @ deviance / len(w), TINY)
        bend = np.maximum(w @ curvature / len(w), TINY)
        if self.coupled:
            back = sample.units.back / (np.linalg.norm(sample.units.back[:1]) or 1.0)  # contrasts among the classes
            self.weights = np.full(len(null), 1 / null.sum())
            back = back * np.sqrt(null.sum() * len(back) / bend.sum())
            self.rarity = int(min(1 + 0.5 / (len(null) * float(sample.units.level.min()) + TINY), MOST_RARITY))
        else:
            shares = np.ones(len(null)) if response_weights is None else np.array(response_weights)
            self.weights = shares / shares.sum() / null
            back = np.diag((self.weights * bend) ** -0.5)
        self.units = replace(sample.units, level=level, back=back, link=family.link)
        self.q = len(back)
        self.start = np.zeros(self.q)
        # Uneven weights leave fewer rows' worth of information, by Kish's factor.
        unit = float(self.weights.mean() * (w @ w) / len(w))
        self.dispersion = None if family.dispersion is None else family.dispersion * unit

    def compare(self, rows: Rows, sums: Floats) -> Compared:
        if self.standardised:
            residuals = self.sample.y[rows] - sums
            return Compared(_row_sums(residuals * residuals), residuals, None)
        back = self.units.back
        deviance, gradient, curvature = self._cells(rows, self.units.level + np.dot(sums, back))
        return Compared(np.dot(deviance, self.weights), np.dot(gradient, (-self.weights * back).T), curvature)

    def mean(self, sums: Floats, w: Floats | None = None) -> float:
        """The mean loss of the first rows, under the sample's weights or `w`."""
        rows = slice(len(sums))
        w = (self.sample.w if w is None else w)[rows]
        return float(w @ self.compare(rows, sums).losses / self.sample.w[rows].sum())

    def along(self, curvatures: Floats, directions: Floats) -> Floats:
        """Directions by rows: the curvature of half the loss as the sums move in each direction."""
        moves = directions @ self.units.back * np.sqrt(self.weights)
        bends = np.dot(moves**2, curvatures.T)
        if self.coupled:
            bends -= np.dot(moves, curvatures.T) ** 2
        return np.maximum(bends, LEAST_CURVATURE, out=bends)

    def along_own(self, curvatures: Floats, directions: Floats) -> Floats:
        """The same, where each row has a direction of its own."""
        moves = np.dot(directions, self.units.back * np.sqrt(self.weights))
        bends = _row_sums(moves**2 * curvatures)
        if self.coupled:
            bends -= _row_sums(moves * curvatures) ** 2
        return np.maximum(bends, LEAST_CURVATURE)

    def factors(self, curvatures: Floats, weights: Floats, most: int) -> tuple[Ints, Floats]:
        """Rows, with repeats, and for each a vector in the sums, whose outer products add up to the rows' curvatures.

        Slight ones are thinned out, and the rest scaled up to match, so that about `most` are left.
        """
        sizes = p = curvatures + 1e-12
        if self.coupled:  # class by class, the curvature of that class against all later ones
            later = np.cumsum(p[:, :0:-1], axis=1)[:, ::-1]
            sizes = p[:, :-1] * later / (p[:, :-1] + later)
        worth = sizes * weights[:, None]
        if not self.coupled:
            worth = worth * (self.weights * self.units.back.diagonal() ** 2)
        chance = np.minimum(worth / max(worth.sum() / most, 1e-2 * worth.mean()), 1)
        draws = (np.arange(sizes.size) * GOLDEN % 1).reshape(sizes.shape)  # not random, so that a fit is repeatable
        rows, first = np.nonzero(chance > draws)
        vectors = np.zeros((len(rows), p.shape[1]))
        if self.coupled:
            vectors = np.where(np.arange(p.shape[1]) > first[:, None], p[rows] / -later[rows, first, None], 0)
        vectors[np.arange(len(rows)), first] = 1
        lengths = np.sqrt(sizes[rows, first] / chance[rows, first])
        return rows, lengths[:, None] * vectors @ (self.units.back * np.sqrt(self.weights)).T

    def predictions(self, sums: Floats) -> Floats:
        """In the caller's units, for one unit of exposure."""
        return self.link.mean(self.units.level + np.dot(sums, self.units.back))

    def _cells(self, rows: Rows, sums: Floats) -> tuple[Floats, Floats, Floats]:
        """The deviance, gradient and curvature at sums in the caller's units. For classes the last is the means."""
        sample, family = self.sample, self.family
        y = sample.raw[rows]
        mean = self.link.mean(sums if sample.offset is None else sums + sample.offset[rows, None])
        if sample.error_sizes is None:
            return (
                family.deviance(y, mean),
                family.gradient(y, mean),
                mean if self.coupled else family.curvature(y, mean),
            )
        sizes = sample.error_sizes[rows]
        y, mean = y / sizes, mean / sizes
        return family.deviance(y, mean), family.gradient(y, mean) / sizes, family.curvature(y, mean) / sizes**2


def _row_sums(cells: Floats) -> Floats:
    # numpy reduces short rows slowly
    return cells[:, 0] if cells.shape[1] == 1 else cells @ np.ones(cells.shape[1])
