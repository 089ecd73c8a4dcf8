"""How errors grow the further a row lies past the last time that the model learned from."""

from dataclasses import dataclass, replace

import numpy as np

from ppr.arrays import Floats
from ppr.pipeline import HeldOut
from ppr.pipeline.held_out import CAP

NEAREST = 0.1  # of the mean squared error: a line fitted to a few periods must not promise less for the next row
DRIFT = 1.0  # the lingering part of the squared error is counted so many times more; set on simulated random walks


@dataclass(frozen=True)
class Horizon:
    """The squared error is a straight line in the lead, as for a random walk. Its mean over held-out rows is one."""

    at_once: float = 1.0
    slope: float = 0.0

    def __call__(self, lead: Floats) -> Floats:
        """The size of errors at each lead. A row without a time gets the usual size."""
        return np.nan_to_num(np.sqrt(self.at_once + self.slope * np.maximum(lead, 0)), nan=1.0)

    @classmethod
    def fit(cls, lead: Floats, errors: Floats) -> Horizon:
        squares = np.minimum(errors**2, np.quantile(errors**2, CAP))  # or a few holidays would set the slope
        if not (squares.any() and np.ptp(lead)):
            return cls()
        slope = np.cov(lead, squares / squares.mean())[0, 1] / lead.var(ddof=1)
        slope = float(np.clip(slope, 0, (1 - NEAREST) / lead.mean()))
        return cls(1 - slope * float(lead.mean()), slope)


def few_periods_allowance(held_out: HeldOut) -> float:
    """A few periods seldom show how far the next can drift, so the part of the error that lingers counts for more."""
    return float(np.sqrt(1 + DRIFT * held_out.memory))


def with_trend(held_out: HeldOut) -> HeldOut:
    """The folds' learners knew nothing of the trend that the model carries on, and fell behind it as the lead grew."""
    if held_out.lead is None or not np.ptp(held_out.lead):
        return held_out
    lead = np.column_stack([np.ones(len(held_out.lead)), held_out.lead])
    return replace(held_out, outputs=held_out.outputs + lead @ np.linalg.lstsq(lead, held_out.y - held_out.outputs)[0])
