"""The training rows as solvers see them: free of units, and of the order they came in."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ppr.arrays import Bools, Floats, Ints
from ppr.engine.scales import find_scale, prefers_raw
from ppr.engine.scaling import ColumnScaling, is_two_valued, join_columns, scale_column
from ppr.engine.settings import Settings
from ppr.engine.structure import Structure
from ppr.engine.units import Units
from ppr.errors import InputError
from ppr.family import LINKS, Family
from ppr.model import Curve, Scaling, Shape
from ppr.task import Task
from ppr.threads import side_by_side

MIN_ROWS = 3  # a line and a row to check it by
NEGLIGIBLE = 1e-12  # a row with this share of the largest weight is lost in rounding
HELD_OUT_ROWS = 20_000  # enough to measure an error to about 1%
BLOCK = 4096  # rows whose temporaries stay in cache
SHARED_BLOCK = 4 * BLOCK  # where threads share the rows; on fewer, they mostly wait for the GIL
GRID = 2.0**-20  # of a standard deviation
MANY_CELLS = 1_000_000  # from here on, preparing the table is worth a second thread
FEW_STRAYS = 3  # more far values than this in a column are a group of their own, and no slip
PILOT_SOFTENING = 0.1  # a response is drawn this far towards its mean, so that a zero has a logarithm


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows of positive weight, shuffled, so that the first k of them are a random subsample."""

    units: Units  # of `u` and `y`
    family: Family
    u: Floats  # rows by inputs, centred and scaled: the features that vary, and then their second scales
    preferred: Bools  # of a feature's two inputs, the one that a new term starts with
    blocks: Ints  # the predictor that each input belongs to
    signs: Ints  # 1 or -1 for an input that the sum must never fall or rise with, else 0
    raw: Floats  # the responses as they were given
    y: Floats  # rows by independent responses, centred; their variances sum to one
    w: Floats  # of mean one
    offset: Floats | None
    rows: Ints  # each row's position in the caller's arrays
    far: Bools  # rows with a stray value that their preferred scale has clipped
    error_sizes: Floats | None = None  # like `raw`, for a family that needs a scale

    @property
    def n_held_out(self) -> int:
        return min(len(self.w), HELD_OUT_ROWS)

    def take(self, keep: Ints | slice) -> Sample:
        """Some of the rows, in the same units. They are no longer exactly centred."""
        names = [
            name
            for name in ("u", "raw", "y", "offset", "rows", "far", "error_sizes")
            if getattr(self, name) is not None
        ]
        w = self.w[keep]
        return replace(self, w=w / w.mean(), **{name: getattr(self, name)[keep] for name in names})


def make_sample(
    x: Floats, y: Floats, w: Floats | None, structure: Structure, settings: Settings, task: Task, joint: bool
) -> Sample:
    """For the joint solver, `u` is in single precision and by column. Backfitting gets one input for each feature."""
    x = np.asarray(x, dtype=float)
    y = np.asarray(y, dtype=float).reshape(len(y), -1)
    w = np.ones(len(x)) if w is None else np.asarray(w, dtype=float)
    rows = _weighty_rows(x, y, w)
    if len(rows) < len(w):
        x, y, w = x[rows], y[rows], w[rows]
    structure.family.check(y)
    w = (w / w.mean()).astype(np.float32).astype(float)
    offset = None if structure.offset is None else structure.offset[rows]

    scaling, scales = _scale_features(x, w, task, logs=joint and settings.transform)
    inputs = Units(scaling, scales, columns=np.zeros(0, int), level=np.zeros(0), back=np.zeros(0))
    varying = np.flatnonzero(scaling.spread)
    order = _shuffle(x, y, w if offset is None else w + offset, scaling, task)
    u = _gather(x, order, inputs, task)
    y, w, offset = y[order], w[order], None if offset is None else offset[order]

    preferred = np.ones(u.shape[1], bool)
    if scales:
        raw = varying.searchsorted([scale.feature for scale in scales])
        scaled = np.arange(len(varying), u.shape[1])
        preferred[raw] = prefers_raw(u, _pilot_response(y, offset, structure.family), w, raw, scaled)
        preferred[scaled] = ~preferred[raw]
    far = np.zeros(len(w), bool)
    for column, scale in enumerate(scales, len(varying)):
        values = x[:, scale.feature]
        clipped = (values < scale.curve.knots[0]) | (values > scale.curve.knots[-1])
        if preferred[column] and np.count_nonzero(clipped) <= FEW_STRAYS:
            far |= clipped
    columns = np.append(varying, x.shape[1] + np.arange(len(scales)))
    if not joint:
        u, columns, preferred = u[:, preferred].astype(float, order="C"), columns[preferred], preferred[preferred]

    mean, standard, back = _scale_responses(y, w, settings.response_weights, structure.family.link == "softmax")
    units = replace(inputs, columns=columns, level=mean, back=back)
    features = units.features
    return Sample(
        units=units,
        family=structure.family,
        u=u,
        preferred=preferred,
        blocks=features if structure.blocks is None else np.asarray(structure.blocks)[features],
        signs=0 * features if structure.monotone is None else np.asarray(structure.monotone)[features],
        raw=y,
        y=snap(standard),
        w=w,
        offset=offset,
        rows=rows[order],
        far=far[order],
    )


def with_responses(sample: Sample, y: Floats) -> Sample:
    """The same rows with other responses."""
    mean, standard, back = _scale_responses(y, sample.w, response_weights=None, alike=False)
    return replace(sample, units=replace(sample.units, level=mean, back=back), raw=y, y=standard)


def blocks(rows: int, task: Task, start: int = 0, size: int = BLOCK) -> Iterator[slice]:
    """The rows a few at a time, so that temporaries stay in cache and Stop is heard."""
    for first in range(start, rows, size):
        task.check()
        yield slice(first, min(first + size, rows))


