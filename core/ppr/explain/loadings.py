"""A direction's loadings as figures, with their standard errors and their correlations with the projection."""

import re
from collections.abc import Sequence

import numpy as np

from ppr.arrays import Floats
from ppr.data import Encoder
from ppr.explain.directions import Direction
from ppr.explain.shapes import input_names
from ppr.figures import Band, Bars, Cell, Chart, Layer, Line, Rule, Table
from ppr.model import Model
from ppr.pipeline.summary import loading_cells
from ppr.pipeline.term_names import by_weight, facet_name

Z_95 = 1.96
MOST_LOADINGS = 14  # in one chart
FEWEST_CHANNELS = 12  # fewer read well enough as bars
NEIGHBOURS = 0.9  # the correlation that most neighbouring channels reach; unrelated columns side by side do not
CHANNEL_ROWS = 300  # enough to tell a correlation of 0.9 from one of 0.8


def correlations(x: Floats, z: Floats) -> Floats:
    """Features by projections; zero for a constant."""
    return _unit_columns(x).T @ _unit_columns(z)


def _unit_columns(values: Floats) -> Floats:
    centred = values - values.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    return centred / np.where(lengths > 0, lengths, np.inf)


def loading_bars(direction: Direction, encoder: Encoder, x: Floats, z: Floats) -> Bars:
    """The largest loadings that are not zero. The levels of a factor stay together."""
    size = np.abs(direction.loadings)
    held = int(np.count_nonzero(size))
    rank = {name: place for place, name in enumerate(direction.predictors)}
    largest = np.argsort(-size, kind="stable")[: min(held, MOST_LOADINGS)].tolist()
    shown = sorted(largest, key=lambda j: (rank[facet_name(encoder.features[j])], -direction.loadings[j]))
    values = direction.loadings[shown]
    half = None if direction.errors is None else Z_95 * direction.errors[shown]
    return Bars(
        title=f"{direction.number}: loadings",
        label="Standardised loading" + (f" (largest {len(shown)} of {held})" if len(shown) < held else ""),
        names=[encoder.features[j].name for j in shown],
        values=values,
        low=None if half is None else values - half,
        high=None if half is None else values + half,
        colour=direction.id,
        beside=correlations(x[:, shown], z[:, None])[:, 0].round(2) + 0.0,
        beside_label="Correlation",
    )


def find_channels(encoder: Encoder, x: Floats) -> list[int]:
    """The features of the longest run of columns that are named alike and move with their neighbours, as in spectra."""
    runs: dict[str, list[int]] = {}
    for j, feature in enumerate(encoder.features):
        if feature.kind == "value":
            runs.setdefault(re.sub(r"\d+([.,]\d+)?", "#", feature.name), []).append(j)
    run = max(runs.values(), key=len, default=[])
    if len(run) < FEWEST_CHANNELS:
        return []
    unit = _unit_columns(x[:CHANNEL_ROWS, run])
    return run if np.median((unit[:, 1:] * unit[:, :-1]).sum(axis=0)) >= NEIGHBOURS else []


def channel_chart(direction: Direction, encoder: Encoder, channels: list[int]) -> Chart | None:
    """Loadings as a line across all channels. None unless the direction holds many of them."""
    values = direction.loadings[channels]
    if np.count_nonzero(values) < FEWEST_CHANNELS:
        return None
    names = [encoder.features[j].name for j in channels]
    places = _channel_places(names)
    order = np.argsort(places)
    layers: list[Layer] = [Rule("horizontal"), Line(places[order], values[order], colour=direction.id)]
    if direction.errors is not None:
        half = Z_95 * direction.errors[channels]
        layers.insert(1, Band(places[order], (values - half)[order], (values + half)[order], direction.id))
    others = [name for name in direction.predictors if name not in {facet_name(encoder.features[j]) for j in channels}]
    note = f"The term also holds {', '.join(others)}." if others else ""
    x_label = f"Channel, {names[0]} to {names[-1]}"
    return Chart(f"{direction.number}: loadings", x_label, "Standardised loading", layers, note=note)


def _channel_places(names: Sequence[str]) -> Floats:
    """The number in each name, such as a wavelength; or else its place."""
    numbers = np.array([float(re.findall(r"\d+(?:[.,]\d+)?", name)[-1].replace(",", ".")) for name in names])
    return numbers if len(np.unique(numbers)) == len(names) else np.arange(1.0, len(names) + 1)


def loading_table(directions: Sequence[Direction], encoder: Encoder) -> Table:
    """A row for each feature in use, the weightiest first. A factor's first row is the joint size of its levels."""
    loadings = np.array([direction.loadings for direction in directions]).reshape(-1, len(encoder.features))
    by_predictor: dict[str, list[int]] = {}
    for j in by_weight(loadings, [direction.share for direction in directions], encoder):
        by_predictor.setdefault(facet_name(encoder.features[j]), []).append(j)
    rows: list[list[Cell]] = []
    for name, own in by_predictor.items():
        if len(own) > 2:
            rows.append([f"{name}, all levels", *loading_cells(np.linalg.norm(loadings[:, own], axis=1))])
        rows += [[encoder.features[j].name, *loading_cells(loadings[:, j])] for j in own]
    return Table("Loadings per standard deviation", ["Predictor", *(each.number for each in directions)], rows)


def slope_table(model: Model, directions: Sequence[Direction], encoder: Encoder) -> Table:
    """The numbers of the equation: a row for each feature and each transform. An average shows its strongest terms."""
    slopes = model.directions[[direction.terms[0] for direction in directions]].copy()
    slopes[:, : len(encoder.features)] /= model.scaling.scale
    ranked = by_weight(model.loadings(), model.shares(), encoder)
    names = input_names(model, encoder)
    rows: list[list[Cell]] = [
        [names[at], *(slope or None for slope in slopes[:, at].tolist())]
        for j in ranked
        for at in np.flatnonzero(model.sources == j)
        if slopes[:, at].any()
    ]
    return Table("Loadings per original unit", ["Predictor", *(each.number for each in directions)], rows)


def error_table(directions: Sequence[Direction], encoder: Encoder, x: Floats, z: Floats) -> Table | None:
    """Each loading with its standard error, the largest term first. `z` is rows by terms. None without errors."""
    rows: list[list[Cell]] = []
    related = correlations(x, z)
    for direction in sorted(directions, key=lambda direction: -direction.share):
        if direction.errors is None:
            continue
        for j in by_weight(direction.loadings[None], [1.0], encoder):
            loading, error = float(direction.loadings[j]), float(direction.errors[j])
            numbers = [round(loading, 3), round(error, 3), round(float(related[j, direction.terms[0]]), 2)]
            rows.append([direction.number, encoder.features[j].name, *numbers])
    columns = ["Term", "Predictor", "Loading", "Standard error", "Correlation with the projection"]
    return Table("Loadings with their standard errors", columns, rows) if rows else None
