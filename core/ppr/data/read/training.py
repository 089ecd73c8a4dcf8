"""Reading a new file as the training table was read."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ppr.data.columns import as_labels, type_of
from ppr.data.read.missing import ANYWHERE
from ppr.data.table import ColumnType, ReadOptions, Table


def like_training(
    options: ReadOptions, training: ReadOptions, types: Mapping[str, ColumnType], levels: Mapping[str, Iterable[str]]
) -> ReadOptions:
    """What a cell means carries over from training. How the file is laid out and spelled does not."""
    codes = {name: found for name, known in levels.items() if (found := tuple(sorted(set(ANYWHERE) & set(known))))}
    missing = tuple(dict.fromkeys([*training.missing, *options.missing]))
    # Year first is the one order that a short file could be misread in without a doubt being raised.
    order = options.date_order or ("ymd" if training.date_order == "ymd" else None)
    return replace(options, expected=types, levels=codes, missing=missing, date_order=order, units=training.units)


def options_like(table: Table, columns: Iterable[str], options: ReadOptions | None = None) -> ReadOptions:
    """Options that read these columns of a test file as `table` holds them."""
    present = [table.frame[name] for name in columns if name in table.frame]
    levels = {column.name: as_labels(column).unique() for column in present if type_of(column) == "text"}
    return like_training(options or ReadOptions(), table.options, {c.name: type_of(c) for c in present}, levels)
