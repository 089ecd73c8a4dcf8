"""The checks of a smoother."""

import numpy as np

from ppr.arrays import Floats
from ppr.engine import Settings, Smoothed, fit_path
from ppr.plugin.conformance.trial import Check, Trial, duration, require, require_repeatable


def _sample(n: int, seed: int = 0) -> tuple[Floats, Floats]:
    """A rising curve, which even a straight or monotone smoother can follow."""
    rng = np.random.default_rng(seed)
    z = np.sort(rng.normal(size=n))
    return z, np.tanh(z) + 0.1 * rng.normal(size=n)


def _smooth(trial: Trial, z: Floats, y: Floats, w: Floats | None = None) -> Floats:
    w = np.ones(len(z)) if w is None else w / w.mean()
    z = z - np.average(z, weights=w)
    result = trial.plugin.smooth(z / np.sqrt(np.average(z**2, weights=w)), y, w)
    return result.values if isinstance(result, Smoothed) else result


def _shapes(trial: Trial) -> None:
    z, y = _sample(200)
    require(np.mean((y - _smooth(trial, z, y)) ** 2) < 0.5 * y.var(), "It does not follow a clear rising curve.")


def _finite_values(trial: Trial) -> None:
    z, y = _sample(200)
    _smooth(trial, z, np.zeros_like(y))
    _smooth(trial, np.append(z[:-1], 1e3), y)


def _weights(trial: Trial) -> None:
    z, _ = _sample(200)
    heavy = np.arange(len(z)) % 2 == 0
    fitted = _smooth(trial, z, np.where(heavy, 1.0, -1.0), np.where(heavy, 50.0, 1.0))
    require(fitted[heavy].mean() > 0.5, "Rows of 50 times the weight did not pull the fit towards them.")


def _ties(trial: Trial) -> None:
    z, y = _sample(200)
    for tied in (np.round(z), np.sign(z)):
        jumps = np.diff(_smooth(trial, tied, y))[np.diff(tied) == 0]
        require(np.abs(jumps).max() < 1e-6, "Rows with the same z got different fitted values.")


def _tiny_samples(trial: Trial) -> None:
    for n in (3, 4, 5, 10):
        _smooth(trial, *_sample(n))


def _repeatability(trial: Trial) -> None:
    require_repeatable(lambda seed: _smooth(trial, *_sample(200, seed)))


def _in_a_fit(trial: Trial) -> str:
    x = np.random.default_rng(0).normal(size=(200, 3))
    y = np.tanh(x[:, 0] - x[:, 1])[:, None]
    path = fit_path(x, y, None, trial.plugin, Settings(n_terms=1, max_terms=1), trial.context.task)
    require(np.mean((y - path.model.predict(x)) ** 2) < 0.5 * y.var(), "PPR with it missed a single ridge function.")
    return f"with the {path.solver} solver"


def _time(trial: Trial) -> str:
    z, y = _sample(2000)
    return duration(lambda: _smooth(trial, z, y), "2,000 rows")


CHECKS: list[Check] = [_shapes, _finite_values, _weights, _ties, _tiny_samples, _repeatability, _in_a_fit, _time]
