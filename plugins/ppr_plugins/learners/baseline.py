"""What can be had without the predictors."""

from dataclasses import dataclass

import numpy as np

from ppr.plugin import Context, Floats, Problem, State, figures, hookimpl
from ppr_plugins.learners.loss import Loss, to_mean


@dataclass(frozen=True)
class Baseline:
    """The family's best constant, such as the mean, or the classes' shares. To learn anything is to beat this."""

    name = "baseline"
    title = "Baseline"
    takes_family = True
    takes_monotone = True

    def fit(self, problem: Problem, context: Context) -> State:
        loss = Loss.of(problem)
        level = (loss.sharpened() if problem.family.metric == "pinball" else loss).intercept()
        mean = to_mean(problem.family.link, level[None])[0]
        label = "Rate" if problem.offset is not None else "Value" if problem.family.needs_scale else "Mean"
        return {"mean": mean, "classes": problem.classes, "label": label}

    def predict(self, state: State, x: Floats) -> Floats:
        return np.tile(state["mean"], (len(x), 1))

    def describe(self, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[figures.Block]:
        columns = ["Class", "Share"] if state["classes"] else ["Target", state.get("label", "Mean")]
        return [
            figures.Table("The same for every row", columns, list(zip(outputs, state["mean"].tolist(), strict=True)))
        ]


@hookimpl
def ppr_learners() -> list[type]:
    return [Baseline]
