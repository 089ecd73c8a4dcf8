"""What the learning commands share: open the table, do the work, save the project, print the result."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from ppr.cli import inputs, saving
from ppr.cli.flags import Folds, Request
from ppr.cli.output import print_blocks, print_json, say
from ppr.cli.parsing import change_plan
from ppr.cli.running import running
from ppr.data import unique_names
from ppr.errors import Cancelled
from ppr.figures import Block
from ppr.pipeline import Recipe, Trained
from ppr.plugin.registry import Registry
from ppr.store import SUFFIX, Entry, Project, save_project
from ppr.task import Task
from ppr.workflows.fit import fit


@dataclass
class Job:
    project: Project
    test: pl.DataFrame | None
    out: Path | None
    registry: Registry
    task: Task
    blocks: Sequence[Block] = ()
    json: Any = None

    @property
    def frame(self) -> pl.DataFrame:
        return self.project.table.frame

    def fit(self, recipe: Recipe | None = None, **results: Any) -> Trained:
        """Fit on all rows, and make that the project's selected model."""
        project = self.project
        trained = fit(self.frame, recipe or project.recipe, self.registry, self.task)
        name = unique_names([*(entry.name for entry in project.entries), trained.title])[-1]
        entries = (*project.entries, Entry(name, trained, **results))
        self.project = replace(project, recipe=trained.recipe, entries=entries, selected=len(entries) - 1)
        return trained

    def fit_if_saving(self, recipe: Recipe, **results: Any) -> None:
        """Give the results to the selected model if it has this recipe, and otherwise to a new fit."""
        project, entry = self.project, self.project.entry
        if self.task.cancelled:
            self.out = None
        elif entry and entry.trained.recipe == recipe:
            entries = tuple(replace(each, **results) if each is entry else each for each in project.entries)
            self.project = replace(project, entries=entries)
        elif self.out:
            self.fit(recipe, **results)

    def findings(self, trained: Trained) -> list[Block]:
        """The model in words. Stopping here loses only the words, not the model."""
        from ppr.workflows.explain import Explainer

        try:
            self.task.check()
            explainer = Explainer(trained, self.frame, self.registry)
            return [*explainer.opening(self.task), *explainer.term_findings()]
        except Cancelled:
            return []

    def finish(self, blocks: Sequence[Block], json: Any) -> None:
        """What to print once the progress bar is gone."""
        self.blocks, self.json = blocks, json


@contextmanager
def open_job(command: str, request: Request, folds: Folds | None = None) -> Iterator[Job]:
    """A stopped job prints what it has. A stopped fit is saved too, unless that would replace a file."""
    folds, out = folds or Folds(), request.out
    inputs.check_output(
        out, None if request.data.lower().endswith(SUFFIX) else request.data, folds.test, suffixes=(SUFFIX,)
    )
    saving.check_replaceable(command, request)
    if folds.test is None:
        inputs.refuse_reading(request.data, request.reading)
    with running() as task:
        registry = inputs.open_registry()
        project = inputs.open_problem(request, registry, task)
        project = replace(project, plan=change_plan(project.plan, folds, request.method.seed))
        job = Job(project, inputs.open_test(folds.test, request, project, task), out, registry, task)
        yield job
        saved = None if task.cancelled and job.out and job.out.exists() else job.out
        if saved:
            origin = saving.signature(command, request, len(job.project.entries))
            save_project(job.project, saved, Task(on_progress=task.on_progress), origin)
    if request.as_json:
        print_json(job.json)
    else:
        print_blocks(job.blocks)
    if task.cancelled:
        raise Cancelled(f"Stopped. The best model so far is in '{out}'." if saved else "Stopped. Nothing was saved.")
    if saved:
        say(f"Saved '{out}'.")
