"""Running the PPR engine on a problem, and choosing its size where rows are not independent."""

from dataclasses import replace
from typing import Any

import numpy as np

from ppr.plugin import (
    Cancelled,
    Context,
    FitPath,
    Floats,
    Ints,
    Problem,
    Settings,
    State,
    Structure,
    figures,
    fit_path,
    inner_folds,
    subset,
)

FOLDS = 5
TIME_FOLDS = 3  # the latest ones; earlier folds have too few rows to speak for a fit on all
TITLES = {"by_group": "Cross-validation by group", "by_time": "Validation forward in time"}


def fit_and_size(problem: Problem, smoother: Any, settings: Settings, context: Context) -> State:
    path = _fit(problem, smoother, settings, context)
    if (problem.groups is None and problem.time is None) or path.stopped or len(path.sizes) == 1:
        return {"path": path}

    # Leaving out one row says little when its group or its neighbours in time stay in.
    held, predicted = _validate(path, problem, smoother, settings, context)
    if not len(held):
        return {"path": replace(path, stopped=context.task.cancelled)}
    errors = _errors(subset(problem, held), predicted)
    table = [[size.n_terms, float(error)] for size, error in zip(path.sizes, errors, strict=True)]
    by_size = {size.n_terms: own for size, own in zip(path.sizes, predicted, strict=True)}
    n_terms = path.sizes[errors.argmin()].n_terms if settings.n_terms == "auto" else path.chosen.n_terms
    if n_terms and n_terms != path.chosen.n_terms and path.thinned and not context.task.cancelled:
        wanted = replace(settings, n_terms=n_terms, max_terms=path.sizes[-1].n_terms, refine="all")
        path = _fit(problem, smoother, wanted, replace(context, task=context.task.quiet()))  # to thin that size
        n_terms = path.chosen.n_terms

    sizes = {size: replace(size, held_out=by_size[size.n_terms]) for size in (*path.sizes, *path.thinned)}
    path = replace(
        path,
        sizes=tuple(sizes[size] for size in path.sizes),
        thinned=tuple(sizes[size] for size in path.thinned if size.n_terms == n_terms),
        held_out_rows=held,
        stopped=context.task.cancelled,
    )
    return {"path": path.choose(n_terms), "by_group" if problem.time is None else "by_time": table}


def size_blocks(state: State) -> list[figures.Block]:
    return [figures.Table(title, ["Terms", "Unexplained"], state[key]) for key, title in TITLES.items() if key in state]


def _fit(problem: Problem, smoother: Any, settings: Settings, context: Context) -> FitPath:
    structure = Structure(
        family=problem.family, offset=problem.offset, blocks=problem.blocks, monotone=problem.monotone
    )
    return fit_path(problem.x, problem.y, problem.w, smoother, settings, context.task, structure=structure)


def _validate(
    path: FitPath, problem: Problem, smoother: Any, settings: Settings, context: Context
) -> tuple[Ints, Floats]:
    """Held-out rows, and their predictions at each of the path's sizes."""
    every = replace(settings, n_terms="auto", max_terms=path.sizes[-1].n_terms, every_size=True)
    splits = inner_folds(problem, FOLDS, context.seed)[: FOLDS if problem.time is None else TIME_FOLDS]
    quiet = replace(context, task=context.task.quiet())
    rows = [np.zeros(0, int)]
    outputs = [np.zeros((len(path.sizes), 0, problem.y.shape[1]))]
    for k, (kept, held) in enumerate(splits):
        context.task.progress(k / len(splits), "Validating each size")
        training = subset(problem, kept)
        if not problem.classes and not np.ptp(training.y, axis=0).all():
            continue  # such as counts that are all zero
        try:
            inner = _fit(training, smoother, every, quiet)
        except Cancelled:
            break
        if inner.stopped:
            break
        rows.append(np.random.default_rng(context.seed).permutation(held)[: len(path.held_out_rows)])
        nearest = [min(inner.sizes, key=lambda own: abs(own.n_terms - size.n_terms)) for size in path.sizes]
        outputs.append(np.array([own.model.predict(problem.x[rows[-1]]) for own in nearest]))
    return np.concatenate(rows), np.concatenate(outputs, axis=1)


def _errors(held: Problem, predicted: Floats) -> Floats:
    """Each size's deviance over that of the first, which has no terms."""
    family, y = held.family, held.y
    if held.offset is not None:
        predicted = predicted * np.exp(held.offset)[:, None]
    if held.classes:  # backfitting gives scores, which may be no probabilities
        losses = (held.w @ (predicted - y) ** 2).sum(axis=1, keepdims=True)
    else:
        scale = np.abs(y - predicted).mean(axis=1).min(axis=0) + 1e-300 if family.needs_scale else 1.0
        losses = np.array([held.w @ family.deviance(y / scale, own / scale) for own in predicted])
    return (losses / np.maximum(losses[0], 1e-300)).mean(axis=1)
