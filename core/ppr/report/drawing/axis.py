"""An axis: the range it covers, its ticks, and where a value falls on the page."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ppr.arrays import Floats
from ppr.figures import Band, Chart, Rule


@dataclass(frozen=True)
class Axis:
    low: float  # on a log axis, the logarithms
    high: float
    log: bool = False

    @classmethod
    def around(cls, values: Iterable[ArrayLike], margin: float = 0.04, log: bool = False) -> "Axis":
        joined = _logged(np.concatenate([np.ravel(part) for part in values] or [np.zeros(0)]), log)
        finite = joined[np.isfinite(joined)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        flat = high - low <= 1e-12 * abs(high)
        pad = (0.1 * abs(high) or 1.0) if flat else margin * (high - low)
        return cls(low - pad, high + pad, log)

    def place(self, values: ArrayLike, start: float, end: float) -> Floats:
        return start + (end - start) * (_logged(values, self.log) - self.low) / (self.high - self.low)

    def ticks(self, most: int = 6, whole: bool = False) -> dict[float, str]:
        """Round values and their labels."""
        rough = (self.high - self.low) / most
        decade = 10.0 ** math.floor(math.log10(rough))
        step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= rough)
        if whole or (self.log and self.high - self.low > 1):
            step = max(step, 1)
        values = [k * step for k in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        if self.log:
            return {10**value: f"{10**value:.3g}" for value in values}
        largest = max(abs(self.low), abs(self.high))
        decimals = -math.floor(math.log10(step) + 1e-9)
        digits = max(1, math.floor(math.log10(largest)) + decimals + 1)
        thousands = "," if largest >= 1e4 else ""  # not in a year
        style = f"{thousands}.{max(decimals, 0)}f" if 1e-4 < largest < 1e7 else f".{digits}g"
        return {value: format(value, style).replace("-", "\N{MINUS SIGN}") for value in values}


def chart_axes(chart: Chart) -> tuple[Axis, Axis]:
    xs: list[Floats] = [np.array([-0.3, len(chart.x_names) - 0.7])] if chart.x_names else []
    ys: list[Floats] = [np.array(chart.y_covers)]
    for layer in chart.layers:
        if not isinstance(layer, Rule):
            xs.append(layer.x)
            ys += [layer.low, layer.high] if isinstance(layer, Band) else [layer.y]
        elif layer.kind != "diagonal":
            (ys if layer.kind == "horizontal" else xs).append(np.array([layer.at]))
    return Axis.around(xs, log=chart.log_x), Axis.around(ys)


def _logged(values: ArrayLike, log: bool) -> Floats:
    numbers = np.asarray(values, dtype=float)
    return np.log10(np.where(numbers > 0, numbers, np.nan)) if log else numbers
