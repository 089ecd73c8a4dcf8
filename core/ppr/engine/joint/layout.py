"""The one place that knows the order of the parameters in a step, a gradient or a Hessian.

The order is: the intercept, every term's spline, every term's direction, every term's coefficients. With the splines
first, one factorisation also tells what they could gain by themselves. A single sum has no coefficients to fit.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ppr.arrays import Floats, Ints


class Layout(NamedTuple):
    """A named tuple, so that kernels can read it. The `_at` arrays give where each term's part starts, and the end."""

    spline_at: Ints
    direction_at: Ints
    coefficient_at: Ints
    axis_terms: Ints  # the term that each direction parameter belongs to
    # A parameter's derivative is a function of the row, times a vector in the sums. Parameters share functions, whose
    # order is: one, the B-splines, the moves along axes, the curves. The vectors are those of `vectors`.
    function: Ints
    vector: Ints
    spline_row: Ints  # where each term's functions start
    direction_row: Ints
    curve_row: Ints

    @property
    def size(self) -> int:
        return int(self.coefficient_at[-1])

    @property
    def intercept(self) -> slice:
        return slice(self.spline_at[0])

    @property
    def splines(self) -> slice:
        return slice(self.spline_at[0], self.spline_at[-1])

    @property
    def curves(self) -> slice:
        """The intercept and the splines: all in which the sums are linear."""
        return slice(self.spline_at[-1])

    @property
    def directions(self) -> slice:
        return slice(self.direction_at[0], self.direction_at[-1])

    @property
    def coefficients(self) -> slice:
        return slice(self.coefficient_at[0], self.coefficient_at[-1])

    def spline(self, term: int) -> slice:
        return slice(self.spline_at[term], self.spline_at[term + 1])

    def direction(self, term: int) -> slice:
        return slice(self.direction_at[term], self.direction_at[term + 1])

    def pack(self, intercept: Floats, splines: Floats, directions: Floats, coefficients: Floats) -> Floats:
        return np.concatenate((intercept, splines, directions, coefficients), axis=None)[: self.size]

    def by_term(self, by_axis: Floats) -> Floats:
        """Sums over each term's direction parameters."""
        return np.bincount(self.axis_terms, by_axis, len(self.spline_at) - 1).astype(float, copy=False)


@lru_cache(maxsize=256)
def make_layout(spline_size: int, axes: tuple[int, ...], sums: int) -> Layout:
    """For terms that each move along so many `axes`."""
    count = len(axes)
    terms, each = np.arange(count), np.arange(count + 1)
    spline_at = sums + spline_size * each
    direction_at = spline_at[-1] + np.cumsum([0, *axes])
    free = sums if sums > 1 else 0
    axis_terms = terms.repeat(axes)
    shift = sums - 1  # the intercept has a parameter for each sum, but one function
    curve_row = direction_at[-1] - shift + each * (sums > 1)
    unit_vectors = count + np.arange(sums)
    return Layout(
        spline_at=spline_at,
        direction_at=direction_at,
        coefficient_at=direction_at[-1] + free * each,
        axis_terms=axis_terms,
        function=np.concatenate((np.zeros(sums, int), np.arange(1, curve_row[0]), curve_row[:-1].repeat(free))),
        vector=np.concatenate(
            (unit_vectors, terms.repeat(spline_size), axis_terms, np.tile(unit_vectors[:free], count))
        ),
        spline_row=spline_at - shift,
        direction_row=direction_at - shift,
        curve_row=curve_row,
    )


def vectors(coefficients: Floats) -> Floats:
    """What `Layout.vector` refers to: each term's coefficients, and then each sum by itself."""
    return np.concatenate((coefficients, np.eye(coefficients.shape[1])))
