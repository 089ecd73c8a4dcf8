"""What a sheet's cells really hold.

fastexcel gives each column one type. Read as text, a stored 1.234 looks like a typed "1.234", and a time like a date
in 1899. Reading again as another type shows which is which, since cells that are not of that type come back empty.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from ppr.data.clock import SECONDS_A_DAY, clock_text, fits_a_day, from_seconds, read_seconds
from ppr.data.columns import as_labels, type_of
from ppr.data.read.cells import compact
from ppr.data.read.missing import is_gap
from ppr.data.read.numbers import Numerals, holds_numbers, shared_decimal, unclear_number
from ppr.data.table import ColumnType
from ppr.task import Task

if TYPE_CHECKING:
    from fastexcel import ExcelReader

_NEAR_DAY_ZERO = r"^(?:189[89]|190[0-9])-[0-9]{2}-[0-9]{2}"  # which is the last of 1899, or on old Macs of 1903
_ISO_DURATION = r"^-?P(?:[0-9]+D)?T(?:[0-9.]+[HMS])+$"
_A_YEAR = 366 * SECONDS_A_DAY
_DOUBTFUL = r"[0-9],[0-9]|[0-9]\.[0-9]{3}(?:[^0-9]|$)"  # a cell whose meaning may depend on the decimal mark


@dataclass(frozen=True)
class Sheet:
    book: ExcelReader
    name: str
    start: int  # the first row to read
    task: Task
    columns: list[str]  # as fastexcel calls them

    def load(self, dtypes: Any) -> pl.DataFrame:
        """Columns are called 0, 1, 2 and so on. Where no type is given, fastexcel takes the cells' own."""
        self.task.check()
        sheet = self.book.load_sheet(
            self.name,
            header_row=None,
            skip_rows=self.start,
            schema_sample_rows=None,
            dtypes=dtypes,
        )
        frame = sheet.to_polars()
        return frame.rename({name: str(position) for position, name in enumerate(frame.columns)})

    def load_typed(self, typed: Collection[str]) -> pl.DataFrame:
        """As text, but for the `typed` columns, unless one of those mixes durations with other cells."""
        from fastexcel import UnsupportedColumnTypeCombinationError

        try:
            return self.load(
                {name: "string" for position, name in enumerate(self.columns) if str(position) not in typed}
            )
        except UnsupportedColumnTypeCombinationError:
            return self.load("string")


def find_times(body: pl.DataFrame, sheet: Sheet, dated: Collection[str]) -> pl.DataFrame:
    """Give times of day and durations their types. Columns in `dated` are left alone."""
    written = {c.name: as_labels(c) for c in body if type_of(c) in ("text", "date") and c.name not in dated}
    for cells in written.values():
        if (spelled := cells.str.contains(_ISO_DURATION).fill_null(False)).any():
            body = body.with_columns(_merged(cells, read_seconds(cells.set(~spelled, None)), "duration"))
    early = {name: cells.str.contains(_NEAR_DAY_ZERO).fill_null(False) for name, cells in written.items()}
    doubted = [name for name in written if early[name].any()]
    if not doubted:
        return body
    spans, own = sheet.load("duration"), sheet.load_typed(doubted)
    for name in doubted:
        seconds = spans[name].dt.total_milliseconds() / 1000
        if not seconds.count():
            continue
        has_time = (seconds < SECONDS_A_DAY).any() and early[name].filter(seconds.is_not_null()).all()
        mixed = own[name].dtype == pl.String  # other cells hide the format
        if own[name].dtype == pl.Duration:
            kind: ColumnType = "duration"
        elif has_time and fits_a_day(seconds):
            kind = "time"
        elif has_time or (mixed and (seconds < _A_YEAR).all()):
            kind = "duration"
        else:
            continue  # real dates, long ago
        body = body.with_columns(_merged(written[name], seconds, kind))
    return body


def _merged(cells: pl.Series, seconds: pl.Series, kind: ColumnType) -> pl.Series:
    """Of that type if the other cells are gaps, and otherwise text, for the tidy step to judge."""
    values = from_seconds(seconds, kind).alias(cells.name)
    return values if (values.is_not_null() | is_gap(cells)).all() else clock_text(values).fill_null(cells)


def settle_numbers(
    body: pl.DataFrame, sheet: Sheet, names: list[str], leave: Collection[str], decimal: str | None
) -> tuple[pl.DataFrame, str | None]:
    """Turn columns of plain numbers into floats, and find the decimal mark of the numbers that were typed as text."""
    texts = [column for column in body if column.dtype == pl.String]
    leave = {*leave} | {column.name for column in body if column.dtype != pl.String}
    if any(column.cast(pl.Float64, strict=False).count() for column in texts):
        floats = sheet.load("float")
        texts = [_exact(column, floats[column.name]) for column in texts]
    if not any(column.str.contains(_DOUBTFUL).any() for column in texts):
        return compact(body.with_columns(texts), ".", leave), decimal
    stored = sheet.load("boolean")  # any number can be true or false, but no text can
    typed = {column.name: column.set(stored[column.name].is_not_null(), None) for column in texts}
    shared = decimal or shared_decimal(typed.values())
    for column in texts:
        numerals = Numerals.of(typed[column.name])
        is_stored = stored[column.name].is_not_null()
        if column.name not in leave and holds_numbers(column):
            votes = numerals.votes()
            mark = decimal or (max(votes, key=votes.__getitem__) if any(votes.values()) else shared)
            if numerals.two_ways().any():
                if mark is None and is_stored.any():
                    raise unclear_number(typed[column.name], names[int(column.name)])
                if mark != ".":
                    leave.add(column.name)
            if compact(column.to_frame(), ".", leave).dtypes[0] == pl.String:
                column = _respelled(column, mark or ".").zip_with(is_stored, column)
        body = body.with_columns(column)
    return compact(body, ".", leave), shared


def _respelled(numbers: pl.Series, mark: str) -> pl.Series:
    """Stored numbers, written like the text around them, and with a fourth decimal where three would be unclear."""
    return numbers.str.replace(r"^(-?[0-9]+\.[0-9]{3})$", "${1}0").str.replace(".", mark, literal=True)


def _exact(text: pl.Series, floats: pl.Series) -> pl.Series:
    """Among text, fastexcel rounds numbers to nine decimals. Undo that."""
    rounded = (text.cast(pl.Float64, strict=False) != floats).fill_null(False)
    return floats.cast(pl.String).zip_with(rounded, text)
