"""The training rows as solvers see them: free of units, and of the order they came in."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.engine.scaling import find_scaling
from ppr.engine.settings import Settings
from ppr.errors import InputError
from ppr.model import Model, Scaling, Term
from ppr.task import Task

MIN_ROWS = 3
NEGLIGIBLE = 1e-12  # a row with this share of the largest weight is lost in rounding
HELD_OUT_ROWS = 20_000
BLOCK = 4096
GRID = 2.0**-20  # of a standard deviation


@dataclass(frozen=True, eq=False)
class Units:
    """The way back from a solver's units to the caller's."""

    scaling: Scaling
    columns: Ints  # the predictors that vary
    mean: Floats  # the caller's responses are mean + y @ back
    back: Floats
    softmax: bool = field(default=False, kw_only=True)  # as in Model

    def model(self, intercept: Floats, terms: Iterable[Term]) -> Model:
        """A model in the caller's units, from an intercept and terms in those of `Sample.u` and `Sample.y`."""
        restored = []
        for term in terms:
            direction = np.zeros(len(self.scaling.centre))
            direction[self.columns] = term.direction
            restored.append(replace(term, direction=direction, coefficients=term.coefficients @ self.back))
        return Model(
            self.scaling, self.mean + intercept @ self.back, tuple(restored), "softmax" if self.softmax else "identity"
        )


@dataclass(frozen=True, eq=False)
class Sample(Units):
    """Rows of positive weight, shuffled, so that the first k of them are a random subsample."""

    u: Floats  # rows by varying predictors, scaled
    y: Floats  # rows by independent responses, centred; their variances sum to one
    w: Floats  # of mean one
    rows: Ints  # each row's position in the caller's arrays

    @property
    def n_held_out(self) -> int:
        return min(len(self.w), HELD_OUT_ROWS)

    @property
    def units(self) -> Units:
        """For a fit to keep, without keeping the rows alive."""
        return Units(self.scaling, self.columns, self.mean, self.back)

    def take(self, keep: Ints | slice) -> "Sample":
        """Some of the rows, in the same units. Their responses are no longer exactly centred."""
        w = self.w[keep]
        return replace(self, u=self.u[keep], y=self.y[keep], w=w / w.mean(), rows=self.rows[keep])


def make_sample(x: Floats, y: Floats, w: Floats | None, settings: Settings, task: Task | None = None) -> Sample:
    task = task or Task()
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float).reshape(len(y), -1)
    w = np.ones(len(x)) if w is None else np.asarray(w, dtype=float)
    if not len(x) == len(y) == len(w):
        raise InputError(f"There are {len(x)} rows of predictors, {len(y)} responses and {len(w)} weights.")
    if not (np.isfinite(w).all() and (w >= 0).all()):
        raise InputError("Weights must be finite and zero or more.")
    if not np.isfinite(y).all():
        raise InputError("The response has missing or infinite values.")
    rows = np.flatnonzero(w > NEGLIGIBLE * w.max(initial=0))
    if len(rows) < MIN_ROWS:
        raise InputError(f"PPR needs at least {MIN_ROWS} rows that carry weight, and got n_samples={len(rows)}.")
    if len(rows) < len(w):
        x, y, w = x[rows], y[rows], w[rows]
    w = (w / w.mean()).astype(np.float32).astype(float)
    scaling = find_scaling(x, w, task)
    columns = np.flatnonzero(scaling.spread)

    # Sort by a mix of each row's own values, then shuffle: the order then depends on the rows, not on the file.
    mix = np.zeros(x.shape[1])
    mix[columns] = 2 + np.sin(np.arange(len(columns)) ** 2 + 1.0)
    key = (y - y.min(axis=0)) / (np.ptp(y, axis=0) + 1e-300) @ np.cos(1 + np.arange(y.shape[1])) + w
    for block in blocks(len(x), task):
        key[block] += scaling(x[block]) @ mix
    order = np.argsort(key)[np.random.default_rng(settings.seed).permutation(len(x))]
    u = np.empty((len(x), len(columns)))
    for block in blocks(len(x), task):
        scaled = _snap(scaling(x.take(order[block], axis=0)))
        u[block] = scaled if len(columns) == x.shape[1] else scaled[:, columns]
    w = w[order]
    mean, y, back = _scale_responses(y[order], w, settings)
    return Sample(scaling, columns, mean, back, u, _snap(y), w, rows[order])


def blocks(rows: int, task: Task) -> Iterator[slice]:
    """The rows a few at a time, so that temporaries stay in cache and Stop is heard."""
    for start in range(0, rows, BLOCK):
        task.check()
        yield slice(start, min(start + BLOCK, rows))


def _snap(scaled: Floats) -> Floats:
    """Round, in place. A search magnifies the last bits, and a change of units would otherwise change those."""
    scaled *= 1 / GRID
    np.rint(scaled, out=scaled)
    scaled *= GRID
    return scaled


def _scale_responses(y: Floats, w: Floats, settings: Settings) -> tuple[Floats, Floats, Floats]:
    """Centre and weigh the responses, and drop combinations that are constant, such as the sum of indicators."""
    weights = np.ones(y.shape[1]) if settings.response_weights is None else np.array(settings.response_weights, float)
    if weights.shape != (y.shape[1],) or not (np.isfinite(weights).all() and (weights > 0).all()):
        raise InputError(f"Give one positive response weight for each of the {y.shape[1]} responses.")
    varies = np.ptp(y, axis=0) > 0
    mean = np.where(varies, y[0] + w @ (y - y[0]) / w.sum(), y[0])
    y = y - mean
    scale = np.where(varies, np.sqrt(w @ y**2 / len(w)), 1.0) / np.sqrt(weights)
    if settings.classes:
        scale[:] = 1
    y /= scale
    variances, axes = np.linalg.eigh((y.T * w) @ y / len(w))
    axes = axes[:, variances > 1e-12 * variances[-1]][:, ::-1]
    axes = axes * np.where(np.cos(np.arange(len(axes))) @ axes < 0, -1, 1)  # eigenvectors come with either sign
    total = np.sqrt(variances.sum()) or 1.0
    return mean, y @ axes / total, axes.T * scale * total
