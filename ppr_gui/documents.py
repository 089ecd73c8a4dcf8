"""Opening and saving. Whatever fails or is cancelled, the open project stays as it was."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ppr.task import Task
from ppr_gui import dialogs, startup
from ppr_gui.importing import import_table
from ppr_gui.jobs import Jobs
from ppr_gui.preferences import recent_files, remember, set_recent_files
from ppr_gui.recovery import Leftover, Recovery, leftovers
from ppr_gui.state import Session
from ppr_gui.state.sources import Source, new_project
from ppr_gui.widgets import as_typed

if TYPE_CHECKING:
    from ppr.data import Roles, Table
    from ppr.store import Project

OPEN, SAVE = "open", "save"
PROJECT_SUFFIX = ".ppr"
Stamp = tuple[int, int] | None


def _stamp(path: Path) -> Stamp:
    """What changes when another program writes the file."""
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None


class Documents(QObject):
    recent_changed = Signal()

    def __init__(self, session: Session, jobs: Jobs, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._jobs, self._window = session, jobs, window
        self.recovery = Recovery(session, jobs, self)
        self._stamp: Stamp = None
        self._writing = threading.Lock()

    def choose(self) -> None:
        kinds = {
            "Tables and projects": (PROJECT_SUFFIX, *startup.load("ppr.data").SUFFIXES),
            "Projects": (PROJECT_SUFFIX,),
        }
        if path := dialogs.ask_open(self._window, "Open", kinds):
            self.open(path)

    def open(self, path: Path) -> None:
        path = path.absolute()
        if path.suffix.lower() == PROJECT_SUFFIX:
            self._load(path, lambda project, stamp: self._adopt_saved(project, path, stamp))
        else:
            self.open_table(Source(path))

    def open_at_launch(self, path: Path) -> None:
        """Someone who reopens a file after a crash would pass by the start page's offer to recover."""
        if leftover := next((each for each in leftovers() if each.name == path.stem), None):
            answers = {
                as_typed(f"Open {path.name}"): partial(self.open, path),
                "Recover": partial(self.recover, leftover),
            }
            dialogs.Message(self._window, "Recover your work?", leftover.description, answers).open()
        else:
            self.open(path)

    def reimport(self, source: Source | None = None) -> None:
        """Read the table's source again, with the import options on show."""
        if source := source or self._session.source:
            self.open_table(source, self._session.roles, preview=True)

    def open_sample(self, key: str) -> None:
        def load(_: Task) -> Project:
            from ppr.data import load_sample, samples

            return new_project(load_sample(key), next(sample.roles for sample in samples() if sample.key == key))

        self._prepare(load, lambda project: self._session.open(project, sample=key))

    def recover(self, leftover: Leftover) -> None:
        def adopt(project: Project, _: Stamp) -> None:
            self._session.open(project, unsaved=True)
            self.recovery.adopt(leftover)

        self._load(leftover.file, adopt)

    def close(self) -> None:
        self.confirm_discard(lambda: self._session.open(None))

    def open_table(self, source: Source, roles: Roles | None = None, preview: bool = False) -> None:
        def adopt(project: Project, source: Source) -> None:
            self._session.open(project, source=source, unsaved=source.path is None)
            if source.path:
                self._remember(source.path)

        def read(table: Table, source: Source) -> None:
            self._prepare(lambda _: new_project(table, roles), lambda project: adopt(project, source))

        import_table(self._window, self._jobs, OPEN, source, read, preview)

    def _load(self, path: Path, adopt: Callable[[Project, Stamp], None]) -> None:
        stamp = _stamp(path)

        def load(task: Task) -> Project:
            from ppr.store import load_project

            return load_project(path, task=task)

        self._prepare(load, lambda project: adopt(project, stamp))

    def _prepare(self, make: Callable[[Task], Project], adopt: Callable[[Project], object]) -> None:
        """Make a project in the background, and ask about unsaved work only once that has succeeded."""

        def run(task: Task) -> Project:
            startup.preload(self._session)
            project = make(task)
            task.check()
            return project

        self._jobs.start(OPEN, run, lambda project: self.confirm_discard(lambda: adopt(project)), title="Opening")

    def _adopt_saved(self, project: Project, path: Path, stamp: Stamp) -> None:
        self._stamp = stamp
        self._session.open(project, path)
        self._remember(path)

    def _remember(self, path: Path) -> None:
        set_recent_files([path, *recent_files()])
        remember("folder", str(path.parent))  # also of a file that was dropped or double-clicked
        self.recent_changed.emit()

    def forget_recent(self) -> None:
        set_recent_files([])
        self.recent_changed.emit()

    def confirm_discard(self, then: Callable[[], object]) -> None:
        """Call `then` once nothing would be lost by it, or the user has agreed to the loss."""
        if not self._session.unsaved:
            then()
            return
        answers: dict[str, Callable[[], object] | None] = {
            "Don't save": then,
            "Cancel": None,
            "Save": lambda: self.save(lambda: self.confirm_discard(then)),
        }
        text = "Models and settings that you have not saved will be lost."
        dialogs.Message(self._window, f"Save your work on {self._session.name}?", text, answers).open()

    def save(self, then: Callable[[], object] | None = None) -> None:
        path = self._session.path
        if path is None:
            self.save_as(then)
        elif self._jobs.running(SAVE) or _stamp(path) in (None, self._stamp):
            self._write(path, then)
        else:
            answers: dict[str, Callable[[], object] | None] = {
                "Overwrite": lambda: self._write(path, then),
                "Cancel": None,
                "Save as…": lambda: self.save_as(then),
            }
            text = "Another window or program has saved this file since you opened it. Overwriting loses those changes."
            dialogs.Message(self._window, f"{path.name} has changed on disk", text, answers).open()

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        if path := dialogs.ask_save(self._window, "Save project", self._session.name, {"Project": PROJECT_SUFFIX}):
            if path.suffix.lower() != PROJECT_SUFFIX:  # never over the user's own table, and always able to reopen
                path = path.with_name(path.name + PROJECT_SUFFIX)
                if path.exists():
                    answers = {"Cancel": None, "Replace": lambda: self._write(path, then)}
                    dialogs.Message(self._window, f"Replace {path.name}?", "It already exists.", answers).open()
                    return
            self._write(path, then)

    def _write(self, path: Path, then: Callable[[], object] | None) -> None:
        project, generation = self._session.project, self._session.generation

        def write(task: Task) -> Stamp:
            from ppr.store import save_project

            with self._writing:  # an older save must not land on top of a newer one
                task.check()
                save_project(project, path, task)
                return _stamp(path)

        def written(stamp: Stamp) -> None:
            self._remember(path)
            self._jobs.noticed.emit(f"Saved {path}")
            if generation == self._session.generation:
                self._stamp = stamp
                self._session.mark_saved(project, path)
                if then:
                    then()

        self._jobs.start(SAVE, write, written, title="Saving", lasting=True, stoppable=False)
