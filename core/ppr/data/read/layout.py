"""Finding where a table starts among titles, comments and units, and what its columns are called."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from ppr.arrays import Bools
from ppr.data.read.dates import may_be_dates, read_dates
from ppr.data.read.log import Log
from ppr.data.read.missing import BLANKS, is_gap
from ppr.data.read.numbers import Numerals
from ppr.data.table import ReadOptions
from ppr.data.wording import count, quote
from ppr.errors import InputError

HEAD_ROWS = 200  # how many rows the layout is judged by
_RULE = re.compile(r"[-=:+_ ]*[-=_]{3}[-=:+_ ]*")

Rows = Sequence[Sequence[str | None]]


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...]  # "" where the header is blank; none at all if there is no header
    start: int  # the first row of data


@dataclass(frozen=True, eq=False)
class _Head:
    """The first rows, with each cell sorted into blank, value (a number or a date), word or gap."""

    text: np.ndarray
    filled: Bools
    values: Bools
    words: Bools
    numeric: Bools  # by column

    @classmethod
    def of(cls, rows: Rows, missing: tuple[str, ...]) -> "_Head":
        text = np.full((len(rows), max(map(len, rows))), "", dtype=object)
        for target, row in zip(text, rows, strict=True):
            cells = [(cell or "").strip(BLANKS) for cell in row]
            if not all(len(cell) < 200 and _RULE.fullmatch(cell) for cell in cells if cell):
                target[: len(cells)] = cells
        flat = pl.Series(text.ravel().tolist(), dtype=pl.String)
        numerals = Numerals.of(flat)
        # "1 year" and "2 years" may well be headers, so a unit in words does not make a value here.
        values = numerals.numeric() & ~numerals.units.str.contains(r"^\p{L}+$").fill_null(False)
        values |= flat.str.to_lowercase().is_in(["true", "false"])
        if may_be_dates(flat):
            values |= read_dates(flat, True).is_not_null() | read_dates(flat, False).is_not_null()
        words = ~values & ~is_gap(flat) & ~flat.is_in(missing)
        is_value, is_word = (mask.to_numpy().reshape(text.shape) for mask in (values, words))
        lower = np.flatnonzero((text != "").any(axis=1))
        lower = lower[len(lower) // 3 :]
        numeric = (is_value[lower].sum(axis=0) >= is_word[lower].sum(axis=0)) & is_value[lower].any(axis=0)
        return cls(text, text != "", is_value, is_word, numeric)

    def recurs(self, row: int) -> Bools:
        """Which of the row's cells appear again further down their column."""
        return (self.text[row + 1 :] == self.text[row]).any(axis=0) & self.filled[row]


def find_layout(rows: Rows, options: ReadOptions, log: Log) -> Layout:
    """`rows` are the first of the table, after any that the options skip."""
    head = _Head.of(rows, options.missing) if any(rows) else None
    if head is None or not head.filled.any():
        raise InputError("There is no table in it: every row is empty.")
    used = [int(row) for row in np.flatnonzero(head.filled.any(axis=1))]
    top, header = (used[0], _is_header(head, used[0])) if options.skip_rows is not None else _find_top(head, used)
    named = bool(set(options.expected) & set(head.text[top]))
    if options.header is None and not (header or named):
        log.warn("The first row looks like data, so the columns are called x1, x2 and so on. If not, set the header.")
    if above := [row for row in used if row < top]:
        first = next(cell for cell in head.text[above[0]] if cell)
        log.note(f"Skipped {count(len(above), 'row')} above the table, starting with {quote(first)}.")
    if not (header or named if options.header is None else options.header):
        return Layout((), top)
    names = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in head.text[top][: len(rows[top])]]
    start = next((row for row in used if row > top), top + 1)
    if start in used[:-1] and not options.keep_all and _is_second_header(head, start):
        below = head.text[start][: len(names)]
        names = [name or " ".join(cell.split()) for name, cell in zip(names, below, strict=True)]
        log.warn(f"Skipped a second header row, starting with {quote(next(filter(None, head.text[start])))}.")
        start += 1
    return Layout(tuple(names), start)


