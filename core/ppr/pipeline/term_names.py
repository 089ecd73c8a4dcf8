"""Naming a term after the predictors that it holds, such as "rm - lstat"."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ppr.arrays import Floats
from ppr.data import Encoder
from ppr.data.variables import Feature

NAMED = 3  # predictors; more would not fit on a card
MINOR = 0.15  # of the largest loading; a smaller one hardly turns the direction


def facet_name(feature: Feature) -> str:
    """Its predictor's name; or for a part of a date's calendar, such a name as "weekday of date"."""
    return f"{feature.level} of {feature.column}" if feature.kind == "calendar" else feature.column


def predictor_loadings(loadings: Floats, encoder: Encoder) -> dict[str, float]:
    """The joint size of each predictor's loadings, largest first, without those that are zero.

    The sign is negative only where the projection falls as the predictor rises, so never for unordered levels.
    """
    held: dict[str, list[int]] = {}
    for j in np.flatnonzero(loadings).tolist():
        held.setdefault(facet_name(encoder.features[j]), []).append(j)
    widths = Counter(feature.column for feature in encoder.features)
    sizes = {}
    for name, own in held.items():
        largest = own[int(np.abs(loadings[own]).argmax())]
        signed = widths[name] == 1 or encoder.features[largest].kind in ("value", "step")
        sizes[name] = float(np.linalg.norm(loadings[own])) * (-1 if signed and loadings[largest] < 0 else 1)
    return dict(sorted(sizes.items(), key=lambda item: -abs(item[1])))


def count_main(sizes: Sequence[float], most: int) -> int:
    """How many of the values of `predictor_loadings` are worth naming. One more name is no longer than "1 more"."""
    main = sum(abs(size) >= MINOR * abs(sizes[0]) for size in sizes[:most])
    return len(sizes) if len(sizes) == main + 1 else main


def term_name(loadings: Floats, encoder: Encoder) -> str:
    """Its largest predictors with their signs. The name starts with one that adds, if there is one."""
    held = list(predictor_loadings(loadings, encoder).items())
    if len(held) == 1:
        return held[0][0]
    named = held[: count_main([size for _, size in held], NAMED)]
    first = next((item for item in named if item[1] > 0), None)
    parts = [f"{'+' if size > 0 else '-'} {name}" for name, size in sorted(named, key=lambda item: item != first)]
    rest = [f"+ {len(held) - len(named):,} more"] * (len(held) > len(named))
    return " ".join(parts + rest).removeprefix("+ ")


def numbered(term_id: int, name: str) -> str:
    """The number tells alike terms apart, and is the one that the steps of the fit and the equation use."""
    return f"{term_id + 1}: {name}"


def by_weight(loadings: Floats, shares: Sequence[float] | Floats, encoder: Encoder) -> list[int]:
    """The features that some term holds, the weightiest predictor first. `loadings` is terms by features."""
    weights = np.sqrt((np.asarray(shares) + 1e-12) @ loadings**2)
    rank = {name: place for place, name in enumerate(predictor_loadings(weights, encoder))}
    return sorted(np.flatnonzero(weights).tolist(), key=lambda j: rank[facet_name(encoder.features[j])])
