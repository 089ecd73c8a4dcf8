"""The model link(mean) = intercept + sum of coefficients * curve(direction . inputs)."""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.family import LINKS, LinkName
from ppr.model.curve import Curve
from ppr.threads import one_blas_thread

_BLOCK = 8192  # rows at a time, so that temporaries stay in cache
_THREADED = 250_000  # past this many products BLAS would wake its threads, which costs more than the sums


@dataclass(frozen=True, eq=False)
class Scaling:
    """Predictors as the terms see them: clipped to far bounds, centred and scaled.

    `scale` is the standard deviation, except that a two-valued column keeps a step of one. `spread` is the
    standard deviation of the scaled column.
    """

    lower: Floats
    upper: Floats
    centre: Floats
    scale: Floats
    spread: Floats

    def __call__(self, x: Floats) -> Floats:
        scaled = np.array(x, float, order="F")  # by column, because numpy is slow along short rows
        np.clip(scaled, self.lower, self.upper, out=scaled)
        scaled -= self.centre
        scaled *= 1 / self.scale
        return scaled


@dataclass(frozen=True, eq=False)
class Shape:
    """A transform of one feature, from its own units to mean 0 and variance 1 on the training rows.

    A "scale" never falls, and draws a long tail in, as a logarithm does. An "effect" is any smooth curve.
    """

    feature: int
    curve: Curve
    kind: Literal["scale", "effect"]


@dataclass(frozen=True, eq=False)
class Term:
    """One ridge function. On the training rows its curve has mean 0 and variance 1; its direction has length 1."""

    id: int  # kept from birth to pruning, from 0
    direction: Floats  # over the inputs: the scaled features, and then the shapes
    curve: Curve
    coefficients: Floats  # one for each response
    low: float  # the range of the projection on the training rows
    high: float
    df: float
    errors: Floats | None = None  # the curve's standard error at its knots
    note: str = ""  # the smoother's remark, such as the Hermite orders kept
    member: int = 0  # which fit of an average the term came from
    # By feature: the standard deviation of its part in the projection, signed by which way that part mostly runs.
    # None where the term has no shapes but scales, so that its direction says this itself.
    parts: Floats | None = None
    loading_errors: Floats | None = None  # by feature: the standard errors of its row of `Model.loadings()`
    evidence: float | None = None  # the root of its curve's Wald statistic, less its degrees of freedom


@dataclass(frozen=True, eq=False)
class Model:
    scaling: Scaling
    intercept: Floats
    terms: tuple[Term, ...]
    link: LinkName = "identity"  # under "softmax" the sums are classes' log odds
    shapes: tuple[Shape, ...] = ()

    @cached_property
    def sources(self) -> Ints:
        """The feature that each input is made from."""
        return np.array([*range(len(self.scaling.centre)), *(shape.feature for shape in self.shapes)], dtype=np.intp)

    @cached_property
    def directions(self) -> Floats:
        """Terms by inputs."""
        return np.array([term.direction for term in self.terms]).reshape(-1, len(self.sources))

    @property
    def coefficients(self) -> Floats:
        """Terms by responses."""
        return np.array([term.coefficients for term in self.terms]).reshape(-1, len(self.intercept))

    def loadings(self, standardised: bool = True) -> Floats:
        """Terms by features, of length one: per standard deviation of each feature, or per original unit.

        A feature that a term leaves out is exactly zero. One that enters through a shape counts by its whole part.
        """
        spread = self.scaling.spread
        sizes = np.append(spread, np.ones(len(self.shapes)))
        parts = [
            np.bincount(self.sources, term.direction * sizes) if term.parts is None else term.parts
            for term in self.terms
        ]
        raw = np.array(parts).reshape(-1, len(spread))
        if not standardised:
            raw = raw / np.where(spread > 0, spread * self.scaling.scale, 1.0)
        return raw / np.linalg.norm(raw, axis=1, keepdims=True)

    @property
    def n_loadings(self) -> int:
        """How many loadings are not zero."""
        return int(np.count_nonzero(self.loadings()))

    def shares(self) -> Floats:
        """Each term's variance as a fraction of the sum over terms."""
        variance = (self.coefficients**2).sum(axis=1)
        return variance / (variance.sum() or 1.0)

    def inputs(self, x: Floats) -> Floats:
        """Rows by inputs: the scaled features, and then the shapes."""
        scaled = self.scaling(x)
        if not self.shapes:
            return scaled
        shaped = [shape.curve(np.asarray(x[:, shape.feature], float)) for shape in self.shapes]
        return np.vstack([scaled.T, *shaped]).T

    def projections(self, x: Floats) -> Floats:
        """Rows by terms: where each row falls on each curve."""
        return (self.directions @ self.inputs(x).T).T

    def ridges(self, x: Floats) -> Floats:
        """Rows by terms: each curve's value, before its coefficients."""
        values = self.projections(x)
        for m, term in enumerate(self.terms):
            values[:, m] = term.curve(values[:, m])
        return values

    def predict(self, x: Floats) -> Floats:
        """Rows by responses, for one unit of exposure."""
        return LINKS[self.link].mean(self.sums(x))

    def sums(self, x: Floats) -> Floats:
        """Rows by responses: the intercept plus all terms."""
        coefficients = self.coefficients
        out = np.empty((len(x), len(self.intercept)))
        with one_blas_thread() if len(x) * self.directions.size > _THREADED else nullcontext():
            for start in range(0, len(x), _BLOCK):
                np.dot(self.ridges(x[start : start + _BLOCK]), coefficients, out=out[start : start + _BLOCK])
        out += self.intercept
        return out
