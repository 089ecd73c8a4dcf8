"""Settling the roles that the user left open, once, on the whole table."""

from dataclasses import dataclass, replace

import polars as pl

from ppr.data import Roles, settle_task, usable_rows, with_derived
from ppr.data.identifiers import find_group
from ppr.data.wording import quote
from ppr.pipeline.counts import is_count
from ppr.pipeline.dependence import find_time


@dataclass(frozen=True)
class Settled:
    roles: Roles
    notes: tuple[str, ...] = ()  # a sentence for each role that was recognised


def settle_roles(frame: pl.DataFrame, roles: Roles) -> Settled:
    """Fitting, validating and comparing all pass through here, so that they solve the same problem.

    A role that is named stays as it is, so settling twice changes nothing.
    """
    frame = with_derived(frame, roles.derived)
    roles = settle_task(frame, roles)
    if not roles.automatic:
        return Settled(roles)
    rows = usable_rows(frame, roles)
    usable = frame if len(rows) == frame.height else frame[rows]
    notes = []
    if roles.weight is not None and roles.count is None and is_count(usable, roles):
        notes.append(
            f"The weight {quote(roles.weight)} is taken as a count of cases: it holds whole numbers, and the table "
            "lists each outcome of each combination of predictors."
        )
        roles = replace(roles, weight=None, count=roles.weight)
    if roles.group is None and (group := find_group(usable, roles)):
        notes.append(group.sentence)
        roles = replace(roles, group=group.column)
    if roles.time is None and (time := find_time(usable, roles)):
        column, sentence = time
        notes.append(sentence)
        roles = replace(roles, time=column)
    return Settled(roles, tuple(notes))
