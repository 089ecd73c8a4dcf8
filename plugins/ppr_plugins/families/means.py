"""Families that predict a mean, and differ in how the size of the errors follows it."""

from dataclasses import dataclass

import numpy as np

from ppr.plugin import Family, Floats, Gaussian, Multinomial, hookimpl, option


def _y_log_ratio(y: Floats, mean: Floats) -> Floats:
    """y log(y / mean), which is zero where y is."""
    return y * np.log(np.maximum(y, 1e-150) / np.maximum(mean, 1e-150))


@dataclass(frozen=True)
class Poisson(Family):
    """Counts. Effects multiply, and the variance follows the mean by a factor that is estimated (overdispersion)."""

    name = "poisson"
    title = "A count"
    link = "log"
    lower = 0.0

    def deviance(self, y: Floats, mean: Floats) -> Floats:
        return 2 * (_y_log_ratio(y, mean) - y + mean)

    def variance(self, mean: Floats) -> Floats:
        return mean

    def gradient(self, y: Floats, mean: Floats) -> Floats:
        return mean - y

    def curvature(self, y: Floats, mean: Floats) -> Floats:
        return mean


@dataclass(frozen=True)
class Gamma(Family):
    """Positive amounts. Effects multiply, and errors are a steady percentage of the prediction."""

    name = "gamma"
    title = "A positive amount"
    link = "log"
    lower = 0.0
    lower_is_valid = False

    def deviance(self, y: Floats, mean: Floats) -> Floats:
        ratio = y / mean
        return 2 * (ratio - 1 - np.log(ratio))

    def variance(self, mean: Floats) -> Floats:
        return mean**2

    def gradient(self, y: Floats, mean: Floats) -> Floats:
        return 1 - y / mean

    def curvature(self, y: Floats, mean: Floats) -> Floats:
        return np.ones_like(mean)


@dataclass(frozen=True)
class Tweedie(Family):
    """Amounts that are often exactly zero, such as the cost of claims. Effects multiply."""

    name = "tweedie"
    title = "An amount that is often zero"
    link = "log"
    lower = 0.0

    power: float = option(
        1.5,
        "The variance follows the mean to this power: near 1 as for counts, near 2 as for positive amounts.",
        minimum=1.01,
        maximum=1.99,
        advanced=True,
    )

    def deviance(self, y: Floats, mean: Floats) -> Floats:
        p = self.power
        return 2 * (y ** (2 - p) / ((1 - p) * (2 - p)) + mean ** (1 - p) * (mean / (2 - p) - y / (1 - p)))

    def variance(self, mean: Floats) -> Floats:
        return mean**self.power


@dataclass(frozen=True)
class Proportion(Family):
    """Shares from 0 to 1. Effects multiply the odds, so predictions never leave that range."""

    name = "proportion"
    title = "A proportion, from 0 to 1"
    link = "logit"
    lower = 0.0
    upper = 1.0

    def deviance(self, y: Floats, mean: Floats) -> Floats:
        return 2 * (_y_log_ratio(y, mean) + _y_log_ratio(1 - y, 1 - mean))

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)


@hookimpl
def ppr_families() -> list[type]:
    return [Gaussian, Poisson, Gamma, Tweedie, Proportion, Multinomial]
