"""What the learners taken from scikit-learn share. They keep arrays, so that predicting needs only numpy."""

import warnings

import numpy as np

from ppr.plugin import Floats, Problem, State, figures, softmax

BLOCK_ROWS = 2048  # centred at a time, so that a large table is not copied


def standardisation(values: Floats, w: Floats) -> State:
    """Each column's weighted mean and standard deviation. A constant column gets a scale of one."""
    varies = np.ptp(values, axis=0) > 0
    centre = np.where(varies, w @ values / w.sum(), values[0])
    blocks = [slice(start, start + BLOCK_ROWS) for start in range(0, len(w), BLOCK_ROWS)]
    scale = np.sqrt(sum(w[rows] @ (values[rows] - centre) ** 2 for rows in blocks) / w.sum())
    return {"centre": centre, "scale": np.where(scale > 0, scale, 1.0)}


def standardise(scaling: State, values: Floats) -> Floats:
    centred = values - scaling["centre"]
    centred /= scaling["scale"]
    return centred


def mean_one(problem: Problem) -> Floats:
    """Weights whose size does not change what a penalty means."""
    return problem.w / problem.w.mean()


def probabilities(logits: Floats) -> Floats:
    """A single column is the log odds of the second of two classes."""
    return softmax(np.column_stack([np.zeros(len(logits)), logits]) if logits.shape[1] == 1 else logits)


def allow_unconverged() -> None:
    """An iteration limit is a setting here, not an accident. `catch_warnings` is not safe among threads."""
    warnings.filterwarnings("ignore", "lbfgs failed to converge", module="sklearn")


def linear_state(scaling: State, weights: Floats, bias: Floats) -> State:
    """From scikit-learn's `coef_` and `intercept_` on standardised features."""
    return {"x": scaling, "weights": np.atleast_2d(weights).T, "bias": np.atleast_1d(bias)}


def linear_scores(state: State, x: Floats) -> Floats:
    return standardise(state["x"], x) @ state["weights"] + state["bias"]


def linear_blocks(state: State, features: tuple[str, ...], outputs: tuple[str, ...], unit: str) -> list[figures.Block]:
    """Coefficients in original units, and the largest of them per standard deviation."""
    weights = state["weights"]
    outputs = outputs[-weights.shape[1] :]
    per_unit = weights / state["x"]["scale"][:, None]
    rows = [["Intercept", *(state["bias"] - state["x"]["centre"] @ per_unit).tolist()]]
    rows += [[name, *row] for name, row in zip(features, per_unit.tolist(), strict=True)]
    table = figures.Table(f"Coefficients ({unit} per unit)", ["Predictor", *outputs], rows)
    if len(outputs) == 1:
        label, values = f"Change in {unit} of {outputs[0]} per standard deviation", weights[:, 0]
    else:
        label, values = (
            f"Change in {unit} per standard deviation (root mean square)",
            np.sqrt((weights**2).mean(axis=1)),
        )
    return [largest_bars("Largest effects", label, features, values), table]


def largest_bars(title: str, label: str, names: tuple[str, ...], values: Floats, most: int = 15) -> figures.Bars:
    order = [j for j in np.argsort(-np.abs(values), kind="stable")[:most] if values[j]]
    return figures.Bars(title, label, [names[j] for j in order], values[order])
