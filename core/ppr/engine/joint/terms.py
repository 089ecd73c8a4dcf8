"""The joint solver's parameters, with an item for each term."""

from typing import Any, NamedTuple

import numpy as np

from ppr.arrays import Bools, Floats, Ints
from ppr.engine.joint.inputs import Axes
from ppr.engine.joint.space import Basis


class Bases(NamedTuple):
    """The terms' `Basis`, stacked."""

    knots: Floats
    table: Floats
    sites: Floats
    roughness: Floats
    fixed: Floats

    @classmethod
    def of(cls, bases: list[Basis]) -> Bases:
        return cls._make(np.array(field) for field in zip(*bases, strict=True))

    def each(self) -> list[Basis]:
        return [Basis._make(fields) for fields in zip(*self, strict=True)]


class Weights(NamedTuple):
    """How much each penalty counts."""

    log_roughness: Floats  # for each of the smoother's candidate penalties; NaN until the first search
    choice: Ints  # the candidate in force
    ridge: Floats  # on the term's mean squared gradient in the inputs
    blur: Floats  # on its mean squared slope, which pays for the direction being uncertain


class Terms(NamedTuple):
    """The arrays are never changed in place."""

    ids: Ints
    directions: Floats  # over the inputs, such that each projection has variance one
    axes: tuple[Axes, ...]  # what each direction may be made of
    splines: Floats  # B-spline coefficients
    coefficients: Floats  # of length one: how the term spreads over the sums
    rising: Bools  # the curve may never fall, because the term holds a monotone predictor
    bases: Bases
    weights: Weights

    @property
    def held(self) -> Bools:
        """Terms by inputs."""
        return np.array([axes.held for axes in self.axes])

    def plus(self, other: Terms) -> Terms:
        return _join(self, other)

    def without(self, position: int) -> Terms:
        return _take(self, np.delete(np.arange(len(self.ids)), position))


def _join(first: Any, second: Any) -> Any:
    if isinstance(first, np.ndarray):
        return np.concatenate((first, second))
    return first._make(map(_join, first, second, strict=True)) if hasattr(first, "_make") else first + second


def _take(fields: Any, keep: Ints) -> Any:
    if isinstance(fields, np.ndarray):
        return fields[keep]
    if hasattr(fields, "_make"):
        return fields._make(_take(field, keep) for field in fields)
    return tuple(fields[position] for position in keep)


def unit(rows: Floats) -> Floats:
    return rows / np.sqrt((rows * rows).sum(axis=-1, keepdims=True) + 1e-300)
