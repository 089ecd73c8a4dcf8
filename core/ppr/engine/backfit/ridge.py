"""One term fitted to a partial residual: least squares, Gauss-Newton and a smooth, in turn."""

from dataclasses import dataclass, replace

import numpy as np

from ppr.arrays import Floats
from ppr.engine.backfit.kernels import gauss_newton, trace
from ppr.engine.backfit.rows import Rows
from ppr.engine.backfit.smoothing import Scatter
from ppr.engine.smoother import Smoothed, Smoother
from ppr.model import Curve, Term
from ppr.task import Task

HESSIAN_ROWS = 3000  # the gradient uses every row; the curvature needs only a sample
HALVINGS = 4
# On few rows direction and curve chase each other's noise, so a turn must gain a share of what noise would give it.
CHANCE = 0.75
AMPLE = 0.02  # with 50 rows to a column or more, small gains are the slow start of real ones


@dataclass(frozen=True, eq=False)
class Ridge:
    """A term and its values on the rows in use."""

    id: int
    direction: Floats
    curve: Curve
    coefficients: Floats
    df: float | None  # None until measured, if the smoother does not say
    note: str
    z: Floats
    values: Floats
    slopes: Floats

    @classmethod
    def of(cls, term: Term, u: Floats) -> Ridge:
        z = u @ term.direction
        return cls(
            term.id, term.direction, term.curve, term.coefficients, term.df, term.note, z, *follow(term.curve, z)
        )

    @property
    def fitted(self) -> Floats:
        return self.values[:, None] * self.coefficients

    def target(self, partial: Floats) -> Floats:
        """What the curve should follow: the responses combined by the coefficients."""
        return _combine(partial, self.coefficients)


def follow(curve: Curve, z: Floats) -> Floats:
    """The curve's values and slopes at z."""
    out = np.empty((2, len(z)))
    trace(curve.knots, curve.values, curve.slopes, z, out)
    return out


def _combine(partial: Floats, coefficients: Floats) -> Floats:
    return partial.dot(coefficients / (float(coefficients @ coefficients) ** 0.5 or 1.0))


@dataclass(frozen=True, eq=False)
class RidgeFitter:
    rows: Rows
    smoother: Smoother
    task: Task

    def begin(self, term_id: int, direction: Floats, coefficients: Floats, partial: Floats) -> Ridge:
        z = self.rows.u @ direction
        return self._smooth(term_id, direction, z, _combine(partial, coefficients), partial)

    def improve(self, ridge: Ridge, partial: Floats) -> Ridge:
        target = ridge.target(partial)
        fixed = self.rows.axes_only or len(ridge.direction) == 1
        direction, z = (ridge.direction, ridge.z) if fixed else self._turn(ridge, target)
        return self._smooth(ridge.id, direction, z, target, partial)

    def measured(self, ridge: Ridge, partial: Floats) -> Ridge:
        scatter = Scatter.of(ridge.z, ridge.target(partial), self.rows.w)
        return replace(ridge, df=scatter.measure_df(self.smoother, self.task))

    def _turn(self, ridge: Ridge, target: Floats) -> tuple[Floats, Floats]:
        """A Gauss-Newton step for the direction with the curve fixed, halved until the error falls."""
        rows, n = self.rows, len(target)
        size = float(ridge.coefficients @ ridge.coefficients) ** 0.5
        residual = target - size * ridge.values
        residual -= float(rows.w @ residual) / n
        weighted, slopes = rows.w * residual, size * ridge.slopes
        self.task.check()
        gradient = (weighted * slopes / n) @ rows.u
        k = max(HESSIAN_ROWS, 10 * len(gradient))
        blend = 0.2 if n > k else 0.01
        step = gauss_newton(rows.u[:k], slopes[:k], rows.w[:k], gradient, rows.covariance, rows.inverse, blend)
        self.task.check()
        error, shift = weighted @ residual, rows.u @ step
        for halving in range(HALVINGS):
            z = ridge.z + shift * 0.5**halving
            residual = target - size * follow(ridge.curve, z)[0]
            weighted = rows.w * residual
            gain = error - (weighted @ residual - weighted.sum() ** 2 / n)
            if gain > 0:
                if gain < CHANCE * error * (rows.direction_df / n - AMPLE):
                    break
                direction = ridge.direction + step * 0.5**halving
                length = float(direction @ direction) ** 0.5
                return direction / length, z / length
        return ridge.direction, ridge.z

    def _smooth(self, term_id: int, direction: Floats, z: Floats, target: Floats, partial: Floats) -> Ridge:
        """Smooth along z, give the curve mean 0 and variance 1, and find its coefficients by least squares."""
        self.task.check()
        w, n = self.rows.w, len(z)
        scatter = Scatter.of(z, target, w)
        smoothed = scatter.smooth(self.smoother)
        # A flat smooth cannot have variance one and gives the direction nothing to follow; a line does.
        for shape in smoothed, Smoothed(scatter.z, df=2.0, note=smoothed.note):
            curve = scatter.curve(shape)
            values, slopes = follow(curve, z)
            mean = float(w @ values) / n
            values = values - mean
            weighted = w * values
            deviation = (float(weighted @ values) / n) ** 0.5
            if deviation > 1e-10:
                break
        scale = 1 / (deviation or 1.0)
        curve = Curve(curve.knots, (curve.values - mean) * scale, curve.slopes * scale)
        coefficients = weighted.dot(partial) * (scale / n)
        return Ridge(term_id, direction, curve, coefficients, shape.df, shape.note, z, values * scale, slopes * scale)
