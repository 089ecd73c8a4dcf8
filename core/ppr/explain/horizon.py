"""How errors grow the further a row lies past the last time that the model learned from."""

from dataclasses import dataclass, replace

import numpy as np

from ppr.arrays import Floats
from ppr.pipeline import HeldOut
from ppr.pipeline.held_out import FOLDS

NEAREST = 0.1  # of the mean squared error: a line fitted to a few periods must not promise less for the next row
FEW_ERRORS = 2.5  # the intervals of simulated random walks then cover about what they claim


@dataclass(frozen=True)
class Horizon:
    """The squared error is a straight line in the lead, as for a random walk. Its mean over held-out rows is one."""

    at_once: float = 1.0
    slope: float = 0.0

    def __call__(self, lead: Floats) -> Floats:
        """The size of errors at each lead. A row without a time gets the usual size."""
        return np.nan_to_num(np.sqrt(self.at_once + self.slope * np.maximum(lead, 0)), nan=1.0)

    @classmethod
    def fit(cls, lead: Floats, errors: Floats) -> "Horizon":
        squares = errors**2
        if not (squares.any() and np.ptp(lead)):
            return cls()
        slope = np.cov(lead, squares / squares.mean())[0, 1] / lead.var(ddof=1)
        slope = float(np.clip(slope, 0, (1 - NEAREST) / lead.mean()))
        return cls(1 - slope * float(lead.mean()), slope)


def few_periods_allowance(held_out: HeldOut) -> float:
    """Errors that linger are worth few independent ones, and a few seldom show how large the next can be."""
    independent = len(held_out.w) * (1 - held_out.memory) / (1 + held_out.memory)
    return 1 + FEW_ERRORS / max(independent, FOLDS) if held_out.memory else 1.0


def with_trend(held_out: HeldOut) -> HeldOut:
    """The folds' learners knew nothing of the trend that the model carries on, and fell behind it as the lead grew."""
    if held_out.lead is None or not np.ptp(held_out.lead):
        return held_out
    lead = np.column_stack([np.ones(len(held_out.lead)), held_out.lead])
    return replace(held_out, outputs=held_out.outputs + lead @ np.linalg.lstsq(lead, held_out.y - held_out.outputs)[0])
