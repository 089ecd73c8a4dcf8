"""Giving one column its type. Whatever does not fit, or could be read two ways, is named."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from ppr.arrays import Floats
from ppr.data.columns import as_labels, as_numbers, type_of
from ppr.data.read.log import Log
from ppr.data.read.missing import ANYWHERE, blank_out, is_gap
from ppr.data.read.moments import Moments, likely_moments
from ppr.data.read.numbers import OTHER_MARK, Numerals, holds_numbers, is_code, sample, unclear_number
from ppr.data.read.units import check_unit
from ppr.data.table import ColumnType, DateOrder, ReadOptions
from ppr.data.wording import SHOWN, count, listing, quote

_TRUTHS = {"true": True, "false": False}
_LOOSE_TRUTHS = _TRUTHS | {
    "1": True,
    "0": False,
    "yes": True,
    "no": False,
    "t": True,
    "f": False,
    "y": True,
    "n": False,
}
_PLURAL = {"number": "numbers", "date": "dates", "time": "times", "duration": "durations", "boolean": "true or false"}


@dataclass(frozen=True)
class Converter:
    options: ReadOptions
    decimal: str | None  # what the table as a whole proves
    date_order: DateOrder | None
    separator: str | None
    marks_gaps: bool  # whether the format has a missing value of its own, so that a word such as Null is just a word
    log: Log

    def convert(self, column: pl.Series) -> pl.Series:
        if self.options.is_extra(column.name) and column.dtype == pl.String:
            return _as_written(column, points=self.decimal == "." or self.separator == ",")
        wanted = self.options.types.get(column.name) or self.options.expected.get(column.name)
        if isinstance(column.dtype, pl.Enum) and wanted in (None, "text"):
            levels = [level for level in column.dtype.categories if level and level not in self.options.missing]
            return column.cast(pl.String).cast(pl.Enum(levels), strict=False)
        if column.dtype.is_temporal() and self.options.missing and not self.options.is_extra(column.name):
            column = self._settle(column)
            column = column.clone().scatter(as_labels(column).is_in(self.options.missing).arg_true(), None)
        if wanted not in (None, type_of(column)):
            column = as_labels(column)
        if column.dtype == pl.String:
            column = self._from_text(blank_out(column, self.options.missing), wanted).alias(column.name)
        return self._settle(column)

    def _from_text(self, cells: pl.Series, wanted: ColumnType | None) -> pl.Series:
        some = sample(cells)
        if wanted is None and not blank_out(cells, () if self.marks_gaps else ANYWHERE).count():
            wanted = "number"
        kind = wanted or _likely_type(some, cells)
        if kind == "text":
            return self._text(cells)
        gaps = is_gap(cells)
        present = cells.set(gaps, None)
        trial = replace(self, log=Log())  # its notes hold only if the column does not stay text after all
        written_as = _likely_type(some, cells) if wanted == "number" else kind
        if wanted == "number" and written_as == "boolean":
            present = present.str.to_lowercase().replace({"true": "1", "false": "0"})
        if kind == "boolean":
            truths = _LOOSE_TRUTHS if wanted else _TRUTHS
            values = present.str.to_lowercase().replace_strict(truths, default=None, return_dtype=pl.Boolean)
        elif written_as in ("time", "duration"):
            values = trial._moments.clock(present, kind)
        else:
            values = trial._numbers(present) if kind == "number" else trial._moments.dates(present)
        misfits = (values.is_null() & ~gaps).arg_true()
        if wanted or not len(misfits):
            self.log.extend(trial.log)
        if not len(misfits):
            return values
        named = listing([f"{quote(cells[row])} in row {row + 1}" for row in misfits[:SHOWN]], len(misfits))
        name = quote(cells.name)
        if wanted:
            self.log.warn(f"{name} must hold {_PLURAL[kind]}, so these count as missing: {named}.")
            return values
        few = len(misfits) <= max(2, 0.2 * present.count()) and len(misfits) < values.count()
        mixed = kind != "number" and holds_numbers(cells.gather(misfits))
        if kind != "boolean" and (few or mixed):
            self.log.warn(
                f"{name} is read as text, because {count(len(misfits), 'cell')} cannot be read as {_PLURAL[kind]}: "
                f"{named}. Correct the file, or make the column's type {kind} to treat such cells as missing."
            )
        return self._text(cells)

    def _text(self, cells: pl.Series) -> pl.Series:
        levels, kept = blank_out(cells, ANYWHERE).drop_nulls().unique(), self.options.levels.get(cells.name, ())
        coded = not self.options.scoring and len(levels) > 1 and levels.str.contains("^[A-Z]{2}$").all()
        if self.marks_gaps:
            kept = tuple(sorted(cells.filter(cells.is_in(ANYWHERE)).unique()))
            if kept:
                words = listing([*map(quote, kept)])
                self.log.note(f"The file marks {words} in {quote(cells.name)} as text. If not, call it missing.")
        elif coded and (cells == "NA").any():
            self.log.warn(f"'NA' in {quote(cells.name)} is kept as a code like the others. If not, call it missing.")
            kept = ("NA",)
        if len(alike := levels.filter(levels.str.to_lowercase().is_duplicated())) and len(levels) <= 1000:
            pairs = listing([quote(level) for level in sorted(alike, key=lambda level: (level.lower(), level))])
            self.log.warn(f"{quote(cells.name)} has levels that differ only in capitals, and are kept apart: {pairs}.")
        cells = blank_out(cells, tuple(spelling for spelling in ANYWHERE if spelling not in kept))
        # Levels that look the same must be the same.
        if levels.str.contains(r"[\p{M}\xa0]").any():
            return cells.str.normalize("NFC").str.replace_all("\xa0", " ", literal=True)
        return cells

    def _numbers(self, cells: pl.Series) -> pl.Series:
        numerals = Numerals.of(cells)
        votes, two_ways = numerals.votes(), numerals.two_ways()
        proven = ("," if votes[","] > votes["."] else ".") if any(votes.values()) else self.decimal
        decimal = self.options.decimal or proven or (self._guess_decimal(numerals, cells) if two_ways.any() else ".")
        values = numerals.read(decimal)
        if all(votes.values()) and not two_ways.any() and not self.options.decimal:
            self.log.note(f"{quote(cells.name)} uses both a point and a comma as the decimal mark.")
            values = values.fill_null(numerals.read(OTHER_MARK[decimal]))
        units = numerals.units.set(values.is_null(), None)
        if not units.count():
            return values
        for unit in units.drop_nulls().unique(maintain_order=True):
            check_unit(cells.name, unit, self.options)
        return self._in_one_unit(values, units, cells)

    def _in_one_unit(self, values: pl.Series, units: pl.Series, cells: pl.Series) -> pl.Series:
        """5 kg is not 5 g, nor is 5% 5: cells in another unit than the commonest become misfits."""
        unit = str(units.drop_nulls().mode().min())
        odd = units != unit
        if 2 * units.count() < values.count():  # spreadsheets often put the currency on the first row alone
            odd |= ~units.str.contains(r"\p{Sc}")
        elif unit == "%":
            odd = odd.fill_null(values != 0)
        if not odd.any() and values.count() == cells.count():
            meaning = "fractions, so 12% is 0.12" if unit == "%" else f"numbers, without {quote(unit)}"
            text = f"{quote(cells.name)} is read as {meaning}."
            if self.options.scoring and cells.name not in self.options.units:
                self.log.warn(f"{text} The model does not know its own unit, so check that it is the same.")
            else:
                self.log.note(text)
        self.log.units[cells.name] = unit
        return values.set(odd.fill_null(False), None)

    def _guess_decimal(self, numerals: Numerals, cells: pl.Series) -> str:
        """With only cells such as 1,234 to go by, the separator or a currency must decide."""
        two_ways = numerals.two_ways()
        row = int(two_ways.arg_true()[0])
        mark = "," if "," in numerals.text[row] else "."
        if not numerals.text.filter(two_ways).str.contains(OTHER_MARK[mark], literal=True).any():
            money = numerals.units.str.contains(r"\p{Sc}").any()
            # Beside 950, the cell 1,234 is a thousand and more; beside 2, it may be a little over one.
            short = numerals.text.filter(~two_ways).str.contains("^-?[0-9]{3}$").any()
            # And whoever pads 1.5 to 1.500 does not write a bare 12.
            padded = numerals.text.filter(two_ways).str.ends_with("0").any()
            mixed = padded and numerals.text.str.contains("^-?[1-9][0-9]*$").any()
            small = numerals.text.filter(two_ways).str.contains("^-?[0-9]{1,2}[.,]").all()
            if money or (short and small and (mark == ",") == (self.separator != ";")):
                return OTHER_MARK[mark]
            if (mark == ",") == (self.separator == ";") and not (short and small) and not mixed:
                return mark
        raise unclear_number(cells, cells.name)

    def _settle(self, column: pl.Series) -> pl.Series:
        """One type for the same values, whatever the format: whole numbers are integers, and midnights are dates."""
        if type_of(column) == "date":
            column = self._moments.possible(column)
        if column.dtype == pl.Duration:
            return column.dt.cast_time_unit("us")
        if column.dtype == pl.Datetime:
            column = column.dt.cast_time_unit("us").dt.convert_time_zone("UTC").dt.replace_time_zone(None)
            return column.dt.date() if (column == column.dt.truncate("1d")).all() else column
        if type_of(column) != "number":
            return column
        values = as_numbers(column)
        gaps = np.isinf(values)
        if gaps.any():
            self.log.warn(f"{quote(column.name)} has {count(int(gaps.sum()), 'infinite value')}, treated as missing.")
        gaps |= np.isnan(values) | np.isin(values, () if self.options.is_extra(column.name) else self._missing_codes)
        if not column.dtype.is_integer():
            present = values[~gaps]
            whole = len(present) and (present == np.floor(present)).all() and np.abs(present).max() < 2.0**53
            column = column.cast(pl.Int64 if whole else pl.Float64, strict=False)
        elif not (values >= 2.0**63).any():
            column = column.cast(pl.Int64, strict=False)
        return column.set(pl.Series(gaps), None) if gaps.sum() > column.null_count() else column

    @property
    def _moments(self) -> Moments:
        return Moments(self.options, self.date_order, self.log)

    @cached_property
    def _missing_codes(self) -> Floats:
        """The user's spellings of missing that are numbers: -999 also stands for -999.0."""
        spellings = pl.Series(self.options.missing, dtype=pl.String)
        return Numerals.of(spellings).read(self.decimal or ".").drop_nulls().to_numpy()


def _as_written(column: pl.Series, points: bool) -> pl.Series:
    """A type other than text only where that spells every cell as before: +47, 1.10 and 1e5 may be identifiers."""
    numbers = [column.cast(dtype, strict=False) for dtype in (pl.Int64, pl.Float64)[: 1 + points]]
    typed = [*numbers, column.str.to_date("%Y-%m-%d", strict=False)]
    return next((values for values in typed if values.cast(pl.String).equals(column)), column)


def _likely_type(some: pl.Series, cells: pl.Series) -> ColumnType:
    if not len(some):
        rare = cells.filter(~is_gap(cells))
        return _likely_type(rare, cells) if len(rare) else "text"
    if some.str.to_lowercase().is_in(list(_TRUTHS)).all():
        return "boolean"
    if kind := likely_moments(some):
        return kind
    if holds_numbers(some):
        return "text" if is_code(cells) else "number"
    return "text"
