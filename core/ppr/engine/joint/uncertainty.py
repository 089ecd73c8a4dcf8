"""What the Hessian says about a converged fit: degrees of freedom, leave-one-out residuals, the weakest term."""

import numpy as np
from scipy.linalg.blas import strmm
from scipy.linalg.lapack import dtrtri

from ppr.arrays import Floats
from ppr.engine.joint.descent import Descent
from ppr.engine.joint.linearise import by_parameter, layout, response_vectors
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.sweep import SLOPE, Sweep
from ppr.engine.joint.terms import unit

MOST_LEVERAGE = 0.9
LEVERAGE_ROWS = 2000  # rows past these, or past the Hessian's, get the mean leverage: by then it is small


class Uncertainty:
    """Covariances are for noise of variance one, and those of the splines take the directions as known."""

    def __init__(self, problem: Problem, swept: Sweep, descent: Descent) -> None:
        self.problem, self.swept, (self.linear, step, self.tuned) = problem, swept, descent
        (count, size), q = swept.terms.splines.shape, len(swept.intercept)
        self.inverse = dtrtri(step.factor, lower=True)[0]
        self.root = self.inverse[: q + count * size, : q + count * size].T  # of the intercept's and splines' covariance
        by_term = self.root[q:].reshape(count, size, -1)
        self.blocks = by_term @ by_term.mT
        self.curve_df = size - (self.blocks * step.penalty).sum(axis=(1, 2))
        self.term_df = self.curve_df + self.tuned.direction_df + (q - 1)
        self.df = float(1 + self.term_df.sum() / q)

    def weakest(self) -> tuple[int, Floats]:
        """The term that does least for its parameters, and how the intercept and splines would make up for it."""
        splines, q = self.swept.terms.splines, len(self.swept.intercept)
        pulls = np.linalg.solve(self.blocks, splines[:, :, None])[:, :, 0]
        position, size = (
            int(((splines * pulls).sum(axis=1) / self.tuned.variance - self.term_df).argmin()),
            pulls.shape[1],
        )
        return position, -self.root @ (pulls[position] @ self.root[q + position * size :][:size])

    def held_out(self) -> Floats:
        """Residuals after a Newton step away from each row. With several responses, it goes along the row's own."""
        sample, link, swept = self.problem.sample, self.problem.link, self.swept
        k, few = sample.n_held_out, min(swept.few, LEVERAGE_ROWS)
        y, w, residuals = sample.y[:k], sample.w[:k], swept.residuals[:k]
        own = unit(residuals)
        information = link.information_along(y - residuals, own)
        spread = w * (self.df * k / swept.rows / (information @ w + 1e-300))
        spread[:few] = w[:few] * self._spread(own[:few])
        away = spread / (1 - np.minimum(spread * information, MOST_LEVERAGE))
        return link.compare(y, swept.totals[:k] - away[:, None] * residuals, w)[0]

    def _spread(self, own: Floats) -> Floats:
        """The variance of the first rows' fitted values along `own`."""
        linear, white, (rows, q) = self.linear, self.problem.white, own.shape
        terms, frame, jacobian = linear.terms, linear.frame, linear.jacobian[:, :rows]
        (count, size), axes = terms.splines.shape, frame.shape[1]
        if q > 1:
            jacobian = by_parameter(jacobian, *layout(count, size, axes, q), response_vectors(terms) @ own.T)
        solved = strmm(1.0, self.inverse.astype(np.float32), jacobian.T, side=1, lower=True, trans_a=1)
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
