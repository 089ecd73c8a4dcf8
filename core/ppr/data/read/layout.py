"""Finding where a table starts among titles, comments and units, and what its columns are called."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from ppr.arrays import Bools
from ppr.data.clock import may_be_clock, read_seconds
from ppr.data.read.dates import is_date, may_be_dates
from ppr.data.read.log import Log
from ppr.data.read.missing import BLANKS, is_gap
from ppr.data.read.numbers import Numerals
from ppr.data.table import ReadOptions
from ppr.data.wording import count, quote
from ppr.errors import InputError

HEAD_ROWS = 200  # how many rows the layout is judged by
_YEARS = np.arange(1800, 2101)
_RULE = re.compile(r"[-=:+_ ]*[-=_]{2}[-=:+_ ]*|```\w*")

Rows = Sequence[Sequence[str | None]]


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...]  # "" where the header is blank; none at all if there is no header
    start: int  # the first row of data
    units: tuple[str, ...] = ()  # the words of a second header row that did not go into the names


@dataclass(frozen=True, eq=False)
class _Head:
    """The first rows, with each cell sorted into blank, value (a number, date or time), word or gap."""

    text: np.ndarray
    filled: Bools
    values: Bools
    words: Bools
    numeric: Bools  # by column
    dates: Bools  # those of the values that are dates or times

    @classmethod
    def of(cls, rows: Rows, missing: tuple[str, ...]) -> _Head:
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
        dates = is_date(flat) if may_be_dates(flat) else values & False
        if may_be_clock(flat):
            dates |= read_seconds(flat).is_not_null()
        values |= dates
        words = ~values & ~is_gap(flat) & ~flat.is_in(missing)
        is_value, is_word = (mask.to_numpy().reshape(text.shape) for mask in (values, words))
        lower = np.flatnonzero((text != "").any(axis=1))
        lower = lower[len(lower) // 3 :]
        numeric = (is_value[lower].sum(axis=0) >= is_word[lower].sum(axis=0)) & is_value[lower].any(axis=0)
        return cls(text, text != "", is_value, is_word, numeric, dates.to_numpy().reshape(text.shape))

    def recurs(self, row: int) -> Bools:
        """Which of the row's cells appear again further down their column."""
        return (self.text[row + 1 :] == self.text[row]).any(axis=0) & self.filled[row]


def find_layout(rows: Rows, options: ReadOptions, log: Log, prose: Collection[int] = ()) -> Layout:
    """`rows` are the first of the table, after any that the options skip. Those in `prose` read like sentences."""
    head = _Head.of(rows, options.missing) if any(rows) else None
    if head is None or not head.filled.any():
        raise InputError("There is no table in it: every row is empty.")
    used = [int(row) for row in np.flatnonzero(head.filled.any(axis=1))]
    given = options.skip_rows is not None
    top, header = (used[0], _is_header(head, used[0])) if given else _find_top(head, used, prose)
    known = [len(options.expected.keys() & set(head.text[row])) for row in used]
    if max(known) > max(1, known[used.index(top)]) and not given:
        top = used[known.index(max(known))]  # the model's own names outweigh any other sign of a header
    named = known[used.index(top)] > 0
    two_rows = (header or named) and options.header is not False and not options.keep_all
    if two_rows and top - 1 in used and _is_split_header(head, top - 1) and not _is_title(head, top - 1):
        top -= 1
    if options.header is None and not (header or named):
        log.warn("The first row looks like data, so the columns are called x1, x2 and so on. If not, set the header.")
    if above := [row for row in used if row < top]:
        first = next(cell for cell in head.text[above[0]] if cell)
        log.note(f"Skipped {count(len(above), 'row')} above the table, starting with {quote(first)}.")
    if not (header or named if options.header is None else options.header):
        return Layout((), top)
    names = _names(head, top)[: len(rows[top])]
    if names[0] == "#" and not head.filled[top + 1 :, len(names) - 1].any():
        del names[0]  # the comment mark before a header whose names are separated by spaces
    below = next((row for row in used if row > top), top + 1)
    if below in used[:-1] and not options.keep_all:
        first = quote(next(filter(None, head.text[below])))
        if below == top + 1 and _is_split_header(head, top):
            log.warn(f"The names come from two header rows. The second starts with {first}.")
            return Layout(_joined(_names(head, top), _names(head, below)), below + 1)
        # A row to be scored may have words for its numbers. So it takes more to call it units: the training
        # table had some too, or the words differ and stand alone, or they are in brackets.
        words = head.text[below, head.words[below] & head.numeric]
        bare = not head.words[below, ~head.numeric].any() and len(set(words)) > 1
        plausible = not options.scoring or bool(options.units) or bare or _is_units(head, below)
        if plausible and _is_second_header(head, below):
            log.warn(
                f"Skipped a second header row, starting with {first}. If it holds the names, set the rows to skip."
            )
            cells = _names(head, below)[: len(names)]
            units = [
                cell if name and word else "" for name, cell, word in zip(names, cells, head.words[below], strict=False)
            ]
            return Layout(tuple(name or cell for name, cell in zip(names, cells, strict=True)), below + 1, tuple(units))
    # Between the header and the data may lie a rule, which is no row, or rows of gaps, which are scored.
    ruled = [
        row for row in range(top + 1, min(below, len(rows))) if any((cell or "").strip(BLANKS) for cell in rows[row])
    ]
    return Layout(tuple(names), max([top, *ruled]) + 1 if options.scoring else below)


