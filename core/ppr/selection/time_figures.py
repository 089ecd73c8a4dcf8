"""Held-out predictions and their errors, against time."""

import numpy as np

from ppr.arrays import Floats
from ppr.figures import Chart, Kind, Layer, Line, Points, Rule
from ppr.pipeline import Decision
from ppr.selection.predictions import Predictions

LINE_POINTS = 400  # a line through more rows would be a solid band
MEAN_POINTS = 40  # of a line that shows a drift, and not each row
CLASS_ROWS = 30  # a class's share needs about this many rows to be worth drawing
_KINDS: dict[str, Kind] = {"date": "date", "time": "clock", "duration": "clock"}


def time_charts(held: Predictions, name: str, response: int, of_table: bool) -> list[Chart]:
    """Observed and predicted values of one response, and their differences. `of_table`: the rows can be selected."""
    assert held.time is not None
    time, rows, target = held.time, held.rows if of_table else None, held.names[response]
    observed, predicted = held.observed[:, response], held.outputs[:, response]
    both: list[Layer] = [Points(time, observed, "Observed", rows=rows)]
    if len(time) <= LINE_POINTS and len(np.unique(time)) == len(time):
        both.append(Line(*_means(held, predicted, LINE_POINTS), "Predicted"))
    else:
        both.append(Points(time, predicted, "Predicted", 0))
    drift = Line(*_means(held, observed - predicted, min(MEAN_POINTS, len(time) // 5 + 1)), "Mean", 1)
    errors: list[Layer] = [Points(time, observed - predicted, rows=rows), Rule("horizontal"), drift]
    return [
        _chart(held, "Observed and predicted over time", name, target, both),
        _chart(held, "Held-out residuals over time", name, "Observed minus predicted", errors),
    ]


def class_time_charts(held: Predictions, name: str, decision: Decision) -> list[Chart]:
    """The same for the positive class: its share in each stretch of time, and its mean probability there."""
    held, k = held.under(decision), held.positive(decision)
    points = int(np.clip(len(held.w) // CLASS_ROWS, 2, MEAN_POINTS))
    at, observed = _means(held, (held.observed == k) * 1.0, points)
    _, predicted = _means(held, held.outputs[:, k], points)
    both: list[Layer] = [
        Line(at, observed, "Observed", 1, markers=True),
        Line(at, predicted, "Predicted", markers=True),
    ]
    errors: list[Layer] = [Rule("horizontal"), Line(at, observed - predicted, colour=1, markers=True)]
    return [
        _chart(held, "Observed and predicted over time", name, f"Share of {held.names[k]}", both),
        _chart(held, "Held-out residuals over time", name, "Observed minus predicted share", errors),
    ]


def _chart(held: Predictions, title: str, name: str, label: str, layers: list[Layer]) -> Chart:
    x_kind = _KINDS.get(held.time_type, "number")
    return Chart(title, name, label, layers, x_kind=x_kind, y_kind="percent" if held.classes else "number")


def _means(held: Predictions, values: Floats, most: int) -> tuple[Floats, Floats]:
    """The mean time and the mean value in at most so many stretches. Rows of one time stay together."""
    assert held.time is not None
    times, position = np.unique(held.time, return_inverse=True)
    stretch = position * min(most, len(times)) // len(times)
    weight = np.bincount(stretch, held.w)
    return np.bincount(stretch, held.w * held.time) / weight, np.bincount(stretch, held.w * values) / weight
