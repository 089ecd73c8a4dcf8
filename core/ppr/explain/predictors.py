"""Predictors as the user can set them: a number in a range, or one of some levels."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from ppr.arrays import Floats
from ppr.data import Category, Encoder, Number, unique_names
from ppr.data.wording import listing, quote
from ppr.errors import InputError
from ppr.figures import show

Value = float | str
_DAYS_A_YEAR = 365.2425


@dataclass(frozen=True, eq=False)
class Predictor:
    name: str
    levels: tuple[str, ...]  # empty for a number
    low: float
    high: float
    typical: Value
    variable: Number | Category
    columns: slice  # its features in the encoded matrix

    def label(self, value: Value) -> str:
        if isinstance(value, str) or self.variable.type != "date":
            return show(value)
        return str(np.datetime64(int(value), "D"))

    def on_axis(self, values: Floats) -> Floats:
        """Dates are drawn as years."""
        return 1970 + values / _DAYS_A_YEAR if self.variable.type == "date" and not self.levels else values

    def position(self, value: Value) -> float:
        """A number itself, or a level's place in `levels`."""
        if self.levels:
            if value not in self.levels:
                known = listing([*map(quote, self.levels)])
                raise InputError(f"{quote(self.name)} has no level {quote(value)}. It has {known}.")
            return self.levels.index(str(value))
        try:
            if isinstance(value, str) and self.variable.type == "date":
                return float((date.fromisoformat(value) - date(1970, 1, 1)).days)
            return float(value)
        except ValueError:
            raise InputError(f"{quote(self.name)} takes a {self.variable.type}, not {quote(value)}.") from None

    def encode(self, positions: Floats) -> Floats:
        """Positions by this predictor's features."""
        if self.levels:
            return np.eye(len(self.levels))[positions.astype(int), -len(self.variable.features) :]
        return np.column_stack(self.variable.encode(pl.Series(positions, dtype=pl.Float64)))

    def read(self, column: pl.Series) -> Value:
        """A column's first cell as a setting; a gap in a number is the typical value."""
        if isinstance(self.variable, Category):
            return self.levels[self.variable.codes(column)[0]]
        value = float(self.variable.raw(column)[0])
        return value if np.isfinite(value) else self.typical


def find_predictors(encoder: Encoder) -> tuple[Predictor, ...]:
    predictors, start = [], 0
    for variable in encoder.predictors:
        columns = slice(start, start := start + len(variable.features))
        if isinstance(variable, Number):
            predictor = Predictor(variable.name, (), variable.low, variable.high, variable.typical, variable, columns)
        else:
            levels = tuple(unique_names([f"({s.kind})" if s.level is None else s.level for s in variable.slots]))
            typical = levels[0] if variable.typical is None else variable.typical
            predictor = Predictor(variable.name, levels, 0, len(levels) - 1, typical, variable, columns)
        predictors.append(predictor)
    return tuple(predictors)
