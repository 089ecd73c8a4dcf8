"""A model reduced to the plain numbers from which both exports are written."""

from typing import Any

import numpy as np

from ppr.arrays import Floats
from ppr.data import Category, Number
from ppr.errors import InputError
from ppr.explain.predictors import Predictor, find_predictors
from ppr.model import Model, Scaling
from ppr.pipeline import Trained

Plain = dict[str, Any]
CLASSIFIERS = ("calibrated", "largest_score")


def describe_scorer(trained: Trained) -> Plain:
    """Lists named `weights`, `effects` or `if_missing` hold what is added to each term's projection."""
    if trained.path is None:
        raise InputError(f"Only PPR models can be exported as code, and this one is {trained.title}.")
    model, encoder = trained.path.model, trained.encoder
    predictors = find_predictors(encoder)
    terms = [
        {"knots": term.curve.knots.tolist(), "cubics": term.curve.pieces.tolist(), "coefficients": coefficients}
        for term, coefficients in zip(model.terms, model.coefficients.tolist(), strict=True)
    ]
    responses = [target for target in encoder.targets if isinstance(target, Number)]
    return {
        "numbers": [_number(p.variable, p, model) for p in predictors if isinstance(p.variable, Number)],
        "categories": [_category(p.variable, p, model) for p in predictors if isinstance(p.variable, Category)],
        "terms": terms,
        "intercept": model.intercept.tolist(),
        "softmax": model.softmax,
        "responses": [
            {"column": "prediction" if len(responses) == 1 else f"prediction_{r.name}", "transform": r.transform}
            for r in responses
        ],
        "classes": _classes(trained) if trained.classes else None,
    }


def _projected(model: Model, columns: slice, x: Floats) -> list[list[float]]:
    scaling = Scaling(*(values[columns] for values in vars(model.scaling).values()))
    return (scaling(x) @ model.directions[:, columns].T).tolist()


def _number(number: Number, predictor: Predictor, model: Model) -> Plain:
    j, scaling, largest = predictor.columns.start, model.scaling, np.finfo(float).max
    plain: Plain = {"name": number.name, "type": number.type, "transform": number.transform, "fill": number.fill}
    for name in ("lower", "upper", "centre", "scale"):
        plain[name] = float(np.clip(getattr(scaling, name)[j], -largest, largest))
    plain["weights"] = model.directions[:, j].tolist()
    if number.gaps:
        plain["if_known"], plain["if_missing"] = _projected(model, slice(j + 1, j + 2), np.array([[0.0], [1.0]]))
    return plain


def _category(category: Category, predictor: Predictor, model: Model) -> Plain:
    """`effects` has a row for each of `levels`, then for any pool and gap. The other fields name such rows."""
    typical = int(predictor.position(predictor.typical))
    unpadded = {
        short: category.levels.index(level) for short, level in category.unpadded.items() if level in category.levels
    }
    return {
        "name": category.name,
        "type": category.type,
        "levels": [float(level) if category.type == "number" else level for level in category.levels],
        "unpadded": unpadded,
        "other": len(category.levels) if category.pooled else typical,
        "missing": len(category.slots) - 1 if category.gaps else typical,
        "effects": _projected(model, predictor.columns, predictor.encode(np.arange(len(category.slots), dtype=float))),
    }


def _classes(trained: Trained) -> Plain:
    recipe, classes = trained.recipe, trained.classes
    if recipe.classifier not in CLASSIFIERS or trained.calibration is None:
        raise InputError(
            f"The classifier {recipe.classifier!r} is a plugin, whose code cannot be exported. "
            f"Fit with {' or '.join(CLASSIFIERS)} instead."
        )
    decision = recipe.decision
    return {
        "labels": list(trained.encoder.classes),
        "columns": [f"probability_{name}" for name in classes],
        "classifier": recipe.classifier,
        **{name: np.asarray(values).tolist() for name, values in trained.calibration.items()},
        "odds": (decision.odds(classes, trained.shares) if decision.priors else np.ones(len(classes))).tolist(),
        "costs": decision.cost_matrix(classes).tolist() if decision.costs else None,
        "positive": classes.index(trained.positive),
        "threshold": decision.threshold,
    }
