"""Predictors that move almost in step, such as a month and the day of the year.

Moving one of them alone makes rows that never occur, where a model may say anything. So the opening sentences move
them together, and the plots that move one alone carry a warning.
"""

from collections.abc import Sequence

import numpy as np

from ppr.arrays import Floats
from ppr.data.wording import listing
from ppr.explain.loadings import correlations
from ppr.explain.predictors import Predictor

CLOSE = 0.95  # a correlation at which one predictor cannot move far without the other
ROWS = 1000  # enough to measure so high a correlation
ROWS_A_LEVEL = 5  # with fewer, a factor would seem to decide any number


def tied_groups(predictors: Sequence[Predictor], x: Floats) -> list[list[Predictor]]:
    """The groups of two or more, each in the order given. A factor ties with the numbers that it decides."""
    from scipy.sparse.csgraph import connected_components

    x = x[:ROWS]
    numbers = [place for place, predictor in enumerate(predictors) if not predictor.levels]
    values = x[:, [predictors[place].columns.start for place in numbers]]
    close = np.zeros((len(predictors), len(predictors)), bool)
    close[np.ix_(numbers, numbers)] = np.abs(correlations(values, values)) > CLOSE
    for place, predictor in enumerate(predictors):
        if 0 < ROWS_A_LEVEL * len(predictor.levels) <= len(x):
            close[place, numbers] = _decided_share(predictor.decode(x), values) > CLOSE**2
    _, labels = connected_components(close, directed=False)
    tied = np.flatnonzero(np.bincount(labels) > 1)
    return [[predictors[place] for place in np.flatnonzero(labels == label).tolist()] for label in tied]


def _decided_share(codes: Floats, values: Floats) -> Floats:
    """The share of each column's variance that lies between the levels."""
    marks = codes[:, None] == np.unique(codes)
    centred = values - values.mean(axis=0)
    between = ((marks.T @ centred) ** 2 / marks.sum(axis=0)[:, None]).sum(axis=0)
    return between / np.where(np.ptp(values, axis=0) > 0, (centred**2).sum(axis=0), np.inf)


def tie_warning(groups: Sequence[Sequence[Predictor]]) -> str:
    """Empty if there are no groups."""
    if not groups:
        return ""
    first, *others = (group_name(group) for group in groups[:3])
    also = "".join(f", as do {name}" for name in others)
    return (
        f"{first} move almost in step{also}. Changing one alone makes rows unlike any in the table, "
        "so do not read its plot as its own effect."
    )


def group_name(group: Sequence[Predictor]) -> str:
    names = [predictor.name for predictor in group]
    return listing(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1:,} others"
