"""How one column becomes features: what is learned from the training rows, and how it is applied."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from ppr.arrays import Bools, Floats, Ints
from ppr.data import transforms
from ppr.data.columns import as_labels, as_numbers, type_of
from ppr.data.read.dates import is_date, read_dates
from ppr.data.read.numbers import Numerals, holds_numbers, stray_text
from ppr.data.table import ColumnType
from ppr.data.transforms import Transform
from ppr.data.wording import quote
from ppr.errors import InputError

MAX_LEVELS = 50  # a category keeps this many of its commonest levels, and pools the rest
RARE_ROWS = 5  # a level needs this many rows; in a table of under 500 rows, fewer do

Flags = Iterator[tuple[str, Bools]]


@dataclass(frozen=True)
class Feature:
    """One column of the encoded matrix: a value, or a 0/1 mark of a level, of the pooled levels or of a gap."""

    name: str
    column: str
    kind: Literal["value", "level", "other", "missing"]
    level: str | None = None


@dataclass(frozen=True)
class Number:
    """Its value is transform(cell), or `fill` where that is not finite. With `gaps`, a 0/1 feature marks those rows."""

    name: str
    type: ColumnType  # a date counts days from 1970-01-01
    transform: Transform | None
    fill: float  # the median, after the transform
    low: float  # the training range, before the transform
    high: float
    gaps: bool

    @classmethod
    def fit(cls, column: pl.Series, transform: Transform | None) -> "Number":
        kind = "number" if type_of(column) == "text" else type_of(column)
        return cls.of_values(column.name, as_numbers(column), kind, transform)

    @classmethod
    def of_values(
        cls, name: str, values: Floats, kind: ColumnType = "number", transform: Transform | None = None
    ) -> "Number":
        values = np.array(values, dtype=float)  # one pass over a strided column, and a copy that may be reordered
        gaps = not np.isfinite(values).all()
        if gaps:
            values = values[np.isfinite(values)]
        if not len(values):
            return cls(name, kind, transform, 0.0, 0.0, 0.0, False)
        # The lower median is a value that occurs, so a 0/1 column stays 0/1.
        middle = (len(values) - 1) // 2
        values.partition(middle)
        fill = transforms.apply(values[middle], transform)
        return cls(name, kind, transform, float(fill), float(values.min()), float(values.max()), gaps)

    @property
    def label(self) -> str:
        return f"{self.transform}({self.name})" if self.transform else self.name

    @property
    def typical(self) -> float:
        """The median, in the column's own units."""
        return float(transforms.undo(np.array(self.fill), self.transform))

    @property
    def features(self) -> list[Feature]:
        flag = [Feature(f"{self.name} is missing", self.name, "missing")]
        return [Feature(self.label, self.name, "value"), *(flag if self.gaps else [])]

    def raw(self, column: pl.Series) -> Floats:
        """The column in its own units."""
        if self.type == "date" and type_of(column) == "text":
            text = column.cast(pl.String)  # only ISO dates, as no other form is sure without the file's evidence
            (column,) = read_dates(text.set(~text.str.contains("^[0-9]{4}-").fill_null(False), None), ["ymd"])
        return as_numbers(column)

    def encode(self, column: pl.Series) -> list[Floats | Bools]:
        values = self.raw(column)
        if column.dtype == pl.String:
            _refuse_spelled(column.filter(pl.Series(np.isnan(values))))
        values = transforms.apply(values, self.transform)
        known = np.isfinite(values)
        filled = values if known.all() else np.where(known, values, self.fill)
        return [filled, ~known] if self.gaps else [filled]

    def flags(self, column: pl.Series) -> Flags:
        values = self.raw(column)
        known = np.isfinite(transforms.apply(values, self.transform))
        yield f"imputed {self.name}", ~known
        yield f"{self.name} outside the training range", known & ((values < self.low) | (values > self.high))


