"""Tables out, in which no text can become a formula."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import polars as pl

from ppr.data.atomic import replacing
from ppr.data.clock import clock_text
from ppr.data.columns import unique_names
from ppr.errors import InputError
from ppr.task import Task

OUTPUT_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
PART_CELLS = 200_000
_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"  # noqa: RUF001 - spreadsheets also act on the full-width signs
_HARMLESS = r"^(?:[+-]?[0-9.,]*[0-9]%?|[+-]+)$"  # a signed number, or a bare sign


def write_table(frame: pl.DataFrame, path: str | Path, task: Task | None = None) -> None:
    """Write in the format that the suffix names. A failure leaves any earlier file as it was."""
    suffix, task = Path(path).suffix.lower(), task or Task()
    if suffix not in OUTPUT_SUFFIXES:
        raise InputError(f"Cannot write '{Path(path).name}': its name must end in {', '.join(OUTPUT_SUFFIXES)}.")
    with replacing(path) as stream:
        if suffix == ".xlsx":
            from ppr.data.excel import write_excel

            # Excel shows a negative duration as ####.
            spans = (column for column in frame if column.dtype == pl.Duration)
            frame = frame.with_columns(clock_text(span) for span in spans if (span.to_physical() < 0).any())
            write_excel(frame, stream, _parts(frame, task))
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
    return pl.DataFrame(dict(zip(names, map(_spelled, frame), strict=True)))


def _spelled(column: pl.Series) -> pl.Series:
    if column.dtype in (pl.Time, pl.Duration):
        return clock_text(column)
    return _defuse(column.cast(pl.String)) if column.dtype in (pl.String, pl.Categorical, pl.Enum) else column


def as_pasted(frame: pl.DataFrame) -> str:
    """Tab-separated text with a header, for the clipboard."""
    return _defused(frame).write_csv(separator="\t")


def _write_text(frame: pl.DataFrame, stream: BinaryIO, separator: str, task: Task) -> None:
    safe = _defused(frame)
    # Excel takes a file without the byte-order mark for Windows-1252; other programs prefer none.
    texts = [pl.Series(safe.columns, dtype=pl.String), *(column for column in safe if column.dtype == pl.String)]
    accents = any(text.str.contains(r"[^\x00-\x7f]").any() for text in texts)
    for start, rows in _parts(safe, task):
        part = io.BytesIO()
        rows.write_csv(part, separator=separator, include_header=not start, include_bom=accents and not start)
        stream.write(part.getbuffer())


def _parts(frame: pl.DataFrame, task: Task) -> Iterator[tuple[int, pl.DataFrame]]:
    """Slices, each with its first row, so that memory stays small and Stop is heard. There is at least one."""
    step = max(1, PART_CELLS // max(1, frame.width))
    for start in range(0, max(1, frame.height), step):
        task.check()
        task.progress(start / max(1, frame.height), "Writing rows")
        yield start, frame.slice(start, step)
