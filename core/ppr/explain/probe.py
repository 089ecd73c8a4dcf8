"""Asking any learner what it predicts as predictors move: dependence, surfaces and what-if profiles."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ppr.arrays import Floats
from ppr.data.calendar import DAYS_A_YEAR
from ppr.data.wording import quote
from ppr.errors import InputError
from ppr.explain.facets import trend_of
from ppr.explain.predictors import Predictor, Value, typical_row
from ppr.explain.scales import Scale
from ppr.figures import Bars, Chart, Kind, Layer, Line, Points, Rug, Rule, Surface, Table

GRID = 40
SURFACE_GRID = 51
DEPENDENCE_ROWS = 300
FEWEST_ROWS = 50
BATCH = 2_000_000  # cells handed to the learner at once
MARKED = 12  # a line through this few values shows each
AXIS_LETTERS = 24  # levels whose names are longer than this in all do not fit side by side, and go one to a line
SURFACE_TAIL = 0.005  # of the rows at each end: far ones would squeeze a surface into one corner
_SECONDS_AN_HOUR = 3600


@dataclass(frozen=True, eq=False)
class Probe:
    """`measure` turns encoded rows into the quantity called `label`. `x` is a shuffled sample of training rows."""

    predictors: tuple[Predictor, ...]
    x: Floats
    w: Floats
    measure: Callable[[Floats], Floats]
    label: str
    scale: Scale

    @cached_property
    def typical_row(self) -> Floats:
        return typical_row(self.predictors)

    @cached_property
    def few_rows(self) -> Floats:
        """Those that dependence is averaged over."""
        return self.x[: int(np.clip(BATCH // GRID // self.x.shape[1], FEWEST_ROWS, DEPENDENCE_ROWS))]

    @property
    def kind(self) -> Kind:
        return "percent" if self.scale.kind == "points" else "number"

    def row(self, values: Mapping[Predictor, Value]) -> Floats:
        """An encoded row in which the other predictors are typical."""
        row = self.typical_row.copy()
        for predictor, value in values.items():
            if value != predictor.typical:
                row[predictor.columns] = predictor.encode(np.array([predictor.position(value)]))[0]
        return row

    def each_row(self, predictor: Predictor, positions: Floats, following: Sequence[Predictor] = ()) -> Floats:
        """Positions by `few_rows`: the prediction when the row is given that position.

        The `following` predictors move along: they take their values from real rows at or near that position.
        """
        x = self.few_rows
        parts = []
        for some in np.array_split(positions, min(-(-len(positions) * x.size // BATCH), len(positions))):
            rows = np.tile(x, (len(some), 1))
            rows[:, predictor.columns] = np.repeat(predictor.encode(some), len(x), axis=0)
            if following:
                distances = np.nan_to_num(np.abs(predictor.decode(self.x) - some[:, None]), nan=np.inf)
                donors = np.concatenate([np.resize(np.flatnonzero(each == each.min()), len(x)) for each in distances])
                for other in following:
                    rows[:, other.columns] = self.x[donors, other.columns]
            parts.append(self.measure(rows).reshape(len(some), len(x)))
        return np.vstack(parts)

    def mean(self, each_row: Floats) -> Floats:
        return np.average(each_row, axis=1, weights=self.w[: each_row.shape[1]])

    def curve(self, predictor: Predictor) -> tuple[Floats, Floats]:
        """Positions across the training range, and the mean prediction when every sampled row is given each."""
        grid = predictor.grid(predictor.decode(self.x), GRID)
        return grid, self.mean(self.each_row(predictor, grid))

    def dependence(self, predictor: Predictor) -> Chart | Bars:
        """The `curve`, with where the rows really lie."""
        positions = predictor.decode(self.x)
        grid, means = self.curve(predictor)
        if predictor.levels:
            return self._by_level(predictor, grid, means, positions)
        line = Line(grid, means, markers=len(grid) <= MARKED)
        return Chart(
            title=f"Dependence on {predictor.name}",
            x_label=predictor.name,
            y_label=f"Mean {self.label}",
            layers=[line, Rug(positions[np.isfinite(positions)])],
            whole_x=bool((grid % 1 == 0).all()),
            x_kind=predictor.kind,
            y_kind=self.kind,
        )

    def dependence_table(self, predictor: Predictor) -> Table:
        grid, means = self.curve(predictor)
        names = [predictor.label_at(at) if predictor.levels else predictor.label(at) for at in grid.tolist()]
        rows = list(zip(names, means.tolist(), strict=True))
        return Table(f"Dependence on {predictor.name}", [predictor.name, f"Mean {self.label}"], rows)

    def _by_level(self, predictor: Predictor, grid: Floats, means: Floats, positions: Floats) -> Bars:
        """Against the commonest level; sideways, so that labels are whole; sorted, unless they have an order."""
        typical = self.mean(self.each_row(predictor, np.array([predictor.position(predictor.typical)])))
        effects = self.scale.place(means) - self.scale.place(typical)
        order = np.arange(len(grid)) if predictor.ordered else np.argsort(-effects, kind="stable")
        shares = (positions == grid[order, None]).mean(axis=1)
        is_cut = len(grid) < len(predictor.levels)
        return Bars(
            title=f"Dependence on {predictor.name}",
            label=f"Against {predictor.typical} (mean {self.scale.write_prediction(float(typical[0]))})",
            names=[predictor.label_at(at) for at in grid[order]],
            values=self.scale.shown(effects[order]),
            kind=self.scale.axis,
            texts=[self.scale.write(effect) for effect in effects[order]],
            beside=(100 * shares).round(1),
            beside_label="% of rows",
            note=f"The {len(grid)} commonest of {len(predictor.levels):,} levels." if is_cut else "",
        )

    def surface(self, first: Predictor, second: Predictor) -> Surface:
        for predictor in (first, second):
            if predictor.levels or predictor.low == predictor.high:
                raise InputError(f"A surface needs numbers that vary, and {quote(predictor.name)} does not hold them.")
        if first is second:
            raise InputError("Choose two different predictors for a surface.")
        x, y = self._surface_grid(first), self._surface_grid(second)
        rows = first.vary(self.typical_row, np.repeat(x, len(y)))
        rows[:, second.columns] = np.tile(second.encode(y), (len(x), 1))
        title = "Fitted surface" + (", other predictors typical" if len(self.predictors) > 2 else "")
        z = self.measure(rows).reshape(len(x), len(y))
        (x_label, x), (y_label, y) = _plain_axis(first, x), _plain_axis(second, y)
        return Surface(title, x_label, y_label, self.label, x, y, z)

    def _surface_grid(self, predictor: Predictor) -> Floats:
        positions = np.append(predictor.decode(self.x), predictor.position(predictor.typical))
        low, high = np.nanquantile(positions, [SURFACE_TAIL, 1 - SURFACE_TAIL])
        if low == high:
            low, high = predictor.low, predictor.high
        return np.linspace(low, high, SURFACE_GRID)

    def profiles(self, values: Mapping[Predictor, Value], shown: Sequence[Predictor]) -> dict[str, Chart | Bars]:
        """How the prediction at `values` changes as each predictor alone moves over its range."""
        row = self.row(values)
        value = self.measure(row[None])
        charts = {}
        at_once = max(1, BATCH // GRID // len(row))
        for start in range(0, len(shown), at_once):
            sweeps = {predictor: self._sweeps[predictor] for predictor in shown[start : start + at_once]}
            ends = np.cumsum([len(grid) for grid, _ in sweeps.values()])
            rows = np.tile(row, (ends[-1], 1))
            for end, (predictor, (grid, encoded)) in zip(ends, sweeps.items(), strict=True):
                rows[end - len(grid) : end, trend_of(predictor).columns] = encoded
            for predictor, measured in zip(sweeps, np.split(self.measure(rows), ends[:-1]), strict=True):
                here = float(predictor.position(values.get(predictor, predictor.typical)))
                charts[predictor.name] = self._profile(predictor, sweeps[predictor][0], measured, here, value)
        return charts

    def _profile(
        self, predictor: Predictor, grid: Floats, measured: Floats, here: float, value: Floats
    ) -> Chart | Bars:
        if sum(len(level) + 1 for level in predictor.levels) > AXIS_LETTERS:
            order = np.arange(len(grid)) if predictor.ordered else np.argsort(-measured, kind="stable")
            return Bars(
                title=predictor.name,
                label=self.label,
                names=[predictor.label_at(at) for at in grid[order]],
                values=measured[order],
                dots=True,
                kind=self.kind,
                from_base=False,
                highlight=next(iter(np.flatnonzero(grid[order] == here).tolist()), None),
            )
        trace: Layer = Points(grid, measured, colour=0) if predictor.levels else Line(grid, measured)
        layers = [Rule("vertical", here), trace, Points(np.array([here]), value, colour=1)]
        name, levels = predictor.name, predictor.levels
        return Chart(name, name, self.label, layers, levels, x_kind=predictor.kind, y_kind=self.kind)

    @cached_property
    def _sweeps(self) -> dict[Predictor, tuple[Floats, Floats]]:
        grids = {predictor: predictor.grid(predictor.decode(self.x), GRID) for predictor in self.predictors}
        return {predictor: (grid, trend_of(predictor).encode(grid)) for predictor, grid in grids.items()}


def _plain_axis(predictor: Predictor, positions: Floats) -> tuple[str, Floats]:
    """A surface's axes hold only numbers, so dates become years, and times hours."""
    if predictor.kind == "date":
        return predictor.name, 1970 + positions / DAYS_A_YEAR
    if predictor.kind == "clock":
        return f"{predictor.name} (hours)", positions / _SECONDS_AN_HOUR
    return predictor.name, positions
