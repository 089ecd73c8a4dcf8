"""A PPR model's directions: their loadings, their shares, and their part in one prediction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats
from ppr.data import Encoder
from ppr.figures import Bars, Cell, Table, show
from ppr.model import Model, recurrences
from ppr.pipeline.summary import output_scale

MOST_DIRECTIONS = 12  # of an average, whose rarer directions are mostly noise
MOST_LOADINGS = 14  # in one chart


@dataclass(frozen=True, eq=False)
class Direction:
    """One term; or, in an average, the terms of different fits that point the same way."""

    id: int
    name: str
    terms: tuple[int, ...]  # positions in Model.terms, the strongest first
    share: float
    loadings: Floats  # standardised
    note: str


def count_members(model: Model) -> int:
    return 1 + max((term.member for term in model.terms), default=0)


def find_directions(model: Model, x: Floats) -> list[Direction]:
    """`x` is any sample of the encoded rows."""
    if (members := count_members(model)) > 1:
        return [
            Direction(m, f"Direction {m + 1}", g.terms, g.share, g.loadings, f"found in {g.fits} of {members} fits")
            for m, g in enumerate(recurrences(model, x)[:MOST_DIRECTIONS])
        ]
    return [
        Direction(term.id, f"Term {term.id + 1}", (m,), float(share), loadings, term.note)
        for m, (term, share, loadings) in enumerate(zip(model.terms, model.shares(), model.loadings(), strict=True))
    ]


def output_label(model: Model, encoder: Encoder, output: int) -> str:
    """What the terms add up to."""
    name = encoder.outputs[output]
    if model.softmax:
        return f"log odds of {name}" if len(encoder.classes) == 2 else f"log odds score of {name}"
    return f"score of {name}" if encoder.classes else name


def loading_bars(direction: Direction, encoder: Encoder) -> Bars:
    """The largest loadings. The levels of a factor stay together, ranked by the largest of them."""
    size = np.abs(direction.loadings)
    _, column = np.unique([feature.column for feature in encoder.features], return_inverse=True)
    top = np.zeros(len(size))
    np.maximum.at(top, column, size)
    shown = sorted(
        np.argsort(-size, kind="stable")[:MOST_LOADINGS], key=lambda j: (-top[column[j]], column[j], -size[j])
    )
    label = "Standardised loading" + (f" (largest {len(shown)} of {len(size)})" if len(shown) < len(size) else "")
    names = [encoder.features[j].name for j in shown]
    return Bars(f"{direction.name}: loadings", label, names, direction.loadings[shown], colour=direction.id)


def loading_table(model: Model, directions: Sequence[Direction], encoder: Encoder, standardised: bool) -> Table:
    """A row for each feature. When standardised, a factor's first row is the joint size of its levels."""
    loadings = np.array([direction.loadings for direction in directions]).reshape(-1, len(encoder.features))
    if not standardised:
        deviation = model.scaling.scale * model.scaling.spread
        loadings = np.divide(loadings, deviation, out=np.zeros_like(loadings), where=deviation > 0)
        leads = model.directions[[direction.terms[0] for direction in directions]]
        loadings *= np.linalg.norm(leads * model.scaling.spread, axis=1, keepdims=True)  # as in the equation
    rows: list[list[Cell]] = []
    start = 0
    for predictor in encoder.predictors:
        part = slice(start, start := start + len(predictor.features))
        if standardised and len(predictor.features) > 2:
            rows.append([f"{predictor.name}, all levels", *np.linalg.norm(loadings[:, part], axis=1).round(3).tolist()])
        values = loadings[:, part].round(3) + 0.0 if standardised else loadings[:, part]
        rows += [[feature.name, *row] for feature, row in zip(encoder.features[part], values.T.tolist(), strict=True)]
    title = "Loadings per standard deviation" if standardised else "Loadings per original unit"
    return Table(title, ["Predictor", *(direction.name for direction in directions)], rows)


def share_bars(model: Model, directions: Sequence[Direction]) -> Bars:
    names, shares = _by_direction(100 * model.shares(), directions)
    return Bars("Each term's share", "Percent of the terms' summed variance", names, shares)


def contribution_bars(
    model: Model, directions: Sequence[Direction], encoder: Encoder, x: Floats, output: int, title: str
) -> Bars:
    """What each direction adds to the intercept for one encoded row."""
    scale = output_scale(model)
    names, parts = _by_direction(scale * model.ridges(x[None])[0] * model.coefficients[:, output], directions)
    mean = scale * float(model.intercept[output])
    title = f"{title}: {show(mean + float(parts.sum()))}, from an average of {show(mean)}"
    return Bars(title, f"Added to {output_label(model, encoder, output)}", names, parts)


def _by_direction(by_term: Floats, directions: Sequence[Direction]) -> tuple[list[str], Floats]:
    groups = [(direction.name, list(direction.terms)) for direction in directions]
    if rest := sorted(set(range(len(by_term))).difference(*(terms for _, terms in groups))):
        groups.append(("Other directions", rest))
    return [name for name, _ in groups], np.array([by_term[terms].sum() for _, terms in groups])
