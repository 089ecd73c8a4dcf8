"""Edits of the columns' roles, each of which leaves the roles consistent."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from ppr.data import Roles, as_labels
from ppr.data.columns import level_order
from ppr.data.formulas import ingredients
from ppr.data.identifiers import find_group
from ppr.data.leaks import relatives_of_targets
from ppr.data.wording import listing, quote
from ppr.errors import InputError

ROLES = {
    "target": "Target",
    "predictor": "Predictor",
    "weight": "Weight",
    "count": "Count",
    "exposure": "Exposure",
    "group": "Group",
    "time": "Time",
    "predicting time": "Time, predictor",
    "ignored": "Ignored",
}
SINGLE = ("weight", "count", "exposure", "group", "time")  # fields of `Roles` that name one column
RECOGNISED = ("count", "group", "time")  # those that a fit may fill in by itself
TRANSFORM_NAMES = {None: "None", "log": "Log", "sqrt": "Square root"}


def role_by_column(roles: Roles) -> dict[str, str]:
    """Ignored columns are absent."""
    given = dict.fromkeys(roles.predictors, "predictor")
    given |= {name: role for role in SINGLE if (name := getattr(roles, role)) is not None}
    if roles.time is not None and roles.time in roles.predictors:
        given[roles.time] = "predicting time"
    return given | dict.fromkeys(roles.targets, "target")


def assign(roles: Roles, columns: Sequence[str], names: Collection[str], role: str) -> Roles:
    """Give `names` one of `ROLES`. A role that only one column can have is taken from the column that had it."""
    given = {"predictor", "time"} if role == "predicting time" else {role}
    named = set(names)

    def holders(of: str, before: Collection[str]) -> tuple[str, ...]:
        after = set(before) | named if of in given else set(before) - named
        return tuple(name for name in columns if name in after)

    single: dict[str, Any] = {each: None for each in SINGLE if getattr(roles, each) in named}
    single |= {each: name for each in given.intersection(SINGLE) for name in names}
    targets = holders("target", roles.targets)
    predictors = holders("predictor", roles.predictors)
    return replace(
        roles,
        targets=targets,
        predictors=predictors,
        # A direction is a claim about one target, and says nothing of another.
        monotone=_only(roles.monotone, predictors if targets == roles.targets else ()),
        task=roles.task if targets == roles.targets else "auto",
        **single,
    )


def overrule(roles: Roles, in_force: Roles, frame: pl.DataFrame, names: Collection[str], role: str) -> Roles:
    """As `assign`, where `in_force` also has the roles that were recognised.

    One of those that the user takes away must not be recognised again, so the rest become the user's own.
    """
    after = assign(in_force, frame.columns, names, role)
    taken_away = [each for each in RECOGNISED if getattr(in_force, each) is not None and getattr(after, each) is None]
    was_recognised = any(getattr(roles, each) is None for each in taken_away)
    if was_recognised or ("group" in taken_away and find_group(frame, after)):
        kept: dict[str, Any] = {each: getattr(in_force, each) for each in SINGLE}
        roles = replace(roles, automatic=False, predictors=in_force.predictors, **kept)
    return assign(roles, frame.columns, names, role)


def settles_to(roles: Roles, settled: Roles) -> bool:
    """Whether `settled` differs from `roles` only in what a fit fills in by itself."""
    if roles.task == "auto":
        roles = replace(roles, task=settled.task)
    if roles.automatic:
        if roles.count is None and roles.weight == settled.count:
            roles = replace(roles, weight=None)
        filled: dict[str, Any] = {each: getattr(settled, each) for each in RECOGNISED if getattr(roles, each) is None}
        roles = replace(roles, **filled)
    return roles == settled


def retarget(roles: Roles, columns: Sequence[str], target: str, set_aside: Collection[str]) -> Roles:
    """Make one column the only target. Former targets predict it, unless they are of no use for that."""
    former = [name for name in roles.targets if name != target]
    roles = assign(roles, columns, former, "ignored")
    roles = assign(roles, columns, [name for name in former if name not in set_aside], "predictor")
    roles = with_transform(assign(roles, columns, [target], "target"), former, None)
    return without_relatives(roles, columns)


def without_relatives(roles: Roles, columns: Sequence[str]) -> Roles:
    """Ignore the predictors that a target is derived from, or that are derived from one: they would give it away."""
    return assign(roles, columns, [name for name in relatives_of_targets(roles) if name in roles.predictors], "ignored")


def with_transform(roles: Roles, names: Collection[str], transform: Any) -> Roles:
    return replace(roles, transforms=_updated(roles.transforms, dict.fromkeys(names, transform)))


def with_direction(roles: Roles, names: Collection[str], sign: int | None) -> Roles:
    return replace(roles, monotone=_updated(roles.monotone, dict.fromkeys(names, sign)))


def with_kind(roles: Roles, frame: pl.DataFrame, names: Collection[str], kind: str) -> Roles:
    """Treat columns as numbers, or as categories in no order but the file's."""
    roles = replace(roles, orders=_updated(roles.orders, dict.fromkeys(names)))
    if kind == "category":
        roles = with_transform(roles, names, None)
        roles = with_direction(roles, [name for name in names if level_order(frame[name]) is None], None)
    kinds = {name: None if kind == Roles().kind(frame[name]) else kind for name in names}
    task = "auto" if set(names) & set(roles.targets) else roles.task
    return replace(roles, kinds=_updated(roles.kinds, kinds), task=task)


