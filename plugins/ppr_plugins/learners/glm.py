"""Generalised linear models of any family, by Newton's method with a ridge or a lasso penalty."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ppr.plugin import Context, Family, Floats, Ints, Problem, State
from ppr_plugins.learners.common import row_blocks, standardisation, standardise
from ppr_plugins.learners.loss import Loss

MOST_STEPS = 100  # a smooth loss needs under ten; a quantile's, or classes that separate, some dozens
HALVINGS = 30
RESCALINGS = 6  # the size of the errors and the fit depend on each other, and settle within a few rounds
SETTLED = 0.05  # a size that is right to this share gives nearly the same fit
STALE = 0.1  # the Gram matrix is kept until the curvature has moved by this share, since it is the dearest part
FLATTEST = 1e-6  # no row's curvature is under this share of the mean, so that its working response is finite


@dataclass(frozen=True, eq=False)
class Quadratic:
    """The weighted least squares problem of a Newton step. Centring the features takes the intercept out of it."""

    curvature: Floats  # the rows' weights
    centre: Floats
    gram: Floats

    @classmethod
    def of(cls, u: Floats, curvature: Floats) -> Quadratic:
        centre = curvature @ u / curvature.sum()
        gram = np.zeros((len(centre), len(centre)))
        for rows in row_blocks(len(u)):
            block = u[rows] - centre
            block *= np.sqrt(curvature[rows, None])
            gram += block.T @ block
        return cls(curvature, centre, gram)


class Penalty(Protocol):
    def cost(self, weights: Floats) -> float:
        """What the penalty adds to the loss."""

    def solve(self, gram: Floats, products: Floats, start: Floats, output: int) -> Floats:
        """The weights b that minimise b' gram b / 2 - products' b + cost(b)."""


@dataclass(frozen=True, eq=False)
class Ridge:
    size: float
    signs: Ints | None = None  # features by outputs: the sign that a weight must have, or zero if it is free

    def cost(self, weights: Floats) -> float:
        return self.size * float(np.vdot(weights, weights)) / 2

    def solve(self, gram: Floats, products: Floats, start: Floats, output: int) -> Floats:
        # A trace of penalty settles collinear features, such as all the levels of a factor.
        gram = gram + max(self.size, 1e-13 * gram.trace(), 1e-300) * np.eye(len(gram))
        weights = np.linalg.solve(gram, products)
        if self.signs is None or (weights * self.signs[:, output] >= 0).all():
            return weights
        from scipy.optimize import lsq_linear

        # The solver's tolerances suit numbers near one.
        length, unit = np.sqrt(gram.trace()), np.abs(weights).max()
        root, signs = np.linalg.cholesky(gram), self.signs[:, output]
        target = np.linalg.solve(root, products) / (length * unit)
        bounds = np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf)
        return unit * np.clip(lsq_linear(root.T / length, target, bounds, method="bvls").x, *bounds)


class Glm:
    """A fit in progress, on standardised features. It starts from the intercept alone, and each fit from the last."""

    def __init__(self, problem: Problem, context: Context, family: Family | None = None) -> None:
        self.task = context.task
        self.scaling = standardisation(problem.x, problem.w)
        self.u = standardise(self.scaling, problem.x)
        self.loss = Loss.of(problem, family)
        self.bias = self.loss.intercept()
        self.weights = np.zeros((self.u.shape[1], len(self.bias)))
        self.sums = self._flat = np.tile(self.bias, (len(self.u), 1))
        self.converged = True
        self._quadratic: Quadratic | None = None
        self._rescale()

    def state(self) -> State:
        fitted = {"x": self.scaling, "weights": self.weights, "bias": self.bias}
        return fitted | {"link": self.loss.family.link, "converged": self.converged}

    def slopes(self) -> Floats:
        """The loss's gradient in the weights."""
        return self.u.T @ self.loss.derivatives(self.sums)[0] / self.stiffness

    def fit(self, penalty: Penalty, tolerance: float) -> None:
        """Minimise loss / stiffness + penalty, until a step gains less than `tolerance` of it."""
        for _ in range(RESCALINGS):
            self.converged = any(self._step(penalty) <= tolerance for _ in range(MOST_STEPS))
            if self.loss.scale is None:
                return
            before = self.loss.scale
            self._rescale()
            if np.allclose(self.loss.scale, before, rtol=SETTLED, atol=0):
                return

    def _rescale(self) -> None:
        """Dividing a loss by its mean curvature gives a penalty the meaning that it has in least squares."""
        self.loss = self.loss.rescaled(self.sums)
        self.stiffness = np.maximum(self.loss.derivatives(self.sums)[1].mean(axis=0), 1e-300)
        if self.loss.family.link == "softmax":
            self.stiffness[:] = self.stiffness.mean()  # classes share one loss
        self._flat_objective = self._objective(self._flat, self.weights, Ridge(0.0))

    def _objective(self, sums: Floats, weights: Floats, penalty: Penalty) -> float:
        totals = self.loss.totals(sums)
        return float(totals @ (1 / self.stiffness[: len(totals)])) + penalty.cost(weights)

    def _step(self, penalty: Penalty) -> float:
        """Take one step, halved until it helps. Returns what it gained, as a share; zero if no more can be."""
        gradient, curvature = (part / self.stiffness for part in self.loss.derivatives(self.sums))
        weights, bias = np.empty_like(self.weights), np.empty_like(self.bias)
        for k, old in enumerate(self.weights.T):
            self.task.check()
            quadratic = self._approximate(curvature[:, k])
            total = gradient[:, k].sum()
            products = quadratic.gram @ old - gradient[:, k] @ self.u + total * quadratic.centre
            weights[:, k] = penalty.solve(quadratic.gram, products, old, k)
            bias[k] = self.bias[k] - total / quadratic.curvature.sum() - quadratic.centre @ (weights[:, k] - old)
        sums = self.u @ weights + bias
        if self.loss.family.constant_curvature:  # the approximation was exact
            self.weights, self.bias, self.sums = weights, bias, sums
            return 0.0

        before = self._objective(self.sums, self.weights, penalty)
        for _ in range(HALVINGS):
            with np.errstate(over="ignore", invalid="ignore"):  # a step that goes much too far is halved like any other
                after = self._objective(sums, weights, penalty)
            if after < before:
                self.weights, self.bias, self.sums = weights, bias, sums
                # Outliers can make up nearly all of a robust loss, so a gain is also set against the gains so far.
                return (before - after) / max(min(before, abs(self._flat_objective - after)), 1e-300)
            weights = (weights + self.weights) / 2
            bias = (bias + self.bias) / 2
            sums = (sums + self.sums) / 2
        return 0.0

    def _approximate(self, curvature: Floats) -> Quadratic:
        curvature = np.maximum(curvature, max(FLATTEST * float(curvature.mean()), 1e-300))
        known = self._quadratic
        if known is None or (np.abs(curvature - known.curvature) > STALE * known.curvature).any():
            known = self._quadratic = Quadratic.of(self.u, curvature)
        return known
