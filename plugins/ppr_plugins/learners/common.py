"""What several learners share. They keep arrays, so that predicting does not need the library that fitted them."""

import numpy as np

from ppr.plugin import Floats, Problem, State, figures
from ppr_plugins.learners.loss import to_mean

BLOCK_ROWS = 2048  # centred at a time, so that a large table is not copied
UNITS = {"identity": "prediction", "log": "log", "logit": "log odds", "softmax": "log odds"}


def row_blocks(n_rows: int) -> list[slice]:
    return [slice(start, start + BLOCK_ROWS) for start in range(0, n_rows, BLOCK_ROWS)]


def standardisation(values: Floats, w: Floats) -> State:
    """Each column's weighted mean and standard deviation. A constant column gets a scale of one."""
    varies = np.ptp(values, axis=0) > 0
    centre = np.where(varies, w @ values / w.sum(), values[0])
    scale = np.sqrt(sum(w[rows] @ (values[rows] - centre) ** 2 for rows in row_blocks(len(w))) / w.sum())
    return {"centre": centre, "scale": np.where(scale > 0, scale, 1.0)}


def standardise(scaling: State, values: Floats) -> Floats:
    centred = values - scaling["centre"]
    centred /= scaling["scale"]
    return centred


def mean_one(problem: Problem) -> Floats:
    """Weights whose size does not change what a penalty means."""
    return problem.w / problem.w.mean()


class LinearSums:
    """A learner whose state holds `weights` and `bias` on features standardised by `x`, and perhaps a `link`."""

    link = "identity"  # where the state names none

    def predict(self, state: State, x: Floats) -> Floats:
        return to_mean(state.get("link", self.link), linear_scores(state, x))

    def describe(self, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[figures.Block]:
        return linear_blocks({"link": self.link} | state, features, outputs)


def linear_scores(state: State, x: Floats) -> Floats:
    return standardise(state["x"], x) @ state["weights"] + state["bias"]


def linear_blocks(
    state: State, features: tuple[str, ...], outputs: tuple[str, ...], zeros: bool = True
) -> list[figures.Block]:
    """Coefficients in original units, and the largest of them per standard deviation. `zeros` lists those of zero."""
    weights, link = state["weights"], state.get("link", "identity")
    outputs, unit = outputs[-weights.shape[1] :], UNITS[link]
    per_unit = weights / state["x"]["scale"][:, None]
    values = np.vstack([state["bias"] - state["x"]["centre"] @ per_unit, per_unit])
    columns = ["Predictor", *outputs]
    if link == "log":
        values = np.hstack([values, to_mean(link, values)])
        columns += ["Factor"] if len(outputs) == 1 else [f"Factor for {name}" for name in outputs]
    shown = [True, *(weights.any(axis=1) | zeros)]
    rows = [
        [name, *row] for name, row, show in zip(["Intercept", *features], values.tolist(), shown, strict=True) if show
    ]
    blocks: list[figures.Block] = []
    if not state.get("converged", True):
        blocks.append(figures.Text("The fit ran out of steps before it settled. A larger penalty would steady it."))
    if len(outputs) == 1:
        label, sizes = f"Change in {unit} of {outputs[0]} per standard deviation", weights[:, 0]
    else:
        label, sizes = f"Change in {unit} per standard deviation (root mean square)", np.sqrt((weights**2).mean(axis=1))
    if sizes.any():
        bars = largest_bars("Largest effects", label, features, sizes)
        if link == "log" and len(outputs) == 1:
            label = f"Factor on {outputs[0]} per standard deviation"
            bars = figures.Bars(bars.title, label, bars.names, to_mean(link, bars.values), kind="factor")
        blocks.append(bars)
    return [*blocks, figures.Table(f"Coefficients ({unit} per unit)", columns, rows)]


def largest_bars(title: str, label: str, names: tuple[str, ...], values: Floats, most: int = 15) -> figures.Bars:
    order = [j for j in np.argsort(-np.abs(values), kind="stable")[:most] if values[j]]
    return figures.Bars(title, label, [names[j] for j in order], values[order])
