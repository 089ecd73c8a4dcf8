"""Rows that lie so far out, and so far off, that a few of them could turn a curve. They are given less weight."""

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.engine.joint.uncertainty import MOST_LEVERAGE, Uncertainty
from ppr.engine.sample import Sample

SWAY = 2.0  # standard errors by which a row may move its own fitted value
SURPRISE = 4.0  # noise deviations; an honest row is rarely missed by more
LEAST_MISS = 1.0  # of the target's spread; where noise is slight, a smaller miss is the model's own fault
LEVERAGE = 0.1  # a row with less cannot hide its miss by drawing the fit to itself
FAR_OUT = 1.0  # spreads from the mean; a turn nearer to it is held in check by ordinary rows
KEPT_ODDS = 0.3  # the say that such a row keeps, against all others, in its own fitted value: it may flatten a curve
MOST_HIDING = 10  # rows that are left out together
MOST_SHARE = 0.01  # of the rows; more than this are no accident
STRAY_WEIGHT = 0.01  # not zero, so that the curves still reach the row


def first_weights(sample: Sample) -> Floats:
    """A clipped value puts its row in the wrong place, where a curve would bend to reach it."""
    return np.where(sample.far, STRAY_WEIGHT * sample.w, sample.w) if sample.far.any() else sample.w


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
    factors = np.where((sway > SWAY) & (misses > least) & (w == given), (SWAY / 2 / (sway + 1e-300)) ** 2, 1.0)
    if problem.loss.q == 1:
        turning, drawn = _turning(uncertainty, least)
        factors[turning] = np.minimum(KEPT_ODDS * (1 - drawn) / drawn, factors[turning])
    if factors.min() == 1 or np.count_nonzero(factors * w < given) > max(MOST_SHARE * rows, 1):
        return None
    return np.concatenate((factors * w, problem.w[rows:]))


def _turning(uncertainty: Uncertainty, least: Floats) -> tuple[Ints, Floats]:
    """Far rows that the fit reaches only by turning back from where all other rows lead, and how far it goes to each.

    Each hides the others' misses, so they are left out together. A far row that leads further out is believed.
    """
    leverages = uncertainty.spreads * uncertainty.bends * uncertainty.problem.w[: len(least)]
    rows = np.flatnonzero(leverages > max(LEVERAGE, 3 * leverages.mean()))
    rows = rows[np.argsort(-leverages[rows])[:MOST_HIDING]]
    rows = rows[np.isin(rows, uncertainty.descent.linear.jacobian.rows)]
    if not len(rows):
        return rows, np.zeros(0)
    sums = uncertainty.held_out_together(rows)
    losses, residuals, _ = uncertainty.problem.loss.compare(rows, sums)
    drawn = 1 - uncertainty.compared.residuals[rows, 0] / (residuals[:, 0] + 1e-300)
    # The sums have a mean of about zero and a spread of about one.
    back = (residuals[:, 0] * sums[:, 0] < 0) & (np.abs(sums[:, 0]) > FAR_OUT)
    turning = back & (losses > least[rows] ** 2) & (drawn > 2 * KEPT_ODDS / (1 + KEPT_ODDS))
    return rows[turning], np.minimum(drawn[turning], MOST_LEVERAGE)
