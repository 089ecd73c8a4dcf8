"""The loadings that the terms hold, with their covariance, and dropping those that the data do not support.

Inputs leave by groups. A group's worth is its Wald statistic less an allowance for each degree of freedom past the
first, so that a factor or a wiggle is judged by the same bar as a single loading.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri, dtrtrs

from ppr.arrays import Bools, Floats, Ints
from ppr.engine.joint.cholesky import eliminate
from ppr.engine.joint.descent import LEAST_DAMPING, Descent
from ppr.engine.joint.inputs import Inputs
from ppr.engine.joint.linearise import linearise
from ppr.engine.joint.newton import solve
from ppr.engine.joint.problem import Problem
from ppr.jit import kernel

ALLOWANCE = 2.0  # for each further degree of freedom, as in AIC
MOST_LOADINGS = 4000  # their covariance takes 128 MB, and dropping them about two seconds
ONE_BY_ONE = 600  # with more loadings the covariance leaves the cache, and the weakest go in batches first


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

    def take(self, kept: Bools) -> Loadings:
        covariance = self.covariance[np.ix_(kept, kept)]
        return Loadings(self.terms[kept], self.inputs[kept], self.values[kept], covariance, self.precision[kept])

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
    while len(loadings.values) > ONE_BY_ONE and (fewer := _drop_batch(inputs, loadings, bar, among)):
        loadings = fewer
    keys = loadings.terms * len(inputs.groups) + inputs.groups[loadings.inputs]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    allowance = ALLOWANCE * np.maximum(np.add.reduceat(loadings.determined, starts) - 1, 0)
    allowance[~among[loadings.inputs[starts]]] = -np.inf
    groups = _Groups(starts=np.append(starts, len(keys)), terms=loadings.terms[starts], allowance=allowance)
    values, covariance, kept = loadings.values.copy(), loadings.covariance.copy(), np.ones(len(keys), bool)
    _drop(values, covariance, groups, bar, kept)
    return loadings._replace(values=values, covariance=covariance).take(kept)


def _drop_batch(inputs: Inputs, loadings: Loadings, bar: float, among: Bools) -> Loadings | None:
    """Condition on up to a third of the loadings being zero at once. None if few are weak and alone in their group."""
    values, covariance = loadings.values, loadings.covariance
    alone = among & (np.bincount(inputs.groups[inputs.preferred])[inputs.groups] == 1)
    wald = np.where(alone[loadings.inputs], values**2 / (covariance.diagonal() + 1e-300), np.inf)
    for term in np.unique(loadings.terms):  # each keeps its strongest
        wald[np.where(loadings.terms == term, wald, -1).argmax()] = np.inf
    batch = np.argsort(wald)[: min(np.count_nonzero(wald < bar), len(wald) // 3)]
    while len(batch) > len(wald) // 20:
        factor, failed = dpotrf(covariance[batch[:, None], batch], lower=True)
        if failed:
            return None
        # Each one's statistic once those before it are gone: of two that stand in for each other, one must stay.
        z = dtrtrs(factor, values[batch], lower=True)[0]
        if (z**2 < bar).all():
            kept = ~np.isin(np.arange(len(values)), batch)
            root, left = dtrtrs(factor, covariance[batch][:, kept], lower=True)[0], loadings.take(kept)
            return left._replace(values=left.values - z @ root, covariance=left.covariance - root.T @ root)
        batch = batch[z**2 < bar]
    return None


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
