"""A family's own measure of error."""

import numpy as np

from ppr.arrays import Floats
from ppr.family import Family

# A method that ignores the family may predict the very end of the valid range, where the deviance is infinite. It is
# scored as if it had stopped short by this share of the way to the mean.
SHORT = 0.01


def row_losses(family: Family, metric: str, observed: Floats, predicted: Floats, exposure: Floats) -> dict[str, Floats]:
    """By name, each loss that the family or the plan's `metric` calls for, as rows by responses.

    They are kept with the predictions, which can then be scored again without the family's plugin.
    """
    wanted, losses = {family.metric, metric}, {}
    if "pinball" in wanted:
        errors, share = observed - predicted, getattr(family, "quantile", 0.5)
        losses["pinball"] = np.maximum(share * errors, (share - 1) * errors)
    if "deviance" in wanted and family.valid(observed).all():
        mean = observed.sum(axis=0) / exposure.sum()
        low, high = _short_of(family.lower, mean, 1), _short_of(family.upper, mean, -1)
        rates = predicted / exposure[:, None]
        losses["deviance"] = family.deviance(observed, np.clip(rates, low, high) * exposure[:, None])
    return losses


def _short_of(end: float, mean: Floats, inward: int) -> Floats | float:
    return end + SHORT * np.where(mean == end, inward, mean - end) if np.isfinite(end) else end
