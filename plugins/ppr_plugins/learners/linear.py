"""Generalised linear models, linear discriminant analysis and logistic regression."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from ppr.plugin import Context, Floats, Gaussian, Problem, State, hookimpl, option
from ppr_plugins.learners.common import LinearSums, mean_one, standardisation, standardise
from ppr_plugins.learners.glm import Glm, Ridge

PENALTY = "Shrinks the standardised coefficients towards zero (a ridge penalty), which steadies them."
TOLERANCE = 1e-10  # Newton's method doubles its digits with each step, so a tight one costs little
ROUNDS = 5  # of logistic regression, with a look at Stop between them
ROUND_STEPS = 100


@dataclass(frozen=True)
class Linear(LinearSums):
    """The family's generalised linear model: least squares for any number, Poisson regression for a count, and so on.

    For classes it fits their indicators by least squares, and the classifier turns those into probabilities.
    """

    name = "linear"
    title = "Linear model"
    gives_scores = True
    takes_family = True
    takes_monotone = True

    penalty: float = option(0.0, f"{PENALTY} Zero is the ordinary fit.", minimum=0)

    def fit(self, problem: Problem, context: Context) -> State:
        glm = Glm(problem, context, Gaussian() if problem.classes else None)
        signs = None
        if problem.monotone is not None and problem.monotone.any():
            signs = np.outer(problem.monotone, [-1, 1] if problem.classes else np.ones(len(glm.bias), dtype=int))
        glm.fit(Ridge(self.penalty, signs), TOLERANCE)
        return glm.state()

    def grid(self, problem: Problem) -> dict[str, list[Any]]:
        return {"penalty": [0.0, 0.01, 1.0, 10.0, 100.0, 1000.0]}


class _LogOdds(LinearSums):
    """A model whose log odds are linear in the features."""

    tasks = ("classification",)
    link = "softmax"


def _state(scaling: State, model: Any) -> State:
    """From a scikit-learn model of standardised features."""
    return {"x": scaling, "weights": model.coef_.T, "bias": model.intercept_}


@dataclass
class _Known:
    """A covariance estimator that has its answer already."""

    covariance_: Floats

    def fit(self, x: Floats) -> None:
        """scikit-learn requires this method."""


@dataclass(frozen=True)
class Discriminant(_LogOdds):
    """Linear discriminant analysis: the classes are normal, with their own means and one covariance."""

    name = "lda"
    title = "LDA"

    shrinkage: float = option(
        0.0, "Moves the covariance towards one without correlations, which helps with few rows.", minimum=0, maximum=1
    )

    def fit(self, problem: Problem, context: Context) -> State:
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

        scaling, w = standardisation(problem.x, problem.w), problem.w / problem.w.sum()
        u, priors = standardise(scaling, problem.x), w @ problem.y
        means = (problem.y.T * w) @ u / priors[:, None]
        u -= means[problem.labels]
        u *= np.sqrt(w)[:, None]
        within = u.T @ u
        sphere = self.shrinkage * within.diagonal().mean() + 1e-8  # a feature may be constant within every class
        known = _Known((1 - self.shrinkage) * within + sphere * np.eye(len(within)))
        # scikit-learn's LDA takes no weights, so it is given the weighted moments. It wants more rows than classes.
        model = LinearDiscriminantAnalysis("lsqr", priors=priors, covariance_estimator=known)
        model.fit(np.tile(means, (2, 1)), np.tile(np.arange(len(means)), 2))
        return _state(scaling, model)

    def grid(self, problem: Problem) -> dict[str, list[Any]]:
        return {"shrinkage": [0.0, 0.01, 0.1, 0.5]}


@dataclass(frozen=True)
class Logistic(_LogOdds):
    """Logistic regression; multinomial for three or more classes."""

    name = "logistic"
    title = "Logistic regression"
    takes_monotone = True

    penalty: float = option(1.0, PENALTY, minimum=0)

    def fit(self, problem: Problem, context: Context) -> State:
        if len(problem.outputs) == 2:  # Newton's method is exact and quick here, and can keep signs
            glm = Glm(problem, context)
            signs = None if problem.monotone is None else problem.monotone[:, None]
            glm.fit(Ridge(self.penalty / glm.stiffness[0], signs), TOLERANCE)
            return glm.state()
        from sklearn.linear_model import LogisticRegression

        # The limit on steps is meant. `catch_warnings` is not safe among threads.
        warnings.filterwarnings("ignore", "lbfgs failed to converge", module="sklearn")
        scaling = standardisation(problem.x, problem.w)
        u = standardise(scaling, problem.x)
        w = mean_one(problem)
        model = LogisticRegression(alpha=self.penalty, max_iter=ROUND_STEPS, warm_start=True)
        for _ in range(ROUNDS):
            context.task.check()
            if model.fit(u, problem.labels, w).n_iter_.max() < ROUND_STEPS:
                break
        return _state(scaling, model)

    def grid(self, problem: Problem) -> dict[str, list[Any]]:
        return {"penalty": [0.01, 0.1, 1.0, 10.0, 100.0, 1000.0]}


@hookimpl
def ppr_learners() -> list[type]:
    return [Linear, Discriminant, Logistic]
