"""Rows that lie so far out, and so far off, that a few of them could turn a curve. They are given less weight."""

import numpy as np

from ppr.arrays import Bools, Floats
from ppr.engine.joint.splines import evaluate, polynomials
from ppr.engine.joint.uncertainty import Uncertainty
from ppr.engine.sample import Sample

SWAY = 2.0  # standard errors by which a row may move its own fitted value
SURPRISE = 4.0  # noise deviations; an honest row is rarely missed by more
LEAST_MISS = 1.0  # of the target's spread; where noise is slight, a smaller miss is the model's own fault
TAIL = 1.5  # standard deviations of a projection, from which a peak is looked for
FAR_OUT = 3.0  # and from which a row is far
TURN = 0.25  # of the least miss: a curve that comes back by less has only flattened
FEW = 5  # more rows than this, all saying the same, are believed
TURNING_WEIGHT = 0.1  # in each round, until the curve no longer turns
MOST_SHARE = 0.01  # of the rows; more than this are no accident
STRAY_WEIGHT = 0.01  # not zero, so that the curves still reach the row


def first_weights(sample: Sample) -> Floats:
    """A clipped value puts its row in the wrong place, where a curve would bend to reach it."""
    if not 0 < np.count_nonzero(sample.far) <= max(MOST_SHARE * len(sample.w), 1):
        return sample.w
    return np.where(sample.far, STRAY_WEIGHT * sample.w, sample.w)


def lowered_weights(uncertainty: Uncertainty) -> Floats | None:
    """New weights for all rows, if any sways the fit too far. A class is never far off, so none does there."""
    problem = uncertainty.problem
    if problem.loss.dispersion is not None or problem.loss.family.needs_scale:
        return None
    rows = len(uncertainty.spreads)
    w, given = problem.w[:rows], problem.loss.sample.w[:rows]
    noise = np.sqrt(uncertainty.descent.tuned.variance)
    least = np.maximum(SURPRISE * noise / np.sqrt(given), LEAST_MISS)
    misses = np.sqrt(np.abs(uncertainty.compared.losses))
    sway = w * np.sqrt(uncertainty.spreads * uncertainty.bends) * misses / noise
    # Down to half the limit, so that the refit does not take the row straight past it again.
    factors = np.where((sway > SWAY) & (misses > least) & (w == given), (SWAY / 2 / np.maximum(sway, SWAY)) ** 2, 1.0)
    if problem.loss.q == 1:
        factors[_turning(uncertainty, least)] *= TURNING_WEIGHT
    if factors.min() == 1 or np.count_nonzero(factors * w < given) > max(MOST_SHARE * rows, 1):
        return None
    return np.concatenate((factors * w, problem.w[rows:]))


def _turning(uncertainty: Uncertainty, least: Floats) -> Bools:
    """Far rows that a curve reaches only by turning back from its peak. Having drawn it so, they hide their misses."""
    problem, swept = uncertainty.problem, uncertainty.descent.swept
    terms, turning = swept.terms, np.zeros(len(least), bool)
    z = terms.directions.astype(np.float32) @ problem.inputs.u[:, : len(least)]
    curves = evaluate(z, terms.bases.knots, polynomials(terms.bases.table, terms.splines)).values
    for own, values in zip(z, curves, strict=True):
        for side in (-1, 1):
            tail = np.flatnonzero(side * own > TAIL)
            if len(tail) < 2:
                continue
            tail = tail[np.argsort(side * own[tail])]
            way = np.sign(values[tail[0]] - values.mean())  # in which the curve leaves the bulk of the rows
            peak = int((way * values[tail]).argmax())
            beyond = tail[peak + 1 :]
            back = values[tail[peak]] - values[beyond]
            far = (side * own[beyond] > FAR_OUT) & (np.abs(back) > TURN * least[beyond])
            if far.any():
                misses = np.sqrt(np.abs(problem.loss.compare(beyond, swept.sums[beyond] + back[:, None]).losses))
                if len(missed := beyond[far & (misses > least[beyond])]) <= FEW:
                    turning[missed] = True
    return turning
