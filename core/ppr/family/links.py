"""The ways in which a model's sum becomes a prediction. A fitted model keeps only a link's name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ppr.arrays import Floats

LinkName = Literal["identity", "log", "logit", "softmax"]

LARGEST_LOG = 300.0  # the square of its exponential is still a finite number
LARGEST_LOGIT = 30.0  # past about 36, a proportion would round to exactly one
TINY = 1e-300


@dataclass(frozen=True)
class Link:
    mean: Callable[[Floats], Floats]  # from sums to predictions
    apply: Callable[[Floats], Floats]  # from predictions to sums
    slope: Callable[[Floats], Floats]  # how fast a prediction of this size rises with its own sum


def softmax(log_odds: Floats) -> Floats:
    odds = np.exp(log_odds.T - log_odds.T.copy().max(axis=0), order="C")  # numpy reduces short rows slowly
    return (odds / odds.sum(axis=0)).T


def _same(values: Floats) -> Floats:
    return values


def _exp(sums: Floats) -> Floats:
    return np.exp(np.clip(sums, -LARGEST_LOG, LARGEST_LOG))


def _log(mean: Floats) -> Floats:
    return np.log(np.maximum(mean, TINY))


def _logistic(sums: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(sums, -LARGEST_LOGIT, LARGEST_LOGIT)))


def _logit(mean: Floats) -> Floats:
    return _log(mean) - _log(1 - mean)


def _share_slope(mean: Floats) -> Floats:
    return mean * (1 - mean)


LINKS: dict[str, Link] = {
    "identity": Link(mean=_same, apply=_same, slope=np.ones_like),
    "log": Link(mean=_exp, apply=_log, slope=_same),
    "logit": Link(mean=_logistic, apply=_logit, slope=_share_slope),
    "softmax": Link(mean=softmax, apply=_log, slope=_share_slope),
}
