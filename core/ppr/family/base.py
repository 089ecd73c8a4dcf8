"""The class that every family extends."""

from typing import ClassVar

import numpy as np

from ppr.arrays import Bools, Floats
from ppr.errors import InputError
from ppr.family.links import LINKS, LinkName

INTERCEPT_STEPS = 50  # Newton's method needs under ten for a smooth loss
INTERCEPT_TOLERANCE = 1e-10


class Family:
    """A loss and a link, as a frozen dataclass whose fields are its options.

    A subclass gives a `name`, a `link` and `deviance`. One of the exponential kind adds `variance`, from which the
    gradient and the curvature follow. Any other gives those two itself.

    `y` is the raw response and `mean` the prediction, in arrays of one shape. Every method but `intercept` works cell
    by cell, and the caller applies the weights.
    """

    name: ClassVar[str]
    title: ClassVar[str] = ""  # in plain words, for "Predict as"
    link: ClassVar[LinkName] = "identity"
    lower: ClassVar[float] = -np.inf  # the valid range of a response
    upper: ClassVar[float] = np.inf
    lower_is_valid: ClassVar[bool] = True  # a count may be zero, and a gamma amount may not
    metric: ClassVar[str] = "deviance"  # what models are ranked by
    constant_curvature: ClassVar[bool] = False  # the deviance is a parabola in the sum, with a curvature of one
    dispersion: ClassVar[float | None] = None  # None: estimated from the residuals
    # The loss is written for errors of about one. Divide `y` and `mean` by the size of the errors first.
    needs_scale: ClassVar[bool] = False

    def deviance(self, y: Floats, mean: Floats) -> Floats:
        """The loss, zero or more. For normal errors it is the squared error."""
        raise NotImplementedError

    def variance(self, mean: Floats) -> Floats:
        """How the variance of a response grows with its mean, up to the dispersion."""
        return np.ones_like(mean)

    def gradient(self, y: Floats, mean: Floats) -> Floats:
        """The slope of half the deviance in the sum."""
        return (mean - y) * (LINKS[self.link].slope(mean) / self.variance(mean))

    def curvature(self, y: Floats, mean: Floats) -> Floats:
        """The second derivative of half the deviance in the sum, or its expected value. It is never negative."""
        slope = LINKS[self.link].slope(mean)
        return slope * (slope / self.variance(mean))

    def intercept(self, y: Floats, w: Floats, offset: Floats | None = None) -> Floats:
        """The best constant sum for each column of `y`, which is rows by responses."""
        link = LINKS[self.link]
        shift = np.zeros((len(y), 1)) if offset is None else offset[:, None]
        level = link.apply(w @ y / w.sum())
        if offset is not None:
            level = level - link.apply(w @ link.mean(shift) / w.sum())
        for _ in range(INTERCEPT_STEPS):
            mean = link.mean(level + shift)
            step = w @ self.gradient(y, mean) / np.maximum(w @ self.curvature(y, mean), 1e-300)
            level = level - step
            if (np.abs(step) <= INTERCEPT_TOLERANCE * (1 + np.abs(level))).all():
                break
        return level

    def valid(self, y: Floats) -> Bools:
        return ((y >= self.lower) if self.lower_is_valid else (y > self.lower)) & (y <= self.upper)

    def check(self, y: Floats) -> None:
        """Refuse responses outside the valid range, or that leave nothing to fit."""
        wrong = y[~self.valid(y)]
        if len(wrong):
            wanted = f"{self.lower:g} or more" if self.lower_is_valid else f"above {self.lower:g}"
            wanted = wanted if self.upper == np.inf else f"from {self.lower:g} to {self.upper:g}"
            raise InputError(
                f"The family {self.name} needs a target that is {wanted}, but it has the value {wrong[0]:g}. "
                "Choose another family, or leave those rows out."
            )
        for end in (self.lower, self.upper):
            if self.link != "softmax" and (y == end).all(axis=0).any():
                raise InputError(f"The target is {end:g} in every row, which the family {self.name} cannot fit.")
