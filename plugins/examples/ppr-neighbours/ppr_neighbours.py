"""A learner in a package of its own, found through the entry point in pyproject.toml."""

from dataclasses import dataclass

import numpy as np

from ppr.plugin import Context, Floats, Problem, State, figures, hookimpl, option


@dataclass(frozen=True)
class Neighbours:
    """The weighted mean of the nearest training rows. For classes, that is a vote."""

    name = "neighbours"
    title = "Nearest neighbours"

    k: int = option(10, "How many of the nearest training rows are averaged.", label="Neighbours", minimum=1)

    def fit(self, problem: Problem, context: Context) -> State:
        scale = np.where(np.ptp(problem.x, axis=0) > 0, problem.x.std(axis=0), 1.0)
        return {"x": problem.x / scale, "y": problem.y, "w": problem.w, "scale": scale}

    def predict(self, state: State, x: Floats) -> Floats:
        from scipy.spatial import KDTree

        ranks = range(1, min(self.k, len(state["w"])) + 1)
        _, nearest = KDTree(state["x"]).query(x / state["scale"], ranks)
        w = state["w"][nearest]
        return np.einsum("rk,rko->ro", w / w.sum(axis=1, keepdims=True), state["y"][nearest])

    def grid(self, problem: Problem) -> dict[str, list[int]]:
        return {"k": [3, 5, 10, 20, 40]}

    def describe(self, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[figures.Block]:
        rows = list(zip(features, state["scale"].tolist(), strict=True))
        return [figures.Table("What counts as one unit of distance", ("Predictor", "Standard deviation"), rows)]


@hookimpl
def ppr_learners() -> list[type]:
    return [Neighbours]
