"""A PPR model written out."""

from collections.abc import Iterable
from unicodedata import bidirectional

import numpy as np

from ppr.data import Encoder
from ppr.explain.directions import count_members, output_label
from ppr.figures import Text
from ppr.model import Model
from ppr.pipeline.summary import output_scale

MOST_FEATURES = 20  # in one projection
WIDTH = 88


def equation(model: Model, encoder: Encoder) -> Text:
    """In the predictors' own units. Of an average, the first fit is written out."""
    members, scale = count_members(model), output_scale(model)
    terms = [term for term in model.terms if term.member == 0]
    lines = [
        f"{output_label(model, encoder, k)} = "
        + _sum(scale * constant, [(scale * members * t.coefficients[k], f"f{t.id + 1}(z{t.id + 1})") for t in terms])
        for k, constant in enumerate(model.intercept)
    ]
    names = [feature.name if feature.kind == "value" else f"[{feature.name}]" for feature in encoder.features]
    for term in terms:
        slopes = term.direction / model.scaling.scale
        ranked = [j for j in np.argsort(-np.abs(term.direction * model.scaling.spread)) if slopes[j]]
        parts = _sum(-float(slopes @ model.scaling.centre), [(slopes[j], names[j]) for j in ranked[:MOST_FEATURES]])
        rest = f" + {len(ranked) - MOST_FEATURES} smaller parts" if len(ranked) > MOST_FEATURES else ""
        lines += ["", f"z{term.id + 1} = {parts}{rest}"]
    if terms:
        marks = " [ ] is 1 when true, else 0." if any(f.kind != "value" for f in encoder.features) else ""
        lines += ["", f"Each f is a ridge function with mean 0 and variance 1.{marks}"]
    if scale == 2:
        lines.append("Before calibration, a class's probability is 1 / (1 + exp(-log odds)).")
    elif model.softmax:
        lines.append("Before calibration, each class's probability is in proportion to exp of its sum.")
    if members > 1:
        lines.append(f"The model is the mean of {members} such fits. The exports hold them all.")
    return Text("\n".join(lines), "Equation" if members == 1 else "Equation of the first fit", fixed=True)


def _sum(constant: float, parts: Iterable[tuple[float, str]]) -> str:
    """Broken into lines only between parts."""
    lines = [f"{constant:.4g}"]
    for slope, name in parts:
        part = f" {'-' if slope < 0 else '+'} {abs(slope):.4g} {name}"
        if any(bidirectional(letter) in ("R", "AL") for letter in name):
            part += "\N{LEFT-TO-RIGHT MARK}"  # or the next number would be shown before this name
        if len(lines[-1] + part) > WIDTH:
            lines.append("    ")
        lines[-1] += part
    return "\n".join(lines)
