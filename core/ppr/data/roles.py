"""What each column is for, and which rows take part."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import numpy as np
import polars as pl

from ppr.arrays import Bools, Floats, Ints
from ppr.data.columns import as_labels, as_numbers, type_of
from ppr.data.formulas import add_derived, ingredients, source_columns
from ppr.data.read.numbers import stray_text
from ppr.data.table import QUANTITIES
from ppr.data.transforms import TRANSFORMS, Transform, check_domain
from ppr.data.wording import count, listing, name_rows, quote, require_columns
from ppr.errors import InputError

Kind = Literal["number", "category"]
TaskName = Literal["auto", "regression", "classification"]


@dataclass(frozen=True)
class Roles:
    """Columns that are named nowhere here are ignored."""

    targets: tuple[str, ...] = ()
    predictors: tuple[str, ...] = ()
    weight: str | None = None
    group: str | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)  # only where the column's own type is overruled
    transforms: Mapping[str, Transform] = field(default_factory=dict)
    excluded_rows: tuple[int, ...] = ()  # positions in the whole table, from 0
    task: TaskName = "auto"
    exposure: str | None = None  # what the target grows in proportion to, such as years insured
    count: str | None = None  # how many cases each row stands for
    time: str | None = None  # puts the rows in order, so that validation looks forward
    monotone: Mapping[str, int] = field(default_factory=dict)  # 1 or -1; of two classes, for the positive one
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # a category's levels, lowest first
    derived: Mapping[str, str] = field(default_factory=dict)  # a new column's formula
    automatic: bool = True  # a group, a time and a count may be recognised where none is named
    keep_strays: bool = False  # even a response such as -999 among ordinary ones takes part

    def __post_init__(self) -> None:
        for name in ("targets", "predictors", "excluded_rows"):
            value = getattr(self, name)
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        object.__setattr__(self, "orders", {name: tuple(levels) for name, levels in self.orders.items()})
        for name, sign in self.monotone.items():
            if sign not in (1, -1):
                raise InputError(f"The effect of {quote(name)} can be 1 (rising) or -1 (falling), not {quote(sign)}.")
        object.__setattr__(self, "monotone", {name: int(sign) for name, sign in self.monotone.items()})
        for what, values, allowed in (
            ("task", [self.task], get_args(TaskName)),
            ("kind of column", self.kinds.values(), get_args(Kind)),
            ("transform", self.transforms.values(), TRANSFORMS),
        ):
            if wrong := [value for value in values if value not in allowed]:
                raise InputError(f"{quote(wrong[0])} is not a {what}. Choose from: {', '.join(allowed)}.")

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that has a role."""
        others = (self.weight, self.group, self.exposure, self.count, self.time)
        return (*self.targets, *self.predictors, *(name for name in others if name is not None))

    def kind(self, column: pl.Series) -> Kind:
        return self.kinds.get(column.name, "number" if type_of(column) in QUANTITIES else "category")


def with_derived(frame: pl.DataFrame, derived: Mapping[str, str], wanted: Iterable[str] | None = None) -> pl.DataFrame:
    """The frame with its derived columns. One that the frame holds without its ingredients is taken as it is."""
    if not derived:
        return frame
    present = set(frame.columns)
    given = {name for name in derived if name in present and not present.issuperset(source_columns(derived, [name]))}
    return add_derived(frame, {name: formula for name, formula in derived.items() if name not in given}, wanted)


def check_roles(frame: pl.DataFrame, roles: Roles) -> None:
    if not roles.targets:
        raise InputError("Choose a target: the column to predict.")
    require_columns([*roles.columns, *roles.kinds, *roles.transforms, *roles.monotone, *roles.orders], frame.columns)
    if not roles.predictors:
        raise InputError("Choose at least one predictor.")
    # A group, a time or an exposure may also predict. Any other double role is a mistake, or for a target a leak.
    names = [*roles.targets, *roles.predictors, *(name for name in (roles.weight, roles.count) if name is not None)]
    names += [name for name in (roles.exposure, roles.time) if name in roles.targets]
    if len(set(names)) < len(names):
        twice = [quote(name) for name in dict.fromkeys(names) if names.count(name) > 1]
        raise InputError(f"A column can have only one role, but {listing(twice)} has two.")
    for name in filter(roles.predictors.__contains__, roles.derived):
        made_from = set(ingredients(roles.derived, name))
        if leaked := made_from & set(roles.targets):
            raise InputError(f"{quote(name)} is made from the target {quote(min(leaked))}, so it cannot predict it.")
        if name not in roles.monotone and (bound := made_from & set(roles.monotone)):
            raise InputError(
                f"{quote(name)} is made from {quote(min(bound))}, and could undo its rising or falling effect. "
                "Give it a direction too, or leave it out."
            )
    if idle := [name for name in roles.monotone if name not in roles.predictors]:
        raise InputError(f"{quote(idle[0])} is not a predictor, so it has no effect to keep rising or falling.")
    if roles.time is not None and type_of(frame[roles.time]) not in QUANTITIES:
        raise InputError(f"The time {quote(roles.time)} must hold dates or numbers. Set its type when importing it.")


