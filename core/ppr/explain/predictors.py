"""Predictors as the user can set them: a number in a range, or one of some levels."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from ppr.arrays import Floats
from ppr.data import Category, Encoder, Number, transforms, unique_names
from ppr.data.clock import read_seconds, show_seconds
from ppr.data.wording import listing, quote
from ppr.errors import InputError
from ppr.figures import show

Value = float | str
_DAYS_A_YEAR = 365.2425
_SECONDS_AN_HOUR = 3600
_YEARS = 1500, 2200  # whole numbers that all lie between these are taken for years, and get no thousands mark


@dataclass(frozen=True, eq=False)
class Predictor:
    """A *position* is a number in its own units, or a level's place in `levels`."""

    name: str
    levels: tuple[str, ...]  # empty for a number
    low: float
    high: float
    typical: Value
    variable: Number | Category
    columns: slice  # its features in the encoded matrix
    ordered: bool = False  # its levels have an order, which plots must keep

    @property
    def type(self) -> str:
        return "text" if self.levels else self.variable.type

    @property
    def is_clock(self) -> bool:
        return self.type in ("time", "duration")

    @property
    def is_year(self) -> bool:
        return self.type == "number" and _YEARS[0] <= self.low <= self.high <= _YEARS[1] and self.high % 1 == 0

    @property
    def axis_label(self) -> str:
        return f"{self.name} (hours)" if self.is_clock else self.name

    def label(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        if self.type == "date":
            return str(np.datetime64(int(value), "D"))
        if self.is_clock:
            return show_seconds(value)
        return f"{value:.0f}" if self.is_year else show(value)

    def on_axis(self, positions: Floats) -> Floats:
        """Dates are drawn as years, and times and durations as hours."""
        if self.type == "date":
            return 1970 + positions / _DAYS_A_YEAR
        return positions / _SECONDS_AN_HOUR if self.is_clock else positions

    def position(self, value: Value) -> float:
        if self.levels:
            if value not in self.levels:
                known = listing([*map(quote, self.levels)])
                raise InputError(f"{quote(self.name)} has no level {quote(value)}. It has {known}.")
            return self.levels.index(str(value))
        try:
            if isinstance(value, str) and self.type == "date":
                return float((date.fromisoformat(value) - date(1970, 1, 1)).days)
            if isinstance(value, str) and self.is_clock:
                return float(read_seconds(pl.Series([value]))[0])
            return float(value)
        except (ValueError, TypeError):
            raise InputError(f"{quote(self.name)} takes a {self.type}, not {quote(value)}.") from None

    def encode(self, positions: Floats) -> Floats:
        """Positions by this predictor's features."""
        if isinstance(self.variable, Category):
            return self.variable.coding[positions.astype(int)]
        return np.column_stack(self.variable.encode(pl.Series(positions, dtype=pl.Float64))).astype(float)

    def decode(self, x: Floats) -> Floats:
        """The position of each encoded row; NaN for a gap in a number."""
        own = x[:, self.columns]
        if isinstance(self.variable, Category):
            coding = self.variable.coding[:-1]
            return (2 * own @ coding.T - (coding**2).sum(axis=1)).argmax(axis=1).astype(float)  # the nearest level
        values = transforms.undo(own[:, 0], self.variable.transform)
        return np.where(own[:, 1] > 0, np.nan, values) if self.variable.gaps else values

    def read(self, column: pl.Series) -> Value:
        """A column's first cell as a setting. A gap in a number, or an unseen level, is the typical value."""
        if isinstance(self.variable, Category):
            code = self.variable.codes(column)[0]
            return self.levels[code] if code < len(self.levels) else self.typical
        value = float(self.variable.raw(column)[0])
        return value if np.isfinite(value) else self.typical


def find_predictors(encoder: Encoder) -> tuple[Predictor, ...]:
    """Those that have any feature."""
    predictors = []
    start = 0
    for variable in encoder.predictors:
        columns = slice(start, start + len(variable.features))
        start = columns.stop
        if isinstance(variable, Number):
            predictors.append(
                Predictor(variable.name, (), variable.low, variable.high, variable.typical, variable, columns)
            )
        elif variable.features:
            predictors.append(_with_levels(variable, columns))
    return tuple(predictors)


def typical_row(predictors: Sequence[Predictor]) -> Floats:
    """The encoded row that has each number's median and each category's commonest level."""
    return np.concatenate([p.encode(np.array([p.position(p.typical)]))[0] for p in predictors])


def feature_owners(predictors: Sequence[Predictor]) -> np.ndarray:
    """For each feature, the place of its predictor."""
    return np.repeat(np.arange(len(predictors)), [p.columns.stop - p.columns.start for p in predictors])


def _with_levels(variable: Category, columns: slice) -> Predictor:
    levels = tuple(unique_names([f"({slot.kind})" if slot.level is None else slot.level for slot in variable.slots]))
    typical = levels[0] if variable.typical is None else variable.typical
    ordered = getattr(variable, "ordered", False)
    return Predictor(variable.name, levels, 0, len(levels) - 1, typical, variable, columns, ordered)
