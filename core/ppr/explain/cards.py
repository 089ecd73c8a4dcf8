"""Each ridge function over its partial residuals, with its band and loadings."""

from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.data import Encoder
from ppr.explain.directions import Direction, count_members, find_directions, loading_bars, output_label
from ppr.figures import Band, Bars, Chart, Line, Points
from ppr.model import Model, Term
from ppr.pipeline.summary import output_scale

GRID = 120
Z_95 = 1.96
GROUPS = 40


@dataclass(frozen=True, eq=False)
class TermCard:
    id: int
    title: str
    share: float
    df: float
    note: str
    ridge: Chart
    loadings: Bars
    partial: Points  # of each row, even where the ridge shows groups of rows


def term_cards(
    model: Model,
    encoder: Encoder,
    x: Floats,
    y: Floats,
    rows: Ints | None = None,
    output: int | None = None,
    n_rows: int | None = None,
    directions: list[Direction] | None = None,
) -> list[TermCard]:
    """A card for each term, or for each recurring direction of an average.

    `x` and `y` are a sample of the `n_rows` training rows, found at `rows` in the table. Without an `output`,
    each term is drawn for the response or class that it moves most.
    """
    z, ridges, coefficients = model.projections(x), model.ridges(x), model.coefficients
    residuals = _residuals(model, x, y)
    members, scale, cards = count_members(model), output_scale(model), []
    for direction in directions or find_directions(model, x):
        terms, lead = list(direction.terms), model.terms[direction.terms[0]]
        k = _strongest_output(lead, y, encoder) if output is None else output
        along = z[:, terms[0]]
        grid = np.linspace(lead.low, lead.high, GRID)
        if members > 1:
            curve, half = _mean_curve(model, direction, z, grid, k)
        else:
            curve = lead.coefficients[k] * lead.curve(grid)
            half = Z_95 * _standard_error(lead, k, grid, along, residuals[:, k], n_rows or len(x))
        partial = Points(along, scale * (residuals[:, k] + ridges[:, terms] @ coefficients[terms, k]), rows=rows)
        curve, half = scale * curve, scale * half
        layers = (
            _grouped(partial) if model.softmax else partial,
            Band(grid, curve - half, curve + half, direction.id),
            Line(grid, curve, colour=direction.id),
        )
        title = f"{direction.name}: {direction.share:.0%} share" + (f", {direction.note}" if members > 1 else "")
        ridge = Chart(title, "Projection", f"Added to {output_label(model, encoder, k)}", layers)
        df = float(np.mean([model.terms[m].df for m in terms]))
        loadings = loading_bars(direction, encoder)
        name, share, note = direction.name, direction.share, direction.note
        cards.append(TermCard(direction.id, name, share, df, note, ridge, loadings, partial))
    return cards


def _grouped(points: Points) -> Points:
    """Means of neighbouring rows. One row is in a class or is not, so alone it lies far to one side of the curve."""
    groups = np.array_split(np.argsort(points.x, kind="stable"), max(min(GROUPS, len(points.x) // 10), 1))
    x, y = np.array([(points.x[group].mean(), points.y[group].mean()) for group in groups]).T
    return Points(x, y)


def _residuals(model: Model, x: Floats, y: Floats) -> Floats:
    """On the scale of the terms. For log odds these are working residuals, bounded where a class is nearly sure."""
    fitted = model.predict(x)
    if not model.softmax:
        return y - fitted
    return (1 - 1 / y.shape[1]) * (y - fitted) / np.maximum(fitted * (1 - fitted), 0.1)


def _strongest_output(term: Term, y: Floats, encoder: Encoder) -> int:
    if len(encoder.classes) == 2:
        return 1  # the two scores mirror each other
    spread = y.std(axis=0)
    return int(np.argmax(np.abs(term.coefficients) / np.where(spread > 0, spread, np.inf)))


def _standard_error(term: Term, output: int, grid: Floats, z: Floats, residuals: Floats, n_rows: int) -> Floats:
    if term.errors is not None:
        return abs(term.coefficients[output]) * np.interp(grid, term.curve.knots, term.errors)
    # The smoother gave none. One with df degrees of freedom averages the rows in about 1/df of the range.
    width = (term.high - term.low) / max(term.df, 2.0) or 1.0
    nearby = np.maximum(1 - np.abs(grid[:, None] - z[:2000]) / width, 0).mean(axis=1) * n_rows
    return residuals.std() / np.sqrt(1 + nearby)


def _mean_curve(model: Model, direction: Direction, z: Floats, grid: Floats, output: int) -> tuple[Floats, Floats]:
    """The sum of alike terms along the strongest one's projection, and a band from how the fits differ."""
    lead = z[:, direction.terms[0]]
    centred = lead - lead.mean()
    by_member: dict[int, Floats] = {}
    for m in direction.terms:
        term, slope = model.terms[m], centred @ z[:, m] / (centred @ centred or 1.0)
        values = term.coefficients[output] * term.curve(z[:, m].mean() + slope * (grid - lead.mean()))
        by_member[term.member] = by_member.get(term.member, 0.0) + values
    curves = np.array(list(by_member.values()))
    return curves.sum(axis=0), Z_95 * len(curves) * curves.std(axis=0)
