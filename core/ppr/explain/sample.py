"""The training rows on which figures are drawn: all of them, or a few thousand."""

from typing import NamedTuple

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.data import Encoder, Roles, usable_rows

SAMPLE_ROWS = 4000


class SampledRows(NamedTuple):
    x: Floats
    y: Floats
    w: Floats
    rows: Ints  # positions in the table, shuffled, so that the first few are a sample too
    n_rows: int  # of all training rows


def sample_rows(frame: pl.DataFrame, roles: Roles, encoder: Encoder) -> SampledRows:
    usable = usable_rows(frame, roles)
    rows = np.random.default_rng(0).choice(usable, min(SAMPLE_ROWS, len(usable)), replace=False)
    sample = frame[rows]
    return SampledRows(encoder.x(sample), encoder.y(sample), encoder.weights(sample), rows, len(usable))
