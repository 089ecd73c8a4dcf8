"""The lasso: a generalised linear model whose penalty sets weak coefficients to zero."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from ppr.plugin import Context, Floats, Problem, State, figures, hookimpl, option
from ppr_plugins.learners.common import LinearSums, linear_blocks, linear_scores
from ppr_plugins.learners.glm import Glm
from ppr_plugins.learners.stopping import error_chart, find_stop

PENALTIES = np.logspace(0, -4, 33)  # the held-out error is flat enough that eight to a decade find its minimum
PATIENCE = 4  # half a decade of penalties
ENOUGH_ROWS = 600  # neighbouring penalties are compared on the same rows, so few tell them apart
UNTESTED = 0.1  # the penalty where no row can be spared to choose one
PATH_TOLERANCE = 1e-2  # each fit along the path starts close to its answer, so one step nearly always does
TOLERANCE = 1e-6
CLASSES_TOLERANCE = 1e-5  # with three or more, each steps as if the others stood still, so the last digits come slowly


@dataclass(frozen=True)
class _Absolute:
    size: float
    tolerance: float

    def cost(self, weights: Floats) -> float:
        return self.size * float(np.abs(weights).sum())

    def solve(self, gram: Floats, products: Floats, start: Floats, output: int) -> Floats:
        from sklearn import config_context
        from sklearn.linear_model import lasso_path

        # Only features that are in the model or pull hard enough to enter take part, which keeps wide tables quick.
        weights = start.copy()
        chosen = np.zeros(len(start), dtype=bool)
        while (wanted := ~chosen & ((weights != 0) | (np.abs(products - gram @ weights) > self.size))).any():
            chosen |= wanted
            # scikit-learn wants rows, and a square root of the Gram matrix stands for them all.
            own = gram[np.ix_(chosen, chosen)]
            own[np.diag_indices_from(own)] += 1e-11 * own.trace()
            root = np.linalg.cholesky(own)
            with config_context(skip_parameter_validation=True):  # checking takes longer than solving
                weights[chosen] = lasso_path(
                    root.T,
                    np.linalg.solve(root, products[chosen]),
                    alphas=[self.size / len(own)],
                    precompute=own,
                    Xy=products[chosen],
                    coef_init=weights[chosen],
                    tol=self.tolerance,
                    check_input=False,
                )[1][:, 0]
        return weights


@dataclass(frozen=True)
class Lasso(LinearSums):
    """A linear model that leaves weak predictors out. For classes it is a logistic regression that does so."""

    name = "lasso"
    title = "Lasso"
    takes_family = True
    tunes_itself = True

    penalty: float | Literal["auto"] = option(
        "auto",
        "From 0 to 1, where 1 leaves every predictor out. Auto chooses it by cross-validation.",
        minimum=1e-6,
        maximum=1,
    )

    def fit(self, problem: Problem, context: Context) -> State:
        warnings.filterwarnings("ignore", "Objective did not converge", module="sklearn")
        errors: Floats = np.zeros(0)
        if self.penalty == "auto":
            stop = find_stop(partial(_path, context), problem, context, patience=PATIENCE, enough_rows=ENOUGH_ROWS)
            penalty = PENALTIES[stop.best] if len(stop.rows) else UNTESTED
            errors = stop.errors
        else:
            penalty = self.penalty
        glm = Glm(problem, context)
        largest = np.abs(glm.slopes()).max()
        if penalty < 1:
            for share in PENALTIES[penalty < PENALTIES][4::4]:  # coming down by stages is quicker than a cold start
                glm.fit(_Absolute(share * largest, 1e-4), PATH_TOLERANCE)
            several = problem.classes and len(problem.outputs) > 2
            glm.fit(_Absolute(penalty * largest, TOLERANCE), CLASSES_TOLERANCE if several else TOLERANCE)
        return glm.state() | {"penalty": float(penalty), "errors": errors}

    def grid(self, problem: Problem) -> dict[str, list[Any]]:
        return {"penalty": [0.001, 0.003, 0.01, 0.03, 0.1, 0.3]}

    def describe(self, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[figures.Block]:
        kept, errors = int(state["weights"].any(axis=1).sum()), state["errors"]
        text = f"A penalty of {state['penalty']:.2g} keeps {kept:,} of {len(features):,} features."
        places = np.log10(PENALTIES[: len(errors)])
        chart = error_chart("Penalty, as a power of ten", places, errors, np.log10(state["penalty"]), whole=False)
        return [figures.Text(text), *chart, *linear_blocks(state, features, outputs, zeros=False)]


def _path(context: Context, problem: Problem, held: Floats) -> Iterator[Floats]:
    glm = Glm(problem, context)
    largest = np.abs(glm.slopes()).max()
    yield linear_scores(glm.state(), held)
    for share in PENALTIES[1:]:
        glm.fit(_Absolute(share * largest, 1e-4), PATH_TOLERANCE)
        yield linear_scores(glm.state(), held)


@hookimpl
def ppr_learners() -> list[type]:
    return [Lasso]
