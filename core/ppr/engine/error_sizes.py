"""How large each row's error is likely to be, for a family whose loss is written for errors of about one.

One size for all rows would not do: a quantile's rounded corner would be too wide for the quiet rows.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ppr.arrays import Floats
from ppr.engine.sample import Sample, with_responses
from ppr.family import Gaussian, Robust
from ppr.model import FitPath

MEDIAN_ERROR = 0.6745  # of a normal error, in standard deviations
LEAST = 1e-3  # of the response's spread; on exact data the loss would otherwise have a corner at every row
SOFTENING = 0.3  # of the median error, added before the logarithm, so that a lucky row does not look very quiet


def with_error_sizes(sample: Sample, x: Floats, fit: Callable[[Sample], FitPath]) -> Sample:
    """From a robust fit to the first rows, and a second fit to the logarithms of its errors. `x` is the caller's."""
    some = sample.take(slice(sample.n_held_out))
    spread = _typical(some.raw - np.median(some.raw, axis=0)) + 1e-300
    pilot = fit(replace(some, family=Robust(), error_sizes=np.broadcast_to(spread, some.raw.shape)))
    errors = np.abs(some.raw - pilot.chosen.held_out) + LEAST * spread
    logs = np.log(errors + SOFTENING * np.median(errors, axis=0))
    free = replace(with_responses(some, logs), family=Gaussian(), signs=0 * some.signs)
    sizes = np.exp(fit(free).model.predict(x))[sample.rows]
    return replace(sample, error_sizes=sizes * _typical(errors / sizes[: len(errors)]))


def _typical(errors: Floats) -> Floats:
    """By column, a standard deviation that outliers do not move. Where most errors are zero, the mean error."""
    median = np.median(np.abs(errors), axis=0)
    return np.where(median > 0, median / MEDIAN_ERROR, np.abs(errors).mean(axis=0))
