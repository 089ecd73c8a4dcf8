"""From directions over the solver's inputs to those of a plain model, in which a term has one input for each feature.

Where a term holds several inputs of one feature, such as its logarithm and some wiggles, they become one `Shape`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ppr.arrays import Bools, Floats, Ints
from ppr.engine.joint.inputs import Wiggle
from ppr.engine.units import Units
from ppr.model import Curve, Shape

CLOSE = 1e-9  # knots nearer than this share of their size, or of the range, are one


class Plain(NamedTuple):
    """Each array has a row for each term."""

    directions: Floats  # of length one, over the sample's inputs and then `effects`
    effects: tuple[Shape, ...]
    lengths: Floats  # the solver's projection over the plain one
    parts: Floats  # as in Term
    errors: Floats  # as Term.loading_errors


@dataclass(frozen=True, eq=False)
class Sources:
    """What the solver's inputs are made from."""

    units: Units
    wiggles: tuple[Wiggle, ...]
    covariance: Floats  # of the inputs

    @cached_property
    def features(self) -> Ints:
        own = self.units.features
        return np.append(own, own[[wiggle.parent for wiggle in self.wiggles]])

    def plain(self, directions: Floats, held: Bools, covariances: list[Floats] | None, ways: Floats) -> Plain:
        """`ways` is 1 or -1 for a curve that mostly rises or falls, and 0 for any other."""
        n_inputs, n_features = len(self.units.columns), len(self.units.scaling.centre)
        effects: list[Shape] = []
        rows = []
        parts, errors = np.zeros((2, len(directions), n_features))
        for m, direction in enumerate(directions):
            at = held[m].nonzero()[0]
            features, loadings = self.features[at], direction[at]
            pulls = (self.covariance[at[:, None], at] * (features[:, None] == features)) @ loadings
            sizes = np.sqrt(np.abs(np.bincount(features, loadings * pulls, n_features)))
            trends = self.covariance[self._raw[features], at] * loadings
            parts[m] = np.where(np.bincount(features, trends, n_features) < 0, -sizes, sizes)

            row = dict(zip(at.tolist(), loadings.tolist(), strict=True))
            merged = (np.bincount(features, 1 + (at >= n_inputs), n_features) > 1) & (sizes > 0)
            for feature in merged.nonzero()[0].tolist():
                weights = {column: row.pop(column) / parts[m, feature] for column in at[features == feature].tolist()}
                row[-1 - len(effects)] = parts[m, feature]
                effects.append(self._effect(feature, weights))
            rows.append(row)
            if covariances:
                slopes = (features == np.arange(n_features)[:, None]) * pulls / (parts[m, :, None] + 1e-300)
                errors[m] = _unit_errors(parts[m], slopes, covariances[m])

        plain = np.zeros((len(rows), n_inputs + len(effects)))
        for direction, row in zip(plain, rows, strict=True):
            for column, loading in row.items():
                if column < n_inputs:
                    direction[column if column >= 0 else n_inputs - 1 - column] = loading
        # Signs are arbitrary. Where a curve can be made to rise, a positive loading raises the prediction. Otherwise
        # the largest loading is made positive, so that a refit reads as the fit before it did.
        largest = parts[np.arange(len(parts)), np.abs(parts).argmax(axis=1)]
        turned = (ways != 0) & (np.count_nonzero(parts, axis=1) > 1)
        lengths = np.copysign(np.linalg.norm(plain, axis=1), np.where(turned, ways, largest))
        return Plain(plain / lengths[:, None] + 0.0, tuple(effects), lengths, parts / lengths[:, None] + 0.0, errors)

    @cached_property
    def _raw(self) -> Ints:
        """For each feature, the input that is the feature itself."""
        return self.units.columns.searchsorted(np.arange(len(self.units.scaling.centre)))

    def _input(self, column: int) -> Curve:
        """One of the sample's inputs, as a curve in its feature's own units."""
        scaling, position = self.units.scaling, self.units.columns[column]
        if position >= len(scaling.centre):
            return self.units.scales[position - len(scaling.centre)].curve
        ends = np.array([scaling.lower[position], scaling.upper[position]])
        return Curve(
            ends, (ends - scaling.centre[position]) / scaling.scale[position], np.ones(2) / scaling.scale[position]
        )

    def _effect(self, feature: int, weights: dict[int, float]) -> Shape:
        """The weighted sum of some inputs of one feature."""
        n_inputs = len(self.units.columns)
        curves = [(weight, self._input(column)) for column, weight in weights.items() if column < n_inputs]
        wiggles = [
            (weight, self.wiggles[column - n_inputs]) for column, weight in weights.items() if column >= n_inputs
        ]
        if wiggles:
            values = sum(weight * wiggle.curve.values for weight, wiggle in wiggles)
            slopes = sum(weight * wiggle.curve.slopes for weight, wiggle in wiggles)
            parent, first = wiggles[0][1]
            curves.append((1.0, _compose(Curve(first.knots, values, slopes), self._input(parent))))  # type: ignore[arg-type]
        return Shape(feature, _add(curves), "effect" if wiggles else "scale")


def _unit_errors(parts: Floats, slopes: Floats, covariance: Floats) -> Floats:
    """The standard errors of `parts` once scaled to length one, by the delta method."""
    length = np.linalg.norm(parts)
    slopes = (slopes - np.outer(parts, parts @ slopes) / length**2) / length
    return np.sqrt(np.abs(np.vecdot(slopes @ covariance, slopes)))


def _compose(outer: Curve, inner: Curve) -> Curve:
    """outer(inner(x)), for an `inner` that rises. It is exact where that is straight."""
    wanted = np.union1d(outer.knots, inner.values[(inner.values > outer.knots[0]) & (inner.values < outer.knots[-1])])
    x = np.interp(wanted, inner.values, inner.knots)
    for _ in range(2):  # Newton's method
        x -= (inner(x) - wanted) / np.maximum(inner.slope(x), inner.slopes.min())
    x = _apart(x)
    return Curve(x, outer(inner(x)), outer.slope(inner(x)) * inner.slope(x))


def _add(curves: list[tuple[float, Curve]]) -> Curve:
    """Their weighted sum. A curve that ends on a slope has a corner there, which a close knot outside it keeps."""
    knots = np.concatenate([curve.knots for _, curve in curves])
    low, high = knots.min(), knots.max()
    for _, curve in curves:
        for end, beside in ((0, 1), (-1, -2)):
            if curve.slopes[end] and low < curve.knots[end] < high:
                knots = np.append(knots, curve.knots[end] + 1e-4 * (curve.knots[end] - curve.knots[beside]))
    knots = _apart(knots)
    values = sum(weight * curve(knots) for weight, curve in curves)
    slopes = sum(weight * curve.slope(knots) for weight, curve in curves)
    return Curve(knots, values, slopes)  # type: ignore[arg-type]


def _apart(knots: Floats) -> Floats:
    knots = np.unique(knots)
    return knots[np.diff(knots, prepend=-np.inf) > CLOSE * np.minimum(np.abs(knots), knots[-1] - knots[0])]
