"""What the chosen roles amount to, worked out before anything is fitted."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.data import Classes, Roles, Suggestion, as_labels, find_leaks, row_notes, suggest_roles, usable_rows
from ppr.data.leaks import relatives_of_targets
from ppr.data.roles import read_weights
from ppr.errors import InputError
from ppr.pipeline import settle_roles
from ppr.task import Task


@dataclass(frozen=True, eq=False)
class Review:
    roles: Roles
    settled: Roles  # with the task, and any group, time or count that was recognised
    suggestion: Suggestion  # for the table as it was read
    problem: str = ""  # why no model can be fitted
    task: str = "regression"
    n_rows: int = 0
    classes: tuple[str, ...] = ()
    shares: Floats = field(default_factory=lambda: np.zeros(0))
    leaks: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()  # on the rows that are left out
    recognised: tuple[str, ...] = ()  # on the roles and types that the user did not choose

    @property
    def set_aside(self) -> Mapping[str, str]:
        """Column: why it is of no use as a predictor."""
        return self.suggestion.set_aside

    @property
    def relatives(self) -> Mapping[str, str]:
        """Column: how a formula ties it to the target."""
        return {} if self.problem else relatives_of_targets(self.roles)


def review_roles(frame: pl.DataFrame, roles: Roles, earlier: Review | None, task: Task) -> Review:
    """`earlier`, a review of the same table, saves looking at every column again."""
    suggestion = earlier.suggestion if earlier else suggest_roles(frame.drop(*roles.derived, strict=False))
    review = Review(roles, settled=roles, suggestion=suggestion)
    try:
        task.check()
        rows = usable_rows(frame, roles)
        found = settle_roles(frame, roles)
        settled = found.roles
        review = replace(
            review,
            settled=settled,
            task=settled.task,
            n_rows=len(rows),
            notes=tuple(row_notes(frame, roles)),
            recognised=(*found.notes, *suggestion.recognised_for(roles)),
        )
        task.check()
        review = replace(review, leaks=find_leaks(frame, settled))
        if settled.task == "regression":
            return review
        classes, shares = _classes(frame, settled, rows)
        return replace(review, classes=classes, shares=shares)
    except InputError as error:
        task.check()
        return replace(review, problem=str(error))


def _classes(frame: pl.DataFrame, roles: Roles, rows: Ints) -> tuple[tuple[str, ...], Floats]:
    """The target's classes, and the share of the cases in each."""
    target = frame[roles.targets[0]].gather(rows)
    classes = Classes.fit(target).levels
    codes = as_labels(target).cast(pl.Enum(classes)).to_physical().to_numpy()
    weights = np.ones(len(rows))
    for name in (roles.weight, roles.count):
        if name is not None:
            weights *= read_weights(frame[name].gather(rows).to_frame(), name)
    totals = np.bincount(codes, weights)
    return classes, totals / totals.sum()
