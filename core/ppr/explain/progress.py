"""How a fit went: its error at each step, and the score of each size and of each number of loadings."""

from collections.abc import Sequence

import numpy as np

from ppr.data import Encoder
from ppr.data.wording import count
from ppr.figures import Chart, Layer, Line, Points, Rule, show
from ppr.model import CRITERIA, FitPath, Size, Snapshot
from ppr.pipeline import Recipe
from ppr.pipeline.summary import error_label

_MARKS = {
    "grow": ("Grew a term", 2),
    "prune": ("Pruned a term", 5),
    "thin": ("Dropped predictors", 7),
    "average": ("Added a fit", 3),
}
SLIGHT = 0.05  # a larger gain in the score is not called too little
_DIFFERENCES = ("aic", "bic")  # criteria that are compared by difference, not by ratio


def steps_chart(steps: Sequence[Snapshot], encoder: Encoder, link: str) -> Chart:
    step, error = np.array([(s.step, 100 * s.error) for s in steps], dtype=float).reshape(-1, 2).T
    layers: list[Layer] = [Line(step, error, colour=None)]
    for phase, (label, colour) in _MARKS.items():
        if at := [position for position, s in enumerate(steps) if s.phase == phase]:
            layers.append(Points(step[at], error[at], label, colour))
    if encoder.classes:
        title = f"{error_label(encoder, link).removesuffix(' relative to guessing')} by step"
        return Chart(title, "Step", "Guessing = 100", layers, whole_x=True)
    return Chart(f"{error_label(encoder, link)} by step", "Step", "Percent", layers, whole_x=True)


def criteria_chart(path: FitPath, criterion: str | None = None, recipe: Recipe | None = None) -> Chart:
    """By the criterion that chose the size, unless another is named. The note says why a minimum was passed over."""
    criterion = criterion or path.criterion
    # The empty model's score would flatten the rest.
    sizes = [size for size in path.sizes if size.n_terms or not path.chosen.n_terms]
    terms, scores = np.array([(size.n_terms, size.criteria[criterion]) for size in sizes], dtype=float).T
    layers = (Line(terms, scores, markers=True), Rule("vertical", path.chosen.n_terms, "chosen"))
    name = CRITERIA[criterion]
    note = _why_this_size(path, sizes[int(scores.argmin())], criterion, recipe)
    return Chart(f"{name} by size", "Terms", f"{name} (smaller is better)", layers, whole_x=True, note=note)


def loadings_chart(path: FitPath, criterion: str | None = None) -> Chart | None:
    """The estimated error on new rows as predictors leave the terms. None if none left."""
    if not path.thinned:
        return None
    criterion = criterion or path.criterion
    sizes = sorted(path.thinned, key=lambda size: size.n_loadings)
    loadings, scores = np.array([(size.n_loadings, size.criteria[criterion]) for size in sizes], dtype=float).T
    layers: list[Layer] = [Line(loadings, scores, markers=True)]
    note = ""
    if path.chosen.n_terms in {size.n_terms for size in sizes}:
        layers.append(Rule("vertical", path.chosen.n_loadings, "chosen"))
        best = sizes[int(scores.argmin())]
        if best.n_loadings > path.chosen.n_loadings and _is_better(best, path.chosen, criterion):
            gain = _gain(best, path.chosen, criterion)
            note = f"{count(best.n_loadings, 'loading')}: {gain} better, but harder to read."
    y_label = f"{CRITERIA[criterion]} (smaller is better)"
    return Chart("Score by number of loadings", "Loadings", y_label, layers, whole_x=True, note=note)


def _is_better(size: Size, than: Size, criterion: str) -> bool:
    return size.criteria[criterion] < than.criteria[criterion]


def _gain(best: Size, chosen: Size, criterion: str) -> str:
    least, own = best.criteria[criterion], chosen.criteria[criterion]
    if criterion in _DIFFERENCES:
        return show(float(f"{own - least:.2g}"))
    return f"{1 - least / own:.1%}" if least < 0.999 * own else "under 0.1%"


def _why_this_size(path: FitPath, best: Size, criterion: str, recipe: Recipe | None) -> str:
    chosen = path.at(path.chosen.n_terms)
    if not _is_better(best, chosen, criterion):
        return ""
    rival = f"{count(best.n_terms, 'term')}: {_gain(best, chosen, criterion)} better"
    if path.stopped:
        return f"{rival}, but the fit was stopped."
    if recipe and recipe.options.get("n_terms", "auto") != "auto":
        return f"{rival}, but you set the size."
    if recipe and (recipe.roles.group or recipe.roles.time):
        return f"{rival}, but held-out {'groups' if recipe.roles.group else 'later rows'} chose the size."
    if criterion != path.criterion:
        return f"{rival}, but {CRITERIA[path.criterion]} chose the size."
    if best.n_terms < chosen.n_terms:
        return f"{rival}, before predictors were dropped."
    if criterion not in _DIFFERENCES and best.criteria[criterion] < (1 - SLIGHT) * chosen.criteria[criterion]:
        return f"{rival}, but with so many that score is unsure."
    return f"{rival}, which is too little to tell from luck."
