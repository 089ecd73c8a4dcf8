"""Predictors as the user can set them: a number in a range, or one of some levels."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.data import Category, Encoder, Number, transforms, unique_names
from ppr.data.clock import read_seconds
from ppr.data.wording import listing, quote
from ppr.errors import InputError
from ppr.figures import Kind, show_as

Value = float | str
MOST_LEVELS = 60  # in one figure
DECODED_CELLS = 2_000_000  # rows times levels at once, so that thousands of levels need little memory
COMMON = 0.01  # a level with a smaller share of the rows is not named in a sentence
_KINDS: dict[str, Kind] = {"date": "date", "time": "clock", "duration": "clock"}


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
    def kind(self) -> Kind:
        """What an axis of its positions measures."""
        return "number" if self.levels else _KINDS.get(self.variable.type, "number")

    @property
    def has_gaps(self) -> bool:
        """Whether it is a number that marks its gaps. Their position is NaN."""
        return not self.levels and self.variable.gaps

    def label(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        return show_as(float(value // 1 if self.kind == "date" and self.high % 1 == 0 else value), self.kind)

    def label_at(self, position: float) -> str:
        return self.levels[int(position)] if self.levels else self.label(self._rounded(position))

    def _rounded(self, value: float) -> float:
        """To a small part of the training range, which is as exact as a sentence need be."""
        if self.kind != "number" or self.high == self.low:
            return value
        size = min(self.high - self.low, 3 * abs(value) or np.inf)
        return round(float(value), -int(np.floor(np.log10(size / 30))))

    def grid(self, positions: Floats, steps: int) -> Floats:
        """The commonest levels, the few values that occur, or the training range, closer where `positions` crowd."""
        if self.levels:
            rows = np.bincount(positions.astype(int), minlength=len(self.levels))
            return np.sort(np.argsort(-rows, kind="stable")[:MOST_LEVELS]).astype(float)
        known = np.append(positions[np.isfinite(positions)].clip(self.low, self.high), [self.low, self.high])
        if len(distinct := np.unique(known)) <= steps:
            return distinct
        crowded = np.quantile(known, np.linspace(0, 1, steps // 2), method="nearest")
        even = np.linspace(self.low, self.high, steps // 2)
        return np.union1d(crowded, even.round() if (known % 1 == 0).all() else even)

    def usual(self, positions: Floats, steps: int, tail: float) -> Floats:
        """A grid without the rare levels, or the `tail` at each end, where a model is least sure."""
        known = positions[np.isfinite(positions)]
        if self.levels:
            usual = np.flatnonzero(np.bincount(known.astype(int)) >= COMMON * len(known)).astype(float)
        else:
            usual = np.unique(
                np.quantile(known, np.linspace(tail, 1 - tail, steps), method="nearest") if len(known) else []
            )
        return usual if len(usual) > 1 else self.grid(positions, steps)

    def position(self, value: Value) -> float:
        if self.levels:
            if value not in self.levels:
                known = listing([*map(quote, self.levels)])
                raise InputError(f"{quote(self.name)} has no level {quote(value)}. It has {known}.")
            return self.levels.index(str(value))
        try:
            if isinstance(value, str) and self.kind == "date":
                return float((date.fromisoformat(value) - date(1970, 1, 1)).days)
            if isinstance(value, str) and self.kind == "clock":
                return float(read_seconds(pl.Series([value]))[0])
            return float(value)
        except ValueError, TypeError:
            raise InputError(f"{quote(self.name)} takes a {self.variable.type}, not {quote(value)}.") from None

    def encode(self, positions: Floats) -> Floats:
        """Positions by this predictor's features."""
        if isinstance(self.variable, Category):
            return self.variable.coding[positions.astype(int)]
        return np.column_stack(self.variable.encode(pl.Series(positions, dtype=pl.Float64))).astype(float)

    def vary(self, row: Floats, positions: Floats) -> Floats:
        """Copies of an encoded row, with this predictor at each position in turn."""
        rows = np.tile(row, (len(positions), 1))
        rows[:, self.columns] = self.encode(positions)
        return rows

    def decode(self, x: Floats) -> Floats:
        """The position of each encoded row; NaN for a gap in a number."""
        own = x[:, self.columns]
        if isinstance(self.variable, Category):
            coding = self.variable.coding[:-1]
            parts = np.array_split(own, 1 + len(own) * len(coding) // DECODED_CELLS)
            nearest = [(2 * part @ coding.T - (coding**2).sum(axis=1)).argmax(axis=1) for part in parts]
            return np.concatenate(nearest).astype(float)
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


def feature_owners(predictors: Sequence[Predictor]) -> Ints:
    """For each feature, the place of its predictor."""
    return np.repeat(np.arange(len(predictors)), [p.columns.stop - p.columns.start for p in predictors])


def _with_levels(variable: Category, columns: slice) -> Predictor:
    levels = tuple(unique_names([f"({slot.kind})" if slot.level is None else slot.level for slot in variable.slots]))
    typical = levels[0] if variable.typical is None else variable.typical
    return Predictor(variable.name, levels, 0, len(levels) - 1, typical, variable, columns, variable.ordered)
