"""Least squares, linear discriminant analysis and logistic regression."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ppr.plugin import Context, Floats, Problem, State, figures, hookimpl, option
from ppr_plugins.learners.common import (
    allow_unconverged,
    linear_blocks,
    linear_scores,
    linear_state,
    mean_one,
    probabilities,
    standardisation,
    standardise,
)

PENALTY = "Shrinks the standardised coefficients towards zero (a ridge penalty), which steadies them."


@dataclass(frozen=True)
class Linear:
    """Least squares. For classes it fits their indicators, and the classifier turns those into probabilities."""

    name = "linear"
    title = "Linear model"
    gives_scores = True

    penalty: float = option(0.0, f"{PENALTY} Zero is ordinary least squares.", minimum=0)

    def fit(self, problem: Problem, context: Context) -> State:
        from sklearn.linear_model import Ridge

        scaling = standardisation(problem.x, problem.w)
        # A trace of penalty settles collinear features. LinearRegression would hold the GIL and stall the window.
        model = Ridge(max(self.penalty, 1e-13 * problem.x.size), copy_X=False)
        model.fit(standardise(scaling, problem.x), problem.y.copy(), mean_one(problem))
        return linear_state(scaling, model.coef_, model.intercept_)

    def predict(self, state: State, x: Floats) -> Floats:
        return linear_scores(state, x)

    def grid(self, problem: Problem) -> dict[str, list[Any]]:
        return {"penalty": [0.0, 0.01, 1.0, 10.0, 100.0, 1000.0]}

    def describe(self, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[figures.Block]:
        return linear_blocks(state, features, outputs, "prediction")


class _LogOdds:
    """A model whose log odds are linear in the features."""

    tasks = ("classification",)

    def predict(self, state: State, x: Floats) -> Floats:
        return probabilities(linear_scores(state, x))

    def describe(self, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[figures.Block]:
        return linear_blocks(state, features, outputs, "log odds")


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
        return linear_state(scaling, model.coef_, model.intercept_)

    def grid(self, problem: Problem) -> dict[str, list[Any]]:
        return {"shrinkage": [0.0, 0.01, 0.1, 0.5]}


@dataclass(frozen=True)
class _Watch:
    """A scikit-learn callback that ends the fit on Stop."""

    context: Context

    def setup(self, estimator: Any, context: Any) -> None:
        self.context.task.check()

    teardown = on_fit_task_begin = on_fit_task_end = setup


@dataclass(frozen=True)
class Logistic(_LogOdds):
    """Logistic regression; multinomial for three or more classes."""

    name = "logistic"
    title = "Logistic regression"

    penalty: float = option(1.0, PENALTY, minimum=0)

    def fit(self, problem: Problem, context: Context) -> State:
        from sklearn.linear_model import LogisticRegression

        allow_unconverged()
        scaling = standardisation(problem.x, problem.w)
        model = LogisticRegression(C=1 / self.penalty if self.penalty else np.inf, max_iter=500)
        model.set_callbacks(_Watch(context))
        model.fit(standardise(scaling, problem.x), problem.labels, mean_one(problem))
        return linear_state(scaling, model.coef_, model.intercept_)

    def grid(self, problem: Problem) -> dict[str, list[Any]]:
        return {"penalty": [0.01, 0.1, 1.0, 10.0, 100.0, 1000.0]}


@hookimpl
def ppr_learners() -> list[type]:
    return [Linear, Discriminant, Logistic]
