"""Rows that are not data: repeated headers, comments, footnotes and totals."""

import numpy as np
import polars as pl

from ppr.arrays import Bools, Floats
from ppr.data.read.log import Log
from ppr.data.read.missing import is_gap
from ppr.data.read.numbers import Numerals, sample
from ppr.data.wording import count, quote

_TAIL = 12  # footnotes and totals are looked for in this many last rows
_SUM = r"(?:grand |sub-?)?totals?|sum|summe|gesamt(?:ergebnis)?|insgesamt|totaal|total[et]|suma|somme|合計|合计|итого"
_SUMMARY = rf"{_SUM}|all|overall|mean|average|avg|median|min|max|count|sd|std|mittelwert|moyenne"
_FOOTNOTE = (
    r"(?i)^(?:[*#†(©]|//|(?:sources?|notes?|quelle)\b|(?:generated|exported|printed|created|end of) "
    r"|[0-9]+ (?:rows?|records?)\b)"
)


def drop_extras(frame: pl.DataFrame, header: tuple[str, ...], decimal: str, keep_all: bool, log: Log) -> pl.DataFrame:
    """Text cells are trimmed by now, and null where they were blank."""
    filled = np.zeros(frame.height, np.int16)
    for column in frame:
        filled += column.is_not_null().to_numpy()
    keep = filled > 0
    if not keep_all and keep.any():
        for what, find in (
            ("repeated header", lambda: _headers(frame, header)),
            ("comment or footnote", lambda: _remarks(frame, filled)),
            ("total or summary", lambda: _totals(frame, keep, decimal)),
        ):
            rows = np.flatnonzero(find() & keep)
            if 0 < len(rows) < keep.sum():
                keep[rows] = False
                first = next(cell for cell in frame.row(int(rows[0])) if cell is not None)
                log.warn(f"Left out {count(len(rows), what + ' row')}, starting with {quote(first)}.")
    return frame if keep.all() else frame.filter(pl.Series(keep))


def _mask(found: pl.Series) -> Bools:
    return found.fill_null(False).to_numpy(writable=True)


def _is_numeric(column: pl.Series) -> bool:
    if column.dtype != pl.String:
        return column.dtype.is_numeric()
    cells = sample(column)
    return 2 * Numerals.of(cells).numeric().sum() > len(cells)


def _headers(frame: pl.DataFrame, header: tuple[str, ...]) -> Bools:
    named = [(column, name) for column, name in zip(frame, header, strict=False) if name]
    if len(named) < 2 or any(column.dtype != pl.String for column, _ in named):
        return np.zeros(frame.height, bool)
    return np.logical_and.reduce([_mask(column == name) for column, name in named])


def _remarks(frame: pl.DataFrame, filled: np.ndarray) -> Bools:
    found = np.zeros(frame.height, bool)
    used = [column for column in frame if column.count()]
    if len(used) < 2 or used[0].dtype != pl.String:
        return found
    first, full = used[0], max(2, np.median(filled[filled > 0]))
    prose = _mask(first.str.contains(r"\p{L}") & ~is_gap(first))
    numeric, marked = _is_numeric(first), _mask(first.str.contains(_FOOTNOTE))
    found |= (filled == 1) & _mask(first.str.contains(r"^(?:[-=_`]{3}[-=_`]*)$"))
    found |= prose & (filled < full) & _mask(first.str.contains(r"^(?:#|//) "))
    # A comma in a remark spreads it over a second cell, but never puts a number there.
    end = int(np.flatnonzero(filled)[-1]) + 1
    start = end
    while start > max(0, end - _TAIL) and (not filled[start - 1] or (prose[start - 1] and filled[start - 1] < full)):
        start -= 1
    apart = False
    for row in range(start, end):
        apart = apart or not filled[row]
        words_only = not any(isinstance(cell, float) for cell in frame.row(row)) and filled[row] <= 2
        if filled[row] and (marked[row] or ((apart or numeric) and words_only)):
            found[row] = apart = True
    return found


def _totals(frame: pl.DataFrame, keep: Bools, decimal: str) -> Bools:
    """Rows that add up those above them, and last rows that say they sum up the table."""
    found, rows = np.zeros(frame.height, bool), np.flatnonzero(keep)
    numeric = [column for column in frame if _is_numeric(column)]
    if not numeric or len(rows) < 3:
        return found
    cache: dict[str, Floats] = {}

    def values(column: pl.Series) -> Floats:
        if column.name not in cache:
            numbers = Numerals.of(column).read(decimal) if column.dtype == pl.String else column
            cache[column.name] = numbers.cast(pl.Float64).to_numpy()
        return cache[column.name]

    def agrees(column: pl.Series, row: int, start: int, means: bool) -> bool:
        above = values(column)[start:row][(keep & ~found)[start:row]]
        above, value = above[np.isfinite(above)], values(column)[row]
        if not len(above) or not value:
            return False
        with np.errstate(all="ignore"):
            results = [above.sum(), *([above.mean(), np.median(above)] if means else [])]
            return bool(np.isclose(value, results, rtol=2e-3, atol=0).any())

    for column in [column for column in frame if column.dtype == pl.String][:3]:
        labelled = _mask(column.str.contains(rf"(?i)^(?:{_SUMMARY})\b|\b(?:{_SUM}):?$")) & keep
        if not 0 < labelled.sum() <= min(2000, len(rows) / 2):
            continue
        ending = np.flatnonzero(keep & ~labelled)[-1]
        start, among_numbers = 0, _is_numeric(column)
        for row in np.flatnonzero(labelled):
            label, last = column[int(row) : int(row) + 1], row > ending
            once = last and (column == label.item()).sum() == 1
            plain_total = label.str.contains(rf"(?i)^(?:{_SUM})\W*$").item()
            # "Average" may be a rating, and "Total" a company: such a row must prove itself by its numbers.
            sure = once and (among_numbers or (plain_total and not any(_other_text(frame, column, numeric, row))))
            checks = [agrees(c, row, top, once) for c in numeric[:8] if c is not column for top in {0, start}]
            present = sum(np.isfinite(values(c)[row]) for c in numeric[:8])
            if sure or (once and found[row - 1]) or 2 * sum(checks) > present:
                found[row], start = True, row + 1
    last = int(rows[-1])
    if len(rows) > 5 and not found.any() and not any(_other_text(frame, None, numeric, last)):
        present = [column for column in numeric if column[last] is not None]
        # Counts of 0 and 1 add up by chance, so at least one total must stand clear of every row above it.
        if len(present) >= 2 and all(agrees(column, last, 0, means=False) for column in present):
            found[last] = any(abs(values(c)[last]) > 2 * np.nanmax(np.abs(values(c)[:last])) for c in present)
    return found


def _other_text(frame: pl.DataFrame, label: pl.Series | None, numeric: list[pl.Series], row: int) -> list[bool]:
    """For each column of text but the label's, whether the row has something in it."""
    skip = {column.name for column in numeric} | {None if label is None else label.name}
    return [column[int(row)] is not None for column in frame if column.name not in skip]
