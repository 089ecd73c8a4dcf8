"""Large test problems with a known truth. Each gives predictors and the noiseless response."""

from collections.abc import Callable

import numpy as np
import polars as pl

from ppr.arrays import Floats

Problem = Callable[[np.random.Generator, int, int], tuple[Floats, Floats]]


def four_ridges(rng: np.random.Generator, n: int, p: int) -> tuple[Floats, Floats]:
    """Dense directions, on Gaussian predictors with correlation 0.5^|i-j|."""
    j, m = np.arange(1, p + 1)[:, None], np.arange(1, 5)
    covariance = 0.5 ** np.abs(j - j.T)
    directions = np.cos(m * j + m**2)
    directions /= np.sqrt(np.diag(directions.T @ covariance @ directions))
    x = rng.standard_normal((n, p)) @ np.linalg.cholesky(covariance).T
    z = (x @ directions).T
    return x, np.sin(2 * z[0]) + 0.5 * z[1] ** 2 + np.tanh(2 * z[2]) + 2 * np.exp(-(z[3] ** 2))


def sparse_uniform(rng: np.random.Generator, n: int, p: int) -> tuple[Floats, Floats]:
    """A product, a kink and a wave in seven of the uniform predictors; the rest are noise."""
    x = rng.uniform(-1, 1, (n, p))
    return x, 3 * x[:, 0] * x[:, 1] + 2 * np.abs(x[:, 2] - 0.5 * x[:, 3]) + np.sin(2 * x[:, 4:7].sum(axis=1))


def skewed_mixed(rng: np.random.Generator, n: int, p: int) -> tuple[Floats, Floats]:
    """A hinge, a step and a saturating ridge, on log-normal, heavy-tailed and binary predictors in mixed units."""
    raw = rng.standard_normal((n, p)) + 0.5 * rng.standard_normal((n, 1))
    raw[:, 0::3] = np.exp(0.5 * raw[:, 0::3]) - 1.2
    raw[:, 1::3] /= np.sqrt(rng.chisquare(6, raw[:, 1::3].shape) / 6)
    raw[:, 2::3] = 2.0 * (raw[:, 2::3] > 0.5) - 0.7
    directions = np.random.default_rng(p).standard_normal((p, 3))
    z = (raw @ (directions / np.linalg.norm(directions, axis=0))).T
    truth = 1.5 * np.maximum(z[0], 0) + np.tanh(4 * z[1] - 1) + np.log1p(z[2] ** 2)
    return raw * 10.0 ** (np.arange(p) % 3 - 1), truth


PROBLEMS: dict[str, Problem] = {problem.__name__: problem for problem in (four_ridges, sparse_uniform, skewed_mixed)}


def draw(problem: Problem, n: int, p: int, seed: int = 1) -> tuple[Floats, Floats, Floats, Floats]:
    """Training predictors and responses with noise of SD 0.5, then 100,000 test rows and their truth."""
    rng = np.random.default_rng(seed)
    x, truth = problem(rng, n, p)
    return x, truth + 0.5 * rng.standard_normal(n), *problem(rng, 100_000, p)


def ridge_table(rows: int, columns: int = 20) -> pl.DataFrame:
    """The four ridges, with their noisy response in a last column, y."""
    x, y, _, _ = draw(four_ridges, rows, columns)
    return pl.DataFrame(x).with_columns(y=y)
