"""A penalised cubic spline."""

from dataclasses import dataclass
from types import ModuleType
from typing import Literal

import numpy as np

from ppr.plugin import Floats, Smoothed, hookimpl, option

PIECES = 18
_WEIGHTS = np.logspace(-8, 7, 46)[:, None, None]  # the smoothing weights tried, against a penalty scaled to the data


@dataclass(frozen=True)
class Spline:
    name = "spline"
    title = "Penalised spline"

    smoothness: Literal["auto", "gcv"] = option(
        "auto",
        "How the smoothness is chosen when no degrees of freedom are given. auto also chooses the kind of roughness "
        "to penalise; gcv is the classical cubic smoothing spline, chosen by generalised cross-validation.",
    )
    df: float | None = option(
        None,
        "Fix each curve's flexibility: 2 is a straight line, and more bends more. Leave empty to let the data choose.",
        label="Degrees of freedom",
        minimum=2,
        maximum=100,
    )
    pieces: int | None = option(
        None,
        "How many cubic pieces make up a curve. Leave empty to suit the table.",
        minimum=1,
        maximum=100,
        advanced=True,
    )

    @property
    def offers_basis(self) -> bool:
        """The joint solver chooses the smoothness itself, so it cannot honour a request for another rule."""
        return self.df is None and self.smoothness == "auto"

    def basis(self, z: Floats) -> Floats:
        return _joint().even_basis(len(z), self.pieces or (len(z) - 1) // 4)

    def penalty(self, size: int) -> Floats:
        return _joint().difference_penalties(size - 3)

    def knot_penalty(self, knots: Floats) -> Floats:
        return _joint().knot_penalties(knots)

    def smooth(self, z: Floats, y: Floats, w: Floats) -> Smoothed:
        mean = w @ y / w.sum()
        if z[0] == z[-1]:
            return Smoothed(np.full(len(z), mean), df=1.0)
        t, y = (z - z[0]) / (z[-1] - z[0]), y - mean
        knots = _knots(t, max(self.pieces or PIECES, int(1.5 * (self.df or 0))))
        design = _design(t, knots)
        weighted = design.T * w
        gram, penalties = weighted @ design, _penalties(knots, 3 if self.offers_basis else 1)

        # In the axes that make the data and the penalty diagonal together, a weight only shrinks each coordinate.
        penalties *= (gram.trace() / np.median(penalties.diagonal(0, 1, 2), axis=1) / len(gram))[:, None, None]
        jitter = np.eye(len(gram)) * (1e-10 * gram.trace() + 1e-13 * penalties)  # close knots make a penalty huge
        root = np.linalg.inv(np.linalg.cholesky(gram + penalties + jitter))
        shares, axes = np.linalg.eigh(root @ gram @ root.mT)
        axes, shares = axes.mT @ root, np.clip(shares, 1e-12, 1 - 1e-12)
        coordinates = axes @ (weighted @ y)
        weight, order = self._choose(shares, coordinates**2 / shares, float(w @ y**2), int(np.count_nonzero(w)))
        shrunk = 1 / (shares[order] + weight * (1 - shares[order]))
        return Smoothed(mean + design @ (coordinates[order] * shrunk @ axes[order]), df=float(shares[order] @ shrunk))

    def _choose(self, shares: Floats, squares: Floats, total: float, n: int) -> tuple[float, int]:
        """The smoothing weight and the penalty, given each coordinate's sum of squares."""
        kept = shares / (shares + _WEIGHTS * (1 - shares))
        df = kept.sum(axis=2)
        if self.df is not None:
            log_weight = np.interp(-self.df, -df[:, 0], np.log(_WEIGHTS.ravel()))
            return float(np.exp(log_weight)), 0
        error = np.maximum(total - (kept * (2 - kept) * squares).sum(axis=2), 0) + 1e-12 * total
        cost = 2.0 if self.offers_basis else 1.0  # plain GCV follows the noise that a fitted direction has lined up
        score = error / np.maximum(1 - cost * df / n, 1e-9 / df) ** 2
        weight, order = np.unravel_index(score.argmin(), score.shape)
        return float(_WEIGHTS.ravel()[weight]), int(order)


def _joint() -> ModuleType:
    """Imported late, since it brings numba, which predicting does without."""
    from ppr_plugins.smoothers import spline_basis

    return spline_basis


def _knots(t: Floats, pieces: int) -> Floats:
    """Knots on 0..1 with the ends repeated, placed by rank and by distance so that an outlier leaves enough."""
    place = (np.arange(len(t)) / (len(t) - 1) + t) / 2
    inner = np.interp(np.arange(1, pieces) / pieces, place, t)
    inner = inner[(np.diff(inner, prepend=0) > 1e-3) & (inner < 1 - 1e-3)]
    return np.concatenate([np.zeros(4), inner, np.ones(4)])


def _design(t: Floats, knots: Floats) -> Floats:
    """Points by B-splines, by de Boor's recurrence on the four that are not zero."""
    piece = np.searchsorted(knots[4:-4], t, side="right")
    near = knots[piece + np.arange(1, 7)[:, None]]
    left, right, values = t - near[:3], near[3:] - t, np.ones((1, len(t)))
    for degree in range(1, 4):
        share = values / (right[:degree] + left[-degree:])
        values = np.zeros((degree + 1, len(t)))
        values[:-1] = right[:degree] * share
        values[1:] += left[-degree:] * share
    design = np.zeros((len(t), len(knots) - 4))
    design[np.arange(len(t)), piece + np.arange(4)[:, None]] = values
    return design


def _penalties(knots: Floats, count: int) -> Floats:
    """The integrated squares of the second and higher derivatives, as matrices on the coefficients."""
    derivative, penalties = np.eye(len(knots) - 4), []
    for order in range(1, count + 2):
        # A cubic's fourth derivative is the jumps of its third, each spread over the two pieces that meet there.
        spans = (knots[4:-order] - knots[order:-4]) / (4 - order) if order < 4 else (knots[5:-3] - knots[3:-5]) / 2
        derivative = np.diff(derivative, axis=0) / spans[:, None]
        if order > 1:
            penalties.append((derivative.T * spans) @ derivative)
    return np.array(penalties)


@hookimpl
def ppr_smoothers() -> list[type]:
    return [Spline]
