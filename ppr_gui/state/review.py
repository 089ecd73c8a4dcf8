"""What the chosen roles amount to, worked out before anything is fitted."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from ppr.arrays import Floats
from ppr.data import Classes, Roles, as_labels, find_leaks, row_notes, settle_task, suggest_roles, usable_rows
from ppr.data.roles import read_weights
from ppr.errors import InputError
from ppr.task import Task


@dataclass(frozen=True, eq=False)
class Review:
    roles: Roles
    set_aside: Mapping[str, str]  # column: why it is of no use as a predictor
    problem: str = ""  # why no model can be fitted
    task: str = "regression"
    n_rows: int = 0
    classes: tuple[str, ...] = ()
    shares: Floats = field(default_factory=lambda: np.zeros(0))
    leaks: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()  # on the rows that are left out


def review_roles(frame: pl.DataFrame, roles: Roles, earlier: Review | None, task: Task) -> Review:
    """`earlier`, a review of the same table, saves looking at every column again."""
    review = Review(roles, earlier.set_aside if earlier else suggest_roles(frame).set_aside)
    try:
        task.check()
        rows, settled = usable_rows(frame, roles), settle_task(frame, roles)
        review = replace(review, task=settled.task, n_rows=len(rows), notes=tuple(row_notes(frame, roles)))
        task.check()
        review = replace(review, leaks=find_leaks(frame, settled))
        if settled.task == "regression":
            return review
        target = frame[roles.targets[0]].gather(rows)
        classes = Classes.fit(target).levels
        codes = as_labels(target).cast(pl.Enum(classes)).to_physical().to_numpy()
        weights = np.bincount(codes, read_weights(frame.select(roles.weight or target.name)[rows], roles.weight))
        return replace(review, classes=classes, shares=weights / weights.sum())
    except InputError as error:
        task.check()
        return replace(review, problem=str(error))
