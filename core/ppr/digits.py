"""Writing a column of numbers so that their decimal points line up."""

import math
from collections.abc import Callable

import numpy as np

from ppr.arrays import Floats
from ppr.figures import Cell, Table, show


def number_writer(sample: Floats, mark: str = "") -> Callable[[float], str]:
    """Numbers that were typed or rounded keep their decimals; others get about four digits.

    A value that the column's decimals would distort is written by itself. `mark` separates thousands, in a
    column that reaches 10,000: years then have none.
    """
    sizes = np.abs(sample[(sample != 0) & (np.abs(sample) < 1e15)])
    typed = next((places for places in range(7) if (np.round(sizes, places) == sizes).all()), None)
    places = max(0, 3 - math.floor(math.log10(np.median(sizes)))) if typed is None else typed
    mark = mark if (sizes >= 10_000).any() else ""

    def write(value: float) -> str:
        if typed is None and places and abs(value) >= 10.0 ** (5 - places):  # far larger than the column's others
            return f"{value:{mark}.0f}" if 10_000 <= abs(value) < 1e15 else f"{value:.5g}"
        text = f"{value:z{mark}.{places}f}"
        faithful = round(value, places) == value or (typed is None and abs(value) >= 10.0 ** (1 - places))
        return text if faithful and places < 9 and len(text) < 18 else f"{value:.{4 if typed is None else 10}g}"

    return write


def cell_writer(table: Table) -> Callable[[int, int], str]:
    """The text of the cell in a row and column."""
    columns = ([row[at] for row in table.rows[:200]] for at in range(len(table.columns)))
    writers = [number_writer(np.array([c for c in column if isinstance(c, float)]), ",") for column in columns]

    def write(row: int, column: int) -> str:
        cell: Cell = table.rows[row][column]
        return writers[column](cell) if isinstance(cell, float) and math.isfinite(cell) else show(cell)

    return write


def table_text(table: Table, most: int | None = None) -> list[list[str]]:
    """Its first `most` rows."""
    write = cell_writer(table)
    return [[write(at, column) for column in range(len(row))] for at, row in enumerate(table.rows[:most])]
