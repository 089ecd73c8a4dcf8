"""Which inputs each term should hold: Wald statistics for those it has, and score statistics for those it lacks.

Inputs join and leave by groups. A group's worth is its statistic less an allowance for each degree of freedom past
the first, so that a factor or a wiggle is judged by the same bar as a single loading.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dtrtri
from scipy.special import gammaln

from ppr.arrays import Bools, Floats, Ints
from ppr.engine.joint.cholesky import eliminate
from ppr.engine.joint.descent import LEAST_DAMPING, Descent
from ppr.engine.joint.inputs import Inputs
from ppr.engine.joint.linearise import linearise
from ppr.engine.joint.monotone import enforce, wanted_signs
from ppr.engine.joint.newton import solve
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.terms import Terms, unit
from ppr.jit import kernel

ALLOWANCE = 2.0  # for each further degree of freedom, as in AIC
LEANING = 4.0  # the sum of squared scores, above what chance gives, from which other scales are tried
SEARCH_COST = 0.6  # one would be exact without shrinkage, under which a doubtful loading counts for less, held or not
MOST_LOADINGS = 4000  # their covariance takes 128 MB, and dropping them several seconds


class Loadings(NamedTuple):
    """Those that the terms hold, in order of term and then of group."""

    terms: Ints
    inputs: Ints
    values: Floats
    covariance: Floats
    precision: Floats  # of each under its prior alone

    @property
    def determined(self) -> Floats:
        """How far the data, and not the prior, settle each: from 0 to 1."""
        return np.clip(1 - self.covariance.diagonal() * self.precision, 0, 1)

    def spread_out(self, n_inputs: int) -> tuple[Floats, Bools]:
        """Terms by inputs: the directions, and the inputs that they hold."""
        directions = np.zeros((self.terms[-1] + 1, n_inputs))
        held = np.zeros(directions.shape, bool)
        directions[self.terms, self.inputs] = self.values
        held[self.terms, self.inputs] = True
        return directions, held


class _Groups(NamedTuple):
    starts: Ints  # among the loadings, and the end
    terms: Ints
    allowance: Floats  # negative for a group that may not be dropped


def find_loadings(problem: Problem, descent: Descent, most_exact: int = 0) -> Loadings | None:
    """With their covariance when all other parameters may move too. None if they are too many.

    After a narrowed step that takes a new Hessian. For more than `most_exact` loadings, each term is instead taken by
    itself, with rows that count alike, which understates the errors of terms that could stand in for one another.
    """
    terms, linear, inputs = descent.swept.terms, descent.linear, problem.inputs
    order = np.argsort(inputs.groups, kind="stable")
    owners, columns = terms.held[:, order].nonzero()
    if len(owners) > MOST_LOADINGS:
        return None
    columns = order[columns]
    ends = owners.searchsorted(np.arange(len(terms.ids) + 1))
    parts = [slice(start, end) for start, end in pairwise(ends)]
    ridges = linear.energy * terms.weights.ridge + 1e-300

    narrowed = any(own is not axes for own, axes in zip(linear.axes, terms.axes, strict=True))
    if narrowed and len(owners) > most_exact:
        covariance = np.zeros((len(owners), len(owners)))
        for m, (axes, own) in enumerate(zip(terms.axes, parts, strict=True)):
            shrinkage = ridges[m] * axes.cost + linear.energy[m] * terms.weights.blur[m]
            root = axes.matrix[:, columns[own]] / np.sqrt(descent.swept.tally.steepness[m] + shrinkage)[:, None]
            covariance[own, own] = root.T @ root
    else:
        linear = linearise(problem, descent.swept, exact=True) if narrowed else linear
        # The inverse of a triangle's last corner is the last corner of its inverse.
        cut = linear.layout.curves.stop
        inverse = np.zeros((linear.layout.size - cut, linear.layout.size))
        inverse[:, cut:] = dtrtri(solve(problem, linear, LEAST_DAMPING).factor[cut:, cut:], lower=True)[0]
        by_term = enumerate(zip(terms.axes, parts, strict=True))
        root = np.hstack(
            [inverse[:, linear.layout.direction(m)] @ axes.matrix[:, columns[own]] for m, (axes, own) in by_term]
        )
        covariance = root.T @ root

    precision = ridges[owners] / inputs.relevance[columns]
    for axes, own in zip(terms.axes, parts, strict=True):
        matrix = axes.matrix[:, columns[own]]
        if len(matrix) < matrix.shape[1]:  # dependent inputs can trade loadings, as far as the prior lets them
            covered = (matrix.T / axes.cost) @ matrix / inputs.relevance[columns[own]]
            covariance[own, own] += (np.eye(len(covered)) - covered) / precision[own]
    variance = descent.tuned.variance
    covariance *= variance
    return Loadings(owners, columns, terms.directions[owners, columns], covariance, precision / variance)


def drop(inputs: Inputs, loadings: Loadings, bar: float, among: Bools) -> Loadings:
    """What is left once the groups `among` these inputs that are worth less than `bar` are dropped, the least first.

    The other loadings make up for each.
    """
    keys = loadings.terms * len(inputs.groups) + inputs.groups[loadings.inputs]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    allowance = ALLOWANCE * np.maximum(np.add.reduceat(loadings.determined, starts) - 1, 0)
    allowance[~among[loadings.inputs[starts]]] = -np.inf
    groups = _Groups(starts=np.append(starts, len(keys)), terms=loadings.terms[starts], allowance=allowance)
    values, covariance, kept = loadings.values.copy(), loadings.covariance.copy(), np.ones(len(keys), bool)
    _drop(values, covariance, groups, bar, kept)
    return Loadings(
        terms=loadings.terms[kept],
        inputs=loadings.inputs[kept],
        values=values[kept],
        covariance=covariance[kept][:, kept].copy(),
        precision=loadings.precision[kept],
    )


def wanted(problem: Problem, descent: Descent, bar: float) -> Bools:
    """Terms by inputs: those that a term lacks, and that would be worth `bar`.

    The score ignores what the other terms could do instead, which only understates it.
    """
    swept, inputs = descent.swept, problem.inputs
    terms, linear = swept.terms, descent.linear
    scores, free = _scores(descent, inputs)
    allowed = ~terms.held & inputs.preferred
    if inputs.signs.any():
        allowed &= (inputs.signs == 0) | terms.rising[:, None]
        scores *= scores * wanted_signs(problem) >= 0
    information = swept.tally.steepness[:, None] * np.maximum(free, 0) * allowed
    precision = information + (linear.energy * terms.weights.ridge)[:, None] / inputs.relevance + 1e-300

    def by_group(values: Floats) -> Floats:
        return np.array([np.bincount(inputs.groups, row) for row in values], float)[:, inputs.groups]

    worth = by_group(allowed * scores**2 / precision) / descent.tuned.variance
    worth -= ALLOWANCE * np.maximum(by_group(information / precision) - 1, 0)
    found = allowed & (worth > bar)
    if (cap := problem.settings.max_predictors) is not None:
        for joining, axes, own in zip(found, terms.axes, worth, strict=True):
            ranked = inputs.blocks[joining][np.argsort(-own[joining], kind="stable")]
            joining &= np.isin(inputs.blocks, list(dict.fromkeys([*inputs.blocks[axes.held], *ranked]))[:cap])
    return found


def better_scales(problem: Problem, descent: Descent) -> Ints:
    """The inputs in whose place the terms might do better with the feature's other scale."""
    inputs, terms = problem.inputs, descent.swept.terms
    present = np.flatnonzero(inputs.preferred & (inputs.twins >= 0))
    if not len(present):
        return present
    scores, free = _scores(descent, inputs)
    loadings, other = terms.directions[:, present], inputs.twins[present]
    slope = (loadings * scores[:, other]).sum(axis=0)
    bend = descent.swept.tally.steepness @ (loadings**2 * free[:, other])
    z = slope / np.sqrt(bend * descent.tuned.variance + 1e-300)
    return present[z > 1] if (np.maximum(z, 0) ** 2).sum() > LEANING + len(z) else present[:0]


