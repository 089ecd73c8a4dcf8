import numpy as np
import polars as pl
import pytest

from ppr.data import Roles
from ppr.pipeline import Recipe, train


@pytest.fixture(scope="session")
def draw():
    """Tables in which y = (a + b / 100) ** 2 + an effect of the colour, and `noise` does not matter."""

    def table(n, seed=0):
        rng = np.random.default_rng(seed)
        a, b, colour = rng.uniform(-1, 1, n), rng.uniform(-100, 100, n), rng.integers(0, 3, n)
        y = (a + b / 100) ** 2 + 0.5 * colour + rng.normal(0, 0.1, n)
        columns = {"a": a, "b": b, "noise": rng.normal(size=n), "colour": np.array(["red", "green", "blue"])[colour]}
        return pl.DataFrame(columns | {"y": y, "other": a - rng.normal(0, 0.1, n), "high": y > 1.2})

    return table


@pytest.fixture(scope="session")
def frame(draw):
    return draw(400)


@pytest.fixture(scope="session")
def fit(frame, registry):
    def trained(targets="y", learner="ppr", table=frame, options=None, **roles):
        roles = Roles(targets, ("a", "b", "noise", "colour"), **roles)
        return train(table, Recipe(roles, learner, options or {}), registry)

    return trained


@pytest.fixture(scope="session")
def model(fit):
    return fit(options={"n_terms": 2})
