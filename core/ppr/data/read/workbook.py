"""Excel and OpenDocument workbooks to cells."""

import io
import re
import zipfile
from pathlib import Path
from typing import IO, TYPE_CHECKING

import polars as pl

from ppr.data.limits import MAX_CELLS, check_bytes, check_shape
from ppr.data.read.cells import Cells, column_names, spelled_columns
from ppr.data.read.layout import HEAD_ROWS, find_layout
from ppr.data.read.log import Log
from ppr.data.read.sheet import Sheet, find_times, settle_numbers
from ppr.data.table import ReadOptions
from ppr.data.wording import listing, quote
from ppr.errors import InputError
from ppr.task import Task

if TYPE_CHECKING:
    from fastexcel import ExcelReader

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # how an .xls file begins
# The record that opens an Excel 97 workbook, and soon after it the record of the code page.
_CODE_PAGE = re.compile(rb"\x09\x08\x10\x00\x00\x06\x05\x00.{12,400}?\x42\x00\x02\x00..", re.DOTALL)
_CONTENT = "content.xml"  # the cells of an OpenDocument file
_TABLE_CELLS = 20  # a sheet with fewer is read only if no other has more
_MIDNIGHT = r"^([0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00:00$"  # as text, fastexcel gives every date a time


def open_workbook(path: Path) -> ExcelReader:
    import fastexcel

    data = path.read_bytes()  # from bytes, the content decides the format and not the suffix
    if data.startswith(COMPOUND_FILE):
        data = _as_unicode(data)
    elif zipfile.is_zipfile(path):
        _check_size(path)
        data = _times_as_text(data)
    return fastexcel.read_excel(data)


def _check_size(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell in a small file could take all memory."""
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        for name in filter(re.compile(r"xl/worksheets/[^/]*\.xml").fullmatch, archive.namelist()):
            with archive.open(name) as sheet:
                letters, rows = _far_corner(sheet)
            if _area(letters, rows) > MAX_CELLS:
                raise InputError(f"A sheet reaches to cell {letters.decode()}{rows}; the limit is {MAX_CELLS:,} cells.")


def _far_corner(sheet: IO[bytes]) -> tuple[bytes, int]:
    """The last column and row. Some programs declare none, and some the whole sheet: then the cells must show it."""
    block = sheet.read(4096)
    declared = re.search(rb'dimension ref="[A-Z0-9]+:([A-Z]{1,3})([0-9]{1,9})"', block)
    if declared and _area(declared[1], int(declared[2])) <= MAX_CELLS:
        return declared[1], int(declared[2])
    columns, rows = {b"A"}, 0
    while block:
        filled = re.findall(rb'<c r="([A-Z]{1,3})([0-9]{1,9})"[^>/]*><[^/]', block)  # not those with only a style
        columns.update(letters for letters, _ in filled)
        rows = max([rows, *(int(row) for _, row in filled)])
        more = sheet.read(1 << 18)
        block = more and block[-200:] + more  # a cell may lie across two blocks
    return max(columns, key=lambda letters: (len(letters), letters)), rows


def _area(letters: bytes, rows: int) -> int:
    return rows * sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _as_unicode(data: bytes) -> bytes:
    """Text in Excel 97's format is always Unicode, but fastexcel would decode it by any code page that is declared."""
    found = _CODE_PAGE.search(data)
    return data[: found.end() - 2] + (1200).to_bytes(2, "little") + data[found.end() :] if found else data


def _times_as_text(data: bytes) -> bytes:
    """fastexcel drops an OpenDocument duration of a day or more. Declared as text, it comes through as PT53H00M00S."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        content = archive.read(_CONTENT) if _CONTENT in archive.namelist() else b""
        if b" office:time-value=" not in content:
            return data
        content = content.replace(b" office:time-value=", b" office:string-value=")
        with zipfile.ZipFile(rewritten := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                copy.writestr(name, content if name == _CONTENT else archive.read(name))
    return rewritten.getvalue()


def read_workbook(path: Path, options: ReadOptions, log: Log, task: Task) -> Cells:
    book, skipped = open_workbook(path), options.skip_rows or 0
    name, head = _choose_sheet(book, options, task)
    if len(book.sheet_names) > 1 and options.sheet is None:
        others = listing([quote(other) for other in book.sheet_names if other != name])
        log.warn(f"Read the sheet {quote(name)}. The workbook also has {others}.")
    layout = find_layout(head.slice(skipped).rows(), options, log)
    sheet = Sheet(book, name, skipped + layout.start, task, head.columns)
    names = column_names(layout.names, head.width, options)
    wanted = {**options.expected, **options.types}

    # Turning numbers into text holds the GIL, so columns that start with numbers keep the type that they have.
    leave = spelled_columns(layout.names, head.width, options)
    some = head.slice(sheet.start)
    numeric = {str(p) for p, cells in enumerate(some) if cells.cast(pl.Float64, strict=False).count()} - leave
    extra = {str(p) for p, name in enumerate(names) if options.is_extra(name)}  # these keep Excel's types too
    body = sheet.load_typed(numeric | extra)
    # A column that is wanted as dates keeps Excel's calendar, in which a time of day falls on its day zero.
    dated = {str(position) for position, name in enumerate(names) if wanted.get(name) == "date"}
    body = find_times(body, sheet, dated)
    body = body.with_columns(pl.col(pl.String).str.replace(_MIDNIGHT, "$1"))
    body, decimal = settle_numbers(body, sheet, names, leave, options.decimal)
    return Cells(body, layout.names, decimal, units=layout.units)


def _choose_sheet(book: ExcelReader, options: ReadOptions, task: Task) -> tuple[str, pl.DataFrame]:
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
