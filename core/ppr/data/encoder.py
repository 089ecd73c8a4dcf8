"""From a table to the matrices that learners see."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from ppr.arrays import Bools, Floats, Ints
from ppr.data import transforms
from ppr.data.columns import as_labels, as_numbers, level_order, type_of, unique_names
from ppr.data.formulas import formulas_for, source_columns
from ppr.data.limits import MAX_CELLS, MAX_CLASSES, MAX_FEATURES
from ppr.data.read.training import like_training
from ppr.data.roles import Roles, read_weights, settle_task, usable_rows, with_derived
from ppr.data.table import ColumnType, ReadOptions
from ppr.data.variables import Category, Feature, Number, labels_like, positions, require_numbers
from ppr.data.wording import count, listing, quote, require_columns
from ppr.errors import InputError

Label = str | int | float | bool
_BLOCK = 2048  # rows written at a time, so that turning columns into rows stays in cache


@dataclass(frozen=True)
class Classes:
    """A target of classes, in increasing order. A fold may hold only one."""

    name: str
    type: ColumnType
    levels: tuple[str, ...]  # as text
    values: tuple[Label, ...]  # as the table holds them

    @classmethod
    def fit(cls, column: pl.Series) -> Classes:
        kind = type_of(column)
        values = (column if kind == "boolean" or column.dtype.is_numeric() else as_labels(column)).unique().sort()
        if len(values) > MAX_CLASSES:
            raise InputError(
                f"The target {quote(column.name)} has {len(values):,} different values, and the limit is "
                f"{MAX_CLASSES} classes. If it is a quantity, make its type number and the task regression."
            )
        return cls(column.name, kind, tuple(as_labels(values)), tuple(values))


@dataclass(frozen=True)
class Encoder:
    """All that was learned about the columns from the training rows. Later tables are matched to it by name."""

    predictors: tuple[Number | Category, ...]
    targets: tuple[Number | Classes, ...]
    weight: str | None = None
    exposure: str | None = None
    count: str | None = None
    derived: Mapping[str, str] = field(default_factory=dict)  # the formulas behind any of these columns
    sources: Mapping[str, ColumnType] = field(default_factory=dict)  # the types of the other columns that are read

    @classmethod
    def fit(cls, frame: pl.DataFrame, roles: Roles) -> Encoder:
        """Learn from the rows that have a target and a weight above zero.

        `roles.excluded_rows` is not applied, because `frame` is often a fold: pass `frame[usable_rows(...)]`.
        Calendars and scores depend on the target, and are added by `ppr.pipeline.encode`.
        """
        frame = with_derived(frame, roles.derived)
        roles = settle_task(frame, replace(roles, excluded_rows=()))
        rows = usable_rows(frame, roles)

        def column(name: str) -> pl.Series:
            return frame[name] if len(rows) == frame.height else frame[name].gather(rows)

        def number(name: str) -> Number:
            require_numbers(frame[name])
            return Number.fit(column(name), roles.transforms.get(name))

        def predictor(name: str) -> Number | Category:
            if roles.kind(frame[name]) == "number":
                tells_time = name == roles.time or type_of(frame[name]) == "date"
                return replace(number(name), runs_on=True) if tells_time else number(name)
            order = roles.orders.get(name) or level_order(frame[name])
            category = Category.fit(column(name), order, monotone=name in roles.monotone)
            if name in roles.monotone and order is None and len(category.levels) > 2 and category.type != "number":
                raise InputError(
                    f"The levels of {quote(name)} have no order, so its effect cannot be kept rising or falling. "
                    "Put its levels in order first."
                )
            return category

        _check_targets(frame, roles)
        derived = {name: roles.derived[name] for name in formulas_for(roles.derived, roles.columns)}
        classify = roles.task == "classification"
        targets = [Classes.fit(column(name)) if classify else number(name) for name in roles.targets]
        predictors = [predictor(name) for name in roles.predictors]
        others = source_columns(roles.derived, [*derived, *filter(None, [roles.exposure])])
        sources = {name: type_of(frame[name]) for name in others if name in frame.columns}
        encoder = cls(tuple(predictors), tuple(targets), roles.weight, roles.exposure, roles.count, derived, sources)
        encoder.check_size(len(rows))
        return encoder

    def check_size(self, n_rows: int) -> None:
        width = len(self.features)
        if width > MAX_FEATURES or n_rows * width > MAX_CELLS:
            raise InputError(
                f"The predictors make {width:,} features on {n_rows:,} rows, and the limit is {MAX_FEATURES:,} "
                f"features and {MAX_CELLS:,} cells. Use fewer rows, columns or levels."
            )

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """The columns of `x`, in order, with names that differ."""
        features = [feature for predictor in self.predictors for feature in predictor.features]
        names = unique_names([feature.name for feature in features])
        return tuple(f if f.name == name else replace(f, name=name) for f, name in zip(features, names, strict=True))

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @property
    def outputs(self) -> tuple[str, ...]:
        """The names of the columns of `y`: responses such as "log(price)", or classes."""
        return tuple(
            name for t in self.targets for name in (t.levels if isinstance(t, Classes) else [t.response_label])
        )

    @property
    def classes(self) -> tuple[Label, ...]:
        """The class labels as the table holds them, in the order of `outputs`. Empty for regression."""
        return self.targets[0].values if isinstance(self.targets[0], Classes) else ()

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns that a table must hold to be scored."""
        return source_columns(self.derived, [*(p.name for p in self.predictors), *filter(None, [self.exposure])])

    def with_derived(self, frame: pl.DataFrame, wanted: Iterable[str] | None = None) -> pl.DataFrame:
        """The frame, sure to hold the `wanted` columns: the predictors, unless others are named."""
        wanted = [predictor.name for predictor in self.predictors] if wanted is None else list(wanted)
        frame = with_derived(frame, self.derived, wanted)
        require_columns(wanted, frame.columns)
        return frame

    def x(self, frame: pl.DataFrame) -> Floats:
        """Rows by features, all finite."""
        frame = self.with_derived(frame)
        columns = [values for predictor in self.predictors for values in predictor.encode(frame[predictor.name])]
        if not columns:
            return np.empty((frame.height, 0))
        x, block = np.empty((frame.height, len(columns))), np.empty((len(columns), min(_BLOCK, frame.height)))
        for start in range(0, frame.height, _BLOCK):
            rows = x[start : start + _BLOCK]
            np.stack([values[start : start + _BLOCK] for values in columns], out=block[:, : len(rows)])
            rows[:] = block[:, : len(rows)].T
        return x

    def y(self, frame: pl.DataFrame) -> Floats:
        """Rows by outputs. A missing response is NaN; a missing or unseen class is a row of zeros."""
        if self.classes:
            return (self.labels(frame)[:, None] == np.arange(len(self.classes))).astype(float)
        frame = self.with_derived(frame, [target.name for target in self.targets])
        y = np.column_stack([transforms.apply(t.raw(frame[t.name]), t.transform) for t in self._responses])
        return np.where(np.isfinite(y), y, np.nan)

    def labels(self, frame: pl.DataFrame) -> Ints:
        """Each row's position in `classes`; -1 where the class is missing or was not seen in training."""
        target = self.targets[0]
        frame = self.with_derived(frame, [target.name])
        return positions(labels_like(frame[target.name], target.type), self.outputs)

    def weights(self, frame: pl.DataFrame) -> Floats:
        """Each row's weight, times the number of cases that it stands for."""
        frame = self.with_derived(frame, filter(None, [self.weight, self.count]))
        weights = read_weights(frame, self.weight)
        return weights if self.count is None else weights * read_weights(frame, self.count, "Counts")

    def exposures(self, frame: pl.DataFrame) -> Floats:
        """One for each row: all ones without an exposure column, and NaN where it has no usable value."""
        if self.exposure is None:
            return np.ones(frame.height)
        column = self.with_derived(frame, [self.exposure])[self.exposure]
        require_numbers(column)
        values = as_numbers(column)
        return np.where(np.isfinite(values) & (values >= 0), values, np.nan)

    def restore(self, y: Floats) -> Floats:
        """Rows by responses, back in the targets' own units."""
        if not any(target.transform for target in self._responses):
            return y
        columns = y.reshape(-1, len(self.targets)).T
        restored = [transforms.undo(v, t.transform) for v, t in zip(columns, self._responses, strict=True)]
        return np.column_stack(restored).reshape(y.shape)

    def unknown(self, frame: pl.DataFrame) -> Bools:
        """Rows by predictors: whether the value is imputed, or the level unseen."""
        frame = self.with_derived(frame)
        return np.column_stack([predictor.unknown(frame[predictor.name]) for predictor in self.predictors])

    def status(self, frame: pl.DataFrame) -> pl.Series:
        """What is unusual about each row, joined by "; ". Empty text where nothing is."""
        frame = self.with_derived(frame)
        found = [flag for predictor in self.predictors for flag in predictor.flags(frame[predictor.name])]
        if self.exposure is not None:
            found.append((f"no usable {self.exposure}", np.isnan(self.exposures(frame))))
        flags = [
            pl.DataFrame({"row": np.flatnonzero(rows)}).with_columns(text=pl.lit(text))
            for text, rows in found
            if rows.any()
        ]
        status = pl.repeat("", frame.height, eager=True).alias("status")
        if not flags:
            return status
        joined = pl.concat(flags).group_by("row").agg(pl.col("text").str.join("; ")).sort("row")
        return status.scatter(joined["row"], joined["text"])

    def read_options(self, options: ReadOptions | None = None, training: ReadOptions | None = None) -> ReadOptions:
        """Options that read a new file as the training file was read, given that file's own options."""
        types = {**self.sources, **{variable.name: variable.type for variable in (*self.predictors, *self.targets)}}
        levels = {p.name: p.levels + p.pooled for p in self.predictors if isinstance(p, Category)}
        levels |= {target.name: target.levels for target in self.targets if isinstance(target, Classes)}
        return like_training(options or ReadOptions(), training or ReadOptions(), types, levels)

    def notes(self) -> list[str]:
        """What encoding did to the predictors, in sentences."""
        notes = []
        if filled := [quote(p.name) for p in self.predictors if isinstance(p, Number) and p.gaps]:
            notes.append(f"Gaps in {listing(filled)} are filled with the median and flagged.")
        categories = [p for p in self.predictors if isinstance(p, Category)]
        if flagged := [quote(p.name) for p in categories if p.gaps]:
            notes.append(f"Gaps in {listing(flagged)} count as a level of their own.")
        for p in self.predictors:
            if isinstance(p, Number) and p.calendar:
                parts = [part for part in dict(p.calendar.parts) if part != "special day"]
                parts += [count(len(p.calendar.special), "special day")] if p.calendar.special else []
                notes.append(f"Besides a trend, {quote(p.name)} gives {listing(parts)}.")
            elif isinstance(p, Category) and p.scheme == "scores":
                notes.append(
                    f"{quote(p.name)} has {len(p.levels) + len(p.pooled):,} levels, so each enters by its own effect "
                    "on the target, shrunk towards the average where it has few rows."
                )
        return notes + [
            f"{count(len(p.pooled), 'rare level')} of {quote(p.name)} are pooled: {listing([*map(quote, p.pooled)])}."
            for p in categories
            if p.pooled
        ]

    @property
    def _responses(self) -> list[Number]:
        return [target for target in self.targets if isinstance(target, Number)]


def _check_targets(frame: pl.DataFrame, roles: Roles) -> None:
    if roles.exposure is not None and (roles.task == "classification" or set(roles.targets) & set(roles.transforms)):
        raise InputError("An exposure needs a target of counts or amounts, with no transform.")
    if roles.task == "classification":
        if len(roles.targets) > 1:
            raise InputError("Several targets must all be numbers; classes are predicted one target at a time.")
        if roles.targets[0] in roles.transforms:
            raise InputError(f"The target {quote(roles.targets[0])} holds classes, so it cannot be transformed.")
        return
    for name in roles.targets:
        if type_of(frame[name]) == "text" and roles.kinds.get(name) != "number":
            raise InputError(
                f"Regression needs numbers, but the target {quote(name)} holds text, "
                f"such as {quote(frame[name].drop_nulls()[0])}."
            )