def _find_top(head: _Head, used: list[int]) -> tuple[int, bool]:
    """The table's first row, and whether it is a header."""
    cover = head.filled.sum(axis=1)
    usual = np.median(cover[used[len(used) // 3 :]])
    comments = [row for row in used if str(head.text[row, 0]).startswith(("# ", "##", "//", "% "))]
    # A comment may also be the header, as numpy writes it; but then it is the last one, and data follows it.
    wide = [row for row in used if 2 * cover[row] > usual and row + 1 not in comments]
    wide = wide or used
    if not head.numeric.any():
        top = next((row for row in wide if cover[row] >= usual - (not head.filled[row, 0])), wide[0])
        return top, _is_header(head, top)
    wordy = head.words[:, head.numeric].sum(axis=1) > head.values[:, head.numeric].sum(axis=1)

    def opens_block(row: int) -> bool:
        """Whether it is a header after a blank row, below lines such as "Year:,2024" that looked like data."""
        return bool(wordy[row]) and row - 1 not in used and cover[row] >= usual and row < min(20, used[-1] - 1)

    block = next((row for row in wide if opens_block(row)), None)
    if block is not None and not any(wordy[row] and head.recurs(row).any() for row in wide if row < block):
        above = [row for row in used if row < block]
        if all(cover[row] < usual or cover[row] <= 2 for row in above) and len(above) < len(used) / 2:
            wide = [row for row in wide if row >= block]
    first_data = next((row for row in wide if not wordy[row] and cover[row] >= usual - 1), wide[-1] + 1)
    candidates = [row for row in wide if row < first_data and wordy[row]]
    if candidates:
        # Of equals the first, as units follow a header; but in a narrow table a title is as wide as the header.
        top = max(candidates, key=lambda row: (cover[row], row if usual <= 2 and not _is_units(head, row) else -row))
        if cover[top] >= usual - 1 or not _is_header(head, min(first_data, used[-1])):
            return top, True
        wide = [row for row in wide if row >= first_data] or wide
    top = wide[0]
    while top - 1 in used and head.values[top - 1].any() and not head.words[top - 1, head.numeric].any():
        top -= 1  # a first row of data that has many gaps
    return top, _is_header(head, top)


def _is_header(head: _Head, row: int) -> bool:
    recurs, text = head.recurs(row), ~head.numeric & head.words[row]
    if head.words[row, head.numeric].any():
        return not (head.values[row].any() and recurs[text].any())
    if not head.numeric.any() or not head.filled[row + 1 :].any():
        return not head.values[row].all() and not (recurs[text].sum() >= 2 and recurs[text].all())
    # The columns of numbers may be named by numbers: years, wavelengths, or 0, 1, 2.
    for column in np.flatnonzero(text & ~recurs):
        below = [cell for cell in head.text[row + 1 :, column] if cell]
        if len(below) >= 8 and len(set(below)) <= len(below) / 4 and not recurs[text].any():
            return True
    below_row = head.text[min(row + 1, len(head.text) - 1), head.numeric]
    return _counts_up(head.text[row, head.numeric]) and not _counts_up(below_row) and not recurs[text].any()


def _counts_up(cells: np.ndarray) -> bool:
    numbers = [int(cell) if re.fullmatch("[0-9]{1,9}", cell) else None for cell in cells if cell]
    steps = {b - a if a is not None and b is not None else 0 for a, b in pairwise(numbers)}
    return (
        len(numbers) >= 3
        and len(steps) == 1
        and steps.pop() > 0
        and (len(numbers) > 4 or numbers[0] not in range(1, 1000))
    )


def _is_units(head: _Head, row: int) -> bool:
    return all(re.fullmatch(r"[(\[].*[)\]]", cell) for cell in head.text[row] if cell)


def _is_second_header(head: _Head, row: int) -> bool:
    """Units or descriptions under the names: words in the columns of numbers, and no level of any other column."""
    words = head.words[row, head.numeric].sum()
    alone = not head.values[row, head.numeric].any() and not (head.recurs(row) & head.words[row]).any()
    return bool(alone and (words >= 2 or (words and _is_units(head, row))))
