"""Excel and OpenDocument workbooks to cells."""

import re
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ppr.data.limits import MAX_CELLS, check_bytes, check_shape
from ppr.data.read.cells import Cells, compact, spelled_columns
from ppr.data.read.layout import HEAD_ROWS, find_layout
from ppr.data.read.log import Log
from ppr.data.table import ReadOptions
from ppr.data.wording import listing, quote
from ppr.errors import InputError
from ppr.task import Task

if TYPE_CHECKING:
    from fastexcel import ExcelReader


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
                corner = re.search(rb'dimension ref="[A-Z0-9]+:([A-Z]{1,3})([0-9]{1,9})"', sheet.read(4096))
            if corner:
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
                if int(corner[2]) * columns > MAX_CELLS:
                    where = (corner[1] + corner[2]).decode()
                    raise InputError(f"A sheet reaches to cell {where}; the limit is {MAX_CELLS:,} cells.")


def read_workbook(path: Path, options: ReadOptions, log: Log, task: Task) -> Cells:
    book = open_workbook(path)
    name, text = _choose_sheet(book, options, task)
    if len(book.sheet_names) > 1 and options.sheet is None:
        others = listing([quote(other) for other in book.sheet_names if other != name])
        log.warn(f"Read the sheet {quote(name)}. The workbook also has {others}.")
    check_shape(*text.shape)
    task.check()
    floats = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    exact = pl.DataFrame([_exact(*pair).alias(str(p)) for p, pair in enumerate(zip(text, floats, strict=True))])
    exact = exact.slice(options.skip_rows or 0)
    layout = find_layout(exact.head(HEAD_ROWS).rows(), options, log)
    leave = spelled_columns(layout.names, exact.width, options)
    return Cells(compact(exact.slice(layout.start), ".", leave), layout.names, options.decimal)


def _choose_sheet(book: "ExcelReader", options: ReadOptions, task: Task) -> tuple[str, pl.DataFrame]:
    """The sheet that was asked for; or else the first visible one that holds a table, passing over cover notes."""
    if options.sheet is not None and options.sheet not in book.sheet_names:
        raise InputError(f"It has no sheet {quote(options.sheet)}, only {listing([*map(quote, book.sheet_names)])}.")
    best = -1, "", pl.DataFrame()
    for name in book.sheet_names if options.sheet is None else [options.sheet]:
        task.check()
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        text = sheet.to_polars()
        filled = text.count().sum_horizontal().item() if text.width else 0
        if sheet.visible == "visible" and text.width > 1 and filled >= 20:
            return name, text
        best = max(best, (filled * (sheet.visible == "visible"), name, text), key=lambda entry: entry[0])
    if best[2].is_empty():
        raise InputError("There is no table in it: every row is empty.")
    return best[1:]


def _exact(text: pl.Series, floats: pl.Series) -> pl.Series:
    """As text, fastexcel rounds numbers to nine decimals and gives every date a time. Undo both."""
    rounded = (text.cast(pl.Float64, strict=False) != floats).fill_null(False)
    text = floats.cast(pl.String).zip_with(rounded, text)
    return text.str.replace(r"^([0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00:00$", "$1")