def snap(scaled: Floats) -> Floats:
    """Round, in place. A search magnifies the last bits, and a change of units would otherwise change those."""
    scaled *= 1 / GRID
    np.rint(scaled, out=scaled)
    scaled *= GRID
    return scaled


def _weighty_rows(x: Floats, y: Floats, w: Floats) -> Ints:
    if not len(x) == len(y) == len(w):
        raise InputError(f"There are {len(x)} rows of predictors, {len(y)} responses and {len(w)} weights.")
    if not (np.isfinite(w).all() and (w >= 0).all()):
        raise InputError("Weights must be finite and zero or more.")
    if not np.isfinite(y).all():
        raise InputError("The response has missing or infinite values.")
    rows = np.flatnonzero(w > NEGLIGIBLE * w.max(initial=0))
    if len(rows) < MIN_ROWS:
        raise InputError(f"PPR needs at least {MIN_ROWS} rows that carry weight, and got n_samples={len(rows)}.")
    return rows


def _scale_features(x: Floats, w: Floats, task: Task, logs: bool) -> tuple[Scaling, tuple[Shape, ...]]:
    def scale(feature: int) -> tuple[ColumnScaling, Shape | None]:
        task.check()
        values = np.ascontiguousarray(x[:, feature])
        ordered = np.sort(values)
        scaling = scale_column(values, ordered, w, clip=False)
        curve = None if not scaling.spread or is_two_valued(ordered) else find_scale(ordered, logs)
        if curve is None:
            return scaling, None
        scaled = curve(values)
        mean = w @ scaled / w.sum()
        deviation = np.sqrt(w @ (scaled - mean) ** 2 / w.sum())
        return scaling, Shape(
            feature, Curve(curve.knots, (curve.values - mean) / deviation, curve.slopes / deviation), "scale"
        )

    found = side_by_side(scale, range(x.shape[1]), worthwhile=x.size >= MANY_CELLS)
    return join_columns([scaling for scaling, _ in found]), tuple(shape for _, shape in found if shape)


def _shuffle(x: Floats, y: Floats, extra: Floats, scaling: Scaling, task: Task) -> Ints:
    """Sort by a mix of each row's own values, then shuffle: the order then depends on the rows, not on the file."""
    varying = np.flatnonzero(scaling.spread)
    mix = np.zeros(x.shape[1])
    mix[varying] = (2 + np.sin(np.arange(len(varying)) ** 2 + 1.0)) / scaling.scale[varying]
    key = np.dot((y - y.min(axis=0)) / (np.ptp(y, axis=0) + 1e-300), np.cos(1 + np.arange(y.shape[1]))) + extra

    def add(block: slice) -> None:
        task.check()
        key[block] += (x[block] - scaling.centre) @ mix

    side_by_side(add, blocks(len(x), task, size=SHARED_BLOCK), worthwhile=x.size >= MANY_CELLS)
    return np.argsort(key)[np.random.default_rng(0).permutation(len(x))]


def _gather(x: Floats, order: Ints, units: Units, task: Task) -> Floats:
    """The inputs of the rows in that order."""
    varying = np.flatnonzero(units.scaling.spread)
    u = np.empty((len(x), len(varying) + len(units.scales)), np.float32, order="F")

    def fill(block: slice) -> None:
        task.check()
        some = x.take(order[block], axis=0)
        scaled = snap(units.scaling(some))
        u[block, : len(varying)] = scaled if len(varying) == x.shape[1] else scaled[:, varying]
        for column, scale in enumerate(units.scales, len(varying)):
            u[block, column] = snap(scale.curve(some[:, scale.feature]))

    side_by_side(fill, blocks(len(x), task, size=SHARED_BLOCK), worthwhile=x.size >= MANY_CELLS)
    return u


def _pilot_response(y: Floats, offset: Floats | None, family: Family) -> Floats:
    """The response on about the scale of the sums."""
    if family.link in ("identity", "softmax"):
        return y
    rates = y if offset is None else y / np.exp(offset)[:, None]
    on_edge = ((rates <= family.lower) | (rates >= family.upper)).any()
    return LINKS[family.link].apply(rates + on_edge * PILOT_SOFTENING * (rates.mean(axis=0) - rates))


def _scale_responses(
    y: Floats, w: Floats, response_weights: tuple[float, ...] | None, alike: bool
) -> tuple[Floats, Floats, Floats]:
    """Centre and weigh the responses, and drop combinations that are constant, such as the sum of indicators.

    Gives the means, the new responses, and the matrix that turns those back. With `alike`, all keep one scale.
    """
    weights = np.ones(y.shape[1]) if response_weights is None else np.array(response_weights, float)
    if weights.shape != (y.shape[1],) or not (np.isfinite(weights).all() and (weights > 0).all()):
        raise InputError(f"Give one positive response weight for each of the {y.shape[1]} responses.")
    varies = np.ptp(y, axis=0) > 0
    mean = np.where(varies, y[0] + w @ (y - y[0]) / w.sum(), y[0])
    y = y - mean
    scale = np.where(varies, np.sqrt(w @ y**2 / len(w)), 1.0) / np.sqrt(weights)
    if alike:
        scale[:] = 1
    y /= scale
    variances, axes = np.linalg.eigh((y.T * w) @ y / len(w))
    axes = axes[:, variances > 1e-12 * variances[-1]][:, ::-1]
    axes = axes * np.where(np.cos(np.arange(len(axes))) @ axes < 0, -1, 1)  # eigenvectors come with either sign
    total = np.sqrt(variances.sum()) or 1.0
    return mean, np.dot(y, axes / total), axes.T * scale * total
