"""Giving a predictor a second scale, where a long tail or a far value could take over a direction."""

from collections.abc import Callable

import numpy as np

from ppr.arrays import Bools, Floats, Ints
from ppr.engine.scaling import far_bounds
from ppr.model import Curve

SKEWED = 1.0  # with less skew than this, a logarithm measures no better than the column itself
BALANCED = 0.5  # the mildest logarithm is taken that leaves less skew than this
FEWEST_ROWS = 50  # on fewer, skew is as often chance, and the data cannot choose between scales
SUMMARY = 200  # order statistics, from which the skew is judged
WIDTHS = 2.0 ** np.arange(2, -13, -1)  # in standard deviations: how far the scale runs straight before it bends
KNOT_STEP = 0.4  # between knots, on the log scale; the cubics are then within about 0.001 of the logarithm
MOST_KNOTS = 200  # enough for a column that spans thirty powers of ten
MARGIN = 0.1  # of the range: how far a scale carries on past the data, as a curve does
PILOT_ROWS = 5000  # a choice that these leave in doubt matters little, and the solver tries the other scale too
PILOT_RIDGE = 1e-6  # for each row: settles collinear columns, and nothing else
PROOF = 9.0  # the squared z by which a column must beat its new scale to be preferred


def find_scale(ordered: Floats, logs: bool) -> Curve | None:
    """For a sorted column: a curve that draws in its long tail or clips its far values, if it has either."""
    lower, upper = far_bounds(ordered)
    low, high = _ends(ordered, np.asarray)
    some = ordered[(2 * np.arange(SUMMARY) + 1) * len(ordered) // (2 * SUMMARY)].clip(low, high)
    spread = some.std()
    if logs and len(ordered) >= FEWEST_ROWS and spread > 0 and abs(skew := _skew((some - some[0]) / spread)) > SKEWED:
        origin, width = _bend(some if skew > 0 else -some[::-1], spread)
        return _log_curve(ordered, origin if skew > 0 else -origin, width)
    if ordered[0] < lower or ordered[-1] > upper:
        return Curve(knots=np.array([low, high]), values=np.array([0.0, 1.0]), slopes=np.full(2, 1 / (high - low)))
    return None


def prefers_raw(u: Floats, y: Floats, w: Floats, raw: Ints, scaled: Ints) -> Bools:
    """For each pair of columns of `u`, whether a straight-line fit on all columns clearly needs the raw one more."""
    root = np.sqrt(w[:PILOT_ROWS, None])
    u = root * (u[:PILOT_ROWS] - u[:PILOT_ROWS].mean(axis=0))
    y = root * (y[:PILOT_ROWS] - y[:PILOT_ROWS].mean(axis=0))
    spare = len(u) - u.shape[1] - 1
    if spare < u.shape[1] / 2:  # too few rows to tell
        return np.zeros(len(raw), bool)
    inverse = np.linalg.inv(u.T @ u + PILOT_RIDGE * len(u) * np.eye(u.shape[1]))
    slopes = inverse @ (u.T @ y)
    variance = ((y - u @ slopes) ** 2).sum(axis=0) / spare + 1e-12
    squared_z = (slopes**2 / variance).mean(axis=1) / inverse.diagonal()
    return squared_z[raw] > 10.0 * squared_z[scaled] + PROOF


def _skew(values: Floats) -> Floats:
    centred = values - values.mean(axis=-1, keepdims=True)
    squares = centred * centred
    return (squares * centred).mean(axis=-1) / (squares.mean(axis=-1) ** 1.5 + 1e-300)


def _bend(some: Floats, spread: float) -> tuple[float, float]:
    """The origin and width of asinh((x - origin) / width), for sorted values with a long right tail."""
    if some[0] > 0 and abs(_skew(np.log(some))) < BALANCED:
        return 0.0, some[0] / 10  # a plain logarithm
    above = some - some[0]
    positive = above[above > 0]
    # A narrower bend would only set the tied least values, often zeros, far apart from the rest.
    widths = np.maximum(spread * WIDTHS, positive[len(positive) // 10])
    balanced = _skew(np.arcsinh(above / widths[:, None])) < BALANCED
    return some[0], widths[balanced.argmax() if balanced.any() else -1]


def _ends(ordered: Floats, scale: Callable[[Floats], Floats]) -> tuple[float, float]:
    """On that scale: a little beyond the values that are no far outliers."""
    lower, upper = far_bounds(ordered, scale)
    tails = scale(np.concatenate((ordered[: 2 + len(ordered) // 50], ordered[-2 - len(ordered) // 50 :])))
    near = tails[(tails >= lower) & (tails <= upper)]
    margin = MARGIN * (near[-1] - near[0])
    return near[0] - margin, near[-1] + margin


def _log_curve(ordered: Floats, origin: float, width: float) -> Curve:
    def scale(x: Floats) -> Floats:
        return np.arcsinh((x - origin) / width)

    low, high = _ends(ordered, scale)
    t = np.linspace(low, high, min(int((high - low) / KNOT_STEP) + 3, MOST_KNOTS))
    return Curve(knots=origin + width * np.sinh(t), values=t, slopes=1 / (width * np.cosh(t)))
