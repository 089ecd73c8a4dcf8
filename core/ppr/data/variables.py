"""How one column becomes features: what is learned from the training rows, and how it is applied."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import polars as pl

from ppr.arrays import Bools, Floats, Ints
from ppr.data import transforms
from ppr.data.calendar import DAYS_A_YEAR, Calendar
from ppr.data.clock import read_seconds
from ppr.data.columns import as_labels, as_numbers, type_of
from ppr.data.read.dates import is_date, read_dates
from ppr.data.read.missing import is_gap
from ppr.data.read.numbers import Numerals, holds_numbers, stray_text
from ppr.data.table import ColumnType
from ppr.data.transforms import Transform
from ppr.data.wording import listing, quote
from ppr.errors import InputError

RARE_ROWS = 5  # a mark needs this many rows; in a table of under 500 rows, fewer do
FEW_LEVELS = 30  # up to here marks are cheap, and they let a level act differently in each term
MAX_MARKS = 100  # a fit's time grows with the square of its features
MAX_MARK_CELLS = 30_000_000  # of one category: 240 MB
POOL = 0.1  # marks that would pool more than this share of the rows lose too much
MAX_SCORED = 10_000  # levels; an export lists each one
HORIZON = 10 * DAYS_A_YEAR  # a date this far ahead, and further than the training rows span, is likely mistyped

SPACES = " _\t\u00a0"
PUNCTUATION = "-.,:;/\\'\"()&!?\u2019\u2013"
_NO_SPACES = str.maketrans("", "", SPACES)
_NO_PUNCTUATION = str.maketrans("", "", PUNCTUATION)
_MEANINGFUL = re.compile(r"^-|-$|[0-9][-.,:/][0-9]")
_BAND = re.compile(r"(?P<side>[<>\u2264\u2265]?)=? ?(?P<start>-?[0-9]+(?:\.[0-9]+)?)")
_SIDES = {"<": -1, "\u2264": -1, "": 0, "\u2265": 1, ">": 1}

Flags = Iterator[tuple[str, Bools]]


@dataclass(frozen=True)
class Feature:
    """One column of the encoded matrix: a value, a mark of a level, pool or gap, a step, a score or a calendar's."""

    name: str
    column: str
    kind: Literal["value", "level", "other", "missing", "step", "score", "calendar"]
    level: str | None = None  # for a calendar's feature, its part: "weekday", "season", "hour" or "special day"


@dataclass(frozen=True)
class Number:
    """Its value is transform(cell), or `fill` where that is not finite. With `gaps`, a 0/1 feature marks those rows.

    The features of a date's `calendar` come last.
    """

    name: str
    type: ColumnType  # a date counts days from 1970-01-01; a time of day or a duration counts seconds
    transform: Transform | None
    fill: float  # the median, after the transform
    low: float  # the training range, before the transform
    high: float
    gaps: bool
    calendar: Calendar | None = None
    runs_on: bool = False  # it tells the time, so later values than those of training are to be expected

    @classmethod
    def fit(cls, column: pl.Series, transform: Transform | None) -> Number:
        kind = "number" if type_of(column) == "text" else type_of(column)
        return cls.of_values(column.name, as_numbers(column), kind, transform)

    @classmethod
    def of_values(
        cls, name: str, values: Floats, kind: ColumnType = "number", transform: Transform | None = None
    ) -> Number:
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
    def response_label(self) -> str:
        """Fitted values and errors are plain numbers, so a clock's need their unit."""
        return replace(self, name=f"{self.name} in seconds").label if self.type in ("time", "duration") else self.label

    @property
    def typical(self) -> float:
        """The median, in the column's own units."""
        return float(transforms.undo(np.array(self.fill), self.transform))

    @property
    def features(self) -> list[Feature]:
        flag = [Feature(f"{self.name} is missing", self.name, "missing")]
        parts = self.calendar.parts if self.calendar else []
        calendar = [Feature(f"{self.name}: {name}", self.name, "calendar", part) for part, name in parts]
        return [Feature(self.label, self.name, "value"), *(flag if self.gaps else []), *calendar]

    def raw(self, column: pl.Series) -> Floats:
        """The column in its own units."""
        if self.type == "date" and type_of(column) == "text":
            text = column.cast(pl.String)  # only ISO dates, as no other form is sure without the file's evidence
            (column,) = read_dates(text.set(~text.str.contains("^[0-9]{4}-").fill_null(False), None), ["ymd"])
        elif self.type in ("time", "duration") and type_of(column) == "text":
            column = read_seconds(column.cast(pl.String).str.strip_chars())
        return as_numbers(column)

    def encode(self, column: pl.Series) -> list[Floats | Bools]:
        values = self.raw(column)
        if type_of(column) == "text":
            unread = column.cast(pl.String).filter(pl.Series(np.isnan(values))).drop_nulls()
            _refuse_spelled(unread)
            words = unread.filter(~is_gap(unread.str.strip_chars()))
            if len(words) and np.isnan(values).all():  # a column of another kind, which must not pass for gaps
                wanted = "numbers" if self.type == "boolean" else f"{self.type}s"
                raise InputError(f"Column {quote(self.name)} must hold {wanted}, but has the text {quote(words[0])}.")
        values = transforms.apply(values, self.transform)
        known = np.isfinite(values)
        filled = values if known.all() else np.where(known, values, self.fill)
        calendar = self.calendar.encode(filled) if self.calendar else []
        return [filled, *([~known] if self.gaps else []), *calendar]

    def unknown(self, column: pl.Series) -> Bools:
        """The rows whose value is imputed."""
        return ~np.isfinite(transforms.apply(self.raw(column), self.transform))

    def flags(self, column: pl.Series) -> Flags:
        values = self.raw(column)
        known = np.isfinite(transforms.apply(values, self.transform))
        ahead = max(self.high - self.low, HORIZON * (self.type == "date")) if self.runs_on else 0.0
        yield f"imputed {self.name}", ~known
        yield f"{self.name} outside the training range", known & ((values < self.low) | (values > self.high + ahead))


