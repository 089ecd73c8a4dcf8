"""The largest tables that are read. Past these, the refusal is quick."""

from ppr.errors import InputError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 5_000
MAX_FEATURES = 5_000  # learners hold matrices of features by features
MAX_CELLS = 200_000_000
MAX_BYTES = 4_000_000_000  # of a file, also once unpacked
MAX_CLASSES = 100


def fits(rows: int, columns: int) -> bool:
    return rows <= MAX_ROWS and rows * columns <= MAX_CELLS


def check_shape(rows: int, columns: int) -> None:
    for count, most, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > most:
            raise InputError(f"The table has more than {most:,} {what}, which is the limit. Use a part of it.")


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file holds {size / 1e9:.1f} GB; the limit is {MAX_BYTES / 1e9:g} GB. Use a part of it.")
