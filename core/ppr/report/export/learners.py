"""Each built-in learner's state as one of three kinds of sum, followed by a link.

- "ridges": each term is a curve of a weighted sum of `inputs`. It serves PPR, linear models and the network.
- "hinges": each term is a product of hinges.
- "trees": each term is a tree, whose leaves add to some of the outputs.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ppr.arrays import Floats, State
from ppr.model import Curve, Model
from ppr.pipeline import Trained

Plain = dict[str, Any]


def describe_learner(trained: Trained) -> Plain:
    if trained.path is not None:
        return _projection_pursuit(trained.path.model)
    plain = LEARNERS[trained.recipe.learner](trained.state)
    if plain["link"] == "softmax" and len(plain["intercept"]) == 1:  # the one sum is the second class's log odds
        plain["intercept"] = [0.0, *plain["intercept"]]
        for term in plain["terms"]:
            term |= {"outputs": [1]} if plain["kind"] == "trees" else {"coefficients": [0.0, *term["coefficients"]]}
    return plain


def nonzero(values: Floats) -> dict[int, float]:
    return {j: value for j, value in enumerate(values.tolist()) if value}


def _curve(curve: Curve) -> Plain:
    return {"knots": curve.knots.tolist(), "cubics": curve.pieces.tolist()}


def _ridges(inputs: list[Plain], terms: list[Plain], intercept: Floats, link: str) -> Plain:
    used = sorted({j for term in terms for j in term["weights"]})
    inputs_used = {j: inputs[j] for j in used}
    return {"kind": "ridges", "link": link, "intercept": intercept.tolist(), "inputs": inputs_used, "terms": terms}


def _term(weights: Floats, curve: Plain | str, coefficients: Floats, bias: float = 0.0) -> Plain:
    return {"bias": float(bias), "weights": nonzero(weights), "curve": curve, "coefficients": coefficients.tolist()}


def _scaled(centre: Floats, scale: Floats) -> list[Plain]:
    return [
        {"feature": j, "lower": None, "upper": None, "centre": float(centre[j]), "scale": float(scale[j])}
        for j in range(len(centre))
    ]


def _projection_pursuit(model: Model) -> Plain:
    scaling = model.scaling
    inputs = _scaled(scaling.centre, scaling.scale)
    for own, lower, upper in zip(inputs, scaling.lower.tolist(), scaling.upper.tolist(), strict=True):
        own |= {"lower": lower if np.isfinite(lower) else None, "upper": upper if np.isfinite(upper) else None}
    inputs += [{"feature": int(shape.feature), "curve": _curve(shape.curve)} for shape in model.shapes]
    terms = [_term(term.direction, _curve(term.curve), term.coefficients) for term in model.terms]
    return _ridges(inputs, terms, model.intercept, model.link)


def _linear(state: State) -> Plain:
    outputs = np.eye(len(state["bias"]))
    terms = [_term(weights, "line", own) for weights, own in zip(state["weights"].T, outputs, strict=True)]
    return _ridges(_scaled(**state["x"]), terms, state["bias"], state.get("link", "identity"))


def _log_odds(state: State) -> Plain:
    return _linear(state | {"link": "softmax"})


def _baseline(state: State) -> Plain:
    return _ridges([], [], state["mean"], "identity")


def _network(state: State) -> Plain:
    hidden, output = state["hidden"], state["output"]
    target = state.get("y", {"centre": 0.0, "scale": 1.0})
    units = zip(hidden["weights"].T, hidden["bias"], target["scale"] * output["weights"], strict=True)
    terms = [_term(weights, "sigmoid", coefficients, bias) for weights, bias, coefficients in units]
    intercept = target["centre"] + target["scale"] * output["bias"]
    return _ridges(_scaled(**state["x"]), terms, intercept, "identity" if "y" in state else "softmax")


def _mars(state: State) -> Plain:
    """A hinge is [feature, knot, sign]. The features that hinges use are first held within their `bounds`."""
    intercept, *coefficients = state["coefficients"].tolist()
    products = state["terms"][1:]
    used = sorted({hinge[0] for product in products for hinge in product})
    return {
        "kind": "hinges",
        "link": "identity",
        "intercept": intercept,
        "bounds": {j: state["x_bounds"][:, j].tolist() for j in used},
        "limits": state["y_bounds"].tolist(),
        "terms": [{"hinges": own, "coefficients": b} for own, b in zip(products, coefficients, strict=True)],
    }


def _tree(state: State) -> Plain:
    nodes = state["nodes"]
    width = nodes["value"].shape[1]
    term = {name: nodes[name].tolist() for name in ("left", "right", "feature", "threshold", "value")}
    return {
        "kind": "trees",
        "link": "identity",
        "intercept": [0.0] * width,
        "terms": [term | {"outputs": [*range(width)]}],
    }


def _boosting(state: State) -> Plain:
    trees, terms = state["trees"], []
    for t, (root, end) in enumerate(zip(trees["roots"], [*trees["roots"][1:], None], strict=False)):
        left = np.maximum(trees["left"][root:end] - root, -1)
        terms.append(
            {
                "left": left.tolist(),
                "right": np.where(left < 0, -1, left + 1).tolist(),
                "feature": trees["feature"][root:end].tolist(),
                "threshold": trees["threshold"][root:end].tolist(),
                "value": trees["value"][root:end, None].tolist(),
                "outputs": [t % len(state["bias"])],
            }
        )
    return {"kind": "trees", "link": state["link"], "intercept": state["bias"].tolist(), "terms": terms}


LEARNERS: dict[str, Callable[[State], Plain]] = {
    "linear": _linear,
    "lasso": _linear,
    "pls": _linear,
    "lda": _log_odds,
    "logistic": _log_odds,
    "baseline": _baseline,
    "neural_net": _network,
    "mars": _mars,
    "tree": _tree,
    "boosting": _boosting,
}
