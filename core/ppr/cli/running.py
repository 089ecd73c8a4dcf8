"""A task with a progress bar on standard error, which Ctrl-C stops."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from ppr.cli.output import plain
from ppr.task import Task


@contextmanager
def running() -> Iterator[Task]:
    """The first Ctrl-C asks the job to stop and hand over what it has. A second ends it at once."""
    task = Task()

    def stop(*_: object) -> None:
        task.cancel()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    before = signal.signal(signal.SIGINT, stop)
    try:
        with _bar(task), redirect_stdout(sys.stderr):  # a plugin's prints must not spoil the result
            yield task
    finally:
        signal.signal(signal.SIGINT, before)


@contextmanager
def _bar(task: Task) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = BarColumn(24), TaskProgressColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        bar = progress.add_task("Starting", total=None)

        def show(fraction: float | None, text: str) -> None:
            progress.tasks[0].total = None if fraction is None else 1  # `update` cannot go back to unknown
            progress.update(bar, completed=min(fraction or 0, 0.999), description=plain(text))

        task.on_progress = show
        yield
