"""The checks of a classifier."""

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.plugin.conformance.trial import Check, Trial, duration, require, require_repeatable


def _sample(n: int, classes: int = 3, seed: int = 0) -> tuple[Floats, Ints]:
    labels = np.arange(n) % classes
    return np.eye(classes)[labels] + np.random.default_rng(seed).normal(0, 0.3, (n, classes)), labels


def _probabilities(trial: Trial, scores: Floats, labels: Ints, w: Floats | None = None) -> Floats:
    state = trial.plugin.fit(scores, labels, np.ones(len(labels)) if w is None else w)
    return trial.plugin.probabilities(state, scores)


def _require_accurate(probabilities: Floats, labels: Ints) -> None:
    require(np.mean(probabilities.argmax(axis=1) == labels) > 0.8, "It misclassifies rows whose scores are clear.")


def _shapes(trial: Trial) -> None:
    for classes in (2, 3, 5):
        scores, labels = _sample(200, classes)
        _require_accurate(_probabilities(trial, scores, labels), labels)


def _finite_values(trial: Trial) -> None:
    scores, labels = _sample(200)
    state = trial.plugin.fit(np.eye(3)[labels], labels, np.ones(len(labels)))  # perfectly separated
    trial.plugin.probabilities(state, 1e3 * scores)
    trial.plugin.probabilities(state, -np.abs(scores[:1]))


def _weights(trial: Trial) -> None:
    scores, labels = _sample(200)
    _require_accurate(_probabilities(trial, scores, labels, np.random.default_rng(0).lognormal(size=200)), labels)


def _ties(trial: Trial) -> None:
    scores, labels = _sample(200)
    _probabilities(trial, np.full_like(scores, 1 / 3), labels)


def _tiny_samples(trial: Trial) -> None:
    for n in (3, 4, 10):
        _probabilities(trial, *_sample(n))


def _repeatability(trial: Trial) -> None:
    require_repeatable(lambda seed: _probabilities(trial, *_sample(200, seed=seed)))


def _time(trial: Trial) -> str:
    scores, labels = _sample(2000)
    return duration(lambda: _probabilities(trial, scores, labels), "2,000 rows")


CHECKS: list[Check] = [_shapes, _finite_values, _weights, _ties, _tiny_samples, _repeatability, _time]
