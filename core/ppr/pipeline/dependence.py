"""Finding a column of time along which rows depend on their neighbours.

Shuffled folds would then leave each held-out row's neighbours in training, and promise an accuracy that the future
will not keep.
"""

import re

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.data import Roles, as_labels, as_numbers, type_of
from ppr.data.wording import quote

FEWEST_TIMES = 12  # fewer cannot be cut into a past and several periods
MOSTLY = 0.9  # of the rows must have a time; a date with more gaps is that of an event, such as a cancellation
LEAST_CORRELATION = 0.1  # neighbours can then explain at most a tenth of what the predictors leave
LEAST_Z = 3.3  # independent rows reach this once in 2,000 tries
RUNS, RUN_ROWS = 10, 1000  # of a large table, so many stretches of consecutive rows are looked at
MOST_COLUMNS = 30  # predictors whose effect is taken out: those most correlated with the target
ROWS_PER_PARAMETER = 10  # with fewer, fitting the predictors would take out the dependence too
MOST_PANELS = 5  # categories that are tried as the names of separate series

_UNITS = "t|time|timestamp|epoch|date|day|week|month|quarter|year|yr|period|step|hour|minute|second"
_COUNTS_TIME = re.compile(rf"(?i)(time|fiscal)?[\W_]?({_UNITS})s?([\W_]?(id|idx|index|no|nr|num|number|key))?")
_SAYS_AGE = re.compile(r"(?i)birth|born|(^|[\W_])dob($|[\W_])")


def find_time(frame: pl.DataFrame, roles: Roles) -> tuple[str, str] | None:
    """The column along which rows most resemble their neighbours, and a sentence on it. None if they do not.

    `frame` holds the usable rows, with all the table's columns. A column need not be a predictor to give the order.
    """
    taken = {*roles.targets, roles.weight, roles.group, roles.exposure, roles.count}
    clocks = [column for column in frame if column.name not in taken and _tells_time(column)]
    names = {column.name for column in clocks}
    predictors = [name for name in roles.predictors if name not in names]
    found = {column.name: _dependence(frame, roles, predictors, as_numbers(column)) for column in clocks}
    name = max(found, key=found.__getitem__, default=None)
    if name is None or not found[name]:
        return None
    return name, (
        f"Rows that are close in {quote(name)} have similar targets (correlation {found[name]:.2f}), so it is the "
        "time: the model is judged on later rows than it learns from."
    )


def _tells_time(column: pl.Series) -> bool:
    """A date; or a number that is named as a time and puts the file in order, or each of its series."""
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
        return False
    if type_of(column) == "date":
        return not _SAYS_AGE.search(column.name)
    if type_of(column) != "number" or not _COUNTS_TIME.fullmatch(column.name):
        return False
    steps = np.diff(as_numbers(column))
    rises, falls = (steps > 0).sum(), (steps < 0).sum()
    return bool(min(rises, falls) * (FEWEST_TIMES - 1) <= max(rises, falls))


def _dependence(frame: pl.DataFrame, roles: Roles, predictors: list[str], time: Floats) -> float:
    """The correlation of neighbours in what the predictors leave unexplained. Zero if slight or within chance."""
    dated = np.flatnonzero(np.isfinite(time))
    if len(dated) < MOSTLY * len(time) or len(np.unique(time[dated])) < FEWEST_TIMES:
        return 0.0
    rows = dated[_in_order(time[dated])]
    some = frame[list(dict.fromkeys([*roles.targets, *predictors, *filter(None, [roles.group])]))][rows]
    distinct = np.sort(np.unique(some.hash_rows().to_numpy() ^ time[rows].view(np.uint64), return_index=True)[1])
    some = some[distinct]  # a row's copy is no neighbour
    numbers = [_ranks(as_numbers(some[name])) for name in predictors if roles.kind(some[name]) == "number"]
    factors = [_codes(some[name]) for name in predictors if roles.kind(some[name]) != "number"]
    factors = [codes for codes in factors if (codes.max() + 1) * ROWS_PER_PARAMETER <= len(codes)]
    groups = np.arange(some.height) if roles.group is None else _codes(some[roles.group])
    # The table may hold several series, such as one for each shop, whose rows take turns.
    panels = sorted(factors, key=np.max, reverse=True)[:MOST_PANELS]
    orders = [np.arange(some.height), *(np.argsort(codes, kind="stable") for codes in panels)]
    left = [_unexplained(target, numbers, factors) for target in _targets(some, roles)]
    return max(_neighbours(values[order], groups[order]) for values in left for order in orders)


def _in_order(time: Floats) -> Ints:
    """Rows by time. Those of one time are shuffled, since the file may have sorted them by something else."""
    shuffled = np.random.default_rng(0).permutation(len(time))
    rows = shuffled[np.argsort(time[shuffled], kind="stable")]
    if len(rows) <= RUNS * RUN_ROWS:
        return rows
    starts = np.linspace(0, len(rows) - RUN_ROWS, RUNS).astype(int)
    return rows[(starts[:, None] + np.arange(RUN_ROWS)).ravel()]


def _targets(frame: pl.DataFrame, roles: Roles) -> list[Floats]:
    """Each response, or a mark for each of the three commonest classes."""
    if roles.task != "classification":
        return [_ranks(as_numbers(frame[name])) for name in roles.targets]
    codes = _codes(frame[roles.targets[0]])
    return [(codes == k) - np.mean(codes == k) for k in np.argsort(-np.bincount(codes))[:3]]


def _codes(column: pl.Series) -> Ints:
    return as_labels(column).rank("dense").cast(pl.Int64).fill_null(0).to_numpy()


def _ranks(values: Floats) -> Floats:
    """Centred, with a gap in the middle. Ranks keep a few far values from deciding."""
    ranks = pl.Series(values, nan_to_null=True).rank().to_numpy()
    return np.nan_to_num(ranks - (np.isfinite(ranks).sum() + 1) / 2)


def _unexplained(target: Floats, numbers: list[Floats], factors: list[Ints]) -> Floats:
    """What is left by straight lines in the numbers and by the mean of each level. Zero if that is only rounding."""
    effects = [np.bincount(codes, target)[codes] / np.bincount(codes)[codes] for codes in factors]
    columns = [column / norm for column in (*numbers, *effects) if (norm := np.linalg.norm(column))]
    most = min(MOST_COLUMNS, len(target) // ROWS_PER_PARAMETER)
    x = np.column_stack([np.ones(len(target)), *sorted(columns, key=lambda column: -abs(column @ target))[:most]])
    left = target - x @ np.linalg.lstsq(x, target)[0]
    return left * (left @ left > 1e-12 * (target @ target))


def _neighbours(values: Floats, groups: Ints) -> float:
    """Neighbours of one group do not count, because folds keep them together anyway."""
    apart = groups[1:] != groups[:-1]
    before, after = values[:-1][apart], values[1:][apart]
    products = before * after
    correlation = products.sum() / (np.linalg.norm(before) * np.linalg.norm(after) or 1.0)
    # By the products' own spread, so that two neighbouring rows of a rare class are no evidence.
    z = products.sum() / (np.linalg.norm(products) or 1.0)
    return float(correlation) if correlation > LEAST_CORRELATION and z > LEAST_Z else 0.0
