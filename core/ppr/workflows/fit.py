"""Fit one model to a table."""

from dataclasses import replace

import polars as pl

from ppr.pipeline import Recipe, Trained, train
from ppr.plugin.options import describe_options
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
    if "n_terms" not in {option.name for option in describe_options(registry.get("learner", trained.recipe.learner))}:
        return trained.with_terms(n_terms, registry)  # which says how far its path reaches
    options = {name: value for name, value in trained.recipe.options.items() if name != "n_loadings"}
    if trained.path.thinned:  # picking an unthinned size switched this off
        options.pop("sparse", None)
    return fit(frame, replace(trained.recipe, options=options).with_terms(n_terms), registry, task)
