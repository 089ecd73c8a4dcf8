"""The points on offer, and a smoother's curve through them. Both are slow, and run in jobs."""

from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.data import Encoder
from ppr.explain.cards import GRID, term_cards
from ppr.explain.sample import sample_rows
from ppr.figures import Chart, Line, Points, show
from ppr.pipeline import Recipe, Trained, prepare
from ppr.plugin.registry import Registry
from ppr.task import Task


@dataclass(frozen=True, eq=False)
class Projection:
    title: str
    x_label: str
    y_label: str
    x: Floats
    y: Floats
    w: Floats
    rows: Ints


def find_projections(frame: pl.DataFrame, recipe: Recipe, trained: Trained | None) -> list[Projection]:
    """The selected model's terms over their partial residuals, then the target against each numeric predictor."""
    found = []
    if trained and trained.path:
        sample = sample_rows(frame, trained.recipe.roles, trained.encoder, trained.unusual)
        for card in term_cards(trained.path.model, trained.encoder, sample):
            title = f"{card.number} of the model"
            points = card.partial
            found.append(Projection(title, "Projection", card.adds_to, points.x, points.y, sample.w, sample.rows))
    used, _, roles = prepare(frame, recipe.roles)
    encoder = Encoder.fit(used, roles)
    x, y, w, rows, _ = sample_rows(frame, roles, encoder)
    target = f"1 if {encoder.outputs[-1]}, else 0" if encoder.classes else encoder.outputs[-1]
    numbers = [(f.name, x[:, j]) for j, f in enumerate(encoder.features) if f.kind == "value" and np.ptp(x[:, j])]
    return found + [Projection(name, name, target, values, y[:, -1], w, rows) for name, values in numbers]


def smooth(
    points: Projection, registry: Registry, name: str, options: dict[str, Any], colour: int, task: Task
) -> tuple[Chart, str]:
    """Exactly as the engine would call the smoother. Returns the chart and a line of figures."""
    from ppr.engine.backfit.smoothing import Scatter

    smoother = registry.create("smoother", name, options)
    level = np.average(points.y, weights=points.w)
    scatter = Scatter.of(np.array(points.x), points.y - level, points.w / points.w.mean())
    began = perf_counter()
    smoothed = scatter.smooth(smoother)
    seconds = perf_counter() - began
    curve = scatter.curve(smoothed)
    df = smoothed.df or scatter.measure_df(smoother, task)
    error = np.average((points.y - level - curve(points.x)) ** 2, weights=points.w) ** 0.5
    grid = np.linspace(points.x.min(), points.x.max(), 3 * GRID)
    layers = Points(points.x, points.y, rows=points.rows), Line(grid, level + curve(grid), colour=colour)
    figures = f"{df:.1f} df · training RMSE {show(float(error))} · {1000 * seconds:,.1f} ms"
    still = (float(points.y.min()), float(points.y.max()))  # one frame for every lane, however wild a curve gets
    chart = Chart(registry.title("smoother", name), points.x_label, points.y_label, layers, y_range=still)
    return chart, f"{figures}\n{smoothed.note}".strip()