def _names(head: _Head, row: int) -> list[str]:
    return [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in head.text[row]]


def _is_split_header(head: _Head, row: int) -> bool:
    """Whether it takes this row and the next to name the columns, as when a question spans its answers."""
    data = head.filled[row + 2 :]
    if not data.any():
        return False
    used = data.any(axis=0) | head.filled[row + 1]
    upper, lower = head.text[row, used], head.text[row + 1, used]
    headings = [cell for cell in upper if cell]
    if len(headings) < 2 or not all(above or below for above, below in zip(upper[1:], lower[1:], strict=True)):
        return False
    # The upper row must leave some columns to the lower; that over the first may be blank for row names.
    if all(upper[1:]) and len(set(headings)) == len(headings):
        return False
    if len({*lower} - {""}) == len(lower):
        return False  # the lower row does alone, under the names of groups
    # The lower row must not be data: it has words where numbers belong, or a blank where no other row has.
    if head.values[row + 1].any():
        return False
    blank = ~head.filled[row + 1] & data[data.any(axis=1)].all(axis=0)
    return bool(head.words[row + 1, head.numeric].any() or (blank.any() and not head.numeric.any()))


def _is_title(head: _Head, row: int) -> bool:
    """Whether its cells stand together at the left, over names that all differ."""
    names = head.text[row + 1, head.filled[row + 1]]
    return bool(head.filled[row, : head.filled[row].sum()].all()) and len(set(names)) == len(names)


def _joined(upper: list[str], lower: list[str]) -> tuple[str, ...]:
    """A heading that covers several columns, by a merged cell or by repeating, is followed by each one's own word."""
    headings = list(upper)
    for position in range(1, len(headings)):
        if lower[position] and not headings[position]:
            headings[position] = headings[position - 1]
    spans = Counter(headings)
    return tuple(
        f"{heading}: {word}" if heading and word and spans[heading] > 1 else heading or word
        for heading, word in zip(headings, lower, strict=True)
    )


