"""A table as it was read, and the options that steer reading."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import polars as pl

from ppr.data.limits import MAX_ROWS
from ppr.errors import InputError

ColumnType = Literal["number", "text", "date", "time", "duration", "boolean"]
COLUMN_TYPES: tuple[ColumnType, ...] = get_args(ColumnType)
QUANTITIES: tuple[ColumnType, ...] = ("number", "date", "time", "duration")  # the types that lie along a scale
DateOrder = Literal["dmy", "mdy", "ymd"]
DATE_ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "pipe": "|"}


def _option(title: str, description: str, default: object = None) -> Any:
    return field(default=default, metadata={"title": title, "description": description})


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for reading. Whatever is None is worked out from the file."""

    sheet: str | None = _option("Sheet", "Which sheet of a workbook to read.")
    separator: str | None = _option("Separator", "Between cells: comma, semicolon, tab, space, pipe or any character.")
    decimal: Literal[".", ","] | None = _option("Decimal mark", "Whether one and a half is written 1.5 or 1,5.")
    encoding: str | None = _option("Encoding", "How letters are stored, such as utf-8, cp1250 or shift_jis.")
    skip_rows: int | None = _option("Rows to skip", "How many rows lie above the table, blank ones included.")
    header: bool | None = _option("Header", "Whether the first row holds the column names.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = _option("Date order", "Of day, month and year in 01/02/03.")
    missing: tuple[str, ...] = _option("Missing values", "Further spellings of a missing value, such as -999.", ())
    keep_all: bool = _option("Keep everything", "Keep total rows, footnotes and columns of row numbers.", False)
    types: Mapping[str, ColumnType] = field(default_factory=dict)  # cells that do not fit become missing
    expected: Mapping[str, ColumnType] = field(default_factory=dict)  # as `types`, for columns that may be absent
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # spellings such as NA that are not gaps
    units: Mapping[str, str] = field(default_factory=dict)  # such as kg; an `expected` column may have no other

    def __post_init__(self) -> None:
        separator = "\t" if self.separator == r"\t" else SEPARATORS.get(self.separator or "", self.separator)
        object.__setattr__(self, "separator", separator)
        object.__setattr__(self, "missing", (self.missing,) if isinstance(self.missing, str) else tuple(self.missing))
        if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
            raise InputError(f"The separator must be one plain character, or one of: {', '.join(SEPARATORS)}.")
        if self.decimal not in (None, ".", ","):
            raise InputError("The decimal mark must be '.' or ','.")
        if self.date_order not in (None, *DATE_ORDERS):
            raise InputError(f"The date order must be one of: {', '.join(DATE_ORDERS)}.")
        if self.skip_rows is not None and not 0 <= self.skip_rows <= MAX_ROWS:
            raise InputError(f"The number of rows to skip must be from 0 to {MAX_ROWS:,}.")
        for name, wanted in self.types.items():
            if wanted not in COLUMN_TYPES:
                raise InputError(f"The type of '{name}' must be one of: {', '.join(COLUMN_TYPES)}.")

    @property
    def scoring(self) -> bool:
        """Whether the rows are for a model that exists, so that each must come back with its prediction."""
        return bool(self.expected)

    def is_extra(self, name: str) -> bool:
        """Whether a column only travels with the rows to be scored, and so must come back as it was written."""
        return self.scoring and name not in self.expected and name not in self.types


@dataclass(frozen=True, eq=False)
class Table:
    frame: pl.DataFrame
    name: str
    notes: tuple[str, ...] = ()  # all that reading did or doubted, in sentences
    options: ReadOptions = field(default_factory=ReadOptions)  # as they were given, with the units that were found
    warnings: tuple[str, ...] = ()  # those of the notes that the user should act on
