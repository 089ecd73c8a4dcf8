"""A family's loss on given rows, as a function of a model's sums."""

from dataclasses import dataclass, replace

import numpy as np

from ppr.plugin import LINKS, Family, Floats, Problem

NORMAL_MAD = 0.6745  # the median size of a normal error, in standard deviations
SHARP = 0.01  # at this share of the target's spread, the rounded corner of a loss is as good as a sharp one


@dataclass(frozen=True, eq=False)
class Loss:
    """Sums are rows by outputs, for one unit of exposure. Two classes have one sum: the log odds of the second."""

    family: Family
    y: Floats
    w: Floats  # a column, with a mean of one
    offset: Floats | None
    scale: Floats | None = None  # the size of the errors, for a family that needs it

    @classmethod
    def of(cls, problem: Problem, family: Family | None = None) -> Loss:
        w = problem.w / problem.w.mean()
        return cls(family or problem.family, problem.y, w[:, None], problem.offset)

    @property
    def width(self) -> int:
        return 1 if self.family.link == "softmax" and self.y.shape[1] == 2 else self.y.shape[1]

    def intercept(self) -> Floats:
        """The best constant sums."""
        if self.family.needs_scale and self.family.link == "identity":
            centre = np.median(self.y, axis=0)
            scale = error_size(self.y) if self.scale is None else self.scale
            return centre + scale * self.family.intercept((self.y - centre) / scale, self.w[:, 0], self.offset)
        level = self.family.intercept(self.y, self.w[:, 0], self.offset)
        return level if len(level) == self.width else level[1:] - level[0]

    def rescaled(self, sums: Floats) -> Loss:
        """With the errors that these sums leave as its unit, if the family needs one."""
        return replace(self, scale=error_size(self.y - self.mean(sums))) if self.family.needs_scale else self

    def sharpened(self) -> Loss:
        """As a metric has it: for a quantile the pinball loss, and for the robust family the absolute error."""
        if not self.family.needs_scale:
            return self
        return replace(self, scale=SHARP * error_size(self.y))

    def mean(self, sums: Floats) -> Floats:
        return to_mean(self.family.link, sums if self.offset is None else sums + self.offset[:, None])

    def totals(self, sums: Floats) -> Floats:
        """Half the weighted deviance: one total for each response, or one for all classes."""
        totals = self.w[:, 0] @ self.family.deviance(*self._in_units(sums)) / 2
        return totals.sum(keepdims=True) if self.family.link == "softmax" else totals

    def derivatives(self, sums: Floats) -> tuple[Floats, Floats]:
        """The gradient and the curvature of the totals in each sum."""
        y, mean = self._in_units(sums)
        unit = self.scale if self.scale is not None and self.family.link == "identity" else 1.0
        gradient = self.family.gradient(y, mean)[:, -self.width :] * (self.w / unit)
        curvature = self.family.curvature(y, mean)[:, -self.width :] * (self.w / unit**2)
        return gradient, curvature

    def _in_units(self, sums: Floats) -> tuple[Floats, Floats]:
        mean = self.mean(sums)
        return (self.y, mean) if self.scale is None else (self.y / self.scale, mean / self.scale)


def to_mean(link: str, sums: Floats) -> Floats:
    """Predictions from sums. Under softmax, a single column is the log odds of the second of two classes."""
    if link == "softmax" and sums.shape[1] == 1:
        sums = np.vstack([np.zeros(len(sums)), sums.T]).T
    return LINKS[link].mean(sums)


def error_size(errors: Floats) -> Floats:
    """A standard deviation for each column that outliers do not move. It is above zero even if most errors are not."""
    sizes = np.abs(errors - np.median(errors, axis=0))
    typical = np.median(sizes, axis=0) / NORMAL_MAD
    size = np.where(typical > 0, typical, sizes.mean(axis=0))
    return np.where(size > 0, size, 1.0)
