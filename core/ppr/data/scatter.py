"""One column against the target, before any model: a scatter wherever rows can be told apart."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.data.columns import as_labels, as_numbers, level_order
from ppr.data.roles import Roles
from ppr.data.summary import axis_kind
from ppr.data.wording import count
from ppr.figures import Bars, Block, Chart, Kind, Layer, Line, Points, Table

ABREAST = 64  # characters of levels' names that fit side by side
LISTED = 60  # levels that are shown at all: the commonest
JITTER = 0.3  # of the distance between levels, either way
SLICES = 12  # of the rows, each with its mean


@dataclass(frozen=True, eq=False)
class _Values:
    name: str
    values: Floats  # positions among `levels` for a category; NaN where there is nothing to draw
    levels: tuple[str, ...] = ()
    ordered: bool = False
    kind: Kind = "number"
    log: bool = False


@dataclass(frozen=True, eq=False)
class _Drawn:
    rows: Ints
    weights: Floats  # of those rows, in a mean or a share
    note: str

    def means(self, groups: Ints, values: Floats) -> Floats:
        totals = np.bincount(groups, self.weights)
        return np.bincount(groups, self.weights * values) / np.where(totals > 0, totals, 1)


def against_target(frame: pl.DataFrame, roles: Roles, name: str) -> Block | None:
    """Of the first target, for each unit of any exposure. Excluded rows are left out. None if no row has both."""
    target = frame[roles.targets[0]]
    x = _values(frame[name], roles, category=roles.kind(frame[name]) == "category")
    y = _values(target, roles, category=roles.task == "classification" or roles.kind(target) == "category")
    if roles.exposure is not None and not y.levels:
        with np.errstate(all="ignore"):
            y = _Values(f"{y.name} / {roles.exposure}", y.values / as_numbers(frame[roles.exposure]))
    weights = np.ones(frame.height)
    for factor in filter(None, (roles.weight, roles.count, roles.exposure)):
        weights *= as_numbers(frame[factor])
    usable = np.isfinite(x.values) & np.isfinite(y.values) & np.isfinite(weights) & (weights > 0)
    usable[list(roles.excluded_rows)] = False
    rows = np.flatnonzero(usable)
    if not len(rows):
        return None
    left_out = frame.height - len(rows)
    note = f"{count(left_out, 'row')} not drawn: excluded, without a value, or of a rare level." if left_out else ""
    drawn = _Drawn(rows, weights[rows], note)
    if x.levels and y.levels:
        return _levels_by_class(x, y, drawn)
    if x.levels or y.levels:
        category, number = (x, y) if x.levels else (y, x)
        widest = max(len(level) + 3 for level in category.levels)
        draw = _strips if widest * len(category.levels) <= ABREAST or len(category.levels) <= 3 else _sideways
        return draw(category, number, drawn)
    return _scatter(x, y, drawn)


def _values(column: pl.Series, roles: Roles, category: bool) -> _Values:
    if not category:
        values = as_numbers(column)
        log = roles.transforms.get(column.name) == "log"
        kind = axis_kind(column)
        return _Values(column.name, np.where(values > 0, values, np.nan) if log else values, kind=kind, log=log)
    labels = as_labels(column).rename("level")
    tally = pl.DataFrame([labels, column.rename("value")]).drop_nulls().group_by("level", "value").len()
    levels = tally.sort("len", "level", descending=[True, False]).head(LISTED).sort("value")["level"].to_list()
    order = roles.orders.get(column.name) or level_order(column) or ()
    levels = list(dict.fromkeys([*(level for level in order if level in levels), *levels]))
    positions = as_numbers(labels.cast(pl.Enum(levels), strict=False).to_physical())
    return _Values(column.name, positions, tuple(levels), ordered=bool(order))


def _scatter(x: _Values, y: _Values, drawn: _Drawn) -> Chart:
    across, up = x.values[drawn.rows], y.values[drawn.rows]
    layers: list[Layer] = [Points(across, up, rows=drawn.rows)]
    if len(drawn.rows) >= 4 * SLICES:
        edges = np.unique(np.quantile(across, np.linspace(0, 1, SLICES + 1)[:-1]))
        slices = np.unique(np.searchsorted(edges, across, side="right"), return_inverse=True)[1]
        layers.append(Line(drawn.means(slices, across), drawn.means(slices, up), "Mean", markers=True))
    return Chart(
        f"{y.name} against {x.name}",
        x.name,
        y.name,
        layers,
        log_x=x.log,
        log_y=y.log,
        whole_x=x.kind == "number" and bool((across == np.round(across)).all()),
        x_kind=x.kind,
        y_kind=y.kind,
        note=drawn.note,
    )


def _strips(category: _Values, number: _Values, drawn: _Drawn) -> Chart:
    codes, values = category.values[drawn.rows].astype(int), number.values[drawn.rows]
    shifts = np.random.default_rng(0).uniform(-JITTER, JITTER, len(category.values))[drawn.rows]
    layers: list[Layer] = [Points(codes + shifts, values, rows=drawn.rows)]
    means = drawn.means(codes, values)
    for k, code in enumerate(np.unique(codes)):
        ends = code + np.array([-JITTER, JITTER])
        layers.append(Line(ends, np.full(2, means[code]), label="" if k else "Mean"))
    title = f"{number.name} by {category.name}"
    return Chart(
        title,
        category.name,
        number.name,
        layers,
        category.levels,
        log_y=number.log,
        y_kind=number.kind,
        note=drawn.note,
    )


def _sideways(category: _Values, number: _Values, drawn: _Drawn) -> Bars:
    value = pl.col("value")
    pairs = pl.DataFrame({"code": category.values[drawn.rows].astype(int), "value": number.values[drawn.rows]})
    levels = pairs.group_by("code").agg(
        median=value.median(), low=value.quantile(0.25, "linear"), high=value.quantile(0.75, "linear")
    )
    levels = levels.sort("code") if category.ordered else levels.sort("median", "code", descending=[True, False])
    return Bars(
        f"{number.name} by {category.name}",
        f"{number.name}: median and middle half of the rows",
        [category.levels[code] for code in levels["code"]],
        levels["median"].to_numpy(),
        levels["low"].to_numpy(),
        levels["high"].to_numpy(),
        dots=True,
        from_base=False,
        kind=number.kind,
        note=drawn.note,
    )


def _levels_by_class(x: _Values, y: _Values, drawn: _Drawn) -> Bars | Table:
    cells = (x.values[drawn.rows] * len(y.levels) + y.values[drawn.rows]).astype(int)
    counts = np.bincount(cells, drawn.weights, len(x.levels) * len(y.levels)).reshape(len(x.levels), -1)
    present = np.flatnonzero(counts.sum(axis=1))
    title = f"{y.name} by {x.name}"
    if len(y.levels) != 2:
        return Table(f"{title}, in cases", [x.name, *y.levels], [[x.levels[k], *counts[k].tolist()] for k in present])
    rarer = int(counts.sum(axis=0).argmin())
    shares = counts[present, rarer] / counts[present].sum(axis=1)
    order = np.arange(len(present)) if x.ordered else np.argsort(-shares, kind="stable")
    names = [x.levels[k] for k in present[order]]
    return Bars(title, f"Share of {y.levels[rarer]}", names, shares[order], kind="percent", note=drawn.note)
