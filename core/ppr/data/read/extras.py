"""Leaving out rows that are not data: blank rows, repeated headers, comments, footnotes and totals."""

import numpy as np
import polars as pl

from ppr.arrays import Bools, Ints
from ppr.data.columns import as_mask
from ppr.data.read.log import Log
from ppr.data.read.missing import is_gap
from ppr.data.read.numbers import holds_numbers
from ppr.data.read.totals import find_totals
from ppr.data.table import ReadOptions
from ppr.data.wording import count, quote

_TAIL = 12  # footnotes are looked for in this many last rows
_FOOTNOTE = (
    r"(?i)^(?:[*#†(©]|//|(?:sources?|notes?|quelle)\b|(?:generated|exported|printed|created|end of) "
    r"|[0-9]+ (?:rows?|records?)\b)"
)


def drop_extras(
    frame: pl.DataFrame, header: tuple[str, ...], decimal: str, options: ReadOptions, log: Log
) -> pl.DataFrame:
    """Text cells are trimmed by now, and null where they were blank.

    Rows to be scored are left out only on proof, and blank ones stay, so that predictions line up with the file.
    """
    filled = np.zeros(frame.height, np.int16)
    for column in frame:
        filled += column.is_not_null().to_numpy()
    keep = filled > 0

    if not options.scoring and (gaps := np.count_nonzero(~np.trim_zeros(keep))):
        log.note(f"Left out {count(int(gaps), 'blank row')} within the table.")

    def drop(rows: Ints | list[int], what: str) -> None:
        if 0 < len(rows) < keep.sum():
            keep[rows] = False
            first = next(cell for cell in frame.row(int(rows[0])) if cell is not None)
            log.warn(f"Left out {count(len(rows), f'{what} row')}, starting with {quote(first)}.")

    if not options.keep_all and keep.any():
        drop(np.flatnonzero(_headers(frame, header)), "repeated header")
        drop(np.flatnonzero(_remarks(frame, filled, options.scoring) & keep), "comment or footnote")
        drop(find_totals(frame, np.flatnonzero(keep), decimal, options.scoring), "total or summary")
    if options.scoring:
        end = int(np.flatnonzero(keep)[-1]) + 1 if keep.any() else frame.height
        if not filled[end:].any() and end < frame.height:  # as spreadsheets leave behind; no other row moves
            log.note(f"Left out {count(frame.height - end, 'blank row')} under the table.")
        keep[:end] |= filled[:end] == 0
    return frame if keep.all() else frame.filter(pl.Series(keep))


def _headers(frame: pl.DataFrame, header: tuple[str, ...]) -> Bools:
    named = [(column, name) for column, name in zip(frame, header, strict=False) if name]
    if len(named) < 2 or any(column.dtype != pl.String for column, _ in named):
        return np.zeros(frame.height, bool)
    return np.logical_and.reduce([as_mask(column == name) for column, name in named])


def _remarks(frame: pl.DataFrame, filled: Ints, strict: bool) -> Bools:
    """Comments and rules anywhere, and lines of prose under the table."""
    used = [column for column in frame if column.count()]
    if len(used) < 2 or used[0].dtype != pl.String:
        return np.zeros(frame.height, bool)
    first = used[0]
    short = filled < max(2, np.median(filled[filled > 0]))
    prose = short & as_mask(first.str.contains(r"\p{L}") & ~is_gap(first))
    found = prose & as_mask(first.str.contains(r"^(?:#|//) "))
    found |= (filled == 1) & as_mask(first.str.contains(r"^[-=_`]{3,}$"))

    start = end = int(np.flatnonzero(filled)[-1]) + 1
    while start > max(0, end - _TAIL) and (not filled[start - 1] or prose[start - 1] or found[start - 1]):
        start -= 1
    # A name alone may be a case with every value missing; it is a remark after a gap or where numbers belong.
    apart = holds_numbers(first)
    for row in range(start, end):
        if not filled[row]:
            apart = apart or not strict
        elif not any(isinstance(cell, float) for cell in frame.row(row)):
            # A comma spreads a remark over a second cell.
            found[row] |= first[row : row + 1].str.contains(_FOOTNOTE).item() or (apart and filled[row] <= 2)
            apart = apart or bool(found[row])
    return found
