"""The penalties on a term with spline coefficients c and direction coordinates a:

    c' (exp(log_roughness) R + fixed) c  +  E(c) (ridge cost @ a^2 + blur),    E(c) = steps @ diff(c)^2

E is the curve's mean squared slope. docs/methods.md gives the reasons.
"""

from typing import NamedTuple

import numpy as np

from ppr.arrays import Floats
from ppr.engine.joint.layout import Layout
from ppr.engine.joint.splines import step_shares
from ppr.engine.joint.terms import Bases, Terms, Weights
from ppr.jit import kernel

TAIL_FLOOR = 0.5  # slopes are penalised by the rows under them, plus this much spread evenly, which calms the tails
FIRST_ROUGHNESS = 10.0  # the weight until the first search; it is about that of ten rows
LEAST_ENERGY = 1e-14  # a flat curve has none, and much is divided by it


class Prior(NamedTuple):
    """The penalties near the present parameters, in the form that kernels read."""

    splines: Floats
    coordinates: Floats  # of all directions, as in Layout
    base: Floats  # each term's penalty on its spline, apart from roughness
    penalty: Floats  # and with it
    steps: Floats
    energy: Floats
    ridges: Floats  # ridge times cost, for each coordinate


def slope_weights(terms: Terms, shares: Floats) -> Floats:
    """The `steps` of the equation, given the share of the rows in each piece."""
    sites = terms.bases.sites
    size = sites.shape[1]
    return (shares @ step_shares(size) + TAIL_FLOOR / (size - 1)) / (sites[:, 1:] - sites[:, :-1]) ** 2


def slope_energy(splines: Floats, steps: Floats) -> Floats:
    return np.vecdot(steps, (splines[:, 1:] - splines[:, :-1]) ** 2) + LEAST_ENERGY


def make_prior(terms: Terms, layout: Layout, coordinates: Floats, cost: Floats, steps: Floats) -> Prior:
    ridges = terms.weights.ridge[layout.axis_terms] * cost
    on_slope = layout.by_term(ridges * coordinates**2) + terms.weights.blur
    base = terms.bases.fixed.copy()
    penalty = np.empty(base.shape)
    _fill_penalties(on_slope[:, None] * steps, terms.bases, terms.weights, base, penalty)
    return Prior(terms.splines, coordinates, base, penalty, steps, slope_energy(terms.splines, steps), ridges)


@kernel
def _fill_penalties(steps: Floats, bases: Bases, weights: Weights, base: Floats, out: Floats) -> None:
    for m in range(len(steps)):
        for k in range(steps.shape[1]):
            base[m, k, k] += steps[m, k]
            base[m, k + 1, k + 1] += steps[m, k]
            base[m, k, k + 1] -= steps[m, k]
            base[m, k + 1, k] -= steps[m, k]
        log_weight = weights.log_roughness[m, weights.choice[m]]
        weight = np.exp(log_weight) if log_weight == log_weight else FIRST_ROUGHNESS
        roughness = bases.roughness[m, weights.choice[m]]
        for i in range(out.shape[1]):
            for j in range(out.shape[1]):
                out[m, i, j] = base[m, i, j] + weight * roughness[i, j]


@kernel
def add_penalties(prior: Prior, layout: Layout, hessian: Floats, gradient: Floats) -> float:
    """Add their part to the upper triangle and the gradient, which may end after the splines. Returns their sum."""
    total = 0.0
    for m in range(len(prior.splines)):
        c, at = prior.splines[m], layout.spline_at[m]
        for i in range(len(c)):
            for j in range(len(c)):
                hessian[at + i, at + j] += prior.penalty[m, i, j]
                gradient[at + i] -= prior.penalty[m, i, j] * c[j]
                total += c[i] * prior.penalty[m, i, j] * c[j]
        for i in range(layout.direction_at[m], min(layout.direction_at[m + 1], len(gradient))):
            axis = i - layout.direction_at[0]
            pull = prior.ridges[axis] * prior.coordinates[axis]
            hessian[i, i] += prior.energy[m] * prior.ridges[axis]
            gradient[i] -= prior.energy[m] * pull
            for k in range(len(c) - 1):
                cross = pull * prior.steps[m, k] * (c[k + 1] - c[k])
                hessian[at + k + 1, i] += cross
                hessian[at + k, i] -= cross
    return total
