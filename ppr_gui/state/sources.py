"""Where a table comes from, and the project that a new table starts."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ppr.task import Task

if TYPE_CHECKING:
    from ppr.data import ReadOptions, Roles, Table
    from ppr.store import Project


@dataclass(frozen=True)
class Source:
    origin: Path | str  # a file, or pasted text
    options: ReadOptions | None = None  # the user's overrides

    @property
    def path(self) -> Path | None:
        return self.origin if isinstance(self.origin, Path) else None

    @property
    def name(self) -> str:
        return self.path.name if self.path else "the pasted table"

    def sheets(self) -> list[str]:
        from ppr.data import sheet_names

        return sheet_names(self.path) if self.path else []

    def read(self, task: Task) -> Table:
        from ppr.data import load_table, parse_text

        if isinstance(self.origin, Path):
            return load_table(self.origin, self.options, task)
        return parse_text(self.origin, self.options, task)


def without_suffix(name: str) -> str:
    """A table's name without the ending of its file."""
    return re.sub(r"\.[A-Za-z][A-Za-z0-9]{1,7}$", "", name) or name


def new_project(table: Table, roles: Roles | None = None) -> Project:
    """Keeps `roles` where the table has their columns, but not their rows, whose numbers may have moved."""
    from ppr.data import suggest_roles
    from ppr.pipeline import Recipe
    from ppr.selection import Plan
    from ppr.store import Project

    if roles is None or not _suit(roles, table):
        roles = suggest_roles(table.frame).roles
    return Project(table, Recipe(replace(roles, excluded_rows=())), Plan())


def _suit(roles: Roles, table: Table) -> bool:
    from ppr.data.formulas import source_columns

    named = [*roles.columns, *roles.kinds, *roles.transforms, *roles.orders, *roles.derived]
    present = set(table.frame.columns)
    return present.issuperset(source_columns(roles.derived, named)) and present.isdisjoint(roles.derived)
