"""MARS terms: products of hinge functions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ppr.plugin import Floats

_BLOCK = 8192


class Hinge(NamedTuple):
    """max(0, sign * (x[feature] - knot))"""

    feature: int
    knot: float
    sign: int


Product = Sequence[Hinge]  # empty for the intercept


def evaluate(product: Product, columns: Floats) -> Floats:
    """A term's values. `columns` is features by rows."""
    values = np.ones(columns.shape[1])
    for feature, knot, sign in product:
        values *= np.maximum(sign * (columns[feature] - knot), 0)
    return values


def designs(products: Sequence[Product], x: Floats, low: Floats, high: Floats) -> Iterator[tuple[slice, Floats]]:
    """Blocks of rows, each with its values, terms by rows, once x is held within its bounds."""
    for start in range(0, len(x), _BLOCK):
        block = slice(start, start + _BLOCK)
        columns = np.ascontiguousarray(np.clip(x[block], low, high).T)
        yield block, np.array([evaluate(product, columns) for product in products])


def product_text(product: Product, features: Sequence[str], indicators: Sequence[bool]) -> str:
    def text(feature: int, knot: float, sign: int) -> str:
        if indicators[feature]:
            return f"[{features[feature]}]"
        if sign < 0:
            return f"h({knot:.7g} - {features[feature]})"
        return f"h({features[feature]} {'+' if knot < 0 else '-'} {abs(knot):.7g})"

    return " * ".join(text(*hinge) for hinge in product) or "(Intercept)"
