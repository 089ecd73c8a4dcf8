"""Text files to cells, a block at a time, so that a large file is never held whole and Stop is heard."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO, TextIO

import polars as pl

from ppr.data.limits import check_shape, fits
from ppr.data.read.cells import Cells, compact, spelled_columns
from ppr.data.read.dialect import BLOCK, empty_lines, find_separator, is_prose, next_block, regular, split_rows
from ppr.data.read.encodings import explain_undecodable, find_encoding
from ppr.data.read.layout import HEAD_ROWS, Layout, find_layout
from ppr.data.read.log import Log
from ppr.data.read.numbers import shared_decimal
from ppr.data.table import SEPARATORS, ReadOptions
from ppr.data.wording import count, quote
from ppr.errors import InputError
from ppr.task import Task

_SPARE = 3  # columns read beyond the header, to notice rows that are too long
_NAMES = {character: name for name, character in SEPARATORS.items()}


def read_text_file(stream: BinaryIO, options: ReadOptions, log: Log, task: Task) -> Cells:
    encoding = options.encoding or find_encoding(stream)
    size = stream.seek(0, io.SEEK_END)
    try:
        text = io.TextIOWrapper(stream, encoding)
    except LookupError:
        raise InputError(f"There is no encoding {quote(encoding)}. Try utf-8, cp1252 or utf-16.") from None
    if encoding != "utf-8":
        log.note(f"Read the text as {encoding}.")
    try:
        return read_delimited(text, size, options, log, task)
    except UnicodeError as error:
        raise InputError(explain_undecodable(stream, encoding, task)) from error
    finally:
        text.detach()


def read_delimited(text: TextIO, size: int, options: ReadOptions, log: Log, task: Task) -> Cells:
    source = _Source.examine(text, size, options, log, task)
    parts: list[pl.DataFrame] = []
    decimal: str | None = options.decimal
    as_text = source.spelled(options)
    for part in source.parts():
        if not parts:
            decimal = decimal or shared_decimal(part.head(HEAD_ROWS))
            # Without proof, only between commas is 1.234 plainly a little over one.
            mark = decimal or ("." if source.separator == "," else None)
        parts.append(compact(part, mark, as_text))
        as_text |= {column.name for column in parts[-1] if column.dtype == pl.String}
        check_shape(sum(map(len, parts)), part.width - _SPARE)
    if not parts:
        raise InputError("It has a header, but no rows.")
    # A column that turned out to be text needs its earlier cells as they were written.
    late = [name for name in parts[0].columns if name in as_text and parts[0][name].dtype != pl.String]
    columns = dict(pl.concat([part.select(late) for part in source.parts()]).to_dict()) if late else {}
    pieces = {name: [part[name] for part in parts] for name in parts[0].columns}
    parts.clear()
    for name in list(pieces):  # one at a time, so that the table is never held twice
        piece = pieces.pop(name)
        columns[name] = (columns.pop(name) if name in late else pl.concat(piece)).rechunk()
    frame, names = source.fit_header(pl.DataFrame(columns))
    if options.scoring and frame.width > 1:  # a row of gaps is scored, but an empty line is no row
        frame = _without_empty_lines(frame, source)
    units = ("",) * (len(names) - len(source.layout.names)) + source.layout.units
    return Cells(frame, names, decimal, source.separator, units=units)


def _without_empty_lines(frame: pl.DataFrame, source: _Source) -> pl.DataFrame:
    first = frame.to_series()
    if not (first.has_nulls() or (first.dtype == pl.String and (first.str.strip_chars() == "").any())):
        return frame
    return frame.filter(~pl.concat(empty_lines(data, source.separator) for data in source.blocks()))


@dataclass(frozen=True)
class _Source:
    text: TextIO
    size: int
    separator: str
    layout: Layout
    first_line: int  # how many lines come before the data
    width: int
    quoted: bool  # whether the first cell of data is
    task: Task

    @classmethod
    def examine(cls, text: TextIO, size: int, options: ReadOptions, log: Log, task: Task) -> _Source:
        text.seek(0)
        skipped = sum(1 for _ in islice(iter(lambda: text.readline(BLOCK), ""), options.skip_rows or 0))
        start = next_block(text).removeprefix("\ufeff")
        if "\0" in start.rstrip("\0"):
            line = skipped + start.count("\n", 0, start.index("\0")) + 1
            raise InputError(
                f"Line {line} has a NUL byte, so it is damaged or not text. If it is UTF-16, set the encoding."
            )
        if re.match(r'\s*(?:<(?:html|!doctype|\?xml|table)|\[?\s*\{\s*")', start[:200], re.IGNORECASE):
            raise InputError("It is HTML, XML or JSON, not a table. Save it as CSV or as an Excel workbook.")
        lines, separator = list(islice(io.StringIO(start), 5 * HEAD_ROWS)), options.separator
        if lines and (hint := re.fullmatch(r'"?sep=([^\w"\n])"?[,;\t]*\s*', lines[0], re.ASCII)) and hint[1].isascii():
            separator, lines, skipped = separator or hint[1], lines[1:], skipped + 1
        separator = separator or find_separator(lines)
        if separator != ",":
            log.note(f"Cells are separated by {_NAMES.get(separator, quote(separator))}s.")
        rows, ends = [], [0]
        for row, end in islice(split_rows(lines, separator, strict=False), HEAD_ROWS):
            check_shape(1, len(row))
            rows.append(row)
            ends.append(end)
        prose = {row for row, line in enumerate(ends[:-1]) if is_prose(lines[line], separator)}
        layout = find_layout(rows, options, log, prose)
        width = max([len(layout.names), *map(len, rows[layout.start :])])
        if not fits(int(1.1 * size * start.count("\n") / len(start)), width):
            # It may be too long, and counting lines is far quicker than reading them.
            counted = start.count("\n") - ends[layout.start]
            while block := text.read(BLOCK):
                task.check()
                counted += block.count("\n")
                check_shape(counted, width)
        if (
            separator == " "
            and len(lengths := {len(row) for row in rows[layout.start : HEAD_ROWS - 1] if row and row[0] != "#"}) > 1
        ):
            raise InputError(
                f"Its cells seem to be separated by spaces, but rows have {min(lengths)} to {max(lengths)} of them, "
                "so it is unclear which belongs where. Set the separator, or save it as CSV."
            )
        quoted = "".join(lines[ends[layout.start] :][:1]).startswith('"')
        return cls(text, size, separator, layout, skipped + ends[layout.start], width, quoted, task)

    def spelled(self, options: ReadOptions) -> set[str]:
        names = self.layout.names
        shifted = spelled_columns(("", *names), self.width, options) if self.width == len(names) + 1 > 1 else set()
        return spelled_columns(names, self.width, options) | shifted

    def blocks(self) -> Iterator[bytes]:
        """The lines of data, in the strict form that polars reads."""
        self.text.seek(0)
        line, done = self.first_line, 0
        for _ in range(line):
            self.text.readline(BLOCK)
        while block := next_block(self.text):
            self.task.check()
            self.task.progress(min(1.0, done / max(1, self.size)), "Reading rows")
            data = regular(block.removeprefix("\ufeff").rstrip("\0\x1a"), self.separator, line).encode()
            if data:
                yield data
            line, done = line + data.count(b"\n"), done + len(block)

    def parts(self) -> Iterator[pl.DataFrame]:
        """The data as text, in columns called 0, 1, 2 and so on."""
        for data in self.blocks():
            yield pl.read_csv(
                data,
                has_header=False,
                separator=self.separator,
                schema={str(position): pl.String for position in range(self.width + _SPARE)},
                missing_columns="insert",
                extra_columns="ignore",
                truncate_ragged_lines=True,
            )

    def fit_header(self, frame: pl.DataFrame) -> tuple[pl.DataFrame, tuple[str, ...]]:
        """Match cells to names, and refuse rows that have more cells than there are names."""
        names = self.layout.names
        filled = [
            column.str.strip_chars().ne("") if column.dtype == pl.String else column.is_not_null() for column in frame
        ]
        filled = [mask.fill_null(False) for mask in filled]
        extent = max((position + 1 for position, mask in enumerate(filled) if mask.any()), default=0)
        if names and extent == len(names) + 1 and self._are_row_names(frame.to_series(), filled[len(names)]):
            names = ("", *names)  # R's write.table gives its row names no header
        width = len(names) or self.width
        if extent > width:
            row = min(int(mask.arg_true()[0]) for mask in filled[width:] if mask.any())
            raise InputError(
                f"Line {self.first_line + row + 1} has more cells than the {count(width, 'column')} of the table. "
                f"A cell that contains a {_NAMES.get(self.separator, self.separator)} must be in quotation marks; "
                "or set the separator or the rows to skip."
            )
        return frame[:, :width], names

    def _are_row_names(self, first: pl.Series, last_filled: pl.Series) -> bool:
        first = first.drop_nulls()
        whole = first.dtype == pl.String or bool((first == first.round()).all() and (first >= 0).all())
        counting = first.dtype != pl.String and bool((first.diff() == 1).all())
        # Between commas, the extra cell of Ann,45,000 is more likely half of a number.
        named = (self.quoted or self.separator != ",") and 2 * last_filled.sum() > len(first)
        return whole and not first.is_duplicated().any() and (counting or named)
