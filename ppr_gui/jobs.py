"""Slow work off the interface thread, with progress, partial results and Stop."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from ppr.errors import Cancelled
from ppr.first_import import import_polars_safely
from ppr.task import Task
from ppr_gui.state import Change, Session

log = logging.getLogger(__name__)

TICK_MS = 16
PATIENCE = 5.0  # seconds that a stopped job gets to hand back what it has; a stuck plugin never will


@dataclass(eq=False)
class Job:
    """One call on its own thread. The thread only writes here; the interface thread reads on a timer."""

    key: str
    title: str
    on_result: Callable[[Any], object] | None
    on_partial: Callable[[Any], object] | None
    on_error: Callable[[BaseException], object] | None
    on_end: Callable[[], object] | None
    lasting: bool
    stoppable: bool
    task: Task = field(default_factory=Task)
    progress: tuple[float | None, str] = (None, "")
    newest: deque[Any] = field(default_factory=lambda: deque(maxlen=1))
    has_shown: bool = False  # whether a partial result has been delivered
    outcome: tuple[Any, BaseException | None] | None = None
    deadline: float = float("inf")

    @property
    def level(self) -> int:
        """Quiet jobs are too many to log."""
        return logging.INFO if self.title else logging.DEBUG

    def run(self, function: Callable[[Task], Any]) -> None:
        self.task.on_progress = lambda fraction, text: setattr(self, "progress", (fraction, text))
        self.task.on_partial = self.newest.append
        try:
            import_polars_safely()
            self.outcome = function(self.task), None
        except BaseException as error:  # a plugin may even call sys.exit
            self.outcome = None, error
        finally:
            self.task.on_progress = None


class Jobs(QObject):
    """Every callback runs on the interface thread and, unless its job is lasting, never after other data has opened."""

    changed = Signal()  # a job started, was asked to stop, or ended
    progressed = Signal()
    noticed = Signal(str)  # a line for the status bar
    written = Signal(object)  # the path of a file that the user may want to open
    failed = Signal(str, object)  # the title and error of a job that has no `on_error`

    def __init__(self, session: Session, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._session = session
        self.way_clear = threading.Event()  # set except during a step of the warm-up
        self.way_clear.set()
        self._jobs: dict[str, Job] = {}
        self._timer = QTimer(self, interval=TICK_MS)
        self._timer.timeout.connect(self._deliver)
        session.subscribe(Change.DATA, self._drop_stale)

    def start[T](
        self,
        key: str,
        function: Callable[[Task], T],
        on_result: Callable[[T], object] | None = None,
        *,
        title: str = "",
        on_partial: Callable[[Any], object] | None = None,
        on_error: Callable[[BaseException], object] | None = None,
        on_end: Callable[[], object] | None = None,
        lasting: bool = False,
        stoppable: bool = True,
    ) -> None:
        """Run `function(task)`, dropping any job with the same `key`.

        A job with a `title` shows in the status bar and, if `stoppable`, answers to Stop. `on_partial` gets only the
        newest partial result. `on_end` comes last, however the job ended. A `lasting` job outlives a change of data.
        """
        self.drop(key)
        job = self._jobs[key] = Job(
            key, title, on_result, on_partial, on_error, on_end, lasting, stoppable and bool(title)
        )
        if job.stoppable and self._session.is_open:
            function = partial(self._in_turn, function)
        # A daemon, so that a stuck plugin cannot keep the program alive.
        threading.Thread(target=job.run, args=(function,), name=f"job {key}", daemon=True).start()
        log.log(job.level, "Job started: %s", key)
        if not self._timer.isActive():
            self._timer.start()
        self.changed.emit()

    def _in_turn[T](self, function: Callable[[Task], T], task: Task) -> T:
        while not self.way_clear.wait(0.02):
            task.check()
        return function(task)

    def give_way(self, task: Task) -> None:
        """For the warm-up's thread: wait until the project's jobs are done, then hold new ones back for one step.

        Side by side they would share the processor, and might import the same large library at once.
        """
        self.way_clear.clear()
        while self._session.is_open and any(job.stoppable or not job.lasting for job in list(self._jobs.values())):
            self.way_clear.set()
            time.sleep(0.05)
            task.check()
            self.way_clear.clear()

    def write(self, path: Path, function: Callable[[Task], object]) -> None:
        """Run a job that writes `path`, and say when the file is there."""
        self.start(
            f"write {path}", function, lambda _: self.written.emit(path), title=f"Writing {path.name}", lasting=True
        )

    def running(self, key: str | None = None) -> bool:
        return key in self._jobs if key else bool(self._jobs)

    @property
    def shown(self) -> list[Job]:
        """The jobs that have a title, oldest first."""
        return [job for job in self._jobs.values() if job.title]

    @property
    def stoppable(self) -> bool:
        return any(job.stoppable and not job.task.cancelled for job in self._jobs.values())

    def stop(self, key: str | None = None) -> None:
        """Ask one job, or all that Stop applies to, to finish early. What they return is still delivered."""
        for job in [job for job in self._jobs.values() if job.key == key or (key is None and job.stoppable)]:
            if job.on_partial and not (job.has_shown or job.newest or job.outcome):  # nothing yet to wait for
                self.drop(job.key)
                self._say_stopped(job)
            else:
                job.task.cancel()
                job.deadline = min(job.deadline, time.monotonic() + PATIENCE)
        self.changed.emit()

    def drop(self, key: str) -> None:
        """Stop a job and ignore whatever it returns."""
        if job := self._jobs.pop(key, None):
            job.task.cancel()
            self._end(job)

    def drop_all(self) -> None:
        for key in list(self._jobs):
            self.drop(key)

    def _drop_stale(self, _: Change) -> None:
        for key in [key for key, job in self._jobs.items() if not job.lasting]:
            self.drop(key)

    def _deliver(self) -> None:
        for job in list(self._jobs.values()):
            outcome = job.outcome  # read first, so that the last partial result is never overtaken
            if self._is_current(job) and job.newest and job.on_partial:
                job.has_shown = True
                job.on_partial(job.newest.pop())
            if not self._is_current(job):
                continue
            if outcome:
                self._finish(job, *outcome)
            elif time.monotonic() > job.deadline:
                log.warning("Job left behind, as it did not answer Stop: %s", job.key)
                self.noticed.emit(f"{job.title or 'A job'} did not answer Stop, and was left behind.")
                self.drop(job.key)
        if not self._jobs:
            self._timer.stop()
        self.progressed.emit()

    def _is_current(self, job: Job) -> bool:
        return self._jobs.get(job.key) is job

    def _finish(self, job: Job, result: Any, error: BaseException | None) -> None:
        del self._jobs[job.key]
        job.outcome = None  # an error's traceback holds the job, and with it the job's arrays
        try:
            if error is None:
                log.log(job.level, "Job done: %s", job.key)
                if job.on_result:
                    job.on_result(result)
            elif isinstance(error, Cancelled):
                self._say_stopped(job)
            else:
                log.error("Job failed: %s", job.key, exc_info=error)
                if job.on_error:
                    job.on_error(error)
                else:
                    self.failed.emit(job.title, error)
        finally:
            self._end(job)

    def _say_stopped(self, job: Job) -> None:
        if job.title:
            self.noticed.emit(f"{job.title} was stopped.")

    def _end(self, job: Job) -> None:
        if job.on_end:
            job.on_end()
        self.changed.emit()
