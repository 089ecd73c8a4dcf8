"""Saving and opening projects."""

from pathlib import Path

from ppr.data import ReadOptions, Table
from ppr.data.wording import listing, quote
from ppr.errors import InputError
from ppr.store.archive import Reader, reading, writing
from ppr.store.contents import Contents
from ppr.store.project import Entry, Project
from ppr.task import Task

SUFFIX = ".ppr"


def save_project(project: Project, path: str | Path, task: Task | None = None, command: str = "") -> None:
    """Write the whole project. If that fails or is stopped, an earlier file at `path` stays as it was."""
    task, table = task or Task(), project.table
    names = tuple(entry.name for entry in project.entries)
    contents = Contents(table.name, table.notes, table.warnings, table.options, names, project.selected, command)
    with writing(Path(path), task) as file:
        task.progress(None, "Saving the table")
        file.part("contents", contents)
        file.part("recipe", project.recipe)
        file.part("plan", project.plan)
        file.table(table.frame)
        for position, entry in enumerate(project.entries):
            task.progress(position / len(names), f"Saving {entry.name}")
            file.part(f"entries/{position}/trained", entry.trained)
            file.part(f"entries/{position}/validation", entry.validation)
            file.part(f"entries/{position}/tuning", entry.tuning)
        file.part("comparison", project.comparison)


def load_project(path: str | Path, task: Task | None = None) -> Project:
    task = task or Task()
    with reading(Path(path), task) as file:
        contents: Contents = file.part("contents", "contents")
        task.progress(None, "Opening the table")
        table = Table(file.table(), contents.table_name, contents.notes, contents.read_options, contents.warnings)
        entries = []
        for position, name in enumerate(contents.entries):
            task.progress(position / len(contents.entries), f"Opening {name}")
            entries.append(_entry(file, position, name, results=True))
        recipe, plan = file.part("recipe", "recipe"), file.part("plan", "plan")
        comparison = file.optional("comparison", "comparison")
    return Project(table, recipe, plan, tuple(entries), comparison, contents.selected)


def load_entry(path: str | Path, name: str | None = None, results: bool = False) -> Entry:
    """The named model, or else the selected one, without reading the table. `results` adds validation and tuning."""
    with reading(Path(path), Task()) as file:
        contents: Contents = file.part("contents", "contents")
        position = find_entry(contents.entries, contents.selected, name)
        return _entry(file, position, contents.entries[position], results)


def load_contents(path: str | Path) -> Contents:
    """What a project holds, without reading any of it."""
    with reading(Path(path), Task()) as file:
        return file.part("contents", "contents")


def load_read_options(path: str | Path) -> ReadOptions:
    """How the project's table was read."""
    return load_contents(path).read_options


def find_entry(names: tuple[str, ...], selected: int | None, name: str | None) -> int:
    """The position of the named model; with no name, of the selected or else the last one."""
    if not names:
        raise InputError("The project holds no fitted model.")
    if name is None:
        return len(names) - 1 if selected is None else selected
    if name not in names:
        raise InputError(f"The project has no model {quote(name)}. It has {listing([*map(quote, names)])}.")
    return names.index(name)


def _entry(file: Reader, position: int, name: str, results: bool) -> Entry:
    trained = file.part(f"entries/{position}/trained", "trained")
    extras = [file.optional(f"entries/{position}/{part}", part) for part in ("validation", "tuning") if results]
    return Entry(name, trained, *extras)
