"""A plan applied to rows: which train, and which are held out."""

from dataclasses import dataclass

import numpy as np

from ppr.arrays import Bools, Ints
from ppr.errors import InputError
from ppr.plugin.folds import deal
from ppr.selection.cases import Cases
from ppr.selection.plan import Plan


@dataclass(frozen=True, eq=False)
class Split:
    """Holds positions, not rows, so that only the folds being fitted take memory."""

    cases: Cases
    held: Ints  # positions in `cases`; none where `test` is another table
    test: Cases | None = None

    def training(self) -> Cases:
        return self.cases if self.test else self.cases.take(np.delete(np.arange(len(self.cases)), self.held))

    def held_out(self) -> Cases:
        return self.test or self.cases.take(self.held)


@dataclass(frozen=True, eq=False)
class Design:
    splits: tuple[Split, ...]
    description: str  # "10-fold cross-validation, stratified"
    overlap: float  # held-out rows over training rows: how much the folds' errors depend on one another


def design(cases: Cases, plan: Plan, test: Cases | None = None) -> Design:
    if test is not None:
        return Design((Split(cases, np.zeros(0, dtype=int), test),), f"a test table of {len(test):,} rows", 0.0)
    units = len(cases) if cases.groups is None else len(np.unique(cases.groups))
    if units < 2:
        raise InputError(f"Holding rows out needs two or more {'rows' if cases.groups is None else 'groups'}.")
    rng, folds = np.random.default_rng(plan.seed), min(plan.n_folds(len(cases)), units)
    labels = cases.observed if cases.classes and plan.stratified else None
    splits = []
    for _ in range(plan.repeats):
        if plan.kind == "holdout":
            share = np.clip(round(plan.holdout * units), 1, units - 1)
            place = deal(len(cases), units, rng, labels, cases.groups)
            masks = [(place + 1) * share // units > place * share // units]  # evenly spaced through the classes
        else:
            fold = deal(len(cases), folds, rng, labels, cases.groups)
            masks = [fold == k for k in range(folds)]
        splits += [Split(cases, held) for mask in masks if len(held := _spare(cases, mask))]
    if not splits:
        raise InputError("No rows can be held out: the rest would hold only one class.")
    held_out = np.mean([len(split.held) for split in splits])
    words = [f"{folds}-fold cross-validation" if plan.kind == "kfold" else f"a holdout of {plan.holdout:.0%}"]
    words += [f"repeated {plan.repeats} times"] * (plan.repeats > 1) + ["stratified"] * (labels is not None)
    if cases.groups is not None:
        words.append(f"grouped by {cases.roles.group}" if cases.roles.group else "with copies of a row kept together")
    return Design(tuple(splits), ", ".join(words), float(held_out / (len(cases) - held_out)))


def _spare(cases: Cases, held: Bools) -> Ints:
    """The rows that can be held out: nothing can be learned from one class, so a lone second class stays in."""
    if cases.classes and len(left := np.flatnonzero(np.bincount(cases.observed[~held]))) < 2:
        needed = ~np.isin(cases.observed, left)
        held = held & ~(needed if cases.groups is None else np.isin(cases.groups, cases.groups[needed]))
    return np.flatnonzero(held)
