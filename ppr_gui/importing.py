"""Reading a table, with a preview when the user has something to decide."""

from PySide6.QtWidgets import QWidget

from ppr.task import Task
from ppr_gui.jobs import Jobs
from ppr_gui.startup import load
from ppr_gui.state.reading import Reading, Receiver, read_source
from ppr_gui.state.sources import Source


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
