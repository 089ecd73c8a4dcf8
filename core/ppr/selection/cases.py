"""Rows with their observed outcomes, ready to be split."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.data import Encoder, Roles, as_numbers, type_of
from ppr.data.formulas import formulas_for
from ppr.data.variables import labels_like, positions
from ppr.errors import InputError
from ppr.pipeline import encode, group_codes, prepare, row_times, select
from ppr.pipeline.copies import find_copies
from ppr.pipeline.counts import repeat_counted
from ppr.plugin import Problem

FEWEST_SUBJECTS = 20  # fewer settings of the predictors are more likely the treatments of an experiment
FINE = 0.7  # a fine measurement has nearly a value for each subject; the factors of a design have few


@dataclass(frozen=True, eq=False)
class Cases:
    """Nothing here is learned from the predictors: each fold encodes those for itself."""

    frame: pl.DataFrame
    roles: Roles
    rows: Ints  # positions in the user's table
    observed: np.ndarray  # each row's position in `names`, or rows by responses on the model's scale
    w: Floats
    groups: Ints | None
    names: tuple[str, ...]  # of the classes or responses
    exposure: Floats  # ones, if the roles name none
    time: Floats | None

    @classmethod
    def of(cls, frame: pl.DataFrame, roles: Roles) -> Cases:
        used, rows, roles = prepare(frame, roles)
        used, rows = _one_case_each(used, rows, roles)
        target = _target_encoder(used, roles)
        if len(target.classes) == 1:
            raise InputError(f"There is only one class to learn from, {target.outputs[0]!r}. Two or more are needed.")
        observed = target.labels(used) if target.classes else target.y(used)
        return cls._of(used, roles, rows, observed, target, _groups(used, roles), target.outputs)

    @classmethod
    def _of(
        cls,
        used: pl.DataFrame,
        roles: Roles,
        rows: Ints,
        observed: np.ndarray,
        target: Encoder,
        groups: Ints | None,
        names: tuple[str, ...],
    ) -> Cases:
        time = row_times(used, roles)
        return cls(used, roles, rows, observed, target.weights(used), groups, names, target.exposures(used), time)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.names if self.roles.task == "classification" else ()

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def time_type(self) -> str:
        return "number" if self.roles.time is None else type_of(self.frame[self.roles.time])

    def encode(self) -> tuple[Encoder, Problem]:
        return encode(self.frame, self.roles)

    def take(self, keep: Ints) -> Cases:
        by_row = {
            name: getattr(self, name) for name in ("frame", "rows", "observed", "w", "groups", "exposure", "time")
        }
        return replace(self, **{name: values[keep] for name, values in by_row.items() if values is not None})

    def test_cases(self, test: pl.DataFrame) -> Cases:
        """The rows of another table. It needs only what is scored, and may hold classes that these rows do not."""
        optional = {role: getattr(self.roles, role) for role in ("weight", "group", "count", "time")}
        known = [*test.columns, *self.roles.derived]
        present: dict[str, Any] = {role: name if name in known else None for role, name in optional.items()}
        roles = replace(self.roles, automatic=False, excluded_rows=(), **present)
        scored = {*roles.targets, *roles.predictors}
        kinds = {name: kind for name, kind in roles.kinds.items() if name in scored}
        transforms = {name: transform for name, transform in roles.transforms.items() if name in roles.targets}
        derived = {name: roles.derived[name] for name in formulas_for(roles.derived, roles.columns)}
        roles = replace(roles, derived=derived, kinds=kinds, transforms=transforms, orders={}, monotone={})
        try:
            used, rows = _one_case_each(*select(test, roles), roles)
        except InputError as error:
            raise InputError(f"In the test table: {error}") from error
        target = replace(_target_encoder(self.frame, self.roles), weight=roles.weight, count=roles.count)
        names = self.names
        if self.classes:
            labels = labels_like(used[roles.targets[0]], target.targets[0].type)
            names += tuple(sorted(set(labels.unique()) - set(names)))
        observed = positions(labels, names) if self.classes else target.y(used)
        if not np.isfinite(observed).all():
            raise InputError("In the test table, the target has values that are not numbers.")
        return self._of(used, roles, rows, observed, target, group_codes(used, roles), names)


def _one_case_each(used: pl.DataFrame, rows: Ints, roles: Roles) -> tuple[pl.DataFrame, Ints]:
    """A counted row is repeated, so that its cases are dealt into different folds, as separate rows would be."""
    if roles.count is None:
        return used, rows
    repeats = repeat_counted(used, roles)
    counts = as_numbers(used[roles.count])[repeats.rows] / repeats.copies
    return used[repeats.rows].with_columns(pl.Series(roles.count, counts)), rows[repeats.rows]


def _groups(used: pl.DataFrame, roles: Roles) -> Ints | None:
    """Without a group column, the copies of a row are a group: one held out while another trains would be a leak.

    Copies share their time, so forward folds keep them together anyway. Counted rows are separate cases.
    """
    if roles.group is not None or roles.time is not None or roles.count is not None:
        return group_codes(used, roles)
    if (subjects := _subjects(used[list(roles.predictors)])) is not None:
        return subjects
    if used[[*roles.targets, *roles.predictors]].hash_rows().n_unique() == used.height:
        return None
    copies = find_copies(encode(used, roles)[1])
    return None if copies is None else copies.together


def _subjects(predictors: pl.DataFrame) -> Ints | None:
    """Rows that share several fine measurements are of one subject, even if no column names it."""
    keys = predictors.hash_rows()
    distinct = keys.n_unique()
    if not FEWEST_SUBJECTS <= distinct <= len(keys) / 2:
        return None
    firsts = predictors.filter(keys.is_first_distinct())
    fine = sum(column.dtype.is_float() and column.n_unique() >= FINE * distinct for column in firsts)
    # Numbered in the order of the table, since hashes may change with the version of polars.
    _, first, which = np.unique(keys.to_numpy(), return_index=True, return_inverse=True)
    return first[which] if fine >= 2 else None


def _target_encoder(used: pl.DataFrame, roles: Roles) -> Encoder:
    return Encoder.fit(used, replace(roles, predictors=roles.predictors[:1], monotone={}))
