"""Excel and OpenDocument workbooks to cells."""

import re
import zipfile
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import polars as pl

from ppr.data.limits import MAX_CELLS, check_bytes, check_shape
from ppr.data.read.cells import Cells, column_names, compact, spelled_columns
from ppr.data.read.layout import HEAD_ROWS, find_layout
from ppr.data.read.log import Log
from ppr.data.table import ReadOptions
from ppr.data.wording import listing, quote
from ppr.errors import InputError
from ppr.task import Task

if TYPE_CHECKING:
    from fastexcel import ExcelReader

_TABLE_CELLS = 20  # a sheet with fewer is read only if no other has more
_MIDNIGHT = r"^([0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00:00$"  # as text, fastexcel gives every date a time


def open_workbook(path: Path) -> "ExcelReader":
    import fastexcel

    if zipfile.is_zipfile(path):
        _check_size(path)
    return fastexcel.read_excel(path.read_bytes())  # from bytes, the content decides the format and not the suffix


def _check_size(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell in a small file could take all memory."""
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        for name in filter(re.compile(r"xl/worksheets/[^/]*\.xml").fullmatch, archive.namelist()):
            with archive.open(name) as sheet:
                letters, rows = _far_corner(sheet)
            if rows * sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) > MAX_CELLS:
                raise InputError(f"A sheet reaches to cell {letters.decode()}{rows}; the limit is {MAX_CELLS:,} cells.")


def _far_corner(sheet: IO[bytes]) -> tuple[bytes, int]:
    """The last column and row: as the sheet declares them, or as its cells show, since some programs declare none."""
    block = sheet.read(4096)
    if corner := re.search(rb'dimension ref="[A-Z0-9]+:([A-Z]{1,3})([0-9]{1,9})"', block):
        return corner[1], int(corner[2])
    columns, rows = {b"A"}, 0
    while block:
        columns.update(re.findall(rb'<c r="([A-Z]{1,3})[0-9]', block))
        rows = max([rows, *map(int, re.findall(rb'<row r="([0-9]{1,9})"', block))])
        block = sheet.read(1 << 18)
    return max(columns, key=lambda letters: (len(letters), letters)), rows


def read_workbook(path: Path, options: ReadOptions, log: Log, task: Task) -> Cells:
    book, skipped = open_workbook(path), options.skip_rows or 0
    name, head = _choose_sheet(book, options, task)
    if len(book.sheet_names) > 1 and options.sheet is None:
        others = listing([quote(other) for other in book.sheet_names if other != name])
        log.warn(f"Read the sheet {quote(name)}. The workbook also has {others}.")
    layout = find_layout(head.slice(skipped).rows(), options, log)

    def load(dtypes: Any) -> pl.DataFrame:
        task.check()
        start = skipped + layout.start
        sheet = book.load_sheet(name, header_row=None, skip_rows=start, schema_sample_rows=None, dtypes=dtypes)
        return sheet.to_polars()

    # Turning numbers into text holds the GIL, so columns that start with numbers keep the type that they have.
    leave = spelled_columns(layout.names, head.width, options)
    some = head.slice(skipped + layout.start)
    numeric = [str(p) not in leave and c.cast(pl.Float64, strict=False).count() > 0 for p, c in enumerate(some)]
    extra = map(options.is_extra, column_names(layout.names, head.width, options))  # these keep Excel's types too
    body = load({name: "string" for name, *typed in zip(head.columns, numeric, extra, strict=True) if not any(typed)})
    if any(column.dtype == pl.String and column.cast(pl.Float64, strict=False).count() for column in body):
        floats = load("float")
        body = pl.DataFrame([_exact(c, floats[c.name]) if c.dtype == pl.String else c for c in body])
    body = body.with_columns(pl.col(pl.String).str.replace(_MIDNIGHT, "$1"))
    body.columns = [str(position) for position in range(body.width)]
    leave |= {column.name for column in body if column.dtype != pl.String}
    return Cells(compact(body, ".", leave), layout.names, options.decimal)


def _choose_sheet(book: "ExcelReader", options: ReadOptions, task: Task) -> tuple[str, pl.DataFrame]:
    """A name and first rows: the sheet asked for, or else the first visible one with a table, not a cover note."""
    if options.sheet is not None and options.sheet not in book.sheet_names:
        raise InputError(f"It has no sheet {quote(options.sheet)}, only {listing([*map(quote, book.sheet_names)])}.")
    found, rows = [], (options.skip_rows or 0) + HEAD_ROWS
    for name in book.sheet_names if options.sheet is None else [options.sheet]:
        task.check()
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, n_rows=rows, dtypes="string")
        head = sheet.to_polars()
        filled = sum(column.count() for column in head)
        score = min(filled, _TABLE_CELLS - (head.width < 2)) if sheet.visible == "visible" else min(filled, 1)
        found.append((score, name, head, sheet.total_height))
        if score == _TABLE_CELLS:
            break
    _, name, head, height = max(found, key=lambda entry: entry[0])
    check_shape(height, head.width)
    return name, head


def _exact(text: pl.Series, floats: pl.Series) -> pl.Series:
    """Among text, fastexcel rounds numbers to nine decimals. Undo that."""
    rounded = (text.cast(pl.Float64, strict=False) != floats).fill_null(False)
    return floats.cast(pl.String).zip_with(rounded, text)
