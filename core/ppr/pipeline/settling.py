"""Settling the roles that the user left open, once, on the whole table."""

from dataclasses import dataclass

import polars as pl

from ppr.data import Roles, settle_task


@dataclass(frozen=True)
class Settled:
    roles: Roles
    notes: tuple[str, ...] = ()  # a sentence for each role that was recognised


def settle_roles(frame: pl.DataFrame, roles: Roles) -> Settled:
    """Fitting, validating and comparing all pass through here, so that they solve the same problem."""
    return Settled(settle_task(frame, roles))
