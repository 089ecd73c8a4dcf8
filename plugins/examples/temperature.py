"""A classifier: a softmax of the class scores, with one temperature chosen for the least log loss."""

from dataclasses import dataclass

import numpy as np

from ppr.plugin import Floats, Ints, State, hookimpl, option


@dataclass(frozen=True)
class Temperature:
    """The class with the largest score stays the most probable; only the confidence is learned."""

    name = "temperature"
    title = "Softmax with a temperature"

    coldest: float = option(0.05, "The lowest temperature tried. Raise it for more caution.", minimum=1e-3, maximum=1)

    def fit(self, scores: Floats, labels: Ints, w: Floats) -> State:
        def loss(temperature: float) -> float:
            return float(-w @ _log_softmax(scores / temperature)[np.arange(len(labels)), labels])

        return {"temperature": min(np.geomspace(self.coldest, 10, 60), key=loss)}

    def probabilities(self, state: State, scores: Floats) -> Floats:
        return np.exp(_log_softmax(scores / state["temperature"]))


def _log_softmax(scores: Floats) -> Floats:
    return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)


@hookimpl
def ppr_classifiers() -> list[type]:
    return [Temperature]
