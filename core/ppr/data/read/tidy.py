"""The one step from any format's cells to a typed table."""

import numpy as np
import polars as pl

from ppr.data.limits import check_shape
from ppr.data.read.cells import Cells, column_names, is_unnamed
from ppr.data.read.convert import Converter
from ppr.data.read.extras import drop_extras
from ppr.data.read.log import Log
from ppr.data.read.missing import BLANKS, blank_out
from ppr.data.read.moments import shared_date_order
from ppr.data.read.numbers import shared_decimal
from ppr.data.read.units import check_unit
from ppr.data.table import ReadOptions
from ppr.data.wording import listing, quote, require_columns
from ppr.errors import InputError
from ppr.task import Task

_SKIPPED_STEPS = 10  # of the tables that were filtered at random, under 1% start later


def tidy(cells: Cells, options: ReadOptions, log: Log, task: Task) -> pl.DataFrame:
    check_shape(*cells.frame.shape)
    header, names = cells.header, column_names(cells.header, cells.frame.width, options)
    frame = pl.DataFrame(
        {name: _trim(column.alias(name), task) for name, column in zip(names, cells.frame, strict=True)}
    )
    decimal = cells.decimal or shared_decimal(column for column in frame if column.dtype == pl.String)
    if cells.from_sheet:
        frame = drop_extras(frame, header, decimal or ".", options, log)
    if frame.is_empty():
        raise InputError("It has a header, but no rows." if header else "There is no table in it.")
    if decimal == ",":
        log.note("Numbers have a decimal comma.")
    taken = set(names)
    if repeats := [quote(new) for old, new in zip(header, names, strict=False) if old in taken and old != new]:
        log.note(f"Repeated column names were made distinct: {listing(repeats)}.")
    for old, new in zip(header, names, strict=False):
        if old in options.expected and options.is_extra(new):
            raise InputError(f"It has two columns called {quote(old)}. Rename the one that is not meant.")
    require_columns(options.types, names)
    for name, unit in zip(names, cells.units, strict=False):
        if unit:
            log.units[name] = unit
            if " " not in unit:  # and not a description, which may be reworded
                check_unit(name, unit, options)

    date_order = shared_date_order([column for column in frame if column.dtype == pl.String])
    converter = Converter(options, decimal, date_order, cells.separator, not cells.from_sheet, log)
    columns: dict[str, pl.Series] = {}
    for position, column in enumerate(frame):
        task.check()
        task.progress(position / frame.width, "Working out column types")
        unnamed = position >= len(header) or is_unnamed(header[position])
        if unnamed and not column.count() and (header or not columns or not any(frame[:, position:].count().row(0))):
            continue
        column = converter.convert(column)
        index = unnamed and header and (not columns or header[position]) and not (options.keep_all or options.scoring)
        if index and frame.width > 1 and _numbers_rows(column):
            log.note("Left out an unnamed column of row numbers.")
        else:
            columns[column.name] = column
    if not columns:
        raise InputError("There is no table in it.")
    return pl.DataFrame(columns)


def _numbers_rows(column: pl.Series) -> bool:
    """Whether it counts from 0 or 1, perhaps filtered or shuffled. Years, doses and identifiers do not."""
    if not column.dtype.is_integer() or column.has_nulls() or column.n_unique() < len(column):
        return False
    numbers = column.sort().to_numpy()
    steps = np.diff(numbers)
    if numbers[0] < 0 or (len(steps) > 1 and np.gcd.reduce(steps) > 1):
        return False
    # Rows may have been filtered out before the first, about as often as between the others.
    return bool(numbers[0] <= 1 + _SKIPPED_STEPS * (steps.mean() - 1 if len(steps) else 0))


def _trim(column: pl.Series, task: Task) -> pl.Series:
    task.check()
    if column.dtype not in (pl.String, pl.Categorical):
        return column
    text = column.cast(pl.String).str.strip_chars(BLANKS)
    if text.str.starts_with('="').any():  # how exports keep Excel from dropping leading zeros
        text = text.str.replace(r'^="([^"]*)"$', "$1")
    return blank_out(text, ("",))
