"""The rule of Park, Choi and Koo: the class whose indicator is predicted highest."""

from dataclasses import dataclass

import numpy as np

from ppr.plugin import Floats, Ints, State, hookimpl

FLOOR = 1e-3


@dataclass(frozen=True)
class LargestScore:
    """Chooses the class with the largest score. Its probabilities are only the scores, cut off near zero."""

    name = "largest_score"
    title = "Largest score"

    def fit(self, scores: Floats, labels: Ints, w: Floats) -> State:
        return {"floor": FLOOR}

    def probabilities(self, state: State, scores: Floats) -> Floats:
        positive = np.maximum(scores, state["floor"])
        return positive / positive.sum(axis=1, keepdims=True)


@hookimpl
def ppr_classifiers() -> list[type]:
    return [LargestScore]
