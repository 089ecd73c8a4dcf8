"""Partial least squares."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ppr.plugin import Context, Floats, Gaussian, Ints, Problem, State, figures, hookimpl, option
from ppr_plugins.learners.common import LinearSums, linear_blocks, standardisation, standardise
from ppr_plugins.learners.stopping import error_chart, find_stop

MOST_COMPONENTS = 30  # spectra, which need the most, seldom gain past twenty
PATIENCE = 6
ENOUGH_ROWS = 2000  # the held-out rows also set intervals and calibrate classes
NEGLIGIBLE = 1e-13  # a direction with this share of the largest variance holds only rounding


@dataclass(frozen=True)
class PartialLeastSquares(LinearSums):
    """A linear model on a few blends of the predictors, chosen for how they move with the target. It suits spectra."""

    name = "pls"
    title = "Partial least squares"
    gives_scores = True
    tunes_itself = True

    components: int | Literal["auto"] = option(
        "auto", "How many blends of the predictors are used. Auto chooses by cross-validation.", minimum=1, maximum=200
    )

    def fit(self, problem: Problem, context: Context) -> State:
        # Running out of things to explain only ends the path early.
        warnings.filterwarnings("ignore", "[yY] residual is constant|Maximum number of iterations", module="sklearn")

        def path(kept: Problem, held: Floats) -> Iterator[Floats]:
            if self.components == "auto":
                return _Components(kept, MOST_COMPONENTS).path(held)
            return iter([*_Components(kept, self.components).path(held)][-1:])

        stop = find_stop(path, problem, context, patience=PATIENCE, enough_rows=ENOUGH_ROWS, family=Gaussian())
        count = self.components if self.components != "auto" else stop.best if len(stop.rows) else 1
        fitted = _Components(problem, count)
        return {
            "x": fitted.scaling,
            "weights": fitted.rotations @ fitted.loadings,
            "bias": fitted.mean,
            "components": len(fitted.loadings),
            "errors": stop.errors,
            "held_out_rows": stop.rows,
            "held_out": stop.sums,
        }

    def held_out(self, state: State) -> tuple[Ints, Floats]:
        return state["held_out_rows"], state["held_out"]

    def grid(self, problem: Problem) -> dict[str, list[Any]]:
        return {"components": [count for count in (1, 2, 3, 5, 8, 12, 20) if count <= len(problem.features)]}

    def describe(self, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[figures.Block]:
        count, errors = state["components"], state["errors"]
        text = f"{count} {'component' if count == 1 else 'components'}, from {len(features):,} standardised features."
        chart = error_chart("Components", np.arange(len(errors), dtype=float), errors, count)
        return [figures.Text(text), *chart, *linear_blocks(state, features, outputs)]


class _Components:
    """Up to `most` components. The first few of them are the model with that many."""

    def __init__(self, problem: Problem, most: int) -> None:
        from sklearn.cross_decomposition import PLSRegression

        self.scaling = standardisation(problem.x, problem.w)
        target = standardisation(problem.y, problem.w)
        if problem.classes:
            target["scale"] = np.ones(len(problem.outputs))
        root = np.sqrt(problem.w / problem.w.sum())[:, None]
        x, y = _fewer_rows(root * standardise(self.scaling, problem.x), root * standardise(target, problem.y))
        self.mean = target["centre"]
        self.rotations = np.zeros((x.shape[1], 0))  # features by components
        self.loadings = np.zeros((0, y.shape[1]))  # components by outputs
        if count := min(most, len(x)):
            # scikit-learn takes no weights, and would centre the weighted rows again, but for their mirror images.
            model = PLSRegression(count, scale=False, max_iter=50).fit(np.vstack([x, -x]), np.vstack([y, -y]))
            self.rotations = model.x_rotations_
            self.loadings = model.y_loadings_.T * target["scale"]

    def path(self, x: Floats) -> Iterator[Floats]:
        """The predictions with no component, one, two and so on."""
        sums = np.tile(self.mean, (len(x), 1))
        yield sums
        for scores, loadings in zip((standardise(self.scaling, x) @ self.rotations).T, self.loadings, strict=True):
            sums = sums + np.outer(scores, loadings)
            yield sums


def _fewer_rows(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """As many rows as x has rank, with the same x'x and x'y, which are all that the method depends on."""
    tall = len(x) > x.shape[1]
    variances, axes = np.linalg.eigh(x.T @ x if tall else x @ x.T)
    real = variances > NEGLIGIBLE * variances[-1]
    axes, lengths = axes[:, real].T, np.sqrt(variances[real])[:, None]
    return (lengths * axes, axes @ (x.T @ y) / lengths) if tall else (axes @ x, axes @ y)


@hookimpl
def ppr_learners() -> list[type]:
    return [PartialLeastSquares]
