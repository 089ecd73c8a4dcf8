"""Judging models of different sizes."""

from collections.abc import Callable, Mapping

import numpy as np

from ppr.engine.solver import Assessment
from ppr.model import Criterion, Model, Size

GAIN = 0.005  # the relative gain in the criterion that a further term must bring; less is not worth reading
LUCK = 4.0  # and this much more, over the number of rows, since on few rows the criterion itself is noisy
GCV_COST = 2.0  # each parameter counts this many times, because directions are searched for
KNOWN_COST = 0.35  # the same for classes; a whole one overcharges where they nearly separate, and leaves too few terms
LOADING_PRICE = 4.0  # over the number of rows: what a predictor must gain, beyond the criterion, to stay in a term
ROWS_FOR_A_BAR = 100  # so that a loading is never dropped by default if it explains 1% of the error
MOST_LOADING_PRICE = 0.0007  # on few rows, shrinking a doubtful loading predicts better than dropping it


def find_criteria(assessment: Assessment) -> dict[str, float]:
    n, df = assessment.rows, assessment.df
    error, loo = max(assessment.error, 1e-16), max(assessment.loo, 1e-16)
    spare = 1 - (df + 1) / n
    if spare <= 0:  # with no rows to spare, a small error says nothing
        error = max(error, 1.0)
        loo = max(loo, 1.0)
    spare = max(spare, 0.1 / n)
    if assessment.noise is None:
        # As a power, the cost leaves the pole at df = n, where it outgrows the error of a fit that interpolates.
        gcv = error / spare ** (2 * GCV_COST)
        fit = float(n * np.log(error))
    else:
        gcv = error + 2 * KNOWN_COST * assessment.noise * df / (n * spare)
        fit = n * error / assessment.noise
    # Leave-one-out sees a few rows with too much say, and GCV sees too many parameters; each misses the other.
    return {
        "blend": (loo * gcv) ** 0.5,
        "loo": loo,
        "gcv": gcv,
        "aic": fit + 2 * df,
        "bic": fit + float(np.log(n)) * df,
    }


def score(criteria: Mapping[str, float], criterion: Criterion, rows: int, n_terms: int, averaged: bool) -> float:
    """A criterion on the scale of a log error, with the price of the terms. Smaller is better.

    An average cancels the noise of doubtful terms, and nobody reads them, so there they need only not hurt.
    """
    if averaged and criterion == "blend":
        return float(np.log(criteria["loo"]))
    value = criteria[criterion]
    price = GAIN * n_terms + LUCK * max(n_terms - 1, 0) / rows
    return (value / rows if criterion in ("aic", "bic") else float(np.log(value))) + price


def highest_bar(assessment: Assessment) -> float:
    """On few rows a higher one drops real loadings, and the criterion, flattered by the choosing, cannot tell."""
    return max(1.0, assessment.rows / ROWS_FOR_A_BAR)


def loading_price(assessment: Assessment) -> float:
    """On the scale of `score`."""
    return min(LOADING_PRICE / assessment.rows, MOST_LOADING_PRICE) * assessment.choices


def make_size(
    n_terms: int, build: Callable[[], Model], error: float, assessment: Assessment, hasty: bool = False
) -> Size:
    return Size(
        n_terms=n_terms,
        build=build,
        error=error,
        df=assessment.df,
        criteria=find_criteria(assessment),
        held_out=assessment.held_out,
        hasty=hasty,
        converged=hasty or assessment.converged,
    )
