"""The checks of a family. Its derivatives are compared with finite differences of its deviance."""

from typing import Any

import numpy as np

from ppr.arrays import Floats
from ppr.errors import InputError, PluginError
from ppr.family import LINKS
from ppr.plugin.conformance.trial import Check, Trial, duration, require, require_repeatable
from ppr.plugin.contracts import Problem

STEP = 1e-4  # of the sum. A second difference is then good to about six digits
TOLERANCE = 1e-3
FAR = 25.0  # a sum that a trial step may reach: under the log link, a mean of 1e11 or 1e-11


def _sums(n: int = 200, seed: int = 0) -> Floats:
    return np.random.default_rng(seed).normal(0.5, 1, (n, 2))


def _mean(family: Any, sums: Floats) -> Floats:
    return LINKS[family.link].mean(sums)


def _responses(family: Any, sums: Floats) -> Floats:
    """Valid responses near those predictions. They are rounded up for a family that wants whole numbers."""
    y = np.clip(_mean(family, sums), family.lower, family.upper)
    y = y if family.valid(y).all() else np.floor(y) + 1
    require(family.valid(y).all(), "Its range rules out the values that its link predicts.")
    return y


def _loss(family: Any, y: Floats, sums: Floats, shift: float = 0.0) -> Floats:
    """Half of each row's deviance, with the first sum moved by `shift`."""
    return family.deviance(y, _mean(family, sums + np.array([shift, 0.0]))).sum(axis=1) / 2


def _require_close(given: Floats, measured: Floats, fault: str) -> None:
    gap = np.abs(given - measured) - TOLERANCE * (np.abs(measured) + np.abs(measured).mean())
    worst = gap.argmax()
    require(gap[worst] <= 0, f"{fault}: it gave {given[worst]:.4g} where the deviance implies {measured[worst]:.4g}.")


def _range(trial: Trial) -> None:
    family = trial.plugin
    require(family.lower < family.upper, "`lower` must be below `upper`.")
    y = _responses(family, _sums())
    family.check(y)
    for outside in (family.lower - 1, family.upper + 1):
        if np.isfinite(outside):
            try:
                family.check(np.vstack([y, [outside, outside]]))
            except InputError:
                continue
            raise PluginError(f"`check` lets the response {outside:g} pass, which is outside the range.")


def _finite_values(trial: Trial) -> None:
    """For every valid response, the ends of the range too, and whatever the link may predict."""
    family = trial.plugin
    ends = np.array([family.lower, family.upper])
    responses = np.concatenate([_responses(family, _sums(20))[:, 0], ends[np.isfinite(ends) & family.valid(ends)]])
    for level in np.linspace(-FAR, FAR, 21):
        y = np.column_stack([responses, responses])
        mean = _mean(family, np.zeros_like(y) + np.array([level, 0.0]))
        for method in ("deviance", "gradient", "curvature"):
            finite = np.isfinite(getattr(family, method)(y, mean)).all()
            require(finite, f"`{method}` is infinite for a prediction of {mean[0, 0]:.3g}.")


def _deviance(trial: Trial) -> None:
    family = trial.plugin
    y = _responses(family, _sums())
    missed = family.deviance(y, _mean(family, _sums(seed=1)))
    require(missed.max() > 0, "The deviance does not grow when a prediction misses.")
    require(missed.min() > -TOLERANCE * missed.mean(), "The deviance is negative for some predictions.")
    if family.metric in ("deviance", "rmse"):  # the losses that aim at the mean
        exact = np.abs(family.deviance(y, y)).max()
        require(exact < TOLERANCE * missed.mean(), "The deviance is not zero for a perfect prediction.")


def _gradient(trial: Trial) -> None:
    family, sums = trial.plugin, _sums(seed=1)
    y = _responses(family, _sums())
    measured = (_loss(family, y, sums, STEP) - _loss(family, y, sums, -STEP)) / (2 * STEP)
    given = family.gradient(y, _mean(family, sums))[:, 0]
    _require_close(given, measured, "The gradient, or the `variance` that it comes from, does not match the deviance")


def _curvature(trial: Trial) -> None:
    """A family may give the expected curvature, which equals the true one only where a prediction is right."""
    family = trial.plugin
    y = _responses(family, _sums())
    anywhere = family.curvature(y, _mean(family, _sums(seed=1)))
    require(anywhere.min() >= 0, "The curvature is negative for some predictions.")
    if family.constant_curvature:
        require(np.allclose(anywhere, 1), "`constant_curvature` is set, but the curvature is not always one.")
    sums = LINKS[family.link].apply(y)
    # A loss may bend differently on its two sides, and then either bend will do.
    sides = [
        (_loss(family, y, sums, 2 * step) - 2 * _loss(family, y, sums, step) + _loss(family, y, sums)) / step**2
        for step in (-STEP / 4, STEP / 4)
    ]
    given = family.curvature(y, y)[:, 0]
    _require_close(given, np.clip(given, np.minimum(*sides), np.maximum(*sides)), "The curvature is wrong")


def _intercept(trial: Trial) -> None:
    family, rng = trial.plugin, np.random.default_rng(0)
    y = _responses(family, _sums())
    w = rng.lognormal(size=len(y))
    for offset in (None, rng.normal(size=len(y))) if family.link == "log" else (None,):
        sums = family.intercept(y, w, offset) + (np.zeros(len(y)) if offset is None else offset)[:, None]
        below, at, above = (w @ _loss(family, y, sums, shift) for shift in (-0.01, 0.0, 0.01))
        require(at <= min(below, above), "The intercept is not the constant with the least weighted deviance.")


def _repeatability(trial: Trial) -> None:
    family = trial.plugin
    y = _responses(family, _sums())
    require_repeatable(lambda seed: family.deviance(y, _mean(family, _sums(seed=seed))))


def _in_a_fit(trial: Trial) -> str | None:
    family, rng = trial.plugin, np.random.default_rng(0)
    if family.link == "softmax":
        return "not tried, as it is for classes"
    x = rng.normal(size=(300, 3))
    ridge = 1 + np.tanh(x[:, :1] + x[:, 1:2])
    y = _responses(family, ridge + 0.1 * rng.normal(size=ridge.shape))
    problem = Problem(x, y, np.ones(len(x)), ("a", "b", "c"), ("y",), family=family)
    ppr = trial.context.registry.create("learner", "ppr", {"max_terms": 1})
    fitted = ppr.predict(ppr.fit(problem, trial.context), x)
    require(np.ptp(fitted) > 0 and np.corrcoef(fitted.T, y.T)[0, 1] > 0.8, "PPR did not find a clear ridge function.")
    return None


def _time(trial: Trial) -> str:
    family = trial.plugin
    y = _responses(family, _sums(50_000))
    methods = family.deviance, family.gradient, family.curvature
    return duration(lambda: [method(y, y) for method in methods], "100,000 values")


CHECKS: list[Check] = [
    _range,
    _finite_values,
    _deviance,
    _gradient,
    _curvature,
    _intercept,
    _repeatability,
    _in_a_fit,
    _time,
]
