"""Which inputs the terms should take on: score statistics for those that they lack, judged as in `loadings`."""

import numpy as np
from scipy.special import gammaln

from ppr.arrays import Bools, Floats, Ints
from ppr.engine.joint.descent import Descent
from ppr.engine.joint.inputs import Inputs
from ppr.engine.joint.loadings import ALLOWANCE
from ppr.engine.joint.monotone import enforce, wanted_signs
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.terms import Terms, unit

LEANING = 4.0  # the sum of squared scores, above what chance gives, from which other scales are tried
SEARCH_COST = 0.6  # one would be exact without shrinkage, under which a doubtful loading counts for less, held or not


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
