"""A report's contents, before they are laid out."""

from collections.abc import Sequence
from dataclasses import dataclass

from ppr.figures import Block, Table


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    sections: Sequence[Section]


def numeric_columns(table: Table) -> list[bool]:
    """Which columns hold only numbers, and so are aligned to the right."""
    return [not any(isinstance(row[j], str) and row[j] for row in table.rows) for j in range(len(table.columns))]
