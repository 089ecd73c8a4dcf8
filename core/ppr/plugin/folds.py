"""Dealing rows into folds, for the host's validation and for learners that validate inside their own fit."""

from dataclasses import replace

import numpy as np

from ppr.arrays import Ints
from ppr.plugin.contracts import Problem

MANY_ROWS = 20_000  # past this, one fold alone measures an error well enough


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


def inner_folds(problem: Problem, folds: int, seed: int) -> list[tuple[Ints, Ints]]:
    """Training and held-out rows for each fold; for many rows, only the first fold. Empty if rows are too few.

    Every class is among each fold's training rows, so a class of one row is never held out.
    """
    labels = problem.labels if problem.classes else None
    fold = deal(len(problem.w), folds, np.random.default_rng(seed), labels, problem.groups)
    splits: list[tuple[Ints, Ints]] = []
    for k in range(1 if len(fold) > MANY_ROWS else folds):
        held = fold == k
        if labels is not None:
            held &= np.isin(labels, labels[~held])
        if held.any() and (~held).sum() >= 3:
            splits.append((np.flatnonzero(~held), np.flatnonzero(held)))
    return splits


def subset(problem: Problem, rows: Ints) -> Problem:
    """The problem on some of its rows."""
    groups = None if problem.groups is None else problem.groups[rows]
    return replace(problem, x=problem.x[rows], y=problem.y[rows], w=problem.w[rows], groups=groups)
