"""The model y = intercept + sum of coefficients * curve(direction . scaled x)."""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ppr.arrays import Floats
from ppr.model.curve import Curve
from ppr.threads import one_blas_thread

_BLOCK = 8192  # rows at a time, so that temporaries stay in cache
_THREADED = 250_000  # past this many products BLAS would wake its threads, which costs more than the sums


def softmax(log_odds: Floats) -> Floats:
    odds = np.exp(log_odds.T - log_odds.T.copy().max(axis=0), order="C")  # numpy reduces short rows slowly
    return (odds / odds.sum(axis=0)).T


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
class Term:
    """One ridge function. On the training rows its curve has mean 0 and variance 1; its direction has length 1."""

    id: int  # kept from birth to pruning, from 0
    direction: Floats
    curve: Curve
    coefficients: Floats  # one for each response
    low: float  # the range of the projection on the training rows
    high: float
    df: float
    errors: Floats | None = None  # the curve's standard error at its knots
    note: str = ""  # the smoother's remark, such as the Hermite orders kept
    member: int = 0  # which fit of an average the term came from


@dataclass(frozen=True, eq=False)
class Model:
    scaling: Scaling
    intercept: Floats
    terms: tuple[Term, ...]
    softmax: bool = False  # the sums are classes' log odds, and predictions are their probabilities

    @cached_property
    def directions(self) -> Floats:
        """Terms by predictors."""
        return np.array([term.direction for term in self.terms]).reshape(-1, len(self.scaling.centre))

    @property
    def coefficients(self) -> Floats:
        """Terms by responses."""
        return np.array([term.coefficients for term in self.terms]).reshape(-1, len(self.intercept))

    def loadings(self, standardised: bool = True) -> Floats:
        """Unit-length directions, per standard deviation of each predictor or per original unit."""
        raw = self.directions * (self.scaling.spread if standardised else 1 / self.scaling.scale)
        return raw / np.linalg.norm(raw, axis=1, keepdims=True)

    def shares(self) -> Floats:
        """Each term's variance as a fraction of the sum over terms."""
        variance = (self.coefficients**2).sum(axis=1)
        return variance / (variance.sum() or 1.0)

    def projections(self, x: Floats) -> Floats:
        """Rows by terms: where each row falls on each curve."""
        return (self.directions @ self.scaling(x).T).T

    def ridges(self, x: Floats) -> Floats:
        """Rows by terms: each curve's value, before its coefficients."""
        values = self.projections(x)
        for m, term in enumerate(self.terms):
            values[:, m] = term.curve(values[:, m])
        return values

    def predict(self, x: Floats) -> Floats:
        """Rows by responses."""
        return softmax(self.sums(x)) if self.softmax else self.sums(x)

    def sums(self, x: Floats) -> Floats:
        """Rows by responses: the intercept plus all terms."""
        coefficients = self.coefficients
        out = np.empty((len(x), len(self.intercept)))
        with one_blas_thread() if len(x) * self.directions.size > _THREADED else nullcontext():
            for start in range(0, len(x), _BLOCK):
                np.dot(self.ridges(x[start : start + _BLOCK]), coefficients, out=out[start : start + _BLOCK])
        out += self.intercept
        return out