def with_order(roles: Roles, frame: pl.DataFrame, name: str, levels: Sequence[str]) -> Roles:
    """Treat a column as a category with these levels, lowest first."""
    category = with_kind(roles, frame, [name], "category")
    return replace(category, orders={**roles.orders, name: tuple(levels)}, monotone=roles.monotone)


def order_of(roles: Roles, column: pl.Series) -> tuple[str, ...] | None:
    """The user's order of a category's levels, or else the file's."""
    return roles.orders.get(column.name) or level_order(column)


def levels_of(roles: Roles, column: pl.Series) -> list[str]:
    """The levels that occur, in their order if they have one."""
    present = as_labels(column.drop_nulls().unique().sort()).drop_nulls().to_list()
    known = set(present)
    return list(dict.fromkeys([*(level for level in order_of(roles, column) or () if level in known), *present]))


def with_formula(roles: Roles, columns: Sequence[str], name: str, formula: str) -> Roles:
    """Add a derived column, as a predictor unless that would give a target away, or change its formula."""
    changed = replace(roles, derived={**roles.derived, name: formula})
    if name not in roles.derived:
        columns = [*columns, name]
        changed = assign(changed, columns, [name], "predictor")
    newly_tied = relatives_of_targets(changed).keys() - relatives_of_targets(roles).keys()
    return assign(changed, columns, newly_tied.intersection(changed.predictors), "ignored")


def without_formula(roles: Roles, columns: Sequence[str], name: str) -> Roles:
    if users := [quote(other) for other in roles.derived if name in ingredients(roles.derived, other)]:
        raise InputError(f"{quote(name)} is used in the formula of {listing(users)}. Change or remove that first.")
    roles = assign(roles, columns, [name], "ignored")
    gone = {name: None}
    return replace(
        roles,
        derived=_updated(roles.derived, gone),
        kinds=_updated(roles.kinds, gone),
        transforms=_updated(roles.transforms, gone),
        orders=_updated(roles.orders, gone),
    )


def name_of_edit(before: Roles, after: Roles) -> str:
    """For the Edit menu, after "Undo"."""
    if before.derived != after.derived:
        return "change of derived columns"
    if before.targets != after.targets:
        return "change of target"
    if replace(before, excluded_rows=after.excluded_rows) == after:
        return "excluding rows" if len(after.excluded_rows) > len(before.excluded_rows) else "including rows"
    return "change of roles"


def _updated(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in {**old, **new}.items() if value is not None}


def _only(values: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in names}
