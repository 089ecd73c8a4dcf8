"""What the Hessian says about a fit: degrees of freedom, how far each row sways it, and which term is weakest."""

from functools import cached_property

import numpy as np
from scipy.linalg.blas import strmm
from scipy.linalg.lapack import dtrtri

from ppr.arrays import Floats, Ints
from ppr.engine.joint.descent import Descent
from ppr.engine.joint.linearise import by_parameter
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.terms import unit
from ppr.engine.loss import Compared

MOST_LEVERAGE = 0.9  # past this, one Newton step says nothing of where the fit would go without the row
SLIGHT = 0.02  # under this mean leverage, all ordinary rows may as well have it


class Uncertainty:
    """Covariances are for noise of variance one, and those of the splines take the directions as known."""

    def __init__(self, problem: Problem, descent: Descent) -> None:
        self.problem = problem
        self.descent = descent
        layout, q = descent.linear.layout, problem.loss.q
        count, size = descent.swept.terms.splines.shape
        self.inverse = dtrtri(descent.step.factor, lower=True)[0]
        self.root = self.inverse[layout.curves, layout.curves].T  # of the intercept's and the splines' covariance
        by_term = self.root[layout.splines].reshape(count, size, -1)
        self.covariances = by_term @ by_term.mT
        self.curve_df = size - (self.covariances * descent.step.prior.penalty).sum(axis=(1, 2))
        self.term_df = self.curve_df + descent.tuned.direction_df + (q - 1)
        self.df = float(1 + self.term_df.sum() / q)

    @cached_property
    def _pulls(self) -> Floats:
        return np.linalg.solve(self.covariances, self.descent.swept.terms.splines[:, :, None])[:, :, 0]

    @property
    def excess(self) -> Floats:
        """Each term's Wald statistic, less what its parameters would give on noise."""
        return np.vecdot(self.descent.swept.terms.splines, self._pulls) / self.descent.tuned.variance - self.term_df

    def without(self, position: int) -> tuple[Floats, Floats]:
        """The splines, and the shift in the intercept, that would best make up for dropping a term."""
        layout, splines = self.descent.linear.layout, self.descent.swept.terms.splines
        change = -self.root @ (self._pulls[position] @ self.root[layout.spline(position)])
        return splines + change[layout.splines].reshape(splines.shape), change[layout.intercept]

    @cached_property
    def compared(self) -> Compared:
        """For the rows that are held out."""
        rows = slice(min(self.problem.loss.sample.n_held_out, self.descent.swept.rows))
        return self.problem.loss.compare(rows, self.descent.swept.sums[rows])

    @cached_property
    def bends(self) -> Floats:
        """Those rows' curvature along their own residual."""
        _, residuals, curvatures = self.compared
        return (
            np.ones(len(residuals)) if curvatures is None else self.problem.loss.along_own(curvatures, unit(residuals))
        )

    @cached_property
    def spreads(self) -> Floats:
        """The variance of those rows' sums along their own residual."""
        jacobian, rows = self.descent.linear.jacobian, len(self.bends)
        spreads = np.full(
            rows, self.df * rows / self.descent.swept.rows / (self.bends @ self.problem.w[:rows] + 1e-300)
        )
        ordinary = jacobian.few if self.df > SLIGHT * self.descent.swept.rows else 0
        known = np.flatnonzero((jacobian.rows < rows) & (jacobian.odd | (jacobian.rows < ordinary)))
        if len(known):
            spreads[jacobian.rows[known]] = self._spreads(known)
        return spreads

    def held_out(self) -> Floats:
        """Those rows' sums after a Newton step away from each. With several sums, it goes along the row's residual."""
        rows = len(self.spreads)
        reach = self.spreads * self.problem.w[:rows]
        away = reach / (1 - np.minimum(reach * self.bends, MOST_LEVERAGE))
        return self.descent.swept.sums[:rows] - away[:, None] * self.compared.residuals

    def _spreads(self, columns: Ints) -> Floats:
        """For these columns of the Jacobian."""
        linear = self.descent.linear
        layout, terms, jacobian = linear.layout, linear.terms, linear.jacobian
        rows = jacobian.rows[columns]
        if self.problem.loss.q > 1:
            functions = by_parameter(jacobian.functions, columns, layout, terms, unit(self.compared.residuals[rows]))
        else:
            functions = jacobian.functions.take(columns, axis=1)
        solved = strmm(1.0, self.inverse.astype(np.float32), functions.T, side=1, lower=True, trans_a=1)
        spreads = np.einsum("ij,ij->i", solved, solved).astype(float)

        # The axes that a narrowed step left out, taken as independent of everything else.
        for m, (axes, narrow) in enumerate(zip(terms.axes, linear.axes, strict=True)):
            if narrow is not axes:
                v = axes.matrix.astype(np.float32) @ self.problem.inputs.u.take(rows, axis=1)
                span = (narrow.matrix @ axes.dual.T).astype(np.float32)
                inside = span @ v
                slopes = (functions[layout.direction(m)] ** 2).sum(axis=0) / ((inside**2).sum(axis=0) + 1e-30)
                shrinkage = linear.energy[m] * (terms.weights.ridge[m] * axes.cost + terms.weights.blur[m])
                spreads += slopes * (1 / (linear.swept.tally.steepness[m] + shrinkage) @ (v - span.T @ inside) ** 2)
        return spreads / (jacobian.roots[columns].astype(float) ** 2 + 1e-300)  # without the Jacobian's row weights