@dataclass(frozen=True)
class Category:
    """Each row falls in one slot: one of `levels`, then the pool if there is one, then the gap if there were `gaps`.

    An unseen level is an average of the slots. A gap where training had none falls in `typical`. The `scheme` says
    what a slot's features are:
    - "marks": a 0/1 feature for each slot, except that of two slots only the second has one.
    - "steps": for each level but the first, 1 from that level up. Weights of one sign then give a monotone effect.
    - "scores": the slot's shrunken effect on each output, for more levels than marks could serve.
    """

    name: str
    type: ColumnType
    levels: tuple[str, ...]
    pooled: tuple[str, ...]
    gaps: bool
    typical: str | None  # the commonest level
    # Each slot's share of the training rows. Models saved without them match levels only as they are spelled, and put
    # an unseen one in the pool, or else in `typical`.
    shares: tuple[float, ...] = ()
    ordered: bool = False  # `levels` run from lowest to highest
    scheme: Literal["marks", "steps", "scores"] = "marks"
    scores: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # by feature, a score for each slot

    @classmethod
    def fit(cls, column: pl.Series, order: Sequence[str] | None = None, monotone: bool = False) -> Category:
        """`order` lists the levels from lowest to highest. With `monotone` they become steps."""
        labels, kind = as_labels(column), type_of(column)
        counts = labels.drop_nulls().rename("level").value_counts(name="rows")
        counts = counts.sort(["rows", "level"], descending=[True, False])
        ranked, rows = counts["level"].to_list(), counts["rows"].to_numpy()
        if order is not None and (unplaced := sorted(set(ranked) - set(order))):
            raise InputError(f"The order of {quote(column.name)} leaves out {listing([*map(quote, unplaced)])}.")
        scheme: Any = "steps" if monotone else "scores" if _too_many_for_marks(rows) else "marks"
        keep = {"steps": len(ranked), "scores": min(len(ranked), MAX_SCORED), "marks": _common(rows)}[scheme]
        if order is None:
            levels = sorted(ranked[:keep], key=float) if kind == "number" else _in_reading_order(ranked[:keep])
        else:  # a step keeps its place even if no training row has it, so that the constraint holds there too
            kept = set(order if monotone else ranked[:keep])
            levels = [level for level in dict.fromkeys(order) if level in kept]
        by_level = dict(zip(ranked, rows.tolist(), strict=True))
        sizes = [by_level.get(level, 0) for level in levels]
        sizes += [size for size in (int(rows[keep:].sum()), labels.null_count()) if size]
        return cls(
            column.name,
            kind,
            tuple(levels),
            pooled=tuple(sorted(ranked[keep:])),
            gaps=labels.has_nulls(),
            typical=ranked[0] if ranked else None,
            shares=tuple(size / len(column) for size in sizes),
            ordered=order is not None,
            scheme=scheme,
        )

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
        if self.scheme == "scores":
            return [Feature(name, self.name, "score") for name in self.scores]
        if self.scheme == "marks":
            return self.slots[1:] if len(self.slots) == 2 else self.slots
        sign = "=" if len(self.levels) == 2 else ">="
        steps = [Feature(f"{self.name} {sign} {level}", self.name, "step", level) for level in self.levels[1:]]
        return steps + self.slots[len(self.levels) :]

    @cached_property
    def coding(self) -> Floats:
        """The features of each slot, and in a last row those of a level that training did not have."""
        n_slots, n_levels = len(self.slots), len(self.levels)
        if self.scheme == "scores":
            table = np.array([*self.scores.values()]).reshape(-1, n_slots).T
        else:
            table = np.eye(n_slots)
            if self.scheme == "steps":
                table[:n_levels, :n_levels] = np.tri(n_levels)
                table[n_levels:, :n_levels] = table[self._typical_slot, :n_levels]
            table = table[:, n_slots - len(self.features) :]
        if self.shares:
            return np.vstack([table, np.array(self.shares) @ table])
        return np.vstack([table, table[n_levels if self.pooled else self._typical_slot]])

    @cached_property
    def unpadded(self) -> dict[str, str]:
        """Levels such as 00123, by what a spreadsheet or pandas makes of them, where that fits no other level."""
        known = [level for level in self.levels + self.pooled if level.isascii() and level.isdigit()]
        bare = [level.lstrip("0") or "0" for level in known]
        counts = Counter(bare)
        return {short: level for short, level in zip(bare, known, strict=True) if short != level and counts[short] == 1}

    @cached_property
    def respelled(self) -> dict[str, str]:
        """Levels by what `fold_label` makes of them, where that fits no other level."""
        known = self.levels + self.pooled if self.shares and self.type == "text" else ()
        folded = [fold_label(level) for level in known]
        counts = Counter(folded)
        return {short: level for short, level in zip(folded, known, strict=True) if short and counts[short] == 1}

    def labels(self, column: pl.Series) -> pl.Series:
        """Spelled as in training."""
        labels = labels_like(column, self.type)
        if self.unpadded:
            labels = labels.replace(self.unpadded)
        unknown = labels.filter(~labels.is_in(self.levels + self.pooled))
        if not len(unknown):
            return labels
        spellings = {label: self.respelled.get(fold_label(label)) for label in unknown.unique()}
        matched = {label: level for label, level in spellings.items() if level is not None}
        return labels.replace(matched) if matched else labels

    def codes(self, column: pl.Series) -> Ints:
        """Each row's position in `coding`: that of its slot, or the last for an unseen level."""
        labels, known = labels_like(column, self.type), self.levels + self.pooled
        codes, gaps = positions(labels, known), labels.is_null().to_numpy()
        if ((codes < 0) & ~gaps).any():
            codes = positions(self.labels(column), known)
        codes = np.where(codes < 0, len(self.slots), np.minimum(codes, len(self.levels)))
        codes[gaps] = len(self.slots) - 1 if self.gaps else self._typical_slot
        return codes

    def encode(self, column: pl.Series) -> list[Floats | Bools]:
        codes = self.codes(column)
        if self.scheme == "marks" and codes.max(initial=0) < len(self.slots):  # an eighth of the memory
            return [codes == slot for slot in range(len(self.slots) - len(self.features), len(self.slots))]
        return [values[codes] for values in self.coding.T]

    def unknown(self, column: pl.Series) -> Bools:
        """The rows with a gap or an unseen level."""
        return np.logical_or.reduce([rows for _, rows in self.flags(column)])

    def flags(self, column: pl.Series) -> Flags:
        yield f"imputed {self.name}", labels_like(column, self.type).is_null().to_numpy()
        yield f"unseen level of {self.name}", self.codes(column) == len(self.slots)

    @property
    def _typical_slot(self) -> int:
        return 0 if self.typical is None else self.levels.index(self.typical)


