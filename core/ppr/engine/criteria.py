"""Judging models of different sizes."""

from collections.abc import Callable, Mapping

import numpy as np

from ppr.engine.sample import Sample
from ppr.engine.solver import Assessment
from ppr.model import Criterion, Model, Size

GAIN = 0.002  # the relative gain in the criterion that a further term must bring
LUCK = 4.0  # and this much more, over the number of rows, since on few rows the criterion itself is noisy
GCV_COST = 2.0  # each parameter counts this many times, because directions are searched for


def find_criteria(sample: Sample, error: float, assessment: Assessment) -> dict[str, float]:
    n, df, error = assessment.rows, assessment.df, max(error, 1e-16)
    w = sample.w[: len(assessment.residuals)]
    loo = max(float((w @ assessment.residuals**2).sum() / w.sum()), 1e-16)
    spare = 1 - (df + 1) / n
    if spare <= 0:  # with no rows to spare, a small error says nothing
        error = max(error, 1.0)
    # As a power, the cost leaves the pole at df = n, where it outgrows the error of a fit that interpolates.
    gcv = error / max(spare, 0.1 / n) ** (2 * GCV_COST)
    fit = float(n * np.log(error))
    # Leave-one-out sees a few rows with too much say, and GCV sees too many parameters; each misses the other.
    return {
        "blend": (loo * gcv) ** 0.5,
        "loo": loo,
        "gcv": gcv,
        "aic": fit + 2 * df,
        "bic": fit + float(np.log(n)) * df,
    }


def score(criteria: Mapping[str, float], criterion: Criterion, rows: int, n_terms: int) -> float:
    """A criterion on the scale of a log error, with the price of the terms. Smaller is better."""
    value, price = criteria[criterion], GAIN * n_terms + LUCK * max(n_terms - 1, 0) / rows
    return (value / rows if criterion in ("aic", "bic") else float(np.log(value))) + price


def make_size(
    sample: Sample, n_terms: int, build: Callable[[], Model], error: float, assessment: Assessment, hasty: bool = False
) -> Size:
    held_out = sample.mean + (sample.y[: sample.n_held_out] - assessment.residuals) @ sample.back
    return Size(n_terms, build, error, assessment.df, find_criteria(sample, error, assessment), held_out, hasty)
