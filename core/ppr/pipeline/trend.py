"""What a model predicts after the last date that it was trained on.

No learner can be trusted there: curves and trees level off, and a straight line would carry on even the chance drift
of a random walk. So the date is held at its last value, and a trend is added only where the rows show a straight one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats
from ppr.data import Encoder, Number
from ppr.data.calendar import DAYS_A_YEAR
from ppr.data.wording import quote
from ppr.family import LINKS, LinkName
from ppr.pipeline.fitting import as_rates
from ppr.plugin import Problem

MOST_ROWS = 20_000
STRETCHES = 36  # of time, each summed up by its mean, so that short-lived noise does not hide a slow wandering
FEWEST_STRETCHES = 6
SURE = 4.0  # standard errors, for a slope or a drift
FINE_STRETCHES = 500  # enough steps to know the size of a step well
RETURNS = -4.3  # Dickey and Fuller's statistic about a line; a random walk of 36 steps falls below it once in 100
VERY_STRAIGHT = 32.0  # standard errors of the slope, which a random walk reaches under once in 100
BEND = 3.0  # standard errors by which the last third's slope may differ from the whole's
SLIGHT_BEND = 0.25  # or this share of the slope


@dataclass(frozen=True)
class Trend:
    """Past `last`, the learner sees `last`, and each output moves by its slope for each unit of the feature."""

    feature: int
    last: float
    slopes: tuple[float, ...] = ()  # on the scale of `link`; empty if predictions stay level
    link: LinkName = "identity"


@dataclass(frozen=True)
class _Line:
    slope: float
    bend: float  # in standard errors
    link: LinkName


def held_at_last(trends: Sequence[Trend], x: Floats) -> Floats:
    passed = [trend for trend in trends if x[:, trend.feature].max() > trend.last]
    x = x.copy() if passed else x
    for trend in passed:
        x[:, trend.feature] = np.minimum(x[:, trend.feature], trend.last)
    return x


def carry_on(trends: Sequence[Trend], x: Floats, outputs: Floats) -> Floats:
    for trend in trends:
        ahead = x[:, [trend.feature]] - trend.last
        if trend.slopes and ahead.max() > 0:
            link = LINKS[trend.link]
            outputs = np.where(ahead > 0, link.mean(link.apply(outputs) + ahead * trend.slopes), outputs)
    return outputs


def find_trends(encoder: Encoder, problem: Problem, predict: Callable[[Floats], Floats]) -> tuple[Trend, ...]:
    """One for each predictor that tells the time. The chances of classes always stay level."""
    clocks = {p.name for p in encoder.predictors if isinstance(p, Number) and p.runs_on}
    features = [j for j, f in enumerate(encoder.features) if f.column in clocks and f.kind == "value"]
    if problem.classes or not features:
        return tuple(Trend(j, float(problem.x[:, j].max())) for j in features)
    rates = as_rates(problem)
    some = np.random.default_rng(0).permutation(len(problem.w))[:MOST_ROWS]
    x, y, w = rates.x[some], rates.y[some], rates.w[some]
    fitted = predict(x)
    trends = []
    for j in features:
        last = float(problem.x[:, j].max())
        frozen = x.copy()
        frozen[:, j] = np.median(x[:, j])
        timeless = predict(frozen)
        lines = [
            None if np.array_equal(own, without) else _find_line(x[:, j], observed, without, w, problem.family.link)
            for observed, own, without in zip(y.T, fitted.T, timeless.T, strict=True)
        ]
        sign = 0 if problem.monotone is None else problem.monotone[j]
        link: LinkName = next((line.link for line in lines if line), "identity")
        slopes = tuple(line.slope if line and line.link == link and line.slope * sign >= 0 else 0.0 for line in lines)
        trends.append(Trend(j, last, slopes, link) if any(slopes) else Trend(j, last))
    return tuple(trends)


def _find_line(time: Floats, y: Floats, timeless: Floats, w: Floats, link: LinkName) -> _Line | None:
    """The straight trend in what the model leaves when time stands still: over all the rows, or their later half."""
    for start in (time.min(), np.median(time)):
        kept = time >= start
        rows = np.array([time, y, timeless])[:, kept]
        coarse, fine = (_pooled(rows, w[kept], stretches) for stretches in (STRETCHES, FINE_STRETCHES))
        if coarse.shape[1] < FEWEST_STRETCHES:
            return None
        lines = []
        # Effects may multiply while growth adds the same amount each year, so a log link gives way if it bends more.
        for scale in dict.fromkeys([link, "identity" if link == "log" else link]):
            if scale == "identity" or coarse[1:].min() > 0:
                apply = LINKS[scale].apply
                walk = _walk(apply(fine[1]) - apply(fine[2]))
                lines.append(_straight(coarse[0], apply(coarse[1]) - apply(coarse[2]), walk, scale))
        if any(lines):
            return min(filter(None, lines), key=lambda line: max(line.bend, BEND / 2))
    return None


def _pooled(rows: Floats, w: Floats, stretches: int) -> Floats:
    """The means of each row of `rows` in equal stretches of the first, which is the time."""
    position = (rows[0] - rows[0].min()) / (np.ptp(rows[0]) or 1.0)
    _, stretch = np.unique(np.round(position * (stretches - 1)), return_inverse=True)
    return np.array([np.bincount(stretch, w * values) for values in rows]) / np.bincount(stretch, w)


def _walk(levels: Floats) -> float:
    """How far a random walk with these steps would typically get. Noise, which the next step undoes, is left out."""
    steps = np.diff(levels) - np.diff(levels).mean()
    return float(np.sqrt(np.maximum(steps @ steps + 2 * steps[1:] @ steps[:-1], 0.0)))


def _straight(when: Floats, levels: Floats, walk: float, link: LinkName) -> _Line | None:
    slope, error, left = _slope(when, levels)
    if abs(slope) < SURE * error:
        return None
    # A random walk has a clear slope too. A trend gets further, draws the series back, or is much straighter.
    drifts = abs(levels[-1] - levels[0]) >= SURE * max(walk, _walk(levels), np.diff(levels).std() * np.sqrt(len(when)))
    pull, pull_error, _ = _slope(left[:-1], np.diff(left))
    if not (drifts or pull <= RETURNS * pull_error or abs(slope) >= VERY_STRAIGHT * error):
        return None
    third = max(len(when) // 3, 4)
    recent, recent_error, _ = _slope(when[-third:], levels[-third:])
    bend = abs(recent - slope) / (recent_error + 1e-9 * abs(slope))
    return _Line(slope, bend, link) if bend <= BEND or abs(recent - slope) <= SLIGHT_BEND * abs(slope) else None


def _slope(x: Floats, y: Floats) -> tuple[float, float, Floats]:
    """Of the least-squares line, with its standard error and the residuals."""
    x, y = x - x.mean(), y - y.mean()
    squares = float(x @ x) + 1e-300
    slope = float(x @ y) / squares
    left = y - slope * x
    return slope, float(np.sqrt(left @ left / (len(x) - 2)) / np.sqrt(squares)) + 1e-300, left


def trend_notes(trends: Sequence[Trend], encoder: Encoder) -> list[str]:
    dates = {p.name for p in encoder.predictors if p.type == "date" and isinstance(p, Number) and not p.transform}
    notes = []
    for trend in trends:
        name = encoder.features[trend.feature].column
        if not trend.slopes:
            notes.append(f"After the last {quote(name)}, no trend is carried on.")
            continue
        change, unit = (trend.slopes[0] * DAYS_A_YEAR, "a year") if name in dates else (trend.slopes[0], "a unit")
        pace = {"identity": f", at {change:+,.4g} {unit}", "log": f", at {np.expm1(min(change, 50)):+.1%} {unit}"}
        said = pace.get(trend.link, "") if len(trend.slopes) == 1 else ""
        notes.append(f"After the last {quote(name)}, its straight trend carries on{said}.")
    return notes
