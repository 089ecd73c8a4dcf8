"""Reading a table, with a preview when the user has something to decide."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from ppr.errors import InputError
from ppr.task import Task
from ppr_gui.jobs import Jobs
from ppr_gui.startup import load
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


def import_table(parent: QWidget, jobs: Jobs, key: str, source: Source, then: Receiver, preview: bool = False) -> None:
    def read(task: Task) -> Reading:
        load("ppr_gui.views.preview")
        return read_source(source, task)

    def arrived(reading: Reading) -> None:
        from ppr_gui.views.preview import ImportPreview

        table = reading.table
        if table is None or table.warnings or len(reading.sheets) > 1 or preview or source.path is None:
            ImportPreview(parent, jobs, reading, then).open()
        else:
            then(table, source)

    jobs.start(key, read, arrived, title=f"Reading {source.name}")
