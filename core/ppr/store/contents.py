"""The part of a project file that says what else it holds."""

from dataclasses import dataclass

from ppr.data import ReadOptions


@dataclass(frozen=True)
class Contents:
    table_name: str
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    read_options: ReadOptions
    entries: tuple[str, ...]  # their names
    selected: int | None
    command: str = ""  # the command that wrote the file, which may then replace it; empty if a person saved it

    def __post_init__(self) -> None:
        if self.selected is not None and not 0 <= self.selected < len(self.entries):
            raise ValueError("the selected model does not exist")
