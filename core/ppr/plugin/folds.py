"""Dealing rows into folds, for the host's validation and for learners that validate inside their own fit."""

from dataclasses import replace

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.plugin.contracts import Problem

MANY_ROWS = 20_000  # past this, one fold alone measures an error well enough
PAST = 0.5  # the earliest share of the rows only trains: a model of fewer would say little about the final one
GROUP_PARTS = 4  # where groups last through time, each fold holds out one in this many


def deal(n_rows: int, folds: int, rng: np.random.Generator, labels: Ints | None, groups: Ints | None) -> Ints:
    """Each row's fold. A group stays whole, and each class is spread evenly, however rare it is."""
    strata = np.zeros(n_rows, dtype=int) if labels is None else labels
    unit = np.arange(n_rows)
    if groups is not None:
        _, unit = np.unique(groups, return_inverse=True)
        rarest = np.full(unit.max() + 1, np.inf)
        np.minimum.at(rarest, unit, np.argsort(np.argsort(np.bincount(strata)))[strata])
        strata = rarest.astype(int)
    order = rng.permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    fold = np.empty(len(order), dtype=int)
    fold[order] = np.arange(len(order)) % folds
    return fold[unit]


def forward_folds(
    time: Floats, folds: int, rng: np.random.Generator, groups: Ints | None, past: float = PAST
) -> list[tuple[Ints, Ints]]:
    """Training and held-out rows for each period after the `past`, earliest first. Only earlier rows train.

    Rows of one time stay together, so there may be fewer periods than `folds`. No group is on both sides.
    """
    times, counts = np.unique(time, return_counts=True)
    if len(times) < 2:
        return []
    wanted = len(time) * np.linspace(past, 1, folds + 1)[:-1]
    firsts = np.searchsorted(np.cumsum(counts), wanted + 1e-6, side="right")
    starts = times[np.unique(np.clip(firsts, 1, len(times) - 1))]
    period = np.searchsorted(starts, time, side="right") - 1
    part = None if groups is None else deal(len(time), GROUP_PARTS, rng, None, groups)
    splits: list[tuple[Ints, Ints]] = []
    for k in range(len(starts)):
        kept, held = period < k, period == k
        if groups is not None and part is not None:
            if np.isin(groups[kept], groups[held]).mean() > 1 / GROUP_PARTS:
                present = np.unique(part[held])
                held &= part == present[k % len(present)]
            kept &= ~np.isin(groups, groups[held])
        if kept.any():
            splits.append((np.flatnonzero(kept), np.flatnonzero(held)))
    return splits


def inner_folds(problem: Problem, folds: int, seed: int) -> list[tuple[Ints, Ints]]:
    """Training and held-out rows for each fold; for many rows, only the first fold. Empty if rows are too few.

    With a time, the folds run forward, and the latest comes first. Every class is among each fold's training rows,
    so a class of one row is never held out.
    """
    rng, labels = np.random.default_rng(seed), problem.labels if problem.classes else None
    wanted = 1 if len(problem.w) > MANY_ROWS else folds
    splits: list[tuple[Ints, Ints]]
    if problem.time is None:
        fold = deal(len(problem.w), folds, rng, labels, problem.groups)
        splits = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(wanted)]
    else:
        splits = forward_folds(problem.time, folds, rng, problem.groups)[::-1][:wanted]
    if labels is not None:
        splits = [_with_every_class(kept, held, labels, problem.time) for kept, held in splits]
    return [(kept, held) for kept, held in splits if len(held) and len(kept) >= 3]


def _with_every_class(kept: Ints, held: Ints, labels: Ints, time: Floats | None) -> tuple[Ints, Ints]:
    """A class that the training rows lack is not scored, and lends them its first row."""
    for absent in np.flatnonzero(np.bincount(labels[kept], minlength=labels.max() + 1) == 0):
        rows = np.flatnonzero(labels == absent)
        if len(rows):
            first = 0 if time is None else int(time[rows].argmin())
            kept = np.union1d(kept, rows[[first]])
            held = held[labels[held] != absent]
    return kept, held


def subset(problem: Problem, rows: Ints) -> Problem:
    """The problem on some of its rows."""
    by_row = {name: getattr(problem, name) for name in ("x", "y", "w", "groups", "offset", "time")}
    return replace(problem, **{name: values[rows] for name, values in by_row.items() if values is not None})
