"""How a fit went: its error at each step, and each size's score."""

from collections.abc import Sequence

import numpy as np

from ppr.figures import Chart, Layer, Line, Points, Rule
from ppr.model import CRITERIA, FitPath, Snapshot

_MARKS = {"grow": ("Grew a term", 2), "prune": ("Pruned a term", 5), "average": ("Added a fit", 3)}


def steps_chart(steps: Sequence[Snapshot]) -> Chart:
    step, error = np.array([(s.step, 100 * s.error) for s in steps], dtype=float).reshape(-1, 2).T
    layers: list[Layer] = [Line(step, error, colour=None)]
    for phase, (label, colour) in _MARKS.items():
        if at := [position for position, s in enumerate(steps) if s.phase == phase]:
            layers.append(Points(step[at], error[at], label, colour))
    return Chart("Unexplained variance by step", "Step", "Percent unexplained", layers, whole_x=True)


def criteria_chart(path: FitPath, criterion: str | None = None) -> Chart:
    """By the criterion that chose the size, unless another is named."""
    criterion = criterion or path.criterion
    # The empty model's score would flatten the rest.
    sizes = [size for size in path.sizes if size.n_terms or not path.chosen.n_terms]
    terms, scores = np.array([(size.n_terms, size.criteria[criterion]) for size in sizes], dtype=float).T
    layers = (Line(terms, scores, markers=True), Rule("vertical", path.chosen.n_terms, "chosen"))
    name = CRITERIA[criterion]
    return Chart(f"{name} by size", "Terms", f"{name} (smaller is better)", layers, whole_x=True)
