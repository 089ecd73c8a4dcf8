"""Naming a term after the predictors that it holds, such as "rm - lstat"."""

from collections.abc import Sequence

import numpy as np

from ppr.arrays import Floats
from ppr.data import Encoder, Number

NAMED = 3  # predictors; more would not fit on a card
MINOR = 0.15  # of the largest loading; a smaller one hardly turns the direction


def predictor_loadings(loadings: Floats, encoder: Encoder) -> dict[str, float]:
    """The joint size of each predictor's loadings, largest first, without those that are zero.

    The sign is negative only where the projection falls as the predictor rises, so never for a factor of many levels.
    """
    sizes = {}
    start = 0
    for variable in encoder.predictors:
        own = loadings[start : start + len(variable.features)]
        start += len(own)
        if own.any():
            signed = len(own) == 1 or (isinstance(variable, Number) and abs(own[0]) == np.abs(own).max())
            sizes[variable.name] = float(np.linalg.norm(own)) * (-1 if signed and own[0] < 0 else 1)
    return dict(sorted(sizes.items(), key=lambda item: -abs(item[1])))


def count_main(held: Sequence[tuple[str, float]], most: int) -> int:
    """How many of the items of `predictor_loadings` are worth naming. One more name is no longer than "1 more"."""
    main = sum(abs(size) >= MINOR * abs(held[0][1]) for _, size in held[:most])
    return len(held) if len(held) == main + 1 else main


def term_name(loadings: Floats, encoder: Encoder) -> str:
    """Its largest predictors with their signs. The name starts with one that adds, if there is one."""
    held = list(predictor_loadings(loadings, encoder).items())
    if len(held) == 1:
        return held[0][0]
    named = held[: count_main(held, NAMED)]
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
    return sorted(np.flatnonzero(weights).tolist(), key=lambda j: rank[encoder.features[j].column])