def _common(rows: Ints) -> int:
    """How many levels get a mark of their own, given each one's rows from the commonest down."""
    total = int(rows.sum())
    enough = min(RARE_ROWS, max(2, total // 100)) if total >= 20 else 1
    keep = max(1, int((rows >= enough).sum()))
    return keep + (len(rows) == keep + 1)  # a pool of one would only hide its name


def _in_reading_order(levels: Sequence[str]) -> list[str]:
    """Bands such as <25, 25-29 and >35 go by their numbers, and other levels by the alphabet."""
    levels = sorted(levels)
    places = {level: (float(band["start"]), _SIDES[band["side"]]) for level in levels if (band := _BAND.match(level))}
    return sorted(levels, key=places.__getitem__) if len(places) == len(levels) else levels


def _too_many_for_marks(rows: Ints) -> bool:
    if len(rows) <= FEW_LEVELS:
        return False
    marks = _common(rows)
    return bool(marks > MAX_MARKS or marks * rows.sum() > MAX_MARK_CELLS or rows[marks:].sum() > POOL * rows.sum())


def fold_label(label: str) -> str:
    """A label without its case, spaces and punctuation. Signs that tell levels apart stay, as in A-, C++ and 1.5."""
    bare = label.lower().translate(_NO_SPACES)
    return bare if _MEANINGFUL.search(bare) else bare.translate(_NO_PUNCTUATION)


def labels_like(column: pl.Series, trained: ColumnType) -> pl.Series:
    """Labels spelled as in training, also when this frame holds 1 for true, or "1.0" for 1."""
    if trained == type_of(column) or trained not in ("number", "boolean"):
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
