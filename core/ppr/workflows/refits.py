"""Fit a model's recipe again to random halves of its rows, to see what comes back."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from ppr.arrays import Ints
from ppr.errors import PPRError
from ppr.explain.sample import fitted_rows
from ppr.pipeline import Trained, group_codes, train
from ppr.plugin.registry import Registry
from ppr.selection.parallel import run_jobs
from ppr.task import Task

SPLITS = 3  # each gives two halves; six fits to half the rows take about as long as three to all
# A large table must not wait for six large fits, so a half holds at most so many rows times features times outputs.
MOST_CELLS = 500_000
FEWEST_ROWS, MOST_ROWS = 1000, 20_000


def most_rows(trained: Trained) -> int:
    """In one half."""
    return int(np.clip(round(MOST_CELLS / _width(trained), -2), FEWEST_ROWS, MOST_ROWS))


def is_quick(trained: Trained) -> bool:
    """Whether the refits take so little time that other results may wait for them."""
    return trained.n_rows / 2 * _width(trained) <= MOST_CELLS


def _width(trained: Trained) -> int:
    return len(trained.encoder.features) * max(len(trained.encoder.outputs) - bool(trained.classes), 1)


def refit_on_halves(trained: Trained, frame: pl.DataFrame, registry: Registry, task: Task) -> list[Trained]:
    """A fit to half of a table differs from that to the whole about as much as the whole differs from the truth.

    Halves that cannot be fitted, such as one with a single class, are left out.
    """
    recipe = replace(trained.recipe, roles=replace(trained.recipe.roles, excluded_rows=()))
    halves = _halves(trained, frame)
    jobs = ((place, partial(train, frame[rows], recipe, registry)) for place, rows in enumerate(halves))
    refits = {}
    task.progress(0.0, "Fitting halves of the rows")
    for place, refit in run_jobs(jobs, task):
        if not isinstance(refit, PPRError):
            refits[place] = refit.slim()
        task.progress(len(refits) / len(halves), "Fitting halves of the rows")
    task.check()
    return [refits[place] for place in sorted(refits)]


def _halves(trained: Trained, frame: pl.DataFrame) -> list[Ints]:
    """Positions in the table. A group's rows stay together."""
    rows = fitted_rows(frame, trained.recipe.roles, trained.unusual)
    groups = group_codes(frame, trained.recipe.roles)
    units = np.arange(len(rows)) if groups is None else np.unique(groups[rows], return_inverse=True)[1]
    random = np.random.default_rng(trained.recipe.seed)
    halves = []
    for _ in range(SPLITS):
        ranks = random.permutation(units.max() + 1)[units]
        for side in (0, 1):
            own = np.flatnonzero(ranks % 2 == side)
            halves.append(np.sort(rows[own[np.argsort(ranks[own], kind="stable")[: most_rows(trained)]]]))
    return halves
