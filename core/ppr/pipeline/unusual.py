"""Naming the training rows that were set aside, or that would have swayed the fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ppr.arrays import Ints
from ppr.data import Encoder
from ppr.data.wording import name_rows, quote
from ppr.model import FitPath
from ppr.plugin import Problem

INFLUENTIAL = "far from the other rows, so it was given less say"


@dataclass(frozen=True)
class Unusual:
    """A training row that deserves a look."""

    row: int  # its position in the table, from 0
    reason: str
    set_aside: bool = False  # it took no part in the fit


def describe_strays(encoder: Encoder, problem: Problem, strays: Ints, rows: Ints) -> tuple[Unusual, ...]:
    if not len(strays):
        return ()
    y = encoder.restore(problem.y)
    rest = np.delete(y, strays, axis=0)
    low, high = rest.min(axis=0), rest.max(axis=0)
    found = {}
    for stray in strays:
        j = int(np.argmax(np.maximum(y[stray] - high, low - y[stray]) / np.maximum(high - low, 1e-300)))
        reason = (
            f"{quote(encoder.targets[j].name)} is {y[stray, j]:g} where the other rows run from {low[j]:.4g} to "
            f"{high[j]:.4g}, and the predictors do not explain it"
        )
        found[rows[stray]] = Unusual(int(rows[stray]), reason, set_aside=True)
    return tuple(found.values())


def describe_influential(path: Any, fitted: Problem, whole: Problem, rows: Ints) -> tuple[Unusual, ...]:
    """`fitted` is `whole` with copies merged and in another order, so its rows are traced by their values."""
    found: set[int] = set()
    for position in path.influential if isinstance(path, FitPath) else ():
        same = np.flatnonzero((whole.y == fitted.y[position]).all(axis=1))
        for values, value in zip(whole.x.T, fitted.x[position], strict=True):
            if len(same) > 1:
                same = same[values[same] == value]
        found.update(rows[same].tolist())
    return tuple(Unusual(row, INFLUENTIAL) for row in sorted(found))


def unusual_notes(unusual: tuple[Unusual, ...]) -> list[str]:
    notes = []
    if strays := [each for each in unusual if each.set_aside]:
        where = name_rows(np.array([each.row for each in strays]))
        notes.append(f"Set aside as stray, {where}: {'in the first, ' * (len(strays) > 1)}{strays[0].reason}.")
    if influential := [each.row for each in unusual if not each.set_aside]:
        notes.append(f"Given less say, for lying far from the other rows: {name_rows(np.array(influential))}.")
    return notes