def _scores(descent: Descent, inputs: Inputs) -> tuple[Floats, Floats]:
    """Terms by inputs: the gradient in, and the variance of, that part of each input which the term cannot yet make."""
    terms = descent.swept.terms
    scores, free = descent.swept.gradient.directions.copy(), np.empty(terms.directions.shape)
    for m, axes in enumerate(terms.axes):
        scores[m] -= axes.matrix @ scores[m] @ axes.dual
        free[m] = inputs.covariance.diagonal() - (axes.dual**2).sum(axis=0)
    return scores, np.maximum(free, 0)


def search_df(inputs: Inputs, terms: Terms) -> float:
    """The degrees of freedom that went into choosing each term's groups: about the log of the number of choices."""
    offered = len(np.unique(inputs.groups[inputs.preferred]))
    held = np.array([len(set(inputs.groups[axes.held].tolist())) for axes in terms.axes])
    return SEARCH_COST * float((gammaln(offered + 1) - gammaln(held + 1) - gammaln(offered - held + 1)).sum())


def hold(problem: Problem, terms: Terms, directions: Floats, held: Bools, renew: bool = False) -> Terms:
    """The terms with these directions, through these inputs. `renew` says that the inputs themselves have changed."""
    inputs = problem.inputs
    axes = tuple(
        inputs.axes(mask) if renew or (mask != old.held).any() else old
        for mask, old in zip(held, terms.axes, strict=True)
    )
    directions = np.array(
        [unit(own.dual @ direction) @ own.matrix for own, direction in zip(axes, directions, strict=True)]
    )
    rising = terms.rising & (held & (inputs.signs != 0)).any(axis=1)
    return enforce(problem, terms._replace(directions=directions, axes=axes, rising=rising))


