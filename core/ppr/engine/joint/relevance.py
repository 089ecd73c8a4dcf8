"""Which predictors matter: a prior variance for each, shared by all terms and chosen by empirical Bayes."""

import numpy as np

from ppr.arrays import Floats
from ppr.engine.joint.sweep import SLOPE, Sweep
from ppr.engine.joint.whitening import Whitening

FEWEST = 5  # predictors; fewer say too little about how their sizes are spread
AMPLE_ROWS = 80  # for each predictor; with this many, an idle one costs little
MOST_WORK = 10**8  # products in finding new axes, which Stop cannot interrupt
LEAST, LEVELS = 0.004, 12  # the smallest relevance, and how many values are weighed
PROOF = 8.0  # the log evidence that it takes to treat predictors differently
CHANGE = 0.15  # the mean change in log relevance that is worth new axes


def new_relevance(white: Whitening, swept: Sweep, variance: float) -> Floats | None:
    """A better `Whitening.relevance`, if there is one. `variance` is the noise's."""
    p, components = white.matrix.shape
    if p < FEWEST or white.v.shape[1] >= AMPLE_ROWS * p or p * components**2 > MOST_WORK:
        return None
    levels = np.append(np.geomspace(LEAST, p, LEVELS), 1.0)
    logs = _evidence(white, swept, variance, levels)
    logs -= logs.max(axis=0)
    # How common each level is among the predictors, by the EM algorithm.
    likelihood, shares = np.exp(logs), np.full(len(levels), 1 / len(levels))
    for _ in range(15):
        shares *= likelihood @ (1 / (shares @ likelihood)) / p
    total, relevance = shares @ likelihood, np.ones(p)
    if np.log(total).sum() - logs.sum(axis=1).max() > PROOF:
        relevance = np.exp((shares * np.log(levels)) @ likelihood / total)
        relevance /= relevance.mean()
    return relevance if np.abs(np.log(relevance / white.relevance)).mean() > CHANGE else None


def _evidence(white: Whitening, swept: Sweep, variance: float, levels: Floats) -> Floats:
    """Levels by predictors: the log likelihood of each relevance, with the other predictors keeping theirs.

    A predictor's own prior is left out of what the rows say about it, so one that was shrunk away can come back.
    """
    steep, spread = swept.sums[SLOPE][:, None] + 1e-30, 1 / white.cost
    # Each direction as the rows alone would have it, in standard errors, and the prior variance that fits it best.
    z = (steep * swept.terms.directions + swept.by_directions) / np.sqrt(variance * steep)
    scale = (z**2).sum(axis=1, keepdims=True) / spread.sum() + 1e-12
    for _ in range(5):
        known = scale * spread / (1 + scale * spread)
        scale = ((known * z) ** 2 @ white.cost / known.sum(axis=1))[:, None] + 1e-12
    precision = 1 / (1 + scale * spread)
    information, pull = scale * (precision @ white.loadings.T**2), (precision * z) @ white.loadings.T
    rest, level = np.maximum(1 - white.relevance * information, 1e-12), levels[:, None, None]
    signal = level * information / rest
    return 0.5 * (level * scale * (pull / rest) ** 2 / (1 + signal) - np.log1p(signal)).sum(axis=1)