def _find_top(head: _Head, used: list[int], prose: Collection[int]) -> tuple[int, bool]:
    """The table's first row, and whether it is a header."""
    filled = head.filled.sum(axis=1)
    usual = np.median(filled[used[len(used) // 3 :]])
    wordy = head.words[:, head.numeric].sum(axis=1) > head.values[:, head.numeric].sum(axis=1)
    # A header may leave the cell above the row names blank.
    cover = filled + (~head.filled[:, 0] & head.filled[used[-1], 0] & (wordy | ~head.numeric.any()))
    firsts = [str(cell) for cell in head.text[:, 0]]
    comment = [first == "#" or first.startswith(("# ", "##", "//", "% ")) for first in firsts] + [False]
    # The last of the comments may be the header, as numpy writes it. "Year:,2024" is neither header nor data.
    remark = [
        (comment[row] and comment[row + 1]) or (first.endswith(":") and filled[row] == 2 and not wordy[row])
        for row, first in enumerate(firsts)
    ]
    wide = [row for row in used if 2 * cover[row] > usual and not remark[row]] or used
    full = [row for row in wide if cover[row] >= usual]
    if not head.numeric.any():
        return (full or wide)[0], _is_header(head, (full or wide)[0])
    data = next((row for row in full if not wordy[row]), used[-1] + 1)
    candidates = [row for row in wide if row < data and wordy[row]]
    if candidates:
        # Of equals the first, because units follow a header; unless what lies above is a title.
        apart = [row for row in candidates[1:] if _follows_title(head, row, prose)]
        top = max(candidates, key=lambda row: (min(cover[row], usual), row in apart, cover[row], -row))
        if cover[top] >= usual - 1 or not _is_header(head, min(data, used[-1])):
            return top, True
        wide = [row for row in wide if row >= data] or wide
    top = wide[0]
    while top - 1 in used and head.values[top - 1].any() and not (wordy[top - 1] or remark[top - 1]):
        top -= 1  # a first row of data that has many gaps
    return top, _is_header(head, top)


def _follows_title(head: _Head, row: int, prose: Collection[int]) -> bool:
    """Whether a blank row lies above; or else a sentence or a printing date, and this row could name every column."""
    if _holds_levels(head, row):
        return False
    if not head.filled[row - 1].any():
        return True
    names = head.text[row, head.filled[row:].any(axis=0)]
    could_name = all(names) and len(set(names)) == len(names) and not (head.values[row].any() or _is_units(head, row))
    return could_name and ((row - 1 in prose and row not in prose) or bool(head.values[row - 1].any()))


def _holds_levels(head: _Head, row: int) -> bool:
    return bool((head.recurs(row) & head.words[row] & ~head.numeric).any())


def _is_header(head: _Head, row: int) -> bool:
    recurs, text = head.recurs(row), ~head.numeric & head.words[row]
    if head.words[row, head.numeric].any():
        return not (head.values[row].any() and _holds_levels(head, row))
    if not head.numeric.any() or not head.filled[row + 1 :].any():
        return not head.values[row].all() and not (recurs[text].sum() >= 2 and recurs[text].all())
    # The columns of numbers may be named by numbers: years, wavelengths, or 0, 1, 2.
    for column in np.flatnonzero(text & ~recurs):
        below = [cell for cell in head.text[row + 1 :, column] if cell]
        if len(below) >= 8 and len(set(below)) <= len(below) / 4 and not recurs[text].any():
            return True
    if not recurs[text].any() and _labels_columns(head, row):
        return True
    below_row = head.text[min(row + 1, len(head.text) - 1), head.numeric]
    return _counts_up(head.text[row, head.numeric]) and not _counts_up(below_row) and not recurs[text].any()


def _labels_columns(head: _Head, row: int) -> bool:
    """Whether the row's values are of another sort than those below: dates over numbers, or a series of their own."""
    columns = head.numeric & head.filled[row]
    if columns.sum() < 2:
        return False
    if (head.dates[row] & ~head.dates[row + 1 :].any(axis=0))[columns].sum() >= 2:
        return True
    cells = pl.Series(head.text[row:, columns].ravel().tolist(), dtype=pl.String).str.replace(",", ".", literal=True)
    numbers = cells.cast(pl.Float64, strict=False).to_numpy().reshape(-1, columns.sum())
    labels, below = numbers[0], numbers[1:][np.isfinite(numbers[1:])]
    if not (len(below) and np.isfinite(labels).all() and ((np.diff(labels) > 0).all() or (np.diff(labels) < 0).all())):
        return False
    rest = head.filled[row + 1 :][head.filled[row + 1 :].any(axis=1)]
    corner = not head.filled[row, 0] and not head.numeric[0] and rest[:, 0].all() and len(rest) >= 3
    years = np.isin(labels, _YEARS).all() and np.isin(below, _YEARS).mean() < 0.5
    apart = len(labels) >= 3 and len(rest) >= 3 and labels.min() - below.max() > np.ptp(below)
    return bool((corner and len(labels) >= 3) or years or apart)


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
    alone &= not any(re.fullmatch(r"[<>≤≥~] ?[0-9.,]+", cell) for cell in head.text[row, head.numeric])  # a reading
    dashes = (head.text[row, head.numeric] == "-").sum() * (not head.words[row, ~head.numeric].any())
    return bool(alone and (words + dashes >= 2 or (words and _is_units(head, row))))
