"""A joint fit at one moment, and the plain model that it stands for."""

from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats
from ppr.engine.joint.bspline import LEAST, MEAN, MOST, SQUARE, design, polynomials, powers
from ppr.engine.joint.terms import Terms
from ppr.engine.sample import Units
from ppr.engine.tabulate import extend
from ppr.model import Curve, Model, Term


@dataclass(frozen=True, eq=False)
class JointFit:
    units: Units
    whiten: Floats
    terms: Terms
    intercept: Floats
    error: float
    sums: Floats  # as in Sweep
    mass: Floats
    curve_df: Floats
    covariances: Floats | None = None  # of each term's splines

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(self.terms.ids.tolist())

    def model(self) -> Model:
        terms, size = self.terms, self.terms.splines.shape[-1]
        if not self.ids:
            return self.units.model(self.intercept, ())
        total = self.mass.sum(axis=1)
        means = self.sums[MEAN] / total
        spreads = np.sqrt(np.maximum(self.sums[SQUARE] / total - means**2, 1e-300))
        directions = terms.directions @ self.whiten.T
        # Signs are arbitrary: make the largest loading positive, so that a refit reads as the fit before it did.
        largest = directions[np.arange(len(directions)), np.abs(directions).argmax(axis=1)]
        lengths = np.copysign(np.sqrt((directions**2).sum(axis=1)), largest)
        cubics = polynomials((terms.splines - means[:, None]) / spreads[:, None])
        curves = [self._curve(m, cubics[m], length) for m, length in enumerate(lengths.tolist())]
        ends, df = np.sort(self.sums[:2] / lengths, axis=0).T.tolist(), (1 + np.maximum(self.curve_df, 0)).tolist()
        errors: list[Floats | None] = [None] * len(curves)
        if self.covariances is not None:
            centres = self.mass @ (powers(size).mT @ [1, 1 / 2, 1 / 3, 1 / 4]) / total[:, None]
            for m, curve in enumerate(curves):
                centred = design((curve.knots * lengths[m] - terms.low[m]) / terms.width[m], size) - centres[m]
                errors[m] = np.sqrt(np.abs((centred @ self.covariances[m] * centred).sum(axis=1))) / spreads[m]
        directions, coefficients = directions / lengths[:, None], spreads[:, None] * terms.loadings
        plain = [
            Term(term_id, directions[m], curves[m], coefficients[m], ends[m][0], ends[m][1], df[m], errors[m])
            for m, term_id in enumerate(self.ids)
        ]
        return self.units.model(self.intercept + means @ terms.loadings, plain)

    def _curve(self, m: int, cubics: Floats, length: float) -> Curve:
        """On the projection by a direction of length one, with knots at the data's ends where those lie outside."""
        low, width, pieces = self.terms.low[m], self.terms.width[m], len(cubics) - 2
        before, after = (self.sums[LEAST, m] - low) / width, (self.sums[MOST, m] - low) / width - pieces
        t, values, slopes = table = np.empty((3, pieces + 3))
        t[:] = np.arange(-1, pieces + 2)
        table[1:, :-1], slopes[-1] = cubics[:, :2].T, cubics[-1, 1]
        t[0], values[0] = before, values[1] + before * slopes[1]
        t[-1], values[-1] = pieces + after, values[-2] + after * slopes[-2]
        t, values, slopes = table[:, int(before > -1e-3) : pieces + 2 + int(after > 1e-3)][
            :, :: 1 if length > 0 else -1
        ]
        return extend(Curve((low + width * t) / length, values, slopes * (length / width)))
