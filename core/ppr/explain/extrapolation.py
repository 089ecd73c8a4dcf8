"""Rows that fall beyond the ends of a ridge function, though each predictor may be within its range."""

from collections.abc import Sequence

import numpy as np

from ppr.arrays import Bools, Floats
from ppr.explain.directions import count_members
from ppr.model import Model
from ppr.pipeline.trend import Trend, held_at_last
from ppr.threads import one_blas_thread

SLACK = 1e-5  # of a projection's range, for rounding


@one_blas_thread()
def outside_projections(model: Model, x: Floats, trends: Sequence[Trend] = ()) -> Bools:
    """A future date alone is to be expected, so such a row counts only if it would be outside at earlier dates too."""
    if not len(x):
        return np.zeros(0, bool)
    outside = _outside(model, held_at_last(trends, x))
    for trend in trends:
        doubted = np.flatnonzero(outside & (x[:, trend.feature] > trend.last))
        earlier = x[doubted]
        earlier[:, trend.feature] = model.scaling.centre[trend.feature]
        if len(doubted):
            outside[doubted] = _outside(model, held_at_last(trends, earlier))
    return outside


def _outside(model: Model, x: Floats) -> Bools:
    """Each fit of an average saw only some rows, so there most of the fits must agree."""
    low, high = np.array([(term.low, term.high) for term in model.terms]).reshape(-1, 2).T
    slack = SLACK * (high - low)
    z = model.projections(x)
    beyond = (z < low - slack) | (z > high + slack)
    member = np.array([term.member for term in model.terms])
    members = count_members(model)
    return 2 * np.sum([beyond[:, member == fit].any(axis=1) for fit in range(members)], axis=0) > members
