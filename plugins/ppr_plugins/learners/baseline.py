"""What can be had without the predictors."""

from dataclasses import dataclass

import numpy as np

from ppr.plugin import Context, Floats, Problem, State, figures, hookimpl


@dataclass(frozen=True)
class Baseline:
    """Always the mean, or always the commonest class. A method that cannot beat this has learned nothing."""

    name = "baseline"
    title = "Baseline"

    def fit(self, problem: Problem, context: Context) -> State:
        return {"mean": np.average(problem.y, axis=0, weights=problem.w), "classes": problem.classes}

    def predict(self, state: State, x: Floats) -> Floats:
        return np.tile(state["mean"], (len(x), 1))

    def describe(self, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[figures.Block]:
        columns = ["Class", "Share"] if state["classes"] else ["Target", "Mean"]
        return [
            figures.Table("The same for every row", columns, list(zip(outputs, state["mean"].tolist(), strict=True)))
        ]


@hookimpl
def ppr_learners() -> list[type]:
    return [Baseline]
