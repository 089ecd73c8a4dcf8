"""How the analysis tabs run their jobs."""

import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer

from ppr.task import Task
from ppr_gui.jobs import Jobs
from ppr_gui.state import Session

PATIENCE = 5.0  # seconds that a running job may hold up a newer one


def result_job(session: Session, field: str) -> str:
    """The key of the job that fills the selected model's "validation" or "tuning"."""
    return f"{field} {session.entry_key}"


class Latest(QObject):
    """Runs one quiet job at a time. Of those asked for meanwhile, only the newest follows it.

    Replacing the running job at every move would show nothing until the slider rests.
    """

    def __init__(self, jobs: Jobs, on_error: Callable[[BaseException], object], parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._on_error, self._key = jobs, on_error, f"latest {id(self)}"
        self._waiting: tuple[Callable[[Task], Any], Callable[[Any], object]] | None = None
        self._began = 0.0
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._start)

    @property
    def busy(self) -> bool:
        return self._waiting is not None or self._jobs.running(self._key)

    def ask[T](self, function: Callable[[Task], T], on_result: Callable[[T], object]) -> None:
        self._waiting = function, on_result
        if self._jobs.running(self._key):
            self._timer.start(int(1000 * max(self._began + PATIENCE - time.monotonic(), 0)))
        else:
            self._start()

    def cancel(self) -> None:
        """Forget all that was asked for: it was about another model, or other data."""
        self._waiting = None
        self._jobs.drop(self._key)

    def _start(self) -> None:
        waiting, self._waiting = self._waiting, None
        if waiting:
            function, on_result = waiting

            def done(result: Any) -> None:
                on_result(result)
                self._start()

            self._began = time.monotonic()
            self._jobs.start(self._key, function, done, on_error=self._failed)

    def _failed(self, error: BaseException) -> None:
        self._on_error(error)
        self._start()
