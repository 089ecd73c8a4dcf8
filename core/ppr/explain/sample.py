"""The training rows on which figures are drawn: all of them, or a few thousand."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.data import Encoder, Roles, usable_rows
from ppr.pipeline import Unusual

SAMPLE_ROWS = 4000


class SampledRows(NamedTuple):
    x: Floats
    y: Floats  # for one unit of exposure
    w: Floats  # times the exposure
    rows: Ints  # positions in the table, shuffled, so that the first few are a sample too
    n_rows: int  # of all training rows


def fitted_rows(frame: pl.DataFrame, roles: Roles, unusual: Sequence[Unusual]) -> Ints:
    """Without the stray rows that the fit set aside, one of which would squeeze every plot into a line."""
    usable = usable_rows(frame, roles)
    return usable[~np.isin(usable, [each.row for each in unusual if each.set_aside])]


def sample_rows(frame: pl.DataFrame, roles: Roles, encoder: Encoder, unusual: Sequence[Unusual] = ()) -> SampledRows:
    """The `unusual` rows that took part in the fit are always among them, so that plots can mark them."""
    usable = fitted_rows(frame, roles, unusual)
    rows = np.random.default_rng(0).choice(usable, min(SAMPLE_ROWS, len(usable)), replace=False)
    marked = usable[np.isin(usable, [each.row for each in unusual])]
    rows = np.append(rows, np.setdiff1d(marked, rows))
    return sample_at(frame, encoder, rows, len(usable))


def sample_at(frame: pl.DataFrame, encoder: Encoder, rows: Ints, n_rows: int) -> SampledRows:
    """These rows of the table, out of the `n_rows` that the model learned from."""
    sample = frame[rows]
    exposures = encoder.exposures(sample)
    y = encoder.y(sample) / exposures[:, None]
    return SampledRows(encoder.x(sample), y, encoder.weights(sample) * exposures, rows, n_rows)
