"""Held-out metrics, how much they vary, and how far two models differ."""

from dataclasses import dataclass, field, replace

import numpy as np

from ppr.arrays import Floats
from ppr.selection.metrics import METRICS


@dataclass(frozen=True, eq=False)
class Score:
    metrics: dict[str, float]  # over all held-out rows together; one that is undefined is left out
    parts: dict[str, Floats]  # in each fold, or in batches of a single held-out set; NaN where undefined
    folds: int
    by_target: dict[str, dict[str, float]] = field(default_factory=dict)  # of several responses, each one's metrics

    def without(self, stale: set[str]) -> Score:
        kept = [name for name in self.metrics if name not in stale]
        return replace(
            self, metrics={name: self.metrics[name] for name in kept}, parts={k: self.parts[k] for k in kept}
        )

    def loss(self, metric: str) -> float:
        """For ranking: smaller is better, and undefined is worst."""
        return METRICS[metric].sign * self.metrics[metric] if metric in self.metrics else np.inf

    def sd(self, metric: str) -> float | None:
        """The standard deviation over folds."""
        values = _defined(self.parts.get(metric, np.zeros(0)))
        return _deviation(values) if self.folds > 1 and len(values) > 1 else None

    def margin(self, metric: str, overlap: float, rival: Score) -> float | None:
        """Half the width of a 95% interval for the difference from a rival on the same folds.

        Folds share training rows, so their errors are not independent. Nadeau and Bengio's correction adds
        `overlap`, the ratio of held-out to training rows, to the usual 1 / folds. Where parts are so small that their
        mean difference strays from that of all rows together, the interval is widened to take in both.
        """
        from scipy.special import stdtrit

        values = _defined(self.parts[metric] - rival.parts[metric])
        if len(values) < 2:
            return None
        variance = values.var(ddof=1) * (1 / len(values) + (overlap if self.folds > 1 else 0))
        stray = abs(values.mean() - (self.metrics[metric] - rival.metrics[metric]))
        return float(stdtrit(len(values) - 1, 0.975) * np.sqrt(variance) + stray)

    def error(self, metric: str, repeats: int) -> float | None:
        """The usual standard error. Repeats reuse the same rows, so they do not shrink it."""
        values = _defined(self.parts[metric])
        return standard_error(values, repeats if self.folds > 1 else 1) if len(values) > 1 else None


def standard_error(values: Floats, repeats: int) -> float:
    return _deviation(values) / max(len(values) / repeats, 1) ** 0.5


def _deviation(values: Floats) -> float:
    """Zero, rather than rounding noise, where the values agree."""
    return 0.0 if np.allclose(values, values[0], rtol=1e-12, atol=0) else float(values.std(ddof=1))


def _defined(values: Floats) -> Floats:
    return values[np.isfinite(values)]
