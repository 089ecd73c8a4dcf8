"""Each column at a glance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from ppr.arrays import Ints
from ppr.data.columns import as_labels, as_numbers, level_order, type_of
from ppr.data.roles import Roles
from ppr.data.table import QUANTITIES, ColumnType
from ppr.data.wording import count, listing
from ppr.figures import Kind, show_as
from ppr.task import Task

BINS = 20


@dataclass(frozen=True, eq=False)
class ColumnSummary:
    name: str
    type: ColumnType
    missing: int
    distinct: int
    text: str  # "0.26 to 1.95, median 1.2", or "3 levels: Oslo, Lima and Bern"
    counts: Ints  # a histogram: even bins from `low` to `high`, or the rows of each of `levels`
    levels: tuple[str, ...] = ()  # in their order, or else the commonest first
    low: float | None = None
    high: float | None = None
    median: float | None = None
    mean: float | None = None
    sd: float | None = None


def summarise(frame: pl.DataFrame, task: Task | None = None, roles: Roles | None = None) -> tuple[ColumnSummary, ...]:
    """`roles` say which numbers are categories, and the order of levels."""
    task = task or Task()
    roles = roles or Roles()
    summaries = []
    for position, column in enumerate(frame):
        task.check()
        task.progress(position / frame.width, "Summarising columns")
        if type_of(column) in QUANTITIES and roles.kind(column) == "number":
            summaries.append(_numbers(column))
        else:
            summaries.append(_levels(column, roles.orders.get(column.name) or level_order(column) or ()))
    return tuple(summaries)


def _numbers(column: pl.Series) -> ColumnSummary:
    values, kind = as_numbers(column), type_of(column)
    values = np.sort(values[np.isfinite(values)])
    if not len(values):
        return ColumnSummary(column.name, kind, len(column), 0, "empty", np.zeros(0, int))
    low, high, distinct = float(values[0]), float(values[-1]), int((values[1:] != values[:-1]).sum()) + 1
    with np.errstate(all="ignore"):
        median = float(values[(len(values) - 1) // 2] / 2 + values[len(values) // 2] / 2)
        mean, sd = float(values.mean()), float(values.std(ddof=1)) if len(values) > 1 else 0.0
    whole = high - low < BINS and bool((values == np.round(values)).all())
    share = np.linspace(0, 1, (int(high - low) + 1 if whole else BINS if distinct > 1 else 1) + 1)[1:-1]
    counts = np.diff(np.searchsorted(values, low * (1 - share) + high * share), prepend=0, append=len(values))
    shown = (np.floor(value) if kind == "date" else value for value in (low, high, median))
    least, most, middle = (show_as(value, axis_kind(column)) for value in shown)
    text = f"{least} to {most}, median {middle}" if distinct > 1 else f"always {least}"
    missing = len(column) - len(values)
    return ColumnSummary(column.name, kind, missing, distinct, text, counts, (), low, high, median, mean, sd)


def axis_kind(column: pl.Series) -> Kind:
    """How a quantity's numbers are written for people."""
    kind = type_of(column)
    return "date" if kind == "date" else "clock" if kind in ("time", "duration") else "number"


def _levels(column: pl.Series, order: Sequence[str]) -> ColumnSummary:
    labels = as_labels(column)
    tally = labels.drop_nulls().rename("level").value_counts(name="rows")
    place = pl.col("level").cast(pl.Enum(list(dict.fromkeys(order))), strict=False).to_physical()
    top = tally.sort([place, "rows", "level"], descending=[False, True, False], nulls_last=True).head(BINS)
    levels, counts = tuple(top["level"]), top["rows"].to_numpy().astype(int)
    text = f"{count(tally.height, 'level')}: {listing(levels, tally.height)}" if levels else "empty"
    return ColumnSummary(column.name, type_of(column), labels.null_count(), tally.height, text, counts, levels)
