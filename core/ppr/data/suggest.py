"""A first choice of roles, with the reason for every column that is not simply a predictor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from ppr.data.columns import as_labels, as_numbers, type_of
from ppr.data.formulas import add_derived
from ppr.data.identifiers import Finding, find_codes, find_group, is_postcode, why_identifier
from ppr.data.leaks import find_leaks, relatives_of_targets
from ppr.data.read.numbers import stray_text
from ppr.data.roles import Roles
from ppr.data.wording import quote, require_columns


@dataclass(frozen=True)
class Suggestion:
    roles: Roles
    set_aside: Mapping[str, str]  # column: why it is not a predictor
    leaks: Mapping[str, str]  # predictor: a sentence on how it gives the target away
    codes: Mapping[str, str] = field(default_factory=dict)  # numeric predictor: a sentence on why it is a category
    group: Finding | None = None

    @property
    def notes(self) -> list[str]:
        return self.notes_for(self.roles)

    def notes_for(self, roles: Roles) -> list[str]:
        """Those of the notes that still hold once the user has chosen these roles."""
        used = set(roles.columns)
        notes = [f"{quote(name)} is set aside: {why}." for name, why in self.set_aside.items() if name not in used]
        leaks = [note for name, note in self.leaks.items() if name in roles.predictors]
        return [*notes, *self.recognised_for(roles), *leaks]

    def recognised_for(self, roles: Roles) -> list[str]:
        """The notes on the group and the codes, as far as these roles follow the suggestion."""
        group = [self.group.sentence] if self.group and roles.group == self.group.column else []
        categories = {name for name in roles.predictors if roles.kinds.get(name) == "category"}
        return group + [note for name, note in self.codes.items() if name in categories]


def suggest_roles(
    frame: pl.DataFrame, targets: str | Sequence[str] = (), derived: Mapping[str, str] | None = None
) -> Suggestion:
    """Every column of use predicts the targets. With none given, the target is the last that could be one."""
    targets = (targets,) if isinstance(targets, str) else tuple(targets)
    derived = dict(derived or {})
    frame = add_derived(frame, derived)
    require_columns(targets, frame.columns)
    reasons = {column.name: why for column in frame if column.name not in targets and (why := _unusable(column))}
    useful = [name for name in frame.columns if name not in reasons and name not in targets]
    if not targets and useful:
        likely = [name for name in useful if name not in derived and _could_be_target(frame, name)]
        targets = ((likely or useful)[-1],)
    reasons |= relatives_of_targets(Roles(targets, derived=derived))
    predictors = tuple(name for name in useful if name not in reasons and name not in targets)
    roles = Roles(targets, predictors, derived=derived)
    codes = find_codes(frame, roles)
    group = find_group(frame, roles)
    roles = replace(roles, kinds=dict.fromkeys(codes, "category"), group=group.column if group else None)
    return Suggestion(roles, reasons, find_leaks(frame, roles), codes, group)


def _could_be_target(frame: pl.DataFrame, name: str) -> bool:
    """A date, a time of day or a postcode says when or where a row was recorded, not what came of it."""
    return type_of(frame[name]) not in ("date", "time") and not is_postcode(name)


def _unusable(column: pl.Series) -> str | None:
    if type_of(column) in ("text", "boolean"):
        labels = as_labels(column).drop_nulls()
        present = len(labels)
        constant = labels.n_unique() == 1
    else:
        values = as_numbers(column)
        values = values[np.isfinite(values)]
        present = len(values)
        constant = present > 0 and values.min() == values.max()
    if not present:
        return "it is empty"
    if constant:
        # A mark that is either there or blank, such as "x", does tell rows apart.
        return None if present < len(column) and type_of(column) == "text" else "it is constant"
    if type_of(column) == "text" and len(stray_text(column)):
        return "it holds numbers mixed with text; make its type number to use it"
    return why_identifier(column)
