"""Finding rows of totals. "Average" may be a rating and "Total" a company, so the numbers must mostly agree."""

import re

import numpy as np
import polars as pl

from ppr.arrays import Bools, Floats, Ints
from ppr.data.columns import as_mask, as_numbers
from ppr.data.read.numbers import Numerals, holds_numbers

_SUM = r"(?:grand |sub-?)?totals?|sum|summe|gesamt(?:ergebnis)?|insgesamt|totaal|total[et]|suma|somme|合計|合计|итого"
_MEAN = "mean|average|avg|mittelwert|moyenne"
_EITHER = "all|overall"
_SUMMARY = rf"{_SUM}|{_MEAN}|{_EITHER}|median|min|max|count|sd|std"
_LABEL_COLUMNS, _CHECKED_COLUMNS, _MOST_SUBTOTALS = 3, 8, 10_000
_ROUNDING = 2e-3


def find_totals(frame: pl.DataFrame, rows: Ints, decimal: str, strict: bool) -> list[int]:
    """Which of `rows` sum up others. If `strict`, neither a label alone nor an agreement with the mean is enough."""
    numeric = {column.name: column for column in frame if holds_numbers(column)}
    if not numeric or len(rows) < 3:
        return []
    texts = [column for column in frame if column.name not in numeric]
    checked = list(numeric.values())[:_CHECKED_COLUMNS]
    for labels in [column for column in frame if column.dtype == pl.String][:_LABEL_COLUMNS]:
        named = labels.gather(rows)
        if named.str.contains(rf"(?i)^(?:{_SUMMARY})\b|\b(?:{_SUM}):?$").any():
            values = _values(checked, rows, decimal)
            others = [column.gather(rows) for column in texts if column.name != labels.name]
            found = _subtotals(named, values)
            found = _last_rows(named, labels.name in numeric, others, values, found, strict)
            if found.any():
                return rows[found].tolist()
    last = int(rows[-1])
    bare = len(rows) > 5 and all(column[last] is None for column in texts)
    return [last] if bare and _is_bare_total(checked, rows, decimal) else []


def _values(columns: list[pl.Series], rows: Ints, decimal: str) -> Floats:
    numbers = (Numerals.of(column).read(decimal) if column.dtype == pl.String else column for column in columns)
    return np.column_stack([as_numbers(column)[rows] for column in numbers])


def _agreement(row: Floats, above: Floats, or_mean: bool = False) -> float:
    """The share of the row's numbers that are the sum, or the mean, of those above."""
    present = np.isfinite(row) & (row != 0)
    if len(above) < 2 or not present.any():
        return 0.0
    with np.errstate(all="ignore"):
        sums = np.nansum(above, axis=0)
        results = [sums, sums / np.isfinite(above).sum(axis=0)] if or_mean else [sums]
        return float(np.mean(np.isclose(row, results, rtol=_ROUNDING, atol=0).any(axis=0), where=present))


def _subtotals(labels: pl.Series, values: Floats) -> Bools:
    """Rows called a total that add up those since the last such row. Most must, or it is just a level."""
    called = np.flatnonzero(as_mask(labels.str.contains(rf"(?i)^(?:{_SUM})\b|\b(?:{_SUM}):?$")))
    found = np.zeros(len(labels), bool)
    if len(called) <= min(_MOST_SUBTOTALS, len(labels) / 2):
        starts = [0, *(called + 1)]
        sound = [_agreement(values[row], values[start:row]) > 0.5 for start, row in zip(starts, called, strict=False)]
        single = [np.array_equal(values[row], values[row - 1], equal_nan=True) for row in called]  # a group of one
        found[called] = np.logical_or(sound, single) & (2 * sum(sound) >= len(called))
    return found


def _last_rows(
    labels: pl.Series, among_numbers: bool, texts: list[pl.Series], values: Floats, found: Bools, strict: bool
) -> Bools:
    """Adds the closing rows that are called a total, a mean or the like, and are the only ones so called."""
    called, found = as_mask(labels.str.contains(rf"(?i)^(?:{_SUMMARY})\b")), found.copy()
    data = ~called & ~found
    end = int(np.flatnonzero(data)[-1]) + 1 if data.any() else len(labels)
    for row in range(max(end, len(labels) - 12), len(labels)):
        label = labels[row]
        if (labels == label).sum() > 1:
            continue
        plain = re.fullmatch(rf"(?i)(?:{_SUM})\W*", label) and all(column[row] is None for column in texts)
        evident = among_numbers or (bool(plain) and not strict) or (row > end and found[row - 1])
        # The numbers must be what the label says: a person called Min may well be of the mean age.
        above = values[:end][~found[:end]]
        summed = re.match(rf"(?i)(?:{_SUM}|{_EITHER})\b", label) and _agreement(values[row], above) > 0.5
        averaged = re.match(rf"(?i)(?:{_SUM}|{_MEAN}|{_EITHER})\b", label) and not strict
        found[row] |= evident or bool(summed) or bool(averaged and _agreement(values[row], above, or_mean=True) > 0.5)
    return found


def _is_bare_total(columns: list[pl.Series], rows: Ints, decimal: str) -> bool:
    """Whether the last row, which has no label, adds up the rest in at least two columns."""
    proofs, stands_out = 0, False
    for column in columns:
        if column[int(rows[-1])] is not None:
            values = _values([column], rows, decimal)
            if not _agreement(values[-1], values[:-1]):
                return False
            # Counts of 0 and 1 add up by chance, so some total must stand clear of every row above it.
            stands_out |= bool(abs(values[-1, 0]) / 2 > np.nanmax(np.abs(values[:-1])))
            proofs += 1
    return proofs >= 2 and stands_out
