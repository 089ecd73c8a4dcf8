"""Running the PPR engine on a problem, and choosing its size where rows are not independent."""

from dataclasses import replace
from typing import Any

import numpy as np

from ppr.plugin import (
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
MOST_HELD = 20_000  # rows of one fold; these measure an error to about 1%
CAPS = (4, 10, 20)  # each is tried only if the one before was nearly used up
MOST_TERMS = 50
SPARE = 2  # terms past the best, as the engine grows
GAIN = 0.005  # that a further term must bring, as in the engine
TIME_FOLDS = 3  # the latest ones; earlier folds have too few rows to speak for a fit on all
TITLES = {"by_group": "Cross-validation by group", "by_time": "Validation forward in time"}


def fit_and_size(problem: Problem, smoother: Any, settings: Settings, context: Context) -> State:
    """Leaving out one row says little when its group or its neighbours in time stay in, so those are validated."""
    dependent = problem.groups is not None or problem.time is not None
    splits = inner_folds(problem, FOLDS, context.seed) if dependent else []
    if problem.time is not None:
        splits = splits[:TIME_FOLDS]
    if not problem.classes:  # counts that are all zero, for one, cannot be fitted
        splits = [(kept, held) for kept, held in splits if np.ptp(problem.y[kept], axis=0).all()]
    if not splits:
        return {"path": _fit(problem, smoother, settings, context)}

    # Few terms first: on such rows the criterion would go on growing terms that follow the groups or the drift.
    rng = np.random.default_rng(context.seed)
    splits = [(kept, rng.permutation(held)[:MOST_HELD]) for kept, held in splits]
    held = np.concatenate([rows for _, rows in splits])
    for most in _caps(settings):
        predicted = _validate(problem, splits, smoother, replace(settings, max_terms=most, n_terms="auto"), context)
        errors = _errors(subset(problem, held), predicted)
        best = int((errors * (1 + GAIN) ** np.arange(len(errors))).argmin())
        if best + SPARE <= most:
            break

    if settings.n_terms == "auto":
        top = most if settings.every_size else min(best + SPARE, most)
        refine = "all" if settings.refine == "auto" else settings.refine
        path = _fit(problem, smoother, replace(settings, n_terms=max(best, 1), max_terms=top, refine=refine), context)
    else:
        path = _fit(problem, smoother, settings, context)
    sizes = {size: replace(size, held_out=predicted[size.n_terms]) for size in (*path.sizes, *path.thinned)}
    path = replace(
        path,
        sizes=tuple(sizes[size] for size in path.sizes),
        thinned=tuple(sizes[size] for size in path.thinned),
        chosen=sizes[path.chosen],
        held_out_rows=held,
    )
    if settings.n_terms == "auto" and not best:
        path = replace(path, chosen=path.sizes[0], thinned=())
    table = [[size.n_terms, float(errors[size.n_terms])] for size in path.sizes]
    return {"path": path, "by_group" if problem.time is None else "by_time": table}


def size_blocks(state: State) -> list[figures.Block]:
    return [figures.Table(title, ["Terms", "Unexplained"], state[key]) for key, title in TITLES.items() if key in state]


def _fit(problem: Problem, smoother: Any, settings: Settings, context: Context) -> FitPath:
    structure = Structure(
        family=problem.family, offset=problem.offset, blocks=problem.blocks, monotone=problem.monotone
    )
    return fit_path(problem.x, problem.y, problem.w, smoother, settings, context.task, structure=structure)


def _caps(settings: Settings) -> list[int]:
    """How many terms to validate, and how many more if the best is near that."""
    if settings.n_terms != "auto":
        return [settings.max_terms or min(settings.n_terms + SPARE, MOST_TERMS)]
    most = settings.max_terms or (MOST_TERMS if settings.max_predictors else CAPS[-1])
    return [most] if settings.every_size else [*(cap for cap in CAPS if cap < most), most]


def _validate(
    problem: Problem, splits: list[tuple[Ints, Ints]], smoother: Any, settings: Settings, context: Context
) -> Floats:
    """Sizes by held-out rows by outputs: the predictions with none to `settings.max_terms` terms."""
    assert settings.max_terms is not None
    every = replace(settings, n_terms=settings.max_terms, refine="all", sparse=False, n_average=1, every_size=False)
    quiet = replace(context, task=context.task.quiet())
    outputs = []
    for k, (kept, held) in enumerate(splits):
        context.task.progress(k / len(splits), "Validating each size")
        sizes = _fit(subset(problem, kept), smoother, every, quiet).sizes
        context.task.check()
        reached = [size.model.predict(problem.x[held]) for size in sizes]
        outputs.append(np.take(reached, np.arange(settings.max_terms + 1), axis=0, mode="clip"))
    return np.concatenate(outputs, axis=1)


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
