"""Get the slow first call of everything over with, before the user needs it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import cache, partial
from threading import get_ident

import numpy as np
import polars as pl
from numba.core import event

from ppr.data import Roles
from ppr.pipeline import Recipe
from ppr.pipeline.fitting import fit_learner
from ppr.plugin import Context, Problem
from ppr.plugin.registry import Registry, built_in_registry
from ppr.process import running
from ppr.task import Task
from ppr.workflows.fit import fit

_FIRST = "PPR"
_ROWS = 40
_MANY_ROWS = 1100  # both solvers take another route on this many


def warm_up(registry: Registry, task: Task | None = None) -> None:
    """Fit tiny problems with each built-in, the default first, so that kernels compile or load from the cache.

    The progress text speaks of compiling only once that has really begun. numba compiles on one thread, so a second
    process then puts the later steps' kernels in the cache.
    """
    task = task or Task()
    steps = list(_steps(registry, task.quiet()))
    with ExitStack() as helper:

        @cache
        def get_help() -> None:
            with suppress(OSError):  # this process compiles whatever the other has not
                helper.enter_context(running("ppr.workflows.warmup"))

        def announce(fraction: float, title: str) -> None:
            task.progress(fraction, f"Compiling {title} for this computer, once only")
            if title == _FIRST:
                get_help()

        for done, (title, step) in enumerate(steps):
            task.check()
            task.progress(done / len(steps), f"Loading {title}")
            with event.install_listener("numba:compile", _OnCompile(partial(announce, done / len(steps), title))):
                step()


def main() -> None:
    """The second process."""
    for title, step in _steps(built_in_registry(), Task()):
        if title != _FIRST:
            step()


def _steps(registry: Registry, task: Task) -> Iterator[tuple[str, Callable[[], object]]]:
    x = np.random.default_rng(0).normal(size=(_MANY_ROWS, 2))
    y = np.tanh(x[:, 0]) + 0.1 * np.cos(99 * x[:, 1])
    frame = pl.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": y, "class": np.digitize(y, [-0.3, 0.3]).astype(str)})

    def ppr(target: str = "y", rows: int = _ROWS, **options: object) -> Callable[[], object]:
        recipe = Recipe(Roles(targets=(target,), predictors=("a", "b")), options={"max_terms": 2, **options})
        return partial(fit, frame.head(rows), recipe, registry, task)

    def learn(name: str) -> object:
        problem = Problem(x[:_ROWS], y[:_ROWS, None], np.ones(_ROWS), ("a", "b"), ("y",))
        return fit_learner(registry.create("learner", name), problem, Context(0, task, registry))

    yield _FIRST, ppr()
    yield _FIRST, ppr("class")
    yield _FIRST, ppr(rows=_MANY_ROWS, max_terms=2, max_predictors=1)
    yield _FIRST, ppr(rows=_MANY_ROWS, max_terms=1)
    for record in registry.records:
        for (kind, name), cls in record.classes.items() if record.source.origin == "built-in" else ():
            if kind == "smoother":
                yield registry.title(kind, name), ppr(rows=_MANY_ROWS, smoother=name, solver="backfit", max_terms=1)
            elif kind == "learner" and "regression" in getattr(cls, "tasks", ("regression",)):
                yield registry.title(kind, name), partial(learn, name)


class _OnCompile(event.Listener):
    def __init__(self, announce: Callable[[], None]) -> None:
        self.announce, self.thread = announce, get_ident()

    def on_start(self, event: object) -> None:
        if get_ident() == self.thread:
            self.announce()

    def on_end(self, event: object) -> None:
        """numba requires this method."""


if __name__ == "__main__":
    main()
