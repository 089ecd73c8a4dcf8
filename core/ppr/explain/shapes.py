"""The transforms that a PPR model gives its predictors, each drawn in the predictor's own units."""

import numpy as np

from ppr.arrays import Floats
from ppr.data import Encoder, Number, transforms
from ppr.explain.predictors import feature_owners, find_predictors
from ppr.figures import Chart, Kind, Layer, Line, Rug
from ppr.model import Model, Shape
from ppr.pipeline.term_names import by_weight

GRID = 120
_NAMES = {"scale": "scale", "effect": "shape"}
_COLOURS = {"scale": 0, "effect": 1}


def input_names(model: Model, encoder: Encoder) -> list[str]:
    """The features, and then their transforms, such as "scale(area)"."""
    return [*encoder.feature_names, *(_name(shape, encoder) for shape in model.shapes)]


def used_shapes(model: Model) -> list[Shape]:
    used = np.flatnonzero(model.directions[:, len(model.scaling.centre) :].any(axis=0))
    return [model.shapes[place] for place in used.tolist()]


def shape_charts(model: Model, encoder: Encoder, x: Floats) -> list[Chart]:
    """One for each transformed feature, the weightiest first. An average has a line for each of its fits."""
    by_feature: dict[int, list[Shape]] = {}
    for shape in used_shapes(model):
        by_feature.setdefault(shape.feature, []).append(shape)
    if not by_feature:
        return []
    predictors = find_predictors(encoder)
    owners = feature_owners(predictors)
    charts = []
    for j in by_weight(model.loadings(), model.shares(), encoder):
        if j not in by_feature:
            continue
        predictor = predictors[owners[j]]
        kind: Kind = "number"
        if isinstance(predictor.variable, Number) and j == predictor.columns.start:
            name, kind = predictor.name, predictor.kind
            rows = predictor.decode(x)
            along = predictor.grid(rows, GRID)
            encoded = transforms.apply(along, predictor.variable.transform)
        else:  # a feature made from the predictor, such as a date's hour
            name, rows = encoder.features[j].name, x[:, j]
            along = encoded = np.linspace(rows.min(), rows.max(), GRID)
        layers = [*_lines(by_feature[j], encoder, along, encoded), Rug(rows[np.isfinite(rows)])]
        charts.append(Chart(f"Transform of {name}", name, "As the terms see it", layers, x_kind=kind))
    return charts


def _name(shape: Shape, encoder: Encoder) -> str:
    return f"{_NAMES[shape.kind]}({encoder.features[shape.feature].name})"


def _lines(shapes: list[Shape], encoder: Encoder, along: Floats, encoded: Floats) -> list[Layer]:
    """Only the first of each kind is labelled."""
    first = {shape.kind: shape for shape in reversed(shapes)}
    return [
        Line(along, shape.curve(encoded), _name(shape, encoder) * (shape is first[shape.kind]), _COLOURS[shape.kind])
        for shape in shapes
    ]
