"""Fit one model to a table."""

import polars as pl

from ppr.pipeline import Recipe, Trained, train
from ppr.plugin.registry import Registry
from ppr.task import Task


def fit(frame: pl.DataFrame, recipe: Recipe, registry: Registry, task: Task | None = None) -> Trained:
    """`task.partial` gets the `Encoder`, then each `Snapshot` of a PPR fit. Stop keeps PPR's best model so far."""
    task = task or Task()
    trained = train(frame, recipe, registry, task)
    task.progress(1.0, f"Fitted {trained.title}")
    return trained


def resize(
    trained: Trained, n_terms: int, frame: pl.DataFrame, registry: Registry, task: Task | None = None
) -> Trained:
    """The model with that many terms: from its own path if that reaches so far, or else fitted anew."""
    if trained.path is None or any(size.n_terms == n_terms for size in trained.path.sizes):
        return trained.with_terms(n_terms, registry)
    return fit(frame, trained.recipe.with_terms(n_terms), registry, task)