@kernel
def _drop(values: Floats, covariance: Floats, groups: _Groups, bar: float, kept: Bools) -> None:
    """Condition on one group after another being zero. A term keeps its last group.

    A worth is found afresh only when it looks the least, since most drops hardly change it.
    """
    count = len(groups.terms)
    worth, fresh = np.zeros(count), np.zeros(count, np.bool_)
    left = np.zeros(groups.terms[count - 1] + 1)
    for g in range(count):
        worth[g] = -np.inf if groups.allowance[g] >= 0 else np.inf
        left[groups.terms[g]] += 1
    while True:
        g = 0
        for other in range(count):
            g = other if worth[other] < worth[g] else g
        first, end = groups.starts[g], groups.starts[g + 1]
        if worth[g] >= bar:
            return
        if left[groups.terms[g]] == 1:
            worth[g] = np.inf
        elif not fresh[g]:
            matrix, vector = np.empty((end - first, end - first)), np.empty(end - first)
            for i in range(end - first):
                vector[i] = values[first + i]
                for j in range(i + 1):
                    matrix[i, j] = covariance[first + i, first + j] * (1 + 1e-9 * (i == j))
            wald = eliminate(matrix, vector)[1]
            worth[g] = wald - groups.allowance[g] if wald == wald else np.inf
            fresh[g] = True
        else:
            for j in range(first, end):
                kept[j] = False
                pivot = covariance[j]
                for i in range(len(values) if pivot[j] > 0 else 0):
                    if kept[i]:
                        share, row = pivot[i] / pivot[j], covariance[i]
                        values[i] -= share * values[j]
                        for k in range(len(values)):
                            row[k] -= share * pivot[k]
            worth[g] = np.inf
            fresh.fill(False)
            left[groups.terms[g]] -= 1
