"""A PPR model written out."""

from collections.abc import Iterable, Iterator
from unicodedata import bidirectional

import numpy as np

from ppr.data import Encoder
from ppr.explain.directions import count_members, output_label
from ppr.explain.shapes import input_names, used_shapes
from ppr.figures import Text
from ppr.model import Model, Term
from ppr.pipeline.summary import output_scale

MOST_FEATURES = 20  # in one projection
WIDTH = 88
ROUNDING = 1e-12  # of the largest loading; parts that cancel leave no more than this
MARKS = ("level", "other", "missing", "step")  # the kinds of feature that are true or false


def equation(model: Model, encoder: Encoder) -> Text:
    """In the predictors' own units. Of an average, the first fit is written out."""
    members = count_members(model)
    scale = output_scale(model)
    terms = [term for term in model.terms if term.member == 0]
    offset = [] if encoder.exposure is None else [f"log({encoder.exposure})"]
    lines = []
    for k, constant in enumerate(model.intercept):
        parts = [(scale * members * t.coefficients[k], f"f{t.id + 1}(z{t.id + 1})") for t in terms]
        lines.append(f"{output_label(model, encoder, k)} = {_sum([(scale * constant, ''), *parts], *offset)}")
    for term in terms:
        lines += ["", f"z{term.id + 1} = {_projection(model, encoder, term)}"]
    lines += ["", *_key(model, encoder)]
    if members > 1:
        lines.append(f"The model is the mean of {members} such fits. The exports hold them all.")
    return Text("\n".join(lines).rstrip(), "Equation" if members == 1 else "Equation of the first fit", fixed=True)


def _projection(model: Model, encoder: Encoder, term: Term) -> str:
    ones = np.ones(len(model.shapes))  # a transform is already standardised
    slopes = term.direction / np.append(model.scaling.scale, ones)
    sizes = np.abs(term.direction * np.append(model.scaling.spread, ones))
    names = input_names(model, encoder)
    names[: len(encoder.features)] = [f"[{f.name}]" if f.kind in MARKS else f.name for f in encoder.features]
    ranked = [j for j in np.argsort(-sizes, kind="stable") if slopes[j]]
    constant = -float(slopes[: len(encoder.features)] @ model.scaling.centre)
    if abs(constant) < ROUNDING * np.abs(term.direction).max():
        constant = 0.0
    rest = f" + {len(ranked) - MOST_FEATURES} smaller parts" if len(ranked) > MOST_FEATURES else ""
    return _sum([*[(constant, "")] * bool(constant), *((slopes[j], names[j]) for j in ranked[:MOST_FEATURES])]) + rest


def _key(model: Model, encoder: Encoder) -> Iterator[str]:
    if model.terms:
        marked = any(encoder.features[j].kind in MARKS for j in np.flatnonzero(model.loadings().any(axis=0)))
        yield "Each f is a ridge function with mean 0 and variance 1." + " [ ] is 1 when true, else 0." * marked
    if used_shapes(model):
        yield "scale( ) and shape( ) are the predictors' transforms, as drawn."
    if model.link == "log":
        yield "The prediction is exp of the sum, so each term multiplies it by a factor."
    elif model.link == "logit":
        yield "The prediction is 1 / (1 + exp(-log odds))."
    elif output_scale(model) == 2:
        yield "Before calibration, a class's probability is 1 / (1 + exp(-log odds))."
    elif model.link == "softmax":
        yield "Before calibration, each class's probability is in proportion to exp of its sum."


def _sum(parts: Iterable[tuple[float, str]], start: str = "") -> str:
    """Numbers, each times a name if it has one. The text is broken into lines only between parts."""
    lines = [start]
    for slope, name in parts:
        number = f"{'-' if slope < 0 else '+'} {_number(abs(slope))}" if lines[0] else _number(slope)
        part = f"{' ' * bool(lines[0])}{number} {name}".rstrip()
        if any(bidirectional(letter) in ("R", "AL") for letter in name):
            part += "\N{LEFT-TO-RIGHT MARK}"  # or the next number would be shown before this name
        if lines[0] and len(lines[-1] + part) > WIDTH:
            lines.append("    ")
        lines[-1] += part
    return "\n".join(lines)


def _number(value: float) -> str:
    """Four significant digits, and no exponent on an everyday size such as 13270."""
    return f"{float(f'{value:.4g}'):.10g}"
