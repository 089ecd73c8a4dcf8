"""A plan applied to rows: which train, and which are held out."""

from dataclasses import dataclass, field, replace

import numpy as np

from ppr.arrays import Bools, Floats, Ints
from ppr.data import Encoder
from ppr.data.wording import quote
from ppr.errors import InputError
from ppr.plugin import Problem
from ppr.plugin.folds import PAST, deal, forward_folds
from ppr.selection.cases import Cases
from ppr.selection.plan import Plan

# So many folds, of up to this size, keep their encoding for the next method. That takes at most 160 MB.
KEPT_FOLDS = 20
KEPT_CELLS = 1_000_000
PERIOD_ROWS = 5  # in fewer, a period's own mean would be no yardstick


@dataclass(frozen=True, eq=False)
class Split:
    """Holds positions, not rows, so that of a large table only the folds being fitted take memory."""

    cases: Cases
    held: Ints  # positions in `cases`; none where `test` is another table
    kept: Ints | None = None  # those that train, unless they are all the rest
    test: Cases | None = None
    remembers: bool = False
    _encoded: list[tuple[Encoder, Problem]] = field(default_factory=list, init=False)

    @property
    def trains(self) -> Bools:
        """For each of the cases."""
        trains = np.full(len(self.cases), self.kept is None)
        trains[self.held if self.kept is None else self.kept] = self.kept is not None
        return trains

    def training(self) -> Cases:
        return self.cases if self.test else self.cases.take(np.flatnonzero(self.trains))

    def held_out(self) -> Cases:
        return self.test or self.cases.take(self.held)

    def encoded(self) -> tuple[Encoder, Problem]:
        """Of the training rows alone."""
        if self._encoded:
            return self._encoded[0]
        encoder, problem = self.training().encode()
        if problem.x.size <= KEPT_CELLS and self.remembers:
            self._encoded.append((encoder, problem))
        return encoder, problem


@dataclass(frozen=True, eq=False)
class Design:
    splits: tuple[Split, ...]
    description: str  # "10-fold cross-validation, stratified"
    overlap: float  # held-out rows over training rows: how much the folds' errors depend on one another


def design(cases: Cases, plan: Plan, test: Cases | None = None) -> Design:
    if test is not None:
        return Design((Split(cases, np.zeros(0, dtype=int), test=test),), f"a test table of {len(test):,} rows", 0.0)
    if (len(cases) if cases.groups is None else len(np.unique(cases.groups))) < 2:
        raise InputError(f"Holding rows out needs two or more {'rows' if cases.groups is None else 'groups'}.")
    splits, words = _dealt(cases, plan) if cases.time is None else _forward(cases, cases.time, plan)
    if cases.groups is not None:
        words.append(f"grouped by {cases.roles.group}" if cases.roles.group else "with repeated rows kept together")
    held_out = np.mean([len(split.held) for split in splits])
    training = np.mean([len(cases) - len(split.held) if split.kept is None else len(split.kept) for split in splits])
    splits = [replace(split, remembers=len(splits) <= KEPT_FOLDS) for split in splits]
    return Design(tuple(splits), ", ".join(words), float(held_out / training))


def _dealt(cases: Cases, plan: Plan) -> tuple[list[Split], list[str]]:
    units = len(cases) if cases.groups is None else len(np.unique(cases.groups))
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
    words = [f"{folds}-fold cross-validation" if plan.kind == "kfold" else f"a holdout of {plan.holdout:.0%}"]
    words += [f"repeated {plan.repeats} times"] * (plan.repeats > 1) + ["stratified"] * (labels is not None)
    return splits, words


def _forward(cases: Cases, time: Floats, plan: Plan) -> tuple[list[Split], list[str]]:
    folds = min(plan.n_folds(len(cases), forward=True), max(int(len(cases) * (1 - PAST)) // PERIOD_ROWS, 1))
    folds, past = (1, 1 - plan.holdout) if plan.kind == "holdout" else (folds, PAST)
    pairs = forward_folds(time, folds, np.random.default_rng(plan.seed), cases.groups, past)
    splits = [Split(cases, held, kept) for kept, held in pairs if not cases.classes or np.ptp(cases.observed[kept])]
    name = cases.roles.time
    if not splits:
        cause = "the earlier rows hold only one class" if pairs else "no rows come before others"
        raise InputError(f"Cannot validate forward in {quote(name)}: {cause}. Take the role Time away from it.")
    if len(splits) == 1:
        return splits, [f"a holdout of the last {len(splits[0].held) / len(cases):.0%} in {name}"]
    return splits, [f"{len(splits)} folds forward in {name}"]


def _spare(cases: Cases, held: Bools) -> Ints:
    """The rows that can be held out: nothing can be learned from one class, so a lone second class stays in."""
    if cases.classes and len(left := np.flatnonzero(np.bincount(cases.observed[~held]))) < 2:
        needed = ~np.isin(cases.observed, left)
        held = held & ~(needed if cases.groups is None else np.isin(cases.groups, cases.groups[needed]))
    return np.flatnonzero(held)
