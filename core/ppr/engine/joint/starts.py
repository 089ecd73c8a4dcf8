"""The start of a new term, under the user's limits: monotone predictors, and a cap on the predictors in a term."""

import numpy as np

from ppr.arrays import Bools, Floats
from ppr.engine.joint.lines import NODES
from ppr.engine.joint.monotone import wanted_signs
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.search import Residual, Start, best_single, search
from ppr.engine.joint.terms import Bases, Terms, Weights

ALONE = 0.05  # a single predictor that gains less than this share of the noise starts a term with no others in it
KNOT_ROWS = 1000  # from which a new term's knots are first placed
RISING_ALONE = 8  # of many monotone predictors, only those that the residual most runs with are tried by themselves


def find_start(residual: Residual, starts: int) -> Start:
    inputs = residual.problem.inputs
    whole = _within_cap(residual, inputs.preferred, starts)
    if not inputs.signs.any():
        return whole

    # A term either leaves the monotone predictors out, or rises.
    signs, cap = wanted_signs(residual.problem), residual.problem.settings.max_predictors
    scores = inputs.u[:, : residual.rows] @ residual.pulls[0].astype(np.float32)
    seeds = [(whole.direction, whole.axes.held), (-whole.direction, whole.axes.held)]
    if cap is None:
        axes = inputs.start_axes
        seeds.append((axes.matrix @ scores / (1 + residual.ridge * axes.cost) @ axes.matrix, axes.held))
    signed = np.flatnonzero(signs * inputs.preferred)
    for column in signed[np.argsort(-(scores * signs)[signed])[:RISING_ALONE]]:
        own = (inputs.blocks == inputs.blocks[column]) & inputs.start_axes.held
        seeds.append((own * signs, inputs.start_axes.held if cap is None else own))
    found = [start for direction, held in seeds if (start := _rising(residual, direction, held))]
    if (free := inputs.preferred & (signs == 0)).any():
        found.append(_within_cap(residual, free, starts))
    return max(found, key=lambda start: start.gain)


def start_term(problem: Problem, start: Start, term_id: int, ridge: float) -> tuple[Terms, float]:
    """The new term, and the level of its curve, which the intercept takes."""
    z = np.sort(start.direction.astype(np.float32) @ problem.inputs.u[:, :KNOT_ROWS]).astype(float)
    knots = problem.space.knots(z[:1], z[-1:], edges=z[None], below=(np.arange(len(z)) / (len(z) - 1))[None])
    basis = problem.space.basis(knots[0])
    spline = np.interp(basis.sites, start.nodes, start.values)
    weights = Weights(
        log_roughness=np.full((1, len(basis.roughness)), np.nan),
        choice=np.zeros(1, int),
        ridge=np.array([ridge]),
        blur=np.zeros(1),
    )
    new = Terms(
        ids=np.array([term_id]),
        directions=start.direction[None],
        axes=(start.axes,),
        splines=spline[None] - spline.mean(),
        coefficients=start.coefficients[None],
        rising=np.array([start.rising]),
        bases=Bases.of([basis]),
        weights=weights,
    )
    return new, float(spline.mean())


def _within_cap(residual: Residual, held: Bools, starts: int) -> Start:
    inputs, cap = residual.problem.inputs, residual.problem.settings.max_predictors
    if cap == 1:
        return best_single(residual, held)
    # Wiggles are so many that they would drown a new term in noise. Those that it needs join it later.
    offered, held = held, held & ~inputs.is_wiggle
    dense = search(residual, inputs.axes(held), starts)
    if cap is None and not inputs.wiggles and dense.gain > ALONE * residual.variance * residual.rows:
        return dense  # the search has tried the single predictors too
    single = best_single(residual, offered)
    if cap is not None and len(np.unique(inputs.blocks[held])) > cap:
        parts = np.bincount(inputs.blocks, dense.direction**2 * inputs.covariance.diagonal())
        dense = search(residual, inputs.axes(held & np.isin(inputs.blocks, np.argsort(-parts)[:cap])), starts)

    def worth(start: Start) -> float:
        """Its gain, less what its direction would gain on noise."""
        df = (1 / (1 + residual.ridge * start.axes.cost)).sum()
        return start.gain - residual.variance * df

    if worth(dense) >= worth(single):
        return dense
    strong = single.gain > ALONE * residual.variance * residual.rows
    if cap is None and strong:
        return single._replace(axes=inputs.axes(held | single.axes.held))
    return single


def _rising(residual: Residual, direction: Floats, held: Bools) -> Start | None:
    """Along this direction, less its loadings of the wrong sign, with the best curve that never falls."""
    from scipy.optimize import isotonic_regression

    inputs = residual.problem.inputs
    direction = np.where(direction * wanted_signs(residual.problem) < 0, 0.0, direction)
    if not (variance := direction @ inputs.covariance @ direction) > 0:
        return None
    direction = direction / np.sqrt(variance)
    z = direction.astype(np.float32) @ inputs.u[:, : residual.rows]
    ((targets,), (weights,)) = residual.along(np.ones((1, 1)))
    bins = np.unique(np.quantile(z, np.arange(1, NODES) / NODES)).searchsorted(z)
    mass = np.bincount(bins, weights)
    sums, places, mass = np.bincount(bins, targets)[mass > 0], np.bincount(bins, weights * z)[mass > 0], mass[mass > 0]
    values = isotonic_regression(sums / mass, weights=mass).x
    return Start(direction, inputs.axes(held), np.ones(1), places / mass, values, gain=mass @ values**2, rising=True)
