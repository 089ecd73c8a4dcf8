"""One attempt at reading a table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ppr.errors import InputError
from ppr.task import Task
from ppr_gui.state.sources import Source

if TYPE_CHECKING:
    from ppr.data import Table

Receiver = Callable[["Table", Source], object]


@dataclass(frozen=True)
class Reading:
    """A table, or the problem that other options might solve."""

    source: Source
    sheets: list[str]
    table: Table | None
    problem: str = ""


def read_source(source: Source, task: Task) -> Reading:
    sheets = source.sheets()
    try:
        return Reading(source, sheets, source.read(task))
    except InputError as error:
        if source.path and not source.path.is_file():
            raise
        return Reading(source, sheets, None, str(error))
