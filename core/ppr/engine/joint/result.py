"""A joint fit at one moment, and the plain model that it stands for."""

from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats
from ppr.engine.joint.bspline import design
from ppr.engine.joint.sweep import LEAST, MEAN, MOST, SQUARE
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
        means = self.sums[MEAN] / self.mass.sum(axis=1)
        terms = [self._term(m, mean) for m, mean in enumerate(means)]
        return self.units.model(self.intercept + means @ self.terms.loadings, terms)

    def _term(self, m: int, mean: float) -> Term:
        terms, share = self.terms, self.mass[m] / self.mass[m].sum()
        splines, low, width = terms.splines[m], terms.low[m], terms.width[m]
        least, most, pieces = self.sums[LEAST, m], self.sums[MOST, m], len(splines) - 3
        spread = np.sqrt(max(self.sums[SQUARE, m] / self.mass[m].sum() - mean**2, 1e-300))
        direction = self.whiten @ terms.directions[m]
        # Signs are arbitrary: make the largest loading positive, so that a refit reads as the fit before it did.
        length = np.copysign(np.sqrt(direction @ direction), direction[np.abs(direction).argmax()])
        first, last = (least - low) / width, (most - low) / width
        t = np.array([first] * int(first < -1e-3) + list(range(pieces + 1)) + [last] * int(last > pieces + 1e-3), float)
        t = t if length > 0 else t[::-1]
        values, slopes = design(t, len(splines)) @ (splines / spread)
        curve = extend(Curve((low + width * t) / length, values - mean / spread, slopes * length / width))
        errors = None
        if self.covariances is not None:
            centred = design((curve.knots * length - low) / width, len(splines))[0] - np.convolve(share, [0.5, 0.5])
            errors = np.sqrt(np.maximum((centred @ self.covariances[m] * centred).sum(axis=1), 0)) / spread
        ends = sorted((least / length, most / length))
        df = float(1 + max(self.curve_df[m], 0))
        return Term(int(terms.ids[m]), direction / length, curve, spread * terms.loadings[m], *ends, df, errors)
