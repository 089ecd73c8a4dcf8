"""A network with one hidden layer of sigmoid units."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ppr.plugin import Context, Floats, Problem, State, figures, hookimpl, option
from ppr_plugins.learners.common import largest_bars, mean_one, standardisation, standardise
from ppr_plugins.learners.loss import to_mean
from ppr_plugins.learners.neural_net_fit import Network

SEARCH_ROWS = 5000  # starts are tried on this many; the best is then refined on all
TRIAL = 6  # each start gets one in this many of the iterations
FEWEST_ITERATIONS = 20


@dataclass(frozen=True)
class NeuralNet:
    """One hidden layer of sigmoid units on standardised inputs, with weight decay, from the best of several starts."""

    name = "neural_net"
    title = "Neural net"

    size: int = option(6, "How many sigmoid units the hidden layer has.", label="Hidden units", minimum=1, maximum=200)
    decay: float = option(0.5, "The penalty on squared weights. More gives a smoother fit.", minimum=0)
    starts: int = option(3, "How many random starts are tried. The most promising is kept.", minimum=1, maximum=100)
    iterations: int = option(200, "The most steps that refine the weights.", minimum=1, maximum=100_000, advanced=True)

    def fit(self, problem: Problem, context: Context) -> State:
        state = {"x": standardisation(problem.x, problem.w)}
        if not problem.classes:
            state["y"] = standardisation(problem.y, problem.w)
        x, w = standardise(state["x"], problem.x), mean_one(problem)
        y = problem.y if problem.classes else standardise(state["y"], problem.y)
        make = partial(Network, classes=problem.classes, size=self.size, decay=self.decay, task=context.task)

        rng = np.random.default_rng(context.seed)
        some = rng.permutation(len(y))[:SEARCH_ROWS]
        some = np.union1d(some, problem.y.argmax(axis=0)) if problem.classes else some  # with every class
        network = make(x[some], y[some], w[some])
        steps = max(1, self.iterations // TRIAL)
        starts = [network.refine(network.start(rng), steps) for _ in range(self.starts)]
        best = network.refine(min(starts, key=lambda start: network.loss(start)[0]), self.iterations)
        if len(some) < len(y):
            steps = max(FEWEST_ITERATIONS, self.iterations * 4 * SEARCH_ROWS // len(y))
            best = make(x, y, w).refine(best, min(steps, self.iterations))
        hidden, output = (
            {"weights": layer[:, :-1].T.copy(), "bias": layer[:, -1].copy()} for layer in network.layers(best)
        )
        return state | {"hidden": hidden, "output": output}

    def predict(self, state: State, x: Floats) -> Floats:
        hidden, output = state["hidden"], state["output"]
        units = 0.5 + 0.5 * np.tanh((standardise(state["x"], x) @ hidden["weights"] + hidden["bias"]) / 2)
        values = units @ output["weights"] + output["bias"]
        return state["y"]["centre"] + state["y"]["scale"] * values if "y" in state else to_mean("softmax", values)

    def grid(self, problem: Problem) -> dict[str, list[Any]]:
        wide = max(1.0, len(problem.features) / 20)  # more inputs need more decay, at the top of the range most of all
        decays = (0.1, 1.0, 4.0) if problem.classes else (0.03, 0.3, 1.0)
        return {
            "size": [4, 8],
            "decay": [float(f"{decay * wide**k:.1g}") for k, decay in zip((0, 1, 1.5), decays, strict=True)],
        }

    def describe(self, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[figures.Block]:
        hidden, output = state["hidden"], state["output"]
        units = [f"Unit {k + 1}" for k in range(len(hidden["bias"]))]
        count = sum(array.size for layer in (hidden, output) for array in layer.values())
        text = f"{len(features)} standardised inputs, {len(units)} sigmoid units and {count:,} weights."
        strength = np.abs(hidden["weights"]) @ np.linalg.norm(output["weights"], axis=1)

        def table(title: str, layer: State, sources: Any, targets: Any) -> figures.Table:
            rows = [[name, *row] for name, row in zip(sources, layer["weights"].round(4).tolist(), strict=True)]
            return figures.Table(title, ["From", *targets], [["Bias", *layer["bias"].round(4).tolist()], *rows])

        return [
            figures.Text(text, "Network"),
            largest_bars("Strongest inputs", "Share of connection weight", features, strength / (strength.sum() or 1)),
            table("Weights into the hidden layer", hidden, features, units),
            table("Weights out of the hidden layer", output, units, outputs[-len(output["bias"]) :]),
        ]


@hookimpl
def ppr_learners() -> list[type]:
    return [NeuralNet]
