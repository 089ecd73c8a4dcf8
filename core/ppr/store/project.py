"""What a project file holds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ppr.data import Table

if TYPE_CHECKING:
    from ppr.pipeline import Recipe, Trained
    from ppr.selection import Comparison, Plan, Tuning, Validation


@dataclass(frozen=True, eq=False)
class Entry:
    """A named model, with what is known of how well it predicts."""

    name: str
    trained: Trained
    validation: Validation | None = None
    tuning: Tuning | None = None


@dataclass(frozen=True, eq=False)
class Project:
    """A table, the settings being edited, and every result so far."""

    table: Table
    recipe: Recipe
    plan: Plan
    entries: tuple[Entry, ...] = ()
    comparison: Comparison | None = None
    selected: int | None = None  # a position in `entries`

    @property
    def entry(self) -> Entry | None:
        return None if self.selected is None else self.entries[self.selected]
