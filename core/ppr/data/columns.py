"""Any column as numbers or as labels, and any array or frame as a polars frame."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from ppr.arrays import Bools, Floats
from ppr.data.clock import clock_text
from ppr.data.table import ColumnType
from ppr.data.wording import quote
from ppr.errors import InputError

_MICROSECONDS_A_DAY = 86_400e6
_TYPES: dict[Any, ColumnType] = {
    pl.Boolean: "boolean",
    pl.Date: "date",
    pl.Datetime: "date",
    pl.Time: "time",
    pl.Duration: "duration",
}


def type_of(column: pl.Series) -> ColumnType:
    dtype = column.dtype
    if dtype.is_numeric() or dtype == pl.Null:
        return "number"
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary):
        raise InputError(f"Column {quote(column.name)} holds {dtype}, not numbers, text or dates.")
    return _TYPES.get(dtype.base_type(), "text")


def as_numbers(column: pl.Series) -> Floats:
    """Floats, with NaN for a gap or for text that is no number. May be read-only.

    Dates count days from 1970, times of day count seconds from midnight, and durations count seconds.
    """
    if column.dtype != pl.Float64:
        kind = type_of(column)
        if kind == "date":
            return column.dt.epoch("us").to_numpy() / _MICROSECONDS_A_DAY
        if kind == "time":
            return column.cast(pl.Int64).to_numpy() / 1e9
        if kind == "duration":
            return column.dt.total_microseconds().to_numpy() / 1e6
        if kind == "text":
            column = column.cast(pl.String).str.strip_chars()
        column = column.cast(pl.Float64, strict=False)
    return column.to_numpy()


def as_labels(column: pl.Series) -> pl.Series:
    """Text, the same for 1 and 1.0, with null for a gap. Booleans are "true" and "false"."""
    if type_of(column) == "number" and not column.dtype.is_integer():
        text = pl.Series(column.name, as_numbers(column) + 0.0, nan_to_null=True).cast(pl.String)
        return text.str.strip_suffix(".0")
    if column.dtype in (pl.Time, pl.Duration):
        return clock_text(column)
    return column.cast(pl.String)


def level_order(column: pl.Series) -> tuple[str, ...] | None:
    """The levels of an ordered factor, lowest first, whether or not they occur. None for any other column."""
    return tuple(column.dtype.categories) if isinstance(column.dtype, pl.Enum) else None


def as_mask(condition: pl.Series) -> Bools:
    return condition.fill_null(False).to_numpy(writable=True)


def numbered_names(count: int) -> list[str]:
    return [f"x{position + 1}" for position in range(count)]


def safe_name(name: str) -> str:
    """polars takes a name between ^ and $ for a pattern, even in a series of its own."""
    return f"{name}_" if name.startswith("^") and name.endswith("$") else name


def unique_names(names: Sequence[str]) -> list[str]:
    """Repeats get _2, _3 and so on, without taking a name that another column has."""
    taken, last, result = set(names), dict[str, int](), []
    for name in names:
        new = name
        if name in last:
            while new in taken:
                last[name] += 1
                new = f"{name}_{last[name]}"
            taken.add(new)
        last.setdefault(name, 1)
        result.append(new)
    return result


def as_frame(data: Any, names: Sequence[str] | None = None) -> pl.DataFrame:
    """From an array, rows, a dict of columns, or a pandas or polars frame or series.

    Columns are called `names` if that is given; otherwise they keep their own names, or become x1, x2, ...
    """
    if isinstance(data, pl.DataFrame) and names is None and all(safe_name(name) == name for name in data.columns):
        return data
    if isinstance(data, pl.DataFrame | pl.Series):
        pairs: list[tuple[Any, Any]] = [(column.name, column) for column in pl.DataFrame(data)]
    elif hasattr(data, "iloc"):
        pairs = list((data.to_frame() if data.ndim == 1 else data).items())
    elif isinstance(data, Mapping):
        pairs = list(data.items())
    else:
        columns = _array_columns(data)
        pairs = list(zip(numbered_names(len(columns)), columns, strict=True))
    names = unique_names([safe_name(str(name)) for name, _ in pairs]) if names is None else names
    if len(names) != len(pairs):
        raise InputError(f"Expected {len(names)} columns, and got {len(pairs)}.")
    return pl.DataFrame({name: _series(values) for name, (_, values) in zip(names, pairs, strict=True)})


def _array_columns(data: Any) -> np.ndarray:
    array = np.asarray(data)
    if array.dtype.kind == "U" and isinstance(data, list | tuple):
        array = np.asarray(data, dtype=object)  # rows that mix numbers and text
    if array.ndim not in (1, 2):
        raise InputError(f"Expected a table of rows and columns, and got an array of {array.ndim} dimensions.")
    array = array[:, None] if array.ndim == 1 else array
    # Always a copy, which polars then shares; in blocks, because a plain transpose misses the cache.
    columns = np.empty(array.shape[::-1], array.dtype.newbyteorder("="))
    for start in range(0, len(array), 1024):
        columns[:, start : start + 1024] = array[start : start + 1024].T
    return columns


def _series(values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    if hasattr(values, "iloc"):  # pandas, without the pyarrow that polars would ask for
        if values.dtype.name == "category":  # levels, even if they are numbers or intervals
            levels = values.cat.categories.to_series()
            labels = as_labels(_series(levels if levels.dtype.kind in "fiubM" else levels.astype(str)))
            dtype = pl.Enum(labels.unique(maintain_order=True)) if values.cat.ordered else pl.Categorical
            return labels.gather(pl.Series(values.cat.codes.to_numpy()).replace(-1, None)).cast(dtype)
        plain = isinstance(values.dtype, np.dtype) and values.dtype != object
        values = values.to_numpy(copy=True) if plain else values.astype(object).where(values.notna(), None).to_numpy()
    values = values if isinstance(values, np.ndarray) else np.array(values, dtype=object)
    if values.dtype.kind == "c":
        raise InputError("Complex data not supported.")
    if values.dtype.kind in "mM":
        return pl.Series(values.astype(f"{values.dtype.kind}8[us]"))
    if values.dtype.kind in "fiub":
        return pl.Series(values.astype(float, copy=False) if values.dtype.kind == "f" else values)
    cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in values.tolist()]
    return pl.Series([None if cell != cell else cell for cell in cells], strict=False)
