"""Opening what a command is given, and checking where it may write."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from ppr.cli import parsing
from ppr.cli.flags import Reading, Request
from ppr.cli.output import say
from ppr.data import ReadOptions, Roles, Table, load_sample, load_table, options_like, samples, suggest_roles
from ppr.data.formulas import source_columns
from ppr.errors import InputError
from ppr.pipeline import Recipe
from ppr.plugin.registry import Registry, default_registry
from ppr.report import SAMPLE_PREFIX
from ppr.selection import Plan
from ppr.store import SUFFIX, Project, find_entry, load_project
from ppr.task import Task


def check_output(out: Path | None, *inputs: str | Path | None, suffixes: tuple[str, ...] = ()) -> None:
    """Before any work is done, refuse a file that is an input or that could not be written."""
    if out is None:
        return
    if out.exists() and any(name and Path(name).exists() and out.samefile(name) for name in inputs):
        raise InputError(f"'{out}' is an input of this command, and will not be overwritten. Choose another --out.")
    if suffixes and out.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write '{out}': its name must end in {' or '.join(suffixes)}.")
    if not out.parent.is_dir():
        raise InputError(f"Cannot write '{out}': there is no folder '{out.parent}'.")


def refuse_reading(data: str, reading: Reading) -> None:
    """A project or a sample holds its table as it was read, so options for reading could only be ignored."""
    given = [name for name, value in vars(reading).items() if value != getattr(Reading(), name)]
    if given and not _is_file(data):
        option = "--type" if given[0] == "types" else f"--{given[0].replace('_', '-')}"
        raise InputError(f"{option} cannot change '{data}', whose table has been read already. Give it the data file.")


def _is_file(data: str) -> bool:
    return not data.startswith(SAMPLE_PREFIX) and Path(data).suffix.lower() != SUFFIX


def open_registry() -> Registry:
    registry = default_registry()
    for record in registry.failures:
        say(f"Warning: the plugin {record.source.name} failed to load: {record.error}")
    return registry


def open_data(data: str, options: ReadOptions, task: Task) -> Project:
    """A table's file or a sample as a new project, or a project as it was saved."""
    if data.startswith(SAMPLE_PREFIX):
        table = load_sample(key := data.removeprefix(SAMPLE_PREFIX))
        return Project(table, Recipe(next(sample.roles for sample in samples() if sample.key == key)), Plan())
    if Path(data).suffix.lower() == SUFFIX:
        project = load_project(data, task)
        return replace(project, recipe=project.entry.trained.recipe) if project.entry else project
    return Project(load_table(data, options, task), Recipe(Roles()), Plan())


def open_model(path: Path, name: str | None, task: Task) -> Project:
    """The project, with the named model selected."""
    project = load_project(path, task)
    return replace(project, selected=find_entry(tuple(e.name for e in project.entries), project.selected, name))


def open_problem(request: Request, registry: Registry, task: Task) -> Project:
    """The table, with the recipe that the options ask for. Without a target, they change the one that came with it."""
    columns = request.columns
    if columns.target:
        parsing.change_method(Recipe(Roles()), request.method, registry)  # a slip should not wait for a large file
    project = open_data(request.data, parsing.read_options(request.reading), task)
    frame, recipe, notes = project.table.frame, project.recipe, []
    task.progress(None, "Looking at the columns")
    if columns.target:
        found = suggest_roles(frame, columns.target, {**recipe.roles.derived, **parsing.formulas(columns)})
        chosen = (columns.weight, columns.exposure, columns.count, columns.time)
        grouped = columns.auto_roles is not False and found.roles.group not in chosen
        recipe = Recipe(found.roles if grouped else replace(found.roles, group=None))
    elif not recipe.roles.targets:
        raise InputError("Name the column to predict with --target. `ppr preview` lists the columns.")
    roles = parsing.change_roles(recipe.roles, columns, frame)
    if columns.target:
        notes = found.notes_for(roles)
    tell_notes(project.table, *notes)
    recipe = replace(recipe, roles=roles, decision=parsing.change_decision(recipe.decision, request.deciding))
    return replace(project, recipe=parsing.change_method(recipe, request.method, registry))


def open_test(path: Path | None, request: Request, project: Project, task: Task) -> pl.DataFrame | None:
    """A test table, read with the training table's types."""
    if path is None:
        return None
    given, roles = parsing.read_options(request.reading), project.recipe.roles
    if _is_file(request.data):
        given = replace(given, sheet=None)  # it named a sheet of the training file
    table = load_table(path, options_like(project.table, source_columns(roles.derived, roles.columns), given), task)
    if not _is_file(request.data) and given != ReadOptions():
        say(f"Note: The options for reading apply to '{path}' alone.")
    tell_notes(table)
    return table.frame


def tell_notes(table: Table, *more: str) -> None:
    for note in (*table.notes, *more):
        say(f"{'Warning' if note in table.warnings else 'Note'}: {note}")
