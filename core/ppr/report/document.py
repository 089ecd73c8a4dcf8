"""A report's contents, before they are laid out."""

from collections.abc import Sequence
from dataclasses import dataclass

from ppr.figures import Block, Cell, Table

BULLET = "\N{BULLET} "  # a line of text that starts with this is an item of a list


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
    return [all(_is_number(row[j]) for row in table.rows) for j in range(len(table.columns))]


def _is_number(cell: Cell) -> bool:
    return not isinstance(cell, str) or not cell.removesuffix(" points").strip("0123456789.,+-%\N{MULTIPLICATION SIGN}")
