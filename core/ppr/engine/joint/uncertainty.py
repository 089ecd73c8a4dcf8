"""What the Hessian says about a converged fit: degrees of freedom, leverages, and each term's importance."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import strmm
from scipy.linalg.lapack import dtrtri

from ppr.arrays import Floats
from ppr.engine.joint.linearise import Linear, by_parameter, layout, response_vectors
from ppr.engine.joint.newton import Step
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.sweep import SLOPE
from ppr.engine.joint.terms import unit
from ppr.engine.joint.tuning import Tuned

MOST_LEVERAGE = 0.9


class Uncertainty(NamedTuple):
    covariance: Floats  # of the intercept and splines, given the directions, for noise of variance one
    blocks: Floats  # each term's own part of it
    curve_df: Floats
    df: float  # for each response
    importance: Floats  # the rise in penalised error, in noise variances, if the term went, less its parameters
    residuals: Floats  # leave-one-out


def measure(problem: Problem, linear: Linear, step: Step, tuned: Tuned, few: int) -> Uncertainty:
    splines, q = linear.terms.splines, len(linear.intercept)
    (count, size), cut = splines.shape, q + splines.size
    inverse = dtrtri(step.factor, lower=True)[0]
    covariance = inverse[:cut, :cut].T @ inverse[:cut, :cut]
    blocks = np.einsum("mimj->mij", covariance[q:, q:].reshape(count, size, count, size)).copy()
    curve_df = size - np.einsum("mij,mij->m", blocks, step.penalty)
    term_df = curve_df + tuned.direction_df + q - 1
    wald = np.einsum("mi,mi->m", splines, np.linalg.solve(blocks, splines[:, :, None])[:, :, 0])
    df = 1 + term_df.sum() / q
    held_out = _held_out(problem, linear, inverse, df, few)
    return Uncertainty(covariance, blocks, curve_df, float(df), wald / tuned.variance - term_df, held_out)


def _held_out(problem: Problem, linear: Linear, inverse: Floats, df: float, few: int) -> Floats:
    """Residuals after one Newton step away from each row. With several responses, it goes along the row's residual."""
    k, swept = problem.sample.n_held_out, linear.swept
    y, w, residuals = problem.sample.y[:k], problem.sample.w[:k], swept.residuals[:k]
    own = unit(residuals)
    information = problem.link.information_along(y - residuals, own)
    spread = np.full(k, df / swept.rows / (information.mean() + 1e-300))  # close enough for later rows, which are many
    spread[:few] = _spread(problem, linear, inverse, own[:few]) * w[:few]
    away = spread / (1 - np.minimum(spread * information, MOST_LEVERAGE))
    return problem.link.compare(y, swept.totals[:k] - away[:, None] * residuals, w)[0]


def _spread(problem: Problem, linear: Linear, inverse: Floats, own: Floats) -> Floats:
    """The variance of the first rows' fitted values along `own`, for noise of variance one."""
    terms, frame, white, (rows, q) = linear.terms, linear.frame, problem.white, own.shape
    (count, size), axes = terms.splines.shape, frame.shape[1]
    jacobian = linear.jacobian[:, :rows]
    if q > 1:
        jacobian = by_parameter(jacobian, *layout(count, size, axes, q), response_vectors(terms) @ own.T)
    solved = strmm(1.0, inverse.astype(np.float32), jacobian.T, side=1, lower=True, trans_a=1)
    spread = np.einsum("ij,ij->i", solved, solved).astype(float)
    if axes < len(frame):  # the axes that the step left out, taken as independent of everything else
        v = white.v[:, :rows].T
        inside = v @ frame
        moves = jacobian[q + count * size : q + count * (size + axes)].reshape(count, axes, rows)
        slopes = (moves**2).sum(axis=1) / ((inside**2).sum(axis=1) + 1e-300)
        weights = linear.energy[:, None] * (terms.ridge[:, None] * white.cost + terms.blur[:, None])
        variances = 1 / (linear.swept.sums[SLOPE][:, None] + weights)
        spread += (slopes * (variances @ ((v - inside @ frame.T) ** 2).T)).sum(axis=0)
    return spread / (linear.jacobian[0, :rows].astype(float) ** 2 + 1e-300)  # without the Jacobian's row weights