@dataclass(frozen=True)
class Category:
    """Each row falls in one slot: one of `levels`, then the pool if there is one, then the gap if there were `gaps`.

    An unseen level falls in the pool, or else in `typical`, as does a gap where training had none. Each slot has a
    0/1 feature, except that of two slots only the second has.
    """

    name: str
    type: ColumnType
    levels: tuple[str, ...]
    pooled: tuple[str, ...]
    gaps: bool
    typical: str | None  # the commonest level

    @classmethod
    def fit(cls, column: pl.Series) -> "Category":
        labels = as_labels(column)
        counts = labels.drop_nulls().rename("level").value_counts(name="rows")
        counts = counts.sort(["rows", "level"], descending=[True, False])
        enough = min(RARE_ROWS, max(2, len(column) // 100)) if len(column) >= 20 else 1
        keep = min(max(1, int((counts["rows"] >= enough).sum())), MAX_LEVELS)
        keep += counts.height == keep + 1  # a pool of one would only hide its name
        ranked, kind = counts["level"].to_list(), type_of(column)
        levels = sorted(ranked[:keep], key=float if kind == "number" else str)
        typical = ranked[0] if ranked else None
        return cls(column.name, kind, tuple(levels), tuple(sorted(ranked[keep:])), labels.has_nulls(), typical)

    @cached_property
    def slots(self) -> list[Feature]:
        slots = [Feature(f"{self.name} = {level}", self.name, "level", level) for level in self.levels]
        if self.pooled:
            slots.append(Feature(f"{self.name} = (other)", self.name, "other"))
        if self.gaps:
            slots.append(Feature(f"{self.name} is missing", self.name, "missing"))
        return slots

    @property
    def features(self) -> list[Feature]:
        return self.slots[1:] if len(self.slots) == 2 else self.slots

    @cached_property
    def coding(self) -> Floats:
        """The features of each slot, and in a last row those of a level that training did not have."""
        marks = np.eye(len(self.slots))[:, len(self.slots) - len(self.features) :]
        typical = 0 if self.typical is None else self.levels.index(self.typical)
        return np.vstack([marks, marks[len(self.levels) if self.pooled else typical]])

    @cached_property
    def unpadded(self) -> dict[str, str]:
        """Levels such as 00123, by what a spreadsheet or pandas makes of them, where that fits no other level."""
        known = [level for level in self.levels + self.pooled if level.isascii() and level.isdigit()]
        bare = [level.lstrip("0") or "0" for level in known]
        counts = Counter(bare)
        return {short: level for short, level in zip(bare, known, strict=True) if short != level and counts[short] == 1}

    def labels(self, column: pl.Series) -> pl.Series:
        """Spelled as in training."""
        labels = labels_like(column, self.type)
        return labels.replace(self.unpadded) if self.unpadded else labels

    def codes(self, column: pl.Series) -> Ints:
        """Each row's position in `slots`."""
        labels = self.labels(column)
        typical = 0 if self.typical is None else self.levels.index(self.typical)
        codes = positions(labels, self.levels)
        codes[codes < 0] = len(self.levels) if self.pooled else typical
        if labels.has_nulls():
            codes[labels.is_null().to_numpy()] = len(self.slots) - 1 if self.gaps else typical
        return codes

    def encode(self, column: pl.Series) -> list[Floats | Bools]:
        codes, slots = self.codes(column), len(self.slots)
        return [codes == slot for slot in range(slots - len(self.features), slots)]

    def flags(self, column: pl.Series) -> Flags:
        labels = self.labels(column)
        gaps = labels.is_null().to_numpy()
        yield f"imputed {self.name}", gaps
        yield f"unseen level of {self.name}", (positions(labels, self.levels + self.pooled) < 0) & ~gaps


def labels_like(column: pl.Series, trained: ColumnType) -> pl.Series:
    """Labels spelled as in training, also when this frame holds 1 for true, or "1.0" for 1."""
    if trained == type_of(column) or trained in ("text", "date"):
        return as_labels(column)
    if trained == "number":
        return as_labels(pl.Series(as_numbers(column))).fill_null(as_labels(column))
    return as_labels(column).str.to_lowercase().replace({"1": "true", "0": "false"})


def positions(labels: pl.Series, levels: tuple[str, ...]) -> Ints:
    """Where each label stands in `levels`; -1 where it is absent or missing."""
    if not levels:
        return np.full(len(labels), -1)
    return labels.cast(pl.Enum(levels), strict=False).to_physical().cast(pl.Int64).fill_null(-1).to_numpy(writable=True)


def require_numbers(column: pl.Series) -> None:
    """Refuse to impute text that is all words, or that spells numbers."""
    if type_of(column) == "text" and column.count():
        text = column.cast(pl.String).drop_nulls()
        unread = text.filter(pl.Series(np.isnan(as_numbers(text))))
        _refuse_spelled(unread)
        if len(unread) == len(text):
            raise InputError(f"Column {quote(column.name)} must hold numbers, but has the text {quote(unread[0])}.")


def _refuse_spelled(unread: pl.Series) -> None:
    """A cell such as 1,5 or 13/02/2024 is no gap, but only the reader can read it."""
    if len(spelled := unread.filter(Numerals.of(unread).numeric() | is_date(unread))):
        raise InputError(
            f"Column {quote(unread.name)} has the text {quote(spelled[0])}. "
            "Make its type number or date when importing it."
        )


def refuse_numbers_as_text(frame: pl.DataFrame) -> None:
    """For frames that did not come through the reader, where one '?' turns a quantity into useless levels."""
    for column in frame:
        if column.dtype == pl.String and holds_numbers(column) and column.n_unique() > 10:
            strays = stray_text(column)
            if len(strays) or column.str.contains(r"^-?[0-9]+[.,][0-9]+$").any():
                cell = column[int(strays[0])] if len(strays) else column.drop_nulls()[0]
                raise InputError(
                    f"Column {quote(column.name)} holds numbers as text, and has {quote(cell)}. Convert it to "
                    "numbers, with NaN for a gap; or, if its values are levels, to a categorical type."
                )
