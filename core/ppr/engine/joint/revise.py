"""Between two descents: changing what the terms are made of, and how much each input is shrunk."""

from dataclasses import replace

import numpy as np

from ppr.arrays import Floats
from ppr.engine.joint.loadings import drop, find_loadings
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.relevance import new_relevance
from ppr.engine.joint.selection import better_scales, hold, wanted
from ppr.engine.joint.state import State
from ppr.engine.joint.terms import Terms
from ppr.engine.joint.wiggles import Waves

AMPLE_ROWS = 80  # for each input; with this many, an idle one costs little and shrinking it gains nothing
FEWEST_INPUTS = 3  # two say nothing of how large loadings tend to be
STAY = 3.0  # what a wiggle must be worth to stay in a term; less lets shapes follow noise
JOIN = 4.0  # and anything to join one; it is higher, so that a group does not come and go


def revise(state: State) -> tuple[Problem, Terms] | None:
    """After a descent. None if nothing would change."""
    assert state.descent is not None
    problem, terms, inputs = state.problem, state.descent.swept.terms, state.problem.inputs
    directions, held = terms.directions, terms.held

    # 1. Wiggles that a term does without leave it, and each group's relevance follows its loadings.
    scarce = len(inputs.u) >= FEWEST_INPUTS and len(problem.w) < AMPLE_ROWS * inputs.preferred.sum()
    if (scarce or inputs.wiggles or inputs.has_factors) and (loadings := find_loadings(problem, state.descent)):
        if inputs.wiggles:
            directions, held = drop(inputs, loadings, STAY, among=inputs.is_wiggle).spread_out(len(inputs.u))
        inputs = replace(inputs, relevance=new_relevance(inputs, loadings))

    # 2. Inputs that a term would gain by join it.
    if (inputs.preferred & ~terms.held).any():
        held = held | wanted(problem, state.descent, JOIN)

    renew = inputs is not problem.inputs
    if not renew and (held == terms.held).all():
        return None
    problem = replace(problem, inputs=inputs)
    return problem, hold(problem, terms, directions, held, renew=renew)


def rescale(state: State) -> tuple[Problem, Terms] | None:
    """With some features on their other scale, if the residual leans that way. Only a refit can tell."""
    assert state.descent is not None
    inputs, terms = state.problem.inputs, state.terms
    if not len(old := better_scales(state.problem, state.descent)):
        return None
    order = np.arange(len(inputs.u))
    order[old] = inputs.twins[old]
    order[inputs.twins[old]] = old
    inputs = replace(inputs, preferred=inputs.preferred[order], relevance=inputs.relevance[order])
    problem = replace(state.problem, inputs=inputs)
    return problem, hold(problem, terms, terms.directions[:, order], terms.held[:, order], renew=True)


def widen(state: State, waves: Waves, mix: Floats, rival: float) -> tuple[Problem, Terms | None] | None:
    """With further inputs, if the residual along `mix` shows one-predictor effects. No term holds them yet.

    `rival` is what the best new term would gain for each row, in noise variances.
    """
    problem, rows = state.problem, waves.rows
    pulls = problem.loss.compare(slice(rows), state.sums(rows)).residuals @ mix * problem.w[:rows]
    wiggles, sizes = waves.wanted(problem.inputs, pulls, rival)
    if not wiggles:
        return None
    problem = replace(problem, inputs=problem.inputs.with_wiggles(wiggles, sizes, problem.task))
    if state.swept is None:
        return problem, None
    terms, more = state.swept.terms, ((0, 0), (0, len(wiggles)))
    return problem, hold(problem, terms, np.pad(terms.directions, more), np.pad(terms.held, more), renew=True)
