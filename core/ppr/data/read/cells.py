"""What every format is read into, before the one tidy step."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from ppr.data.columns import safe_name, unique_names
from ppr.data.read.numbers import plain_numbers
from ppr.data.table import ReadOptions

_NO_NAME = re.compile(r"Unnamed: ?[0-9]+|\.\.\.[0-9]+|__index_level_[0-9]+__")  # pandas and R fill in blank headers


@dataclass(frozen=True, eq=False)
class Cells:
    frame: pl.DataFrame  # the rows of data; columns are text unless their type is certain
    header: tuple[str, ...]  # "" where it is blank; none at all if there is no header
    decimal: str | None = None  # the decimal mark, if the options or the cells prove it
    separator: str | None = None
    from_sheet: bool = True  # laid out by a person, so it may hold totals and footnotes, and words for a gap
    units: tuple[str, ...] = ()  # a second header row, which was skipped


def is_unnamed(name: str) -> bool:
    return not name or bool(_NO_NAME.fullmatch(name))


def column_names(header: tuple[str, ...], width: int, options: ReadOptions) -> list[str]:
    """A different name for each column. Names that the file gives come before made-up ones."""
    # A new file may have other capitals or spacing than the training table had.
    absent = {" ".join(name.casefold().split()): name for name in options.expected if name not in header}
    given = [name if name in options.expected else absent.get(name.casefold(), safe_name(name)) for name in header]
    given += [""] * (width - len(header))
    made = {p: f"x{p + 1}" if p or not header else "row_name" for p, name in enumerate(given) if is_unnamed(name)}
    order = [p for p in range(width) if p not in made] + list(made)
    names = dict(zip(order, unique_names([made.get(p, given[p]) for p in order]), strict=True))
    return [names[position] for position in range(width)]


def spelled_columns(header: tuple[str, ...], width: int, options: ReadOptions) -> set[str]:
    """Positions, as text, of the columns that the options give a type other than number, or a model ignores."""
    wanted, other = {**options.expected, **options.types}, "text" if options.expected else "number"
    return {
        str(p) for p, name in enumerate(column_names(header, width, options)) if wanted.get(name, other) != "number"
    }


def compact(frame: pl.DataFrame, decimal: str | None, leave: Collection[str]) -> pl.DataFrame:
    """Turn the columns that hold only bare numbers and gaps into floats. A gap that was spelled out becomes NaN."""

    def convert(cells: pl.Series) -> pl.Series:
        values = None if cells.name in leave else plain_numbers(cells, decimal)
        if values is None or values.null_count() == cells.null_count():
            return cells if values is None else values
        return values.set(values.is_null() & (cells.str.strip_chars() != "").fill_null(False), float("nan"))

    return pl.DataFrame([convert(cells) for cells in frame])
