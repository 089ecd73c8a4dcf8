"""From a table and its roles to the problem that a learner sees."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.data import Classes, Encoder, Number, Roles, as_labels, settle_task, usable_rows
from ppr.plugin import Problem

MEDIAN_ROWS = 1000  # of an array without gaps; its medians only fill the gaps of later rows


def prepare(frame: pl.DataFrame, roles: Roles) -> tuple[pl.DataFrame, Ints, Roles]:
    """The rows and columns that take part, those rows' positions in the table, and the roles with the task settled."""
    roles = settle_task(frame, roles)
    rows = usable_rows(frame, roles)
    used = frame[list(dict.fromkeys([*roles.columns, *roles.kinds, *roles.transforms]))]
    return (used if len(rows) == frame.height else used[rows]), rows, roles


def encode(used: pl.DataFrame, roles: Roles) -> tuple[Encoder, Problem]:
    """Learn the encoding from these prepared rows alone, and apply it to them."""
    encoder = Encoder.fit(used, roles)
    x, y, w = encoder.x(used), encoder.y(used), encoder.weights(used)
    groups = group_codes(used, roles)
    return encoder, Problem(x, y, w, encoder.feature_names, encoder.outputs, bool(encoder.classes), groups)


def group_codes(frame: pl.DataFrame, roles: Roles) -> Ints | None:
    """A number for each row's group. A row with none is a group by itself."""
    if roles.group is None:
        return None
    codes = as_labels(frame[roles.group]).rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
    return np.where(codes > 0, codes, -np.arange(len(codes)))


def encode_array(x: Floats, y: np.ndarray, w: Floats, roles: Roles, classes: Sequence[str]) -> tuple[Encoder, Problem]:
    """What `encode` gives for a table of numbers without gaps, but without copying it."""
    some = x[:: len(x) // MEDIAN_ROWS + 1]
    predictors = tuple(Number.of_values(name, column) for name, column in zip(roles.predictors, some.T, strict=True))
    if classes:
        present = np.flatnonzero(np.bincount(y)).tolist()
        target = Classes.fit(pl.Series(roles.targets[0], [classes[k] for k in present]))
        encoder, y = Encoder(predictors, (target,)), (y[:, None] == [classes.index(n) for n in target.levels]) * 1.0
    else:
        some = y[:: len(y) // MEDIAN_ROWS + 1]
        encoder = Encoder(predictors, tuple(map(Number.of_values, roles.targets, some.T)))
    return encoder, Problem(x, y, w, roles.predictors, encoder.outputs, bool(classes))
