"""The transforms that a PPR model gives its predictors, each drawn in the predictor's own units."""

import numpy as np

from ppr.arrays import Floats
from ppr.data import Encoder, Number, transforms
from ppr.explain.predictors import feature_owners, find_predictors
from ppr.figures import Chart, Kind, Layer, Line, Rug
from ppr.model import Model
from ppr.pipeline.term_names import by_weight

GRID = 120
_NAMES = {"scale": "scale", "effect": "shape"}


def input_names(model: Model, encoder: Encoder) -> list[str]:
    """The features, and then their transforms, such as "scale(area)". Several of one kind in one fit are numbered."""
    names = [f"{_NAMES[shape.kind]}({encoder.features[shape.feature].name})" for shape in model.shapes]
    alike: dict[tuple[int, str], list[int]] = {}
    for place, member in used_shapes(model).items():
        alike.setdefault((member, names[place]), []).append(place)
    for places in alike.values():
        for number, place in enumerate(places if len(places) > 1 else [], 1):
            names[place] = names[place].replace("(", f"{number}(", 1)
    return [*encoder.feature_names, *names]


def used_shapes(model: Model) -> dict[int, int]:
    """The place of each shape that some term holds, with the fit of an average that the term came from."""
    held = model.directions[:, len(model.scaling.centre) :] != 0
    places = np.flatnonzero(held.any(axis=0)).tolist()
    return {place: model.terms[int(held[:, place].argmax())].member for place in places}


def shape_charts(model: Model, encoder: Encoder, x: Floats) -> list[Chart]:
    """One for each transformed feature, the weightiest first. Of an average, later fits are in grey."""
    members = used_shapes(model)
    names = input_names(model, encoder)[len(encoder.features) :]
    by_feature: dict[int, list[int]] = {}
    for place in members:
        by_feature.setdefault(model.shapes[place].feature, []).append(place)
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
            along = np.union1d(predictor.grid(rows, GRID), np.linspace(predictor.low, predictor.high, GRID))
            encoded = transforms.apply(along, predictor.variable.transform)
        else:  # a feature made from the predictor, such as a date's hour
            name, rows = encoder.features[j].name, x[:, j]
            along = encoded = np.linspace(rows.min(), rows.max(), GRID)
        layers: list[Layer] = [Rug(rows[np.isfinite(rows)])]
        first_fit = [place for place in by_feature[j] if members[place] == members[by_feature[j][0]]]
        for place in sorted(by_feature[j], key=first_fit.__contains__):  # grey lines first, so underneath
            label, colour = (names[place], first_fit.index(place)) if place in first_fit else ("", None)
            layers.append(Line(along, model.shapes[place].curve(encoded), label, colour))
        charts.append(Chart(f"Transform of {name}", name, "As the terms see it", layers, x_kind=kind))
    return charts