def read_weights(frame: pl.DataFrame, name: str | None, what: str = "Weights") -> Floats:
    """Weights, counts or exposures, one for each row; zero where it is missing."""
    if name is None:
        return np.ones(frame.height)
    require_columns([name], frame.columns)
    weights = as_numbers(frame[name])
    wrong = (weights < 0) | np.isinf(weights)
    if type_of(frame[name]) == "text":
        wrong |= np.isnan(weights) & frame[name].is_not_null().to_numpy()
    if what == "Counts":
        wrong |= np.floor(weights) < weights
    if wrong.any():
        sort, where = "whole" if what == "Counts" else "finite", name_rows(np.flatnonzero(wrong))
        raise InputError(f"{what} must be {sort} numbers, zero or more, but {quote(name)} is not in {where}.")
    return np.nan_to_num(weights)


def _left_out(frame: pl.DataFrame, roles: Roles) -> dict[str, Bools]:
    """The rows that take no part, by reason."""
    check_roles(frame, roles)
    excluded = np.zeros(frame.height, bool)
    positions = np.array(roles.excluded_rows, dtype=np.int64)
    if len(outside := positions[(positions < 0) | (positions >= frame.height)]):
        raise InputError(f"Cannot exclude {name_rows(outside)}: the table has {count(frame.height, 'row')}.")
    excluded[positions] = True
    reasons = {"excluded by choice": excluded}
    for name in roles.targets:
        column = frame[name]
        numeric = roles.kind(column) == "number"
        gaps = ~np.isfinite(as_numbers(column)) if numeric else as_labels(column).is_null().to_numpy()
        reasons[f"no value of {quote(name)}"] = gaps
    for role, amount in (("weight", roles.weight), ("count", roles.count), ("exposure", roles.exposure)):
        if amount is not None:
            kept = frame[amount].clone().scatter(positions, None).to_frame()
            reasons[f"{role} zero or missing"] = (read_weights(kept, amount, f"{role.title()}s") == 0) & ~excluded
    return reasons


def usable_rows(frame: pl.DataFrame, roles: Roles) -> Ints:
    """Positions of the rows to learn from: not excluded, with a target, and of weight above zero.

    This is also where mistakes in the roles are found, while rows still have the numbers that the user sees.
    """
    frame = with_derived(frame, roles.derived)
    reasons = _left_out(frame, roles)
    usable = ~np.logical_or.reduce(list(reasons.values()))
    if not usable.any():
        causes = listing([reason for reason, rows in reasons.items() if rows.any()]) or "the table is empty"
        raise InputError(f"No row is left to learn from: {causes}.")
    for name, transform in roles.transforms.items():
        if name in roles.targets or name in roles.predictors:
            if roles.kind(frame[name]) != "number":
                raise InputError(f"Cannot take the {transform} of {quote(name)}: it is a category, not a number.")
            check_domain(np.where(usable, as_numbers(frame[name]), np.nan), transform, name)
    return np.flatnonzero(usable)


def row_notes(frame: pl.DataFrame, roles: Roles) -> list[str]:
    """A sentence for each reason that rows are left out, so that none is dropped unseen."""
    frame = with_derived(frame, roles.derived)
    found = {reason: np.flatnonzero(rows) for reason, rows in _left_out(frame, roles).items() if rows.any()}
    return [f"{count(len(rows), 'row')} left out, {reason}: {name_rows(rows)}." for reason, rows in found.items()]


def settle_task(frame: pl.DataFrame, roles: Roles) -> Roles:
    """Replace the task "auto". Do this once on the whole table, so that every fold solves the same task."""
    if roles.task != "auto":
        return roles
    frame = with_derived(frame, roles.derived)
    rows = usable_rows(frame, roles)
    target = frame[roles.targets[0]]
    if target.name not in roles.kinds and len(strays := stray_text(target)):
        raise InputError(
            f"The target {quote(target.name)} holds numbers, but also text in {name_rows(strays)}, such as "
            f"{quote(target[int(strays[0])])}. Make its type number to leave such rows out, or choose classification."
        )
    classes = roles.kind(target) == "category"
    quantity = len(roles.targets) > 1 or target.name in (*roles.kinds, *roles.transforms) or roles.exposure is not None
    if not (classes or quantity):
        values = as_numbers(target)[rows]
        low, high = values.min(), values.max()
        classes = bool(low < high and ((values == low) | (values == high)).all())
    return replace(roles, task="classification" if classes else "regression")
