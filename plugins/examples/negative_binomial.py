"""A family: the negative binomial, for counts that vary more than Poisson counts do."""

from dataclasses import dataclass

import numpy as np

from ppr.plugin import Family, Floats, hookimpl, option


@dataclass(frozen=True)
class NegativeBinomial(Family):
    name = "negative_binomial"
    title = "A count that varies widely"
    link = "log"
    lower = 0.0

    theta: float = option(1.0, "The smaller it is, the more the counts vary. Large is Poisson.", minimum=0.01)

    def deviance(self, y: Floats, mean: Floats) -> Floats:
        own = y * np.log(np.where(y > 0, y / mean, 1.0))  # zero where y is
        return 2 * (own - (y + self.theta) * np.log((y + self.theta) / (mean + self.theta)))

    def variance(self, mean: Floats) -> Floats:
        return mean + mean**2 / self.theta


@hookimpl
def ppr_families() -> list[type]:
    return [NegativeBinomial]
