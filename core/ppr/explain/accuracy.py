"""How far off a model typically is, in a sentence and in the target's own units."""

from typing import Literal

import numpy as np

from ppr.arrays import Floats
from ppr.data.wording import quote
from ppr.explain.scales import Scale, rough
from ppr.pipeline import HeldOut, Trained

Source = Literal["validation", "held out", "training"]
_SOURCES = {
    "validation": "On rows it has not seen",
    "held out": "By its own estimate for new rows",
    "training": "On the rows it learned from, which flatter it",
}


def ranked_right(is_positive: Floats, scores: Floats, w: Floats) -> float | None:
    """The AUC: how often a positive row outscores a negative one. None without both kinds."""
    _, rank = np.unique(scores, return_inverse=True)
    positive, negative = np.bincount(rank, w * is_positive), np.bincount(rank, w * (1 - is_positive))
    pairs = positive.sum() * negative.sum()
    return float(positive @ (negative.cumsum() - negative / 2) / pairs) if pairs else None


def accuracy_sentence(trained: Trained, rows: HeldOut, source: Source, scale: Scale, output: int) -> str:
    where = _SOURCES[source]
    if trained.classes:
        return f"{where}, {_of_classes(trained, rows, output)}."
    restore = trained.encoder.restore
    predicted, observed = restore(rows.outputs)[:, output], restore(rows.y)[:, output]
    if trained.family == "quantile":
        under = np.average(observed <= predicted, weights=rows.w)
        aim = trained.family_options.get("quantile", 0.5)
        return f"{where}, {under:.0%} lie at or under the prediction, where the aim is {aim:.0%}."
    errors = np.abs(predicted - observed)
    size = scale.with_unit(rough(_quantile(errors, rows.w, 0.5)))
    if trained.encoder.exposure is not None:
        size += f" per unit of {trained.encoder.exposure}"
    if scale.kind == "factor" and (observed > 0).all():
        size += f" ({rough(100 * _quantile(errors / observed, rows.w, 0.5))}%)"
    guess = _quantile(np.abs(observed - np.average(observed, weights=rows.w)), rows.w, 0.5)
    most = _quantile(errors, rows.w, 0.9)
    return (
        f"{where}, it is typically off by {size}: half of its errors are smaller, and nine in ten are under "
        f"{scale.with_unit(rough(most))}. Always guessing the mean is typically off by {scale.with_unit(rough(guess))}."
    )


def _of_classes(trained: Trained, rows: HeldOut, output: int) -> str:
    if len(trained.classes) == 2 and (auc := ranked_right(rows.y[:, output], rows.outputs[:, output], rows.w)):
        this, other = quote(trained.classes[output]), quote(trained.classes[1 - output])
        return f"it ranks a {this} above a {other} {auc:.0%} of the time (the AUC). Guessing would manage 50%"
    right = np.average(rows.y.argmax(axis=1) == rows.outputs.argmax(axis=1), weights=rows.w)
    shares = rows.w @ rows.y / rows.w.sum()
    commonest = quote(trained.classes[int(shares.argmax())])
    return f"its likeliest class is right for {right:.1%}. Always answering {commonest} is right for {shares.max():.1%}"


def _quantile(values: Floats, w: Floats, share: float) -> float:
    order = np.argsort(values)
    reached = w[order].cumsum()
    return float(values[order][reached.searchsorted(share * reached[-1])])
