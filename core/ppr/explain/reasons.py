"""A row's largest pushes in words, such as "smoker = yes: +23,100"."""

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.data import as_labels
from ppr.explain.scales import Scale
from ppr.explain.split import Splitter

VALUE_DIGITS = 6  # of a predictor's value: enough for what people type, without the noise of a computed one
PUSH_DIGITS = 3
NEGLIGIBLE = 1e-9  # of a row's largest push; anything smaller is rounding


def reason_columns(splitter: Splitter, frame: pl.DataFrame, pushes: Floats, count: int) -> list[pl.Series]:
    """For each rank, largest first, a text for every row. It is null only if the model has too few predictors."""
    predictors = [splitter.predictors[place] for place in splitter.in_use]
    ranks = min(count, len(predictors))
    blank = pl.repeat(None, frame.height, dtype=pl.String, eager=True)
    if not (ranks and frame.height):
        return [blank] * count
    places, largest = _largest(pushes[:, splitter.in_use], ranks)
    rows = np.tile(np.arange(frame.height), ranks)
    # Each predictor writes all its values at once, so the reasons are sorted by predictor, and then put back.
    order = np.argsort(places, kind="stable")
    ends = np.searchsorted(places[order], np.arange(1, len(predictors)))
    settings = [
        setting_texts(predictor.name, frame[predictor.name].gather(rows[own]))
        for predictor, own in zip(predictors, np.split(order, ends), strict=True)
        if len(own)
    ]
    texts = pl.concat(settings, rechunk=True) + _push_texts(largest[order], splitter.scale)
    back = np.empty_like(order)
    back[order] = np.arange(len(order))
    return [texts.gather(part) for part in np.split(back, ranks)] + [blank] * (count - ranks)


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
    sizes = np.abs(pushes, order="C")
    rows = np.arange(len(pushes))
    places = np.empty((count, len(pushes)), np.int16)
    for rank in range(count):
        places[rank] = sizes.argmax(axis=1)
        sizes[rows, places[rank]] = -1
    largest = pushes[rows, places]
    largest[np.abs(largest) <= NEGLIGIBLE * np.abs(largest[0])] = 0
    return places.ravel(), largest.ravel()


def _push_texts(pushes: Floats, scale: Scale) -> pl.Series:
    """Rounded pushes repeat, so each is written only once."""
    shown = pl.Series(scale.shown(pushes))
    rounded = shown.round_sig_figs(PUSH_DIGITS + (scale.kind == "factor"))
    distinct = rounded.unique()
    texts = pl.Series([f": {scale.write_shown(number, PUSH_DIGITS)}" for number in distinct], dtype=pl.String)
    return rounded.replace_strict(distinct, texts)
