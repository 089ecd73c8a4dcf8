"""Edits of the columns' roles, each of which leaves the roles consistent."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from ppr.data import Roles

ROLES = {"target": "Target", "predictor": "Predictor", "weight": "Weight", "group": "Group", "ignored": "Ignored"}
TRANSFORM_NAMES = {None: "None", "log": "Log", "sqrt": "Square root"}


def role_by_column(roles: Roles) -> dict[str, str]:
    """Ignored columns are absent."""
    single = {name: role for role, name in (("weight", roles.weight), ("group", roles.group)) if name is not None}
    return dict.fromkeys(roles.predictors, "predictor") | single | dict.fromkeys(roles.targets, "target")


def assign(roles: Roles, columns: Sequence[str], names: Collection[str], role: str) -> Roles:
    """Give `names` one of `ROLES`. A new weight or group column leaves the former one ignored."""
    given = {name: old for name, old in role_by_column(roles).items() if old != role or role not in ("weight", "group")}
    given |= dict.fromkeys(names, role)
    having = {each: tuple(name for name in columns if given.get(name) == each) for each in ROLES}
    return replace(
        roles,
        targets=having["target"],
        predictors=having["predictor"],
        weight=next(iter(having["weight"]), None),
        group=next(iter(having["group"]), None),
        task=roles.task if having["target"] == roles.targets else "auto",
    )


def retarget(roles: Roles, columns: Sequence[str], target: str, set_aside: Collection[str]) -> Roles:
    """Make one column the only target. Former targets predict it, unless they are of no use for that."""
    former = [name for name in roles.targets if name != target]
    roles = assign(roles, columns, former, "ignored")
    roles = assign(roles, columns, [name for name in former if name not in set_aside], "predictor")
    return with_transform(assign(roles, columns, [target], "target"), former, None)


def with_transform(roles: Roles, names: Collection[str], transform: Any) -> Roles:
    return replace(roles, transforms=_updated(roles.transforms, dict.fromkeys(names, transform)))


def with_kind(roles: Roles, frame: pl.DataFrame, names: Collection[str], kind: str) -> Roles:
    """Treat columns as numbers or as categories."""
    if kind == "category":
        roles = with_transform(roles, names, None)
    kinds = {name: None if kind == Roles().kind(frame[name]) else kind for name in names}
    task = "auto" if set(names) & set(roles.targets) else roles.task
    return replace(roles, kinds=_updated(roles.kinds, kinds), task=task)


def _updated(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in {**old, **new}.items() if value is not None}
