"""A joint fit at one moment, and the plain model that it stands for."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ppr.arrays import Floats
from ppr.engine.joint.effects import Sources
from ppr.engine.joint.splines import design, polynomials
from ppr.engine.joint.sweep import Tally
from ppr.engine.joint.terms import Terms
from ppr.engine.tabulate import RISE, extend
from ppr.model import Curve, Model, Term

LOG_CLIMB = 0.1  # under a log link a climb past the data multiplies, so a term may add only about 10% there
ONE_WAY = 0.8  # of its slopes, net: nine tenths of the climb then goes the same way
LONG_TAIL = 3.5  # standard deviations; a slope further out than this rests on a row or two
LINE_RISE = 0.15  # in place of RISE for such a curve: what a straight line climbs past the data
SLACK = 0.1  # of the range: how far past the data knots ordinarily lie
LEAST_RUN = 1e-3  # of a piece: rows that reach less far past the last knot get no piece of their own


class Errors(NamedTuple):
    """What is known once a fit has been refitted. Each has an item for each term."""

    curve_df: Floats
    covariances: Floats  # of its spline
    excess: Floats  # as in Uncertainty
    loadings: list[Floats] | None = None  # the covariance of its direction, over the inputs that it holds


@dataclass(frozen=True, eq=False)
class JointFit:
    """It holds nothing of the size of the data, since snapshots keep it."""

    sources: Sources
    intercept: Floats
    terms: Terms | None = None
    tally: Tally | None = None
    errors: Errors | None = None

    def model(self) -> Model:
        terms, tally, errors = self.terms, self.tally, self.errors
        if terms is None or tally is None:
            return self.sources.units.model(self.intercept, ())
        means, spreads, cubics = _standardised(terms, tally)
        covariances = errors and errors.loadings
        plain = self.sources.plain(terms.directions, terms.held, covariances, self._ways(cubics, tally.mass))
        found = []
        for m, curve in enumerate(self._curves(terms, tally, plain.lengths)):
            length = plain.lengths[m]
            low, high = sorted([float(tally.least[m] / length), float(tally.most[m] / length)])
            found.append(
                Term(
                    id=int(terms.ids[m]),
                    direction=plain.directions[m],
                    curve=curve,
                    coefficients=spreads[m] * terms.coefficients[m],
                    low=low,
                    high=high,
                    df=float(1 + max(errors.curve_df[m], 0)) if errors else 2.0,
                    errors=errors and _band(terms, tally, errors, m, curve.knots * length) / spreads[m],
                    parts=plain.parts[m],
                    loading_errors=plain.errors[m] if covariances else None,
                    evidence=errors and float(np.sqrt(max(errors.excess[m], 0))),
                )
            )
        return self.sources.units.model(self.intercept + means @ terms.coefficients, found, plain.effects)

    def sums(self, u: Floats) -> Floats:
        """What the model gives for a few rows' inputs, in the solver's units. Unlike a sweep, its curves level off."""
        terms, tally = self.terms, self.tally
        assert terms is not None and tally is not None
        means, spreads, _ = _standardised(terms, tally)
        curves = self._curves(terms, tally, lengths=np.ones(len(means)))
        values = np.array([curve(z) for curve, z in zip(curves, terms.directions @ u, strict=True)])
        return self.intercept + (values.T * spreads + means) @ terms.coefficients

    def _curves(self, terms: Terms, tally: Tally, lengths: Floats) -> list[Curve]:
        _, spreads, cubics = _standardised(terms, tally)
        rises = np.where(np.maximum(tally.most, -tally.least) > LONG_TAIL, LINE_RISE, RISE)
        if self.sources.units.link == "log":
            heights = np.ptp(cubics[:, :, 0], axis=1) * spreads * np.abs(self.sources.units.back).max()
            rises = np.minimum(rises, LOG_CLIMB / (heights + 1e-300))
        return [
            _curve(terms.bases.knots[m], cubics[m], tally.least[m], tally.most[m], length=length, rise=rises[m])
            for m, length in enumerate(lengths.tolist())
        ]

    def _ways(self, cubics: Floats, mass: Floats) -> Floats:
        """Which way each term moves the one response, or the second of two classes, if it mostly goes one way."""
        back = self.sources.units.back
        if len(back) > 1:
            return np.zeros(len(cubics))
        net, gross = np.vecdot(mass, cubics[:, :, 1]), np.vecdot(mass, np.abs(cubics[:, :, 1]))
        return np.sign(net * back[0, -1]) * (np.abs(net) > ONE_WAY * gross)


def _standardised(terms: Terms, tally: Tally) -> tuple[Floats, Floats, Floats]:
    """Each curve's mean and standard deviation over the rows, and its polynomials once those are taken out."""
    total = tally.mass.sum(axis=1)
    means = tally.mean / total
    spreads = np.sqrt(np.maximum(tally.square / total - means**2, 1e-300))
    return means, spreads, polynomials(terms.bases.table, (terms.splines - means[:, None]) / spreads[:, None])


def _curve(knots: Floats, cubics: Floats, least: float, most: float, length: float, rise: float) -> Curve:
    """On the projection divided by `length`, with knots at the data's ends where those lie outside."""
    z = np.concatenate(([least], knots, [most]))
    values = np.append(cubics[:, 0], cubics[-1, 0])
    slopes = np.append(cubics[:, 1], cubics[-1, 1])
    values[0] += (least - knots[0]) * slopes[0]
    values[-1] += (most - knots[-1]) * slopes[-1]
    run = LEAST_RUN * (knots[1] - knots[0])
    keep = slice(int(least > knots[0] - run), len(z) - int(most < knots[-1] + run))
    curve = Curve(z[keep], values[keep], slopes[keep])

    # Knots that only influential rows reach are cut off: nothing that is believed holds the curve there.
    low, high = np.clip(curve.knots[[0, -1]], least - SLACK * (most - least) - run, most + SLACK * (most - least) + run)
    z = np.concatenate(([low], curve.knots[(curve.knots > low + run) & (curve.knots < high - run)], [high]))
    z = z[:: 1 if length > 0 else -1]
    return extend(Curve(z / length, curve(z), curve.slope(z) * length), rise)


def _band(terms: Terms, tally: Tally, errors: Errors, m: int, z: Floats) -> Floats:
    """The standard error of a curve at `z`, about its mean over the rows."""
    knots, table = terms.bases.knots[m], terms.bases.table[m]
    middles = np.concatenate((knots[:1], (knots[1:] + knots[:-1]) / 2, knots[-1:]))
    functions = design(np.concatenate((middles, z)), knots, table)
    centred = functions[len(middles) :] - tally.mass[m] @ functions[: len(middles)] / tally.mass[m].sum()
    return np.sqrt(np.abs(np.vecdot(centred @ errors.covariances[m], centred)))
