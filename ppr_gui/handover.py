"""Handing work over: the report, scoring code, and the command that reproduces a fit."""

from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from ppr.task import Task
from ppr_gui import dialogs
from ppr_gui.documents import Documents
from ppr_gui.jobs import Jobs
from ppr_gui.state import Session

EXPORTS = {"python": ("Python file", ".py"), "sql": ("SQL query", ".sql")}


def _write_text(path: Path, text: str) -> None:
    from ppr.data import replacing

    with replacing(path) as stream:
        stream.write(text.encode())


class Handover:
    def __init__(self, session: Session, jobs: Jobs, documents: Documents, window: QWidget) -> None:
        self._session, self._jobs, self._documents, self._window = session, jobs, documents, window

    def report(self) -> None:
        kinds = {"Web page": ".html", "PDF document": ".pdf"}
        if not (path := dialogs.ask_save(self._window, "Save report", f"{self._session.name} report", kinds)):
            return
        project, registry = self._session.project, self._session.registry

        def write(task: Task) -> None:
            from ppr.workflows.report import write_report

            write_report(project, path, registry, task)

        self._jobs.write(path, write)

    def export(self, language: str, dialect: str = "sqlite") -> None:
        """The code is made first, so that a model that cannot be exported is refused before a file is asked for."""
        if not (entry := self._session.entry):
            return
        kind, suffix = EXPORTS[language]
        table = self._session.project.table

        def make(_: Task) -> str:
            from ppr.workflows.export import scoring_code

            return scoring_code(entry.trained, language, table.options, dialect, columns=table.frame.columns)

        def save(code: str) -> None:
            if path := dialogs.ask_save(self._window, "Export model", "model", {kind: suffix}):
                self._jobs.write(path, lambda _: _write_text(path, code))

        self._jobs.start("export", make, save, title="Exporting")

    def copy(self, form: str) -> None:
        """Copy the "command" or "Python" that makes the selected model, or with none the one that Fit would make."""
        session = self._session
        file = session.source.path if session.source else None
        if not (file or session.sample or session.path):
            text = (
                "A pasted or recovered table has no file to read. Once the project is saved, it can be read from there."
            )
            answers = {"Cancel": None, "Save…": lambda: self._documents.save(lambda: self.copy(form))}
            dialogs.Message(self._window, "Save the project first", text, answers).open()
            return
        origin = file if file and file.exists() else session.path or file
        sample = session.sample
        entry = session.entry
        options = session.project.table.options
        recipe = entry.trained.recipe if entry else session.recipe

        def write(_: Task) -> str:
            from ppr.workflows.export import fitting_code

            return fitting_code(recipe, form, options, file=origin, sample=sample)

        def copy(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._jobs.noticed.emit(f"Copied the {form} that fits {entry.name if entry else 'with these settings'}.")

        self._jobs.start("copy", write, copy)
