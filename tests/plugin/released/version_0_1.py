"""Plugins as the reference of version 0.1 taught them, using every name that it lists. Never bring them up to date."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ppr.plugin import (
    Bools,  # noqa: F401
    Cancelled,  # noqa: F401
    Context,
    Criterion,
    Curve,
    FitPath,
    Floats,
    InputError,
    Ints,
    Problem,
    Settings,
    Smoothed,
    State,
    figures,
    find_scaling,
    fit_path,
    hookimpl,
    inner_folds,
    kernel,
    one_blas_thread,
    option,
    softmax,
    subset,
)


@kernel
def weighted_mean(y, w):
    total = 0.0
    for row in range(len(y)):
        total += w[row] * y[row]
    return total / w.sum()


@dataclass(frozen=True)
class Cubic:
    """Gives a curve, degrees of freedom and a note, and is backfitted."""

    name = "old_cubic"

    def smooth(self, z: Floats, y: Floats, w: Floats) -> Smoothed:
        basis = np.vander(z, 4, increasing=True)
        centre = weighted_mean(y, w)
        fitted = np.linalg.lstsq(basis * np.sqrt(w)[:, None], (y - centre) * np.sqrt(w))[0]
        cubic = np.polynomial.Polynomial(fitted) + centre
        ends = np.array([z[0], max(z[-1], z[0] + 1e-6)])
        return Smoothed(cubic(z), curve=Curve(ends, cubic(ends), cubic.deriv()(ends)), df=4, note="cubic")


@dataclass(frozen=True)
class Powers(Cubic):
    """Opens the joint solver."""

    name = "old_powers"
    offers_basis = True

    def basis(self, z: Floats) -> Floats:
        return np.polynomial.legendre.legvander(2 * (z - z[0]) / (z[-1] - z[0]) - 1, 5)

    def penalty(self, size: int) -> Floats:
        return np.diag(np.maximum(np.arange(size) - 1.0, 0) ** 4)


@dataclass(frozen=True)
class Sharpen:
    name = "old_sharpen"
    sharpness: float | Literal["auto"] | None = option("auto", "How sure to be.", label="Sureness", advanced=True)

    def fit(self, scores: Floats, labels: Ints, w: Floats) -> State:
        return {"by": 5.0}

    def probabilities(self, state: State, scores: Floats) -> Floats:
        return softmax(state["by"] * scores)


@dataclass(frozen=True)
class Ridge:
    """Knows nothing of families, offsets or constraints."""

    name = "old_ridge"
    title = "Ridge"
    tasks = ("regression", "classification")
    gives_scores = True
    penalty: float = option(0.01, "Shrinkage.", minimum=1e-9, maximum=1e9)

    def fit(self, problem: Problem, context: Context) -> State:
        if len(problem.w) < 3:
            raise InputError("Too few rows.")
        rows, outputs = [], []
        for kept, held in inner_folds(problem, 3, context.seed):
            context.task.check()
            context.task.progress(0.5, "Folding")
            rows.append(held)
            outputs.append(self.predict(self._solve(subset(problem, kept)), problem.x[held]))
        held_out = {"rows": np.concatenate(rows), "outputs": np.concatenate(outputs)} if rows else {}
        return self._solve(problem) | held_out

    def _solve(self, problem: Problem) -> State:
        # Built by position, as it could be then.
        p = Problem(problem.x, problem.y, problem.w, problem.features, problem.outputs, problem.classes, problem.groups)
        centre = find_scaling(p.x, p.w).centre
        x = p.x - centre
        with one_blas_thread():
            slopes = np.linalg.solve((x.T * p.w) @ x + self.penalty * np.eye(x.shape[1]), (x.T * p.w) @ p.y)
        return {"slopes": slopes, "intercept": p.w @ p.y / p.w.sum() - centre @ slopes}

    def predict(self, state: State, x: Floats) -> Floats:
        return x @ state["slopes"] + state["intercept"]

    def held_out(self, state: State) -> tuple[Ints, Floats]:
        return state["rows"], state["outputs"]

    def grid(self, problem: Problem) -> dict[str, list[float]]:
        return {"penalty": [0.01, 1.0]}

    def describe(self, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[figures.Block]:
        rows = list(zip(features, state["slopes"][:, 0].tolist(), strict=True))
        return [figures.Table("Slopes", ("Feature", "Slope"), rows), figures.Text("A straight line.")]


@dataclass(frozen=True)
class Pursuit:
    """Runs the engine itself."""

    name = "old_pursuit"
    tunes_itself = True
    stops_itself = True
    criterion: Criterion = "blend"
    smoother: str = option("spline", "The curves.", plugin="smoother")
    smoother_options: dict | None = None

    def fit(self, problem: Problem, context: Context) -> State:
        smoother = context.registry.create("smoother", self.smoother, self.smoother_options)
        settings = Settings(max_terms=1, criterion=self.criterion, classes=problem.classes, seed=context.seed)
        path: FitPath = fit_path(problem.x, problem.y, problem.w, smoother, settings, context.task)
        return {"path": path}

    def predict(self, state: State, x: Floats) -> Floats:
        return state["path"].model.predict(x)


@hookimpl
def ppr_smoothers() -> list[type]:
    return [Cubic, Powers]


@hookimpl
def ppr_classifiers() -> list[type]:
    return [Sharpen]


@hookimpl
def ppr_learners() -> list[type]:
    return [Ridge, Pursuit]
