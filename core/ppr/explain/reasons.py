"""A row's largest pushes in words, such as "smoker = yes: +23,100"."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.data import as_labels
from ppr.explain.predictors import Predictor
from ppr.explain.scales import Scale

VALUE_DIGITS = 6  # of a predictor's value: enough for what people type, without the noise of a computed one
PUSH_DIGITS = 3
NEGLIGIBLE = 1e-9  # of a row's largest push; anything smaller is rounding


def reason_columns(
    predictors: Sequence[Predictor], frame: pl.DataFrame, pushes: Floats, scale: Scale, count: int
) -> list[pl.Series]:
    """For each rank, largest first, a text for every row. It is null where a row has fewer reasons."""
    places, largest = _largest(pushes, count)
    rows = np.tile(np.arange(frame.height), count)
    found = np.flatnonzero(largest)
    # Each predictor writes all its values at once, so the reasons are sorted by predictor, and then put back.
    found = found[np.argsort(places[found], kind="stable")]
    ends = np.searchsorted(places[found], np.arange(len(predictors)), side="right")
    settings = [
        setting_texts(predictor.name, frame[predictor.name].gather(rows[own]))
        for predictor, own in zip(predictors, np.split(found, ends[:-1]), strict=True)
        if len(own)
    ]
    texts = pl.concat([*settings, pl.Series([None], dtype=pl.String)], rechunk=True)
    texts += _push_texts(np.append(largest[found], 0.0), scale)
    back = np.full(len(rows), len(found))
    back[found] = np.arange(len(found))
    return [texts.gather(part) for part in np.split(back, count)]


def value_texts(column: pl.Series) -> pl.Series:
    """Cells as the table holds them, with null for a gap."""
    if column.dtype.is_float():
        large = pl.first().abs() >= 10.0**VALUE_DIGITS
        rounded = pl.when(large).then(pl.first().round()).otherwise(pl.first().round_sig_figs(VALUE_DIGITS))
        column = column.cast(pl.Float64).rename("value").to_frame().select(rounded).to_series()
    labels = as_labels(column)
    return labels.str.strip_suffix(".000000").str.strip_suffix(" 00:00:00") if column.dtype == pl.Datetime else labels


def setting_texts(name: str, cells: pl.Series) -> pl.Series:
    return (f"{name} = " + value_texts(cells)).fill_null(f"{name} is missing")


def _largest(pushes: Floats, count: int) -> tuple[Ints, Floats]:
    """The predictors' places and their pushes: first every row's largest, then every row's next, and so on."""
    sizes = np.abs(np.nan_to_num(pushes), order="C")
    rows = np.arange(len(pushes))
    places = np.empty((count, len(pushes)), np.int16)
    kept = np.empty((count, len(pushes)))
    for rank in range(count):
        places[rank] = sizes.argmax(axis=1)
        kept[rank] = sizes[rows, places[rank]]
        sizes[rows, places[rank]] = 0
    kept[kept <= NEGLIGIBLE * kept[0]] = 0
    return places.ravel(), np.copysign(kept, pushes[rows, places]).ravel()


def _push_texts(pushes: Floats, scale: Scale) -> pl.Series:
    """Rounded pushes repeat, so each is written only once."""
    shown = pl.Series(scale.shown(pushes))
    rounded = shown.round_sig_figs(PUSH_DIGITS + (scale.kind == "factor"))
    distinct = rounded.unique()
    texts = pl.Series([f": {scale.write_shown(number, PUSH_DIGITS)}" for number in distinct], dtype=pl.String)
    return rounded.replace_strict(distinct, texts)
