"""A fitted model's family, and the loss by which that judges it."""

import numpy as np

from ppr.arrays import Floats
from ppr.data.wording import quote
from ppr.family import Family, Gaussian, Multinomial
from ppr.pipeline import Trained
from ppr.plugin.registry import Registry

LEAST_MEAN = 1e-3  # of the mean response: a tree may predict zero, where a deviance is infinite
LEAST_PROBABILITY = 1e-6


def family_of(trained: Trained, registry: Registry) -> Family:
    """A model predicts without its family's plugin, so it can be explained without it too."""
    if trained.classes:
        return Multinomial()
    if trained.family not in registry.names("family"):
        return Gaussian()
    return registry.create("family", trained.family, trained.family_options)


def family_sentence(trained: Trained, family: Family) -> str:
    """Why it was chosen; or which one the user chose, unless that is plain least squares."""
    if trained.classes or trained.family_reason or trained.family == "gaussian":
        return trained.family_reason
    says_more = family.name == trained.family and family.title.lower() not in ("", family.name)
    title = f" ({family.title.lower()})" if says_more else ""
    return f"It was fitted with the family {quote(trained.family)}{title}."


def family_loss(family: Family, y: Floats, predicted: Floats, w: Floats, output: int) -> float:
    """What the family judges a model by. `y` and `predicted` are rows by outputs."""
    if family.link == "softmax":
        return -float(np.average(np.log(np.maximum((predicted * y).sum(axis=1), LEAST_PROBABILITY)), weights=w))
    errors = (y - predicted)[:, output]
    if family.metric == "rmse":
        return float(np.sqrt(np.average(errors**2, weights=w)))
    if family.needs_scale:
        sides = np.abs(getattr(family, "quantile", 0.5) - (errors < 0)) if family.metric == "pinball" else 1.0
        return float(np.average(sides * np.abs(errors), weights=w))
    return float(
        np.average(family.deviance(y[:, output], inside(family, y[:, output], predicted[:, output])), weights=w)
    )


def inside(family: Family, y: Floats, predicted: Floats) -> Floats:
    """Predictions kept a little away from the ends of the family's range."""
    margin = LEAST_MEAN * np.abs(y).mean()
    return np.clip(predicted, family.lower + margin, family.upper - margin)
