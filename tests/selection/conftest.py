from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest

from ppr.data import Roles
from ppr.pipeline import Recipe


@dataclass(frozen=True)
class Nearest:
    """Repeats its nearest training row, so that any row that leaks is predicted perfectly."""

    name = "nearest"

    def fit(self, problem, context):
        return {"x": np.array(problem.x), "y": np.array(problem.y)}

    def predict(self, state, x):
        return state["y"][((x[:, None] - state["x"]) ** 2).sum(axis=2).argmin(axis=1)]


@dataclass(frozen=True)
class Guess:
    """Each seed is a different random guess: trying many on the rows that score them would look like skill."""

    name = "guess"
    seed: int = 0

    def fit(self, problem, context):
        if self.seed < 0:
            raise RuntimeError("bad luck")
        return {}

    def predict(self, state, x):
        return np.sign(np.sin(1e4 * (self.seed + 1) * x[:, :1]))

    def grid(self, problem):
        return {"seed": list(range(30))}


@pytest.fixture(scope="session")
def spies(registry):
    return registry.including("learner", Nearest).including("learner", Guess)


@pytest.fixture(scope="session")
def table():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 150))
    bad = a + rng.normal(size=150) > 0.8
    columns = {"a": a, "b": b, "line": a - b + 0.3 * rng.normal(size=150), "noise": rng.normal(size=150)}
    columns |= {"bowl": a**2 + np.sin(2 * b) + 0.1 * rng.normal(size=150), "risk": np.where(bad, "Bad", "Good")}
    return pl.DataFrame(columns)


@pytest.fixture(scope="session")
def recipe():
    def make(target, learner="linear", group=None, **fields):
        return Recipe(Roles(target, ("a", "b"), group=group), learner, **fields)

    return make
