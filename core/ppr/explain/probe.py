"""Asking any learner what it predicts as predictors move: dependence, surfaces and what-if profiles."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ppr.arrays import Floats
from ppr.data import Number, transforms
from ppr.data.wording import quote
from ppr.errors import InputError
from ppr.explain.predictors import Predictor, Value
from ppr.figures import Chart, Layer, Line, Points, Rule, Surface

GRID = 31
DEPENDENCE_ROWS = 300
BATCH = 2_000_000  # cells handed to the learner at once


@dataclass(frozen=True, eq=False)
class Probe:
    """`measure` turns encoded rows into the quantity called `label`. `x` is a shuffled sample of training rows."""

    predictors: tuple[Predictor, ...]
    x: Floats
    w: Floats
    measure: Callable[[Floats], Floats]
    label: str

    @cached_property
    def typical_row(self) -> Floats:
        return np.concatenate([p.encode(np.array([p.position(p.typical)]))[0] for p in self.predictors])

    def row(self, values: Mapping[Predictor, Value]) -> Floats:
        """An encoded row in which the other predictors are typical."""
        row = self.typical_row.copy()
        for predictor, value in values.items():
            if value != predictor.typical:
                row[predictor.columns] = predictor.encode(np.array([predictor.position(value)]))[0]
        return row

    def dependence(self, predictor: Predictor) -> Chart:
        """The mean prediction when every sampled row is given each value."""
        grid = self._grid(predictor)
        x = self.x[: max(50, min(DEPENDENCE_ROWS, BATCH // GRID // self.x.shape[1]))]
        rows = np.tile(x, (len(grid), 1))
        rows[:, predictor.columns] = np.repeat(predictor.encode(grid), len(x), axis=0)
        each = self.measure(rows).reshape(len(grid), len(x))
        mean = np.average(each, axis=1, weights=self.w[: len(x)])
        title, layers = f"Dependence on {predictor.name}", [_trace(predictor, grid, mean)]
        return Chart(title, predictor.name, f"Mean {self.label}", layers, predictor.levels)

    def surface(self, first: Predictor, second: Predictor) -> Surface:
        for predictor in (first, second):
            if predictor.levels or predictor.low == predictor.high:
                raise InputError(f"A surface needs numbers that vary, and {quote(predictor.name)} does not hold them.")
        if first is second:
            raise InputError("Choose two different predictors for a surface.")
        x, y = (np.linspace(grid[0], grid[-1], 51) for grid in map(self._grid, (first, second)))
        rows = np.tile(self.typical_row, (len(x) * len(y), 1))
        rows[:, first.columns] = np.repeat(first.encode(x), len(y), axis=0)
        rows[:, second.columns] = np.tile(second.encode(y), (len(x), 1))
        title = "Fitted surface" + (", other predictors typical" if len(self.predictors) > 2 else "")
        z = self.measure(rows).reshape(len(x), len(y))
        return Surface(title, first.name, second.name, self.label, first.on_axis(x), second.on_axis(y), z)

    def profiles(self, values: Mapping[Predictor, Value], shown: Sequence[Predictor]) -> dict[str, Chart]:
        """How the prediction at `values` changes as each predictor alone moves over its range."""
        row, charts = self.row(values), {}
        value = self.measure(row[None])
        at_once = max(1, BATCH // GRID // len(row))
        for start in range(0, len(shown), at_once):
            sweeps = {predictor: self._sweeps[predictor] for predictor in shown[start : start + at_once]}
            ends = np.cumsum([len(grid) for grid, _ in sweeps.values()])
            rows = np.tile(row, (ends[-1], 1))
            for end, (predictor, (grid, encoded)) in zip(ends, sweeps.items(), strict=True):
                rows[end - len(grid) : end, predictor.columns] = encoded
            for predictor, measured in zip(sweeps, np.split(self.measure(rows), ends[:-1]), strict=True):
                here = predictor.on_axis(np.array([predictor.position(values.get(predictor, predictor.typical))]))
                trace = _trace(predictor, sweeps[predictor][0], measured)
                layers = [Rule("vertical", float(here[0])), trace, Points(here, value, colour=1)]
                charts[predictor.name] = Chart(predictor.name, predictor.name, self.label, layers, predictor.levels)
        return charts

    @cached_property
    def _sweeps(self) -> dict[Predictor, tuple[Floats, Floats]]:
        grids = {p: np.linspace(p.low, p.high, len(p.levels) or GRID) for p in self.predictors}
        return {predictor: (grid, predictor.encode(grid)) for predictor, grid in grids.items()}

    def _grid(self, predictor: Predictor) -> Floats:
        """Every level; or the few values that occur; or even steps through all but the farthest rows."""
        if not isinstance(predictor.variable, Number):
            return np.arange(len(predictor.levels), dtype=float)
        values = transforms.undo(self.x[:, predictor.columns.start], predictor.variable.transform)
        if 1 < len(distinct := np.unique(values)) <= GRID // 3:
            return distinct
        low, high = np.quantile(values, [0.005, 0.995])
        return np.linspace(low, high, GRID) if low < high else np.linspace(predictor.low, predictor.high, GRID)


def _trace(predictor: Predictor, grid: Floats, values: Floats) -> Layer:
    if predictor.levels:
        return Points(grid, values, colour=0)
    return Line(predictor.on_axis(grid), values, markers=len(grid) < GRID)
