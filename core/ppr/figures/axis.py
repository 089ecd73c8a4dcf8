"""An axis: the range it covers, its ticks, and where a value falls along it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ppr.arrays import Floats
from ppr.figures import MINUTES_A_DAY, Band, Bars, Chart, Kind, Points, Rug, Rule, show, show_as

MINUS = "\N{MINUS SIGN}"
MARGIN = 0.04  # of the range, at each end
WIDE_MARGIN = 0.08  # where a rug or a ring needs room
# Steps along a calendar, finest first: numpy's unit, its length in days, and how many of it may lie between ticks.
_CALENDAR = (
    ("m", 1 / MINUTES_A_DAY, (1, 5, 15, 30)),
    ("h", 1 / 24, (1, 3, 6, 12)),
    ("D", 1, (1, 2, 7, 14)),
    ("M", 30.44, (1, 2, 3, 6)),
)
_CLOCK = (1, 5, 15, 30, 60, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600)  # seconds between ticks
_DAYS_A_YEAR = 365.25
# Round values within a decade of a log axis, from sparse to dense.
_WITHIN_DECADE = ((1,), (1, 3), (1, 2, 5), (1, 1.5, 2, 3, 5, 7))


@dataclass(frozen=True)
class Axis:
    low: float  # on a log axis, the logarithms
    high: float
    log: bool = False
    kind: Kind = "number"

    @classmethod
    def around(
        cls, values: Iterable[ArrayLike], margin: float = MARGIN, log: bool = False, kind: Kind = "number"
    ) -> Axis:
        log = log or kind == "factor"
        low, high = math.inf, -math.inf
        for part in values:
            along = _logged(part, log)
            known = np.isfinite(along)
            low = float(along.min(initial=low, where=known))
            high = float(along.max(initial=high, where=known))
        if low > high:
            low, high = 0.0, 1.0
        flat = high - low <= 1e-12 * abs(high)
        pad = (1.0 if kind == "date" else 0.1 * abs(high) or 1.0) if flat else margin * (high - low)
        return cls(low - pad, high + pad, log, kind)

    def along(self, values: ArrayLike) -> Floats:
        """In the units of `low` and `high`."""
        return _logged(values, self.log)

    def value_at(self, along: float) -> float:
        return float(10 ** min(along, 300) if self.log else along)

    def place(self, values: ArrayLike, start: float, end: float) -> Floats:
        return start + (end - start) * (self.along(values) - self.low) / (self.high - self.low)

    def ticks(self, most: int = 6, whole: bool = False) -> dict[float, str]:
        """Round values and their labels."""
        if self.kind == "date":
            return _date_ticks(self.low, self.high, most)
        if self.kind == "clock":
            rough = (self.high - self.low) / most
            step = next((step for step in _CLOCK if step >= rough), 3600 * _round_step(rough / 3600))
            return {value: show_as(value, "clock") for value in _multiples(self.low, self.high, step)}
        if self.kind == "percent" and not self.log:
            ticks = _even_ticks(100 * self.low, 100 * self.high, most, whole)
            return {value / 100: f"{label}%" for value, label in ticks.items()}
        ticks = _log_ticks(self.low, self.high, most) if self.log else _even_ticks(self.low, self.high, most, whole)
        if self.kind == "factor":
            return {value: f"\N{MULTIPLICATION SIGN}{label}" for value, label in ticks.items()}
        return {value: f"{show(100 * value)}%" for value in ticks} if self.kind == "percent" else ticks


def chart_axes(chart: Chart) -> tuple[Axis, Axis]:
    xs: list[Floats] = [np.array([-0.3, len(chart.x_names) - 0.7])] if chart.x_names else []
    ys: list[Floats] = [np.array(chart.y_covers)]
    for layer in chart.layers:
        if isinstance(layer, Rule):
            if layer.kind != "diagonal":
                (ys if layer.kind == "horizontal" else xs).append(np.array([layer.at]))
        else:
            xs.append(layer.x)
            if not isinstance(layer, Rug):
                ys += [layer.low, layer.high] if isinstance(layer, Band) else [layer.y]
    if len(chart.y_range):
        ys = [np.array(chart.y_range)]
    ringed = any(isinstance(layer, Points) and layer.marked for layer in chart.layers)
    has_rug = any(isinstance(layer, Rug) for layer in chart.layers)
    x = Axis.around(xs, WIDE_MARGIN if ringed else MARGIN, chart.log_x, chart.x_kind)
    return x, Axis.around(ys, WIDE_MARGIN if ringed or has_rug else MARGIN, chart.log_y, chart.y_kind)


def bars_axis(bars: Bars) -> Axis:
    whiskers = [end for end in (bars.low, bars.high) if end is not None]
    base = [bars.base] if bars.from_base or not bars.dots else []
    return Axis.around([bars.values, *whiskers, base, bars.covers], kind=bars.kind)


def _round_step(rough: float) -> float:
    decade = 10.0 ** math.floor(math.log10(rough))
    return next(decade * factor for factor in (1, 2, 5, 10, 20) if decade * factor >= rough)


def _multiples(low: float, high: float, step: float) -> list[float]:
    return [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _even_ticks(low: float, high: float, most: int, whole: bool = False) -> dict[float, str]:
    step = max(_round_step((high - low) / most), whole)
    largest = max(abs(low), abs(high))
    decimals = -math.floor(math.log10(step) + 1e-9)
    digits = max(1, math.floor(math.log10(largest)) + decimals + 1)
    thousands = "," if largest >= 1e4 else ""  # not in a year
    style = f"{thousands}.{max(decimals, 0)}f" if 1e-4 < largest < 1e7 else f".{digits}g"
    return {value: format(value, style).replace("-", MINUS) for value in _multiples(low, high, step)}


def _log_ticks(low: float, high: float, most: int) -> dict[float, str]:
    low, high = np.clip([low, high], -300, 300).tolist()  # a float holds no more
    if high <= low:
        return {}
    if high - low < 0.7:  # under fivefold, where even steps are still evenly enough spread
        return _even_ticks(10**low, 10**high, most)
    values = [10.0**power for power in _multiples(low, high, max(_round_step((high - low) / most), 1))]
    for digits in _WITHIN_DECADE[1:]:
        if len(digits) * (high - low) <= most:
            decades = range(math.floor(low), math.ceil(high))
            values = [v for power in decades for digit in digits if low <= math.log10(v := digit * 10.0**power) <= high]
    return {value: show(value) for value in values}


def _date_ticks(low: float, high: float, most: int) -> dict[float, str]:
    """At the turn of a year, month, day, hour or minute, written no more finely than that."""
    low, high = np.clip([low, high], -719_162, 2_932_896).tolist()  # the years 1 to 9999
    rough = max(high - low, 1e-9) / most
    steps = ((unit, count) for unit, days, counts in _CALENDAR for count in counts if count * days >= rough)
    unit, count = next(steps, ("Y", int(max(_round_step(rough / _DAYS_A_YEAR), 1))))
    ends = np.array([low, high]) * MINUTES_A_DAY
    first, last = ends.astype("datetime64[m]").astype(f"datetime64[{unit}]").astype(int).tolist()
    origin = -1970 if unit == "Y" else 0  # so that the years themselves are round
    moments = (np.array(_multiples(first - origin, last - origin, count), int) + origin).astype(f"datetime64[{unit}]")
    minutes = moments.astype("datetime64[m]")
    ticks = {}
    for day, moment, minute in zip(minutes.astype(int) / MINUTES_A_DAY, moments, minutes, strict=True):
        if low <= day <= high:
            date, time = str(minute).split("T")
            ticks[float(day)] = str(moment) if unit in "YMD" else date if time == "00:00" else time
    return ticks


def _logged(values: ArrayLike, log: bool) -> Floats:
    numbers = np.asarray(values, dtype=float)
    return np.log10(np.where(numbers > 0, numbers, np.nan)) if log else numbers
