"""Tables out, in which no text can become a formula."""

import io
from pathlib import Path
from typing import BinaryIO

import polars as pl

from ppr.data.atomic import replacing
from ppr.data.columns import unique_names
from ppr.errors import InputError
from ppr.task import Task

OUTPUT_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_TEXT = 1_048_575, 16_384, 32_767
_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"  # noqa: RUF001 - spreadsheets also act on the full-width signs
_HARMLESS = r"^(?:[+-]?[0-9.,]*[0-9]%?|[+-]+)$"  # a signed number, or a bare sign


def write_table(frame: pl.DataFrame, path: str | Path, task: Task | None = None) -> None:
    """Write in the format that the suffix names. A failure leaves any earlier file as it was."""
    suffix, task = Path(path).suffix.lower(), task or Task()
    if suffix not in OUTPUT_SUFFIXES:
        raise InputError(f"Cannot write '{Path(path).name}': its name must end in {', '.join(OUTPUT_SUFFIXES)}.")
    with replacing(path) as stream:
        if suffix == ".xlsx":
            _write_excel(frame, stream, task)
        elif suffix == ".parquet":
            packed = io.BytesIO()  # polars would report a full disk as an error of its own
            frame.write_parquet(packed)
            stream.write(packed.getbuffer())
        else:
            _write_text(frame, stream, "," if suffix == ".csv" else "\t", task)


def _defuse(text: pl.Series) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would run."""
    risky = text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS)
    return ("'" + text).zip_with(risky, text).alias(text.name) if risky.any() else text


def _defused(frame: pl.DataFrame) -> pl.DataFrame:
    names = unique_names(_defuse(pl.Series(frame.columns, dtype=pl.String)).to_list())
    columns = [_defuse(c.cast(pl.String)) if c.dtype in (pl.String, pl.Categorical, pl.Enum) else c for c in frame]
    return pl.DataFrame(dict(zip(names, columns, strict=True)))


def as_pasted(frame: pl.DataFrame) -> str:
    """Tab-separated text with a header, for the clipboard."""
    return _defused(frame).write_csv(separator="\t")


def _write_text(frame: pl.DataFrame, stream: BinaryIO, separator: str, task: Task) -> None:
    safe = _defused(frame)
    # Excel takes a file without the byte-order mark for Windows-1252; other programs prefer none.
    texts = [pl.Series(safe.columns, dtype=pl.String), *(column for column in safe if column.dtype == pl.String)]
    accents = any(text.str.contains(r"[^\x00-\x7f]").any() for text in texts)
    step = max(1, 500_000 // max(1, frame.width))
    for start in range(0, max(1, frame.height), step):
        task.check()
        task.progress(start / max(1, frame.height), "Writing rows")
        part = io.BytesIO()
        safe.slice(start, step).write_csv(
            part, separator=separator, include_header=not start, include_bom=accents and not start
        )
        stream.write(part.getbuffer())


def _write_excel(frame: pl.DataFrame, stream: BinaryIO, task: Task) -> None:
    from tempfile import TemporaryDirectory

    import xlsxwriter

    if frame.height > EXCEL_ROWS or frame.width > EXCEL_COLUMNS:
        raise InputError(f"An Excel sheet holds {EXCEL_ROWS:,} rows of {EXCEL_COLUMNS:,} columns. Save as CSV instead.")
    if any(column.dtype == pl.String and (column.str.len_chars() > EXCEL_TEXT).any() for column in frame):
        raise InputError(f"An Excel cell holds {EXCEL_TEXT:,} characters, and the table has more. Save as CSV instead.")
    packed = io.BytesIO()
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "nan_inf_to_errors": True, "remove_timezone": True, "tmpdir": scratch}
        book = xlsxwriter.Workbook(packed, options)
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        writers, columns = [], []
        for position, column in enumerate(frame):
            sheet.write_string(0, position, column.name, bold)
            sheet.set_column(
                position, position, min(40, max(19 if column.dtype == pl.Datetime else 11, len(column.name) + 2))
            )
            # Each type has its own call, because the general one takes some text for a formula or a link.
            if column.dtype in (pl.Date, pl.Datetime):
                style = "yyyy-mm-dd" if column.dtype == pl.Date else "yyyy-mm-dd hh:mm:ss"
                writers.append((sheet.write_datetime, book.add_format({"num_format": style})))
            elif column.dtype == pl.Boolean:
                writers.append((sheet.write_boolean, None))
            elif column.dtype.is_float() or (
                column.dtype.is_numeric() and (column.cast(pl.Float64).abs() < 1e15).all()
            ):
                column = column.cast(pl.Float64).fill_nan(None)
                writers.append((sheet.write_number, None))
            else:  # Excel would round an identifier of over 15 digits
                column = column.cast(pl.String)
                writers.append((sheet.write_string, None))
            columns.append(column)
        for row, cells in enumerate(pl.DataFrame(columns).iter_rows(), 1):
            task.check()
            if not row % 1000:
                task.progress(row / frame.height, "Writing rows")
            for position, (cell, (write, cell_format)) in enumerate(zip(cells, writers, strict=True)):
                if cell is not None:
                    write(row, position, cell, cell_format)
        book.close()
    stream.write(packed.getbuffer())
