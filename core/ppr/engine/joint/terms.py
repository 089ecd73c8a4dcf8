"""The joint solver's parameters, as arrays with a row for each term."""

from typing import Any, NamedTuple

import numpy as np

from ppr.arrays import Floats, Ints


class Terms(NamedTuple):
    """A named tuple, so that kernels can read it. The arrays are never changed in place."""

    ids: Ints
    directions: Floats  # of length one in whitened coordinates, so each projection has variance one
    splines: Floats  # B-spline coefficients on even pieces
    loadings: Floats  # of length one: how the term spreads over the responses
    low: Floats  # where the first piece starts
    width: Floats  # of one piece
    roughness: Floats  # the smoother's candidate penalties on `splines`
    fixed: Floats  # a penalty that keeps `splines` centred and within the smoother's basis
    log_weights: Floats  # for each candidate penalty; NaN until the first search
    choice: Ints  # the candidate in force
    ridge: Floats  # the weight on the term's mean squared gradient in the scaled predictors
    blur: Floats  # the weight on its mean squared slope, which pays for the direction being uncertain

    def plus(self, other: "Terms") -> "Terms":
        fields: list[Any] = [np.concatenate(pair) for pair in zip(self, other, strict=True)]
        return Terms(*fields)

    def without(self, position: int) -> "Terms":
        keep = np.arange(len(self.ids)) != position
        fields: list[Any] = [field[keep] for field in self]
        return Terms(*fields)


def unit(rows: Floats) -> Floats:
    return rows / np.sqrt((rows * rows).sum(axis=1, keepdims=True) + 1e-300)
