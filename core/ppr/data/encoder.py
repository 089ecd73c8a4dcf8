"""From a table to the matrices that learners see."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.data import transforms
from ppr.data.columns import as_labels, as_numbers, type_of, unique_names
from ppr.data.limits import MAX_CELLS, MAX_CLASSES, MAX_FEATURES
from ppr.data.read.training import like_training
from ppr.data.roles import Roles, read_weights, settle_task, usable_rows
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
    def fit(cls, column: pl.Series) -> "Classes":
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

    @classmethod
    def fit(cls, frame: pl.DataFrame, roles: Roles) -> "Encoder":
        """Learn from the rows that have a target and a weight above zero.

        `roles.excluded_rows` is not applied, because `frame` is often a fold: pass `frame[usable_rows(...)]`.
        """
        roles = settle_task(frame, replace(roles, excluded_rows=()))
        rows = usable_rows(frame, roles)

        def column(name: str) -> pl.Series:
            return frame[name] if len(rows) == frame.height else frame[name].gather(rows)

        def number(name: str) -> Number:
            require_numbers(frame[name])
            return Number.fit(column(name), roles.transforms.get(name))

        _check_targets(frame, roles)
        classify = roles.task == "classification"
        targets = [Classes.fit(column(name)) if classify else number(name) for name in roles.targets]
        predictors = [
            number(name) if roles.kind(frame[name]) == "number" else Category.fit(column(name))
            for name in roles.predictors
        ]
        encoder = cls(tuple(predictors), tuple(targets), roles.weight, roles.exposure)
        width = len(encoder.features)
        if width > MAX_FEATURES or len(rows) * width > MAX_CELLS:
            raise InputError(
                f"The predictors make {width:,} features on {len(rows):,} rows, and the limit is {MAX_FEATURES:,} "
                f"features and {MAX_CELLS:,} cells. Use fewer rows, columns or levels."
            )
        return encoder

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
        return tuple(name for t in self.targets for name in (t.levels if isinstance(t, Classes) else [t.label]))

    @property
    def classes(self) -> tuple[Label, ...]:
        """The class labels as the table holds them, in the order of `outputs`. Empty for regression."""
        return self.targets[0].values if isinstance(self.targets[0], Classes) else ()

    def x(self, frame: pl.DataFrame) -> Floats:
        """Rows by features, all finite."""
        require_columns([predictor.name for predictor in self.predictors], frame.columns)
        columns = [values for predictor in self.predictors for values in predictor.encode(frame[predictor.name])]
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
        require_columns([target.name for target in self.targets], frame.columns)
        y = np.column_stack([transforms.apply(t.raw(frame[t.name]), t.transform) for t in self._responses])
        return np.where(np.isfinite(y), y, np.nan)

    def labels(self, frame: pl.DataFrame) -> Ints:
        """Each row's position in `classes`; -1 where the class is missing or was not seen in training."""
        target = self.targets[0]
        require_columns([target.name], frame.columns)
        return positions(labels_like(frame[target.name], target.type), self.outputs)

    def weights(self, frame: pl.DataFrame) -> Floats:
        return read_weights(frame, self.weight)

    def exposures(self, frame: pl.DataFrame) -> Floats:
        """One for each row: all ones without an exposure column, and NaN where it has no usable value."""
        if self.exposure is None:
            return np.ones(frame.height)
        require_columns([self.exposure], frame.columns)
        values = as_numbers(frame[self.exposure])
        return np.where(np.isfinite(values) & (values >= 0), values, np.nan)

    def restore(self, y: Floats) -> Floats:
        """Rows by responses, back in the targets' own units."""
        if not any(target.transform for target in self._responses):
            return y
        columns = y.reshape(-1, len(self.targets)).T
        restored = [transforms.undo(v, t.transform) for v, t in zip(columns, self._responses, strict=True)]
        return np.column_stack(restored).reshape(y.shape)

    def status(self, frame: pl.DataFrame) -> pl.Series:
        """What is unusual about each row, joined by "; ". Empty text where nothing is."""
        require_columns([predictor.name for predictor in self.predictors], frame.columns)
        flags = [
            pl.DataFrame({"row": np.flatnonzero(rows)}).with_columns(text=pl.lit(text))
            for predictor in self.predictors
            for text, rows in predictor.flags(frame[predictor.name])
            if rows.any()
        ]
        status = pl.repeat("", frame.height, eager=True).alias("status")
        if not flags:
            return status
        joined = pl.concat(flags).group_by("row").agg(pl.col("text").str.join("; ")).sort("row")
        return status.scatter(joined["row"], joined["text"])

    def read_options(self, options: ReadOptions | None = None, training: ReadOptions | None = None) -> ReadOptions:
        """Options that read a new file as the training file was read, given that file's own options."""
        types = {variable.name: variable.type for variable in (*self.predictors, *self.targets)}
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
        return notes + [
            f"{count(len(p.pooled), 'rare level')} of {quote(p.name)} are pooled: {listing([*map(quote, p.pooled)])}."
            for p in categories
            if p.pooled
        ]

    @property
    def _responses(self) -> list[Number]:
        return [target for target in self.targets if isinstance(target, Number)]


def _check_targets(frame: pl.DataFrame, roles: Roles) -> None:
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
