"""What the Hessian says about a converged fit: degrees of freedom, leverages, and each term's importance."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import strmm
from scipy.linalg.lapack import dtrtri

from ppr.arrays import Floats
from ppr.engine.joint.linearise import Linear, layout, response_vectors
from ppr.engine.joint.newton import Step
from ppr.engine.joint.sweep import SLOPE
from ppr.engine.joint.terms import unit
from ppr.engine.joint.tuning import Tuned
from ppr.engine.joint.whitening import Whitening
from ppr.engine.sample import Sample

MOST_LEVERAGE = 0.9


class Uncertainty(NamedTuple):
    covariance: Floats  # of the intercept and splines, given the directions, for noise of variance one
    blocks: Floats  # each term's own part of it
    curve_df: Floats
    df: float  # for each response
    importance: Floats  # the rise in penalised error, in noise variances, if the term went, less its parameters
    residuals: Floats  # leave-one-out


def measure(sample: Sample, white: Whitening, linear: Linear, step: Step, tuned: Tuned, few: int) -> Uncertainty:
    splines, q = linear.terms.splines, len(linear.intercept)
    (count, size), cut = splines.shape, q + splines.size
    inverse = dtrtri(step.factor, lower=True)[0]
    covariance = inverse[:cut, :cut].T @ inverse[:cut, :cut]
    blocks = np.einsum("mimj->mij", covariance[q:, q:].reshape(count, size, count, size)).copy()
    curve_df = size - np.einsum("mij,mij->m", blocks, step.penalty)
    term_df = curve_df + tuned.direction_df + q - 1
    wald = np.einsum("mi,mi->m", splines, np.linalg.solve(blocks, splines[:, :, None])[:, :, 0])
    df = 1 + term_df.sum() / q
    residuals = linear.swept.residuals[: sample.n_held_out]
    leverage = np.full(len(residuals), df / linear.swept.rows)  # close enough for later rows, which are many
    leverage[:few] = _leverage(sample, white, linear, inverse, residuals[:few])
    held_out = residuals / (1 - np.minimum(leverage, MOST_LEVERAGE))[:, None]
    return Uncertainty(covariance, blocks, curve_df, float(df), wald / tuned.variance - term_df, held_out)


def _leverage(sample: Sample, white: Whitening, linear: Linear, inverse: Floats, residuals: Floats) -> Floats:
    """Of the first rows; with several responses, along each row's own residual."""
    terms, frame, (rows, q) = linear.terms, linear.frame, residuals.shape
    (count, size), axes = terms.splines.shape, frame.shape[1]
    jacobian = linear.jacobian[:, :rows]
    if q > 1:
        function, owner = layout(count, size, axes, q)
        along = (response_vectors(terms) @ unit(residuals).T).astype(np.float32)
        jacobian = jacobian[function] * along[owner]
    solved = strmm(1.0, inverse.astype(np.float32), jacobian.T, side=1, lower=True, trans_a=1)
    leverage = np.einsum("ij,ij->i", solved, solved).astype(float)
    if axes < len(frame):  # the axes that the step left out, taken as independent of everything else
        v = sample.u[:rows] @ white.matrix
        inside = v @ frame
        moves = jacobian[q + count * size : q + count * (size + axes)].reshape(count, axes, rows)
        slopes = (moves**2).sum(axis=1) / ((inside**2).sum(axis=1) + 1e-300)
        weights = linear.energy[:, None] * (terms.ridge[:, None] * white.cost + terms.blur[:, None])
        variances = 1 / (linear.swept.sums[SLOPE][:, None] + weights)
        leverage += (slopes * (variances @ ((v - inside @ frame.T) ** 2).T)).sum(axis=0)
    return leverage * sample.w[:rows] / linear.jacobian[0, :rows] ** 2  # each row for itself alone
