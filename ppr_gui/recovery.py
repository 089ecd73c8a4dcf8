"""A copy of unsaved work that survives a kill.

Each copy has its own folder and lock, so a second window never mistakes it for one that was left behind.
"""

import logging
import secrets
import shutil
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from ppr.folders import user_folder
from ppr.task import Task
from ppr_gui.dialogs import in_words
from ppr_gui.jobs import Jobs
from ppr_gui.state import Change, Session

log = logging.getLogger(__name__)

DELAY_MS = 1000
LONGEST_RETRY_MS = 300_000  # so that a full disk is mentioned only now and then
REST = 5  # after writing, wait this many times as long as it took, so that a huge table does not hog the disk
JOB = "recovery"
COPY, NAME = "project.ppr", "name.txt"


@dataclass(frozen=True)
class Leftover:
    """Unsaved work of a window that is no longer running."""

    folder: Path
    name: str
    written: float

    @property
    def file(self) -> Path:
        return self.folder / COPY

    @property
    def description(self) -> str:
        when = datetime.fromtimestamp(self.written)
        return f"Unsaved work on {self.name} was kept from {when.day} {when:%B at %H:%M}."

    def discard(self) -> None:
        if lock := _lock(self.folder):  # unless another window has recovered it meanwhile
            lock.unlock()
            shutil.rmtree(self.folder, ignore_errors=True)


def _lock(folder: Path) -> QLockFile | None:
    lock = QLockFile(str(folder / "lock"))
    lock.setStaleLockTime(0)  # stale only when its process is gone, however old it is
    return lock if lock.tryLock(0) else None


def leftovers() -> list[Leftover]:
    """The newest first."""
    found = []
    for name in user_folder("recovery").glob(f"*/{NAME}"):
        if lock := _lock(name.parent):
            lock.unlock()
            try:
                written = name.with_name(COPY).stat().st_mtime
                found.append(Leftover(name.parent, name.read_text("utf-8", "replace"), written))
            except FileNotFoundError:  # killed before the first copy was whole
                shutil.rmtree(name.parent, ignore_errors=True)
    return sorted(found, key=lambda leftover: -leftover.written)


class Recovery(QObject):
    def __init__(self, session: Session, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._jobs = session, jobs
        self._held: tuple[Path, QLockFile] | None = None
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._write)
        session.subscribe(Change.SAVED, self._follow)

    def adopt(self, leftover: Leftover) -> None:
        """Carry on in a recovered copy's folder, which therefore lasts until the work is saved or given up."""
        if lock := _lock(leftover.folder):
            self._held = leftover.folder, lock

    def clear(self) -> None:
        self._timer.stop()
        self._jobs.drop(JOB)
        if self._held:
            folder, lock = self._held
            self._held = None
            lock.unlock()
            shutil.rmtree(folder, ignore_errors=True)

    def _follow(self, changes: Change) -> None:
        if Change.DATA in changes:
            self._timer.setInterval(DELAY_MS)
        if Change.DATA in changes or not self._session.unsaved:
            self.clear()
        if self._session.unsaved and not self._timer.isActive():
            self._timer.start()

    def _write(self) -> None:
        if self._jobs.running(JOB):
            self._timer.start()
            return
        try:
            file, project = self._folder() / COPY, self._session.project
        except OSError as error:
            self._failed(error)
            return

        def write(task: Task) -> float:
            from ppr.store import save_project

            began = time.monotonic()
            save_project(project, file, task)
            return time.monotonic() - began

        def rest(seconds: float) -> None:
            self._timer.setInterval(max(DELAY_MS, round(1000 * REST * seconds)))

        self._jobs.start(JOB, write, rest, on_error=self._failed)

    def _folder(self) -> Path:
        if not self._held:
            folder = user_folder("recovery") / secrets.token_hex(8)
            folder.mkdir(0o700, parents=True)
            if not (lock := _lock(folder)):
                raise OSError(0, "The recovery folder cannot be locked")
            (folder / NAME).write_text(self._session.name, "utf-8", "replace")
            self._held = folder, lock
        return self._held[0]

    def _failed(self, error: BaseException) -> None:
        log.warning("No recovery copy: %s", error)
        self._jobs.noticed.emit(f"No recovery copy could be kept, so save your work. {in_words(error)}")
        # Try again, ever less often. On Windows a virus scanner may hold the last copy open for a moment.
        self._timer.start(min(2 * self._timer.interval(), LONGEST_RETRY_MS))
