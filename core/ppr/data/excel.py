"""Writing a workbook. XlsxWriter makes all but the rows, which polars spells: cell by cell, Python is far slower."""

import io
import re
from collections.abc import Iterable
from datetime import date
from typing import BinaryIO
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range

from ppr.errors import InputError

MAX_ROWS, MAX_COLUMNS, MAX_TEXT = 1_048_575, 16_384, 32_767
SHEET = "xl/worksheets/sheet1.xml"
CELL_BYTES = 64  # of markup around a value, at most
FIRST_DATE, DAY_OF_1970 = date(1900, 3, 1), 25_569  # before the first, Excel's calendar is wrong or absent
DIGITS = 15  # Excel rounds a number that has more
DATE, MOMENT = "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"
TIME, DURATION = "hh:mm:ss", "[h]:mm:ss"
DECIMALS = [f"{0:.{places}f}" for places in range(DIGITS)]
_UNSPOKEN = [*range(9), *range(11, 32), 0xFFFE, 0xFFFF]  # XML has no way to hold these, so Excel has its own
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {chr(code): f"_x{code:04X}_" for code in _UNSPOKEN}


def write_excel(frame: pl.DataFrame, stream: BinaryIO, parts: Iterable[tuple[int, pl.DataFrame]]) -> None:
    """`parts` are the frame's slices, each with its first row."""
    if frame.height > MAX_ROWS or frame.width > MAX_COLUMNS:
        raise InputError(f"An Excel sheet holds {MAX_ROWS:,} rows of {MAX_COLUMNS:,} columns. Save as CSV instead.")
    columns = [column.alias(xl_col_to_name(position)) for position, column in enumerate(frame)]
    if any(column.dtype == pl.String and (column.str.len_chars() > MAX_TEXT).any() for column in columns):
        raise InputError(f"An Excel cell holds {MAX_TEXT:,} characters, and the table has more. Save as CSV instead.")
    empty, styles = _empty_book(frame)
    cells = {column.name: _cell(column, styles) for column in columns}
    huge = CELL_BYTES * frame.height * frame.width + frame.estimated_size() > ZIP64_LIMIT
    with ZipFile(empty) as source, ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in source.namelist():
            if name != SHEET:
                book.writestr(name, source.read(name))
        extent = f'<dimension ref="{xl_range(0, 0, frame.height, frame.width - 1)}"/>'
        markup = re.sub("<dimension .*?>", extent, source.read(SHEET).decode())
        head, tail = re.split('<row r="2".*</row>', markup)
        with book.open(SHEET, "w", force_zip64=huge) as sheet:
            sheet.write(head.encode())
            for start, part in parts:
                sheet.write(_rows(part, start, cells).encode())
            sheet.write(tail.encode())


def _empty_book(frame: pl.DataFrame) -> tuple[io.BytesIO, dict[str, int]]:
    """The workbook with its header, and each number format's style. A second row uses them, so that they are kept."""
    with Workbook(packed := io.BytesIO(), {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for position, column in enumerate(frame):
            width = min(40, max(19 if column.dtype == pl.Datetime else 11, len(column.name) + 2))
            sheet.write_string(0, position, column.name, bold)
            sheet.set_column(position, position, width)
        formats = {text: book.add_format({"num_format": text}) for text in (DATE, MOMENT, TIME, DURATION, *DECIMALS)}
        for position, own in enumerate(formats.values()):
            sheet.write_blank(1, position, None, own)
    return packed, {text: own.xf_index for text, own in formats.items()}


def _cell(column: pl.Series, styles: dict[str, int]) -> pl.Expr:
    """All that follows a cell's address; null for a gap. Text is typed as text, so it is never a formula."""
    value = pl.col(column.name)
    if column.dtype in (pl.Date, pl.Datetime) and not (column.dt.date() < FIRST_DATE).any():
        style, moment = (DATE, value) if column.dtype == pl.Date else (MOMENT, value.dt.replace_time_zone(None))
        return pl.format(f's="{styles[style]}"><v>{{}}</v>', moment.dt.epoch("ms") / 86_400e3 + DAY_OF_1970)
    if column.dtype == pl.Time:
        return pl.format(f's="{styles[TIME]}"><v>{{}}</v>', value.cast(pl.Int64) / 86_400e9)
    if column.dtype == pl.Duration:
        return pl.format(f's="{styles[DURATION]}"><v>{{}}</v>', value.dt.total_microseconds() / 86_400e6)
    if column.dtype == pl.String and _holds_amounts(column):
        places = value.str.extract(r"\.(.*)").str.len_bytes().fill_null(0)
        return pl.format(
            's="{}"><v>{}</v>', pl.lit(pl.Series([styles[text] for text in DECIMALS])).gather(places), value
        )
    if column.dtype == pl.Boolean:
        return pl.format('t="b"><v>{}</v>', value.cast(pl.Int8))
    if column.dtype.is_float():
        number = pl.format("><v>{}</v>", value.fill_nan(None))
        return pl.when(value.is_infinite()).then(pl.lit('t="e"><v>#NUM!</v>')).otherwise(number)
    if column.dtype.is_numeric() and (column.cast(pl.Float64).abs() < 10**DIGITS).all():
        return pl.format("><v>{}</v>", value)
    text = value.cast(pl.String).str.replace_all("_x[0-9A-Fa-f]{4}", "_x005F${0}").str.replace_many(_ESCAPES)
    return pl.format('t="inlineStr"><is><t xml:space="preserve">{}</t></is>', text)


def _holds_amounts(text: pl.Series) -> bool:
    """Decimals kept as written, such as 5.50. As numbers with their own places they look the same, and add up."""
    plain = text.str.contains(r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?$")
    if not (plain.all() and text.str.contains(".", literal=True).any()):
        return False
    distinct = text.cast(pl.Float64).n_unique() == text.n_unique()  # 1.1 beside 1.10 shows that they are codes
    return distinct and (text.str.replace_all("[-.]", "").str.len_bytes() <= DIGITS).all()


def _rows(part: pl.DataFrame, start: int, cells: dict[str, pl.Expr]) -> str:
    lettered = pl.DataFrame(dict(zip(cells, part, strict=True)))
    numbered = lettered.with_columns(row=pl.int_range(start + 2, start + 2 + part.height).cast(pl.String))
    marked = [pl.format(f'<c r="{letter}{{}}" {{}}</c>', "row", cell) for letter, cell in cells.items()]
    rows = pl.concat_str(pl.format('<row r="{}">', "row"), *marked, pl.lit("</row>"), ignore_nulls=True)
    return numbered.select(rows.str.join()).item()
