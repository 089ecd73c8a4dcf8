"""The checks of a learner, on each kind of task that it takes."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ppr.arrays import Floats
from ppr.errors import InputError
from ppr.plugin.conformance.trial import Check, Trial, duration, require, require_repeatable
from ppr.plugin.contracts import Problem
from ppr.plugin.options import validate_options


def _problems(trial: Trial, n: int = 60, outputs: int = 0, seed: int = 0) -> list[Problem]:
    """A regression and a classification, by default with one response and two classes."""
    rng = np.random.default_rng(seed)
    problems = []
    for task in getattr(trial.plugin, "tasks", ("regression", "classification")):
        require(task in ("regression", "classification"), f"`tasks` holds the unknown task {task!r}.")
        classes = task == "classification"
        k = outputs or 1 + classes
        labels = np.arange(n) % k
        x = rng.normal(size=(n, 3))
        x[:, 0] += 3 * labels
        y = np.eye(k)[labels] if classes else x[:, :k] + 0.3 * rng.normal(size=(n, k))
        problems.append(Problem(x, y, np.ones(n), ("a", "b", "c"), ("p", "q", "r")[:k], classes))
    return problems


def _fitted(trial: Trial, problem: Problem, x: Floats | None = None) -> Floats:
    return trial.plugin.predict(trial.plugin.fit(problem, trial.context), problem.x if x is None else x)


def _shapes(trial: Trial) -> None:
    for problem in _problems(trial) + _problems(trial, outputs=3):
        _fitted(trial, problem, problem.x[:1])


def _finite_values(trial: Trial) -> None:
    for problem in _problems(trial):
        _fitted(trial, problem, 1e6 * problem.x)


def _weights(trial: Trial) -> None:
    for problem in _problems(trial):
        # Each row twice with opposite answers, so that only the weights can decide.
        heavy = np.arange(len(problem.w)) % 2 == 0
        y = np.column_stack([heavy, ~heavy]).astype(float)[:, : len(problem.outputs)]
        torn = replace(problem, x=problem.x[heavy].repeat(2, axis=0), y=y, w=np.where(heavy, 20.0, 1.0))
        require(
            _fitted(trial, torn)[:, 0].mean() > 0.7, "Rows of 20 times the weight did not pull the fit towards them."
        )


def _ties(trial: Trial) -> None:
    for problem in _problems(trial):
        binary = (problem.x[:, 0] > 1).astype(float)
        _fitted(trial, replace(problem, x=np.column_stack([binary, binary, np.ones_like(binary)])))


def _tiny_samples(trial: Trial) -> None:
    for problem in _problems(trial, 3) + _problems(trial, 5):
        with suppress(InputError):  # a refusal in plain words is a fair answer
            _fitted(trial, problem)


def _repeatability(trial: Trial) -> None:
    require_repeatable(lambda seed: np.hstack([_fitted(trial, problem) for problem in _problems(trial, seed=seed)]))


def _optional_methods(trial: Trial) -> str:
    learner = trial.plugin
    offered = [name for name in ("grid", "describe", "held_out") if hasattr(learner, name)]
    for problem in _problems(trial):
        state = learner.fit(problem, trial.context)
        if "grid" in offered:
            for name, values in learner.grid(problem).items():
                for value in values:
                    validate_options(type(learner.plugin), {name: value})
        if "describe" in offered:
            learner.describe(state, problem.features, problem.outputs)
        if "held_out" in offered:
            learner.held_out(state)
    return ", ".join(offered) or "none"


def _time(trial: Trial) -> str:
    problem = _problems(trial, 500)[0]
    return duration(lambda: _fitted(trial, problem), "500 rows")


CHECKS: list[Check] = [
    _shapes,
    _finite_values,
    _weights,
    _ties,
    _tiny_samples,
    _repeatability,
    _optional_methods,
    _time,
]
