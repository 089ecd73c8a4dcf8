"""A first choice of roles, with the reason for every column that is set aside."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from ppr.data.columns import as_labels, as_numbers, type_of
from ppr.data.leaks import find_leaks
from ppr.data.read.numbers import stray_text
from ppr.data.roles import Roles
from ppr.data.wording import quote, require_columns

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|index|idx|row|obs|nr|no|number|serial|case|record)\.?$|^(id[\W_]|#$|row_?(id|num)))"
    r"|[a-z](Id|ID|No|Nr|Number)$"
)
_SURE_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid)$|^id[\W_])|[a-z](Id|ID)$")


@dataclass(frozen=True)
class Suggestion:
    roles: Roles
    set_aside: Mapping[str, str]  # column: why it is not a predictor
    leaks: Mapping[str, str]  # predictor: a sentence on how it gives the target away

    @property
    def notes(self) -> list[str]:
        return [*(f"{quote(name)} is set aside: {why}." for name, why in self.set_aside.items()), *self.leaks.values()]

    def notes_for(self, roles: Roles) -> list[str]:
        """Those of the notes that still hold once the user has chosen these roles."""
        set_aside = {name: why for name, why in self.set_aside.items() if name not in roles.columns}
        leaks = {name: sentence for name, sentence in self.leaks.items() if name in roles.predictors}
        return Suggestion(roles, set_aside, leaks).notes


def suggest_roles(frame: pl.DataFrame, targets: str | Sequence[str] = ()) -> Suggestion:
    """Every column of use predicts the targets. With none given, the last column of use is the target."""
    targets = (targets,) if isinstance(targets, str) else tuple(targets)
    require_columns(targets, frame.columns)
    reasons = {column.name: why for column in frame if column.name not in targets and (why := _unusable(column))}
    useful = [name for name in frame.columns if name not in reasons and name not in targets]
    if not targets and useful:
        targets = (useful.pop(),)
    roles = Roles(targets, tuple(useful))
    return Suggestion(roles, reasons, find_leaks(frame, roles))


def _unusable(column: pl.Series) -> str | None:
    if type_of(column) in ("text", "boolean"):
        labels = as_labels(column).drop_nulls()
        present, distinct = len(labels), labels.n_unique()
        constant = distinct == 1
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
    if type_of(column) == "text":
        if len(stray_text(column)):
            return "it holds numbers mixed with text; make its type number to use it"
        if (present >= 5 and distinct == present) or (present >= 20 and distinct > 0.9 * present):
            return "it looks like an identifier, as nearly every row has its own value"
    elif type_of(column) == "number" and present >= 5 and (values == np.round(values)).all():
        if _ID_NAME.search(column.name):
            distinct = len(np.unique(values))
            if distinct == present or (_SURE_ID_NAME.search(column.name) and distinct > 20):
                return "it looks like an identifier, by its name and its values"
        if present >= 20 and values[0] in (0, 1) and (np.diff(values) == 1).all():
            return "it looks like an identifier, as it only numbers the rows"
    return None
