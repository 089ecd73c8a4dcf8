"""Rows that fall beyond the ends of a ridge function, though each predictor may be within its range."""

import numpy as np

from ppr.arrays import Bools, Floats
from ppr.explain.directions import count_members
from ppr.model import Model

SLACK = 1e-5  # of a projection's range, for rounding


def outside_projections(model: Model, x: Floats) -> Bools:
    """Each fit of an average saw only some rows, so there most of the fits must agree."""
    low, high = np.array([(term.low, term.high) for term in model.terms]).reshape(-1, 2).T
    z, slack, members = model.projections(x), SLACK * (high - low), count_members(model)
    beyond, member = (z < low - slack) | (z > high + slack), np.array([term.member for term in model.terms])
    return 2 * np.sum([beyond[:, member == fit].any(axis=1) for fit in range(members)], axis=0) > members
