"""What a term does, in one sentence."""

from collections.abc import Sequence

import numpy as np

from ppr.arrays import Floats
from ppr.data import Encoder
from ppr.data.wording import listing
from ppr.explain.directions import Direction, multiplied, output_label
from ppr.explain.predictors import Predictor
from ppr.explain.scales import rough
from ppr.model import Model
from ppr.pipeline.term_names import count_main, predictor_loadings

NAMED = 3  # predictors in one sentence
LEADING = 0.25  # if those hold less than this share of the squared loadings, naming them would mislead
HUGE = 1000  # where classes separate, the odds can be anything
CELLS = 30, 5  # into which the first and the second predictor are cut
CELL_ROWS = 5  # the fewest whose mean is trusted
DECIDED = 0.7  # the share of a term's variance that such cells must hold
STEPS = 41
TAIL = 0.01  # of the rows at each end, where a curve is least sure and would mislead
ONE_WAY = 0.7  # a curve whose ends differ by this share of its range is read as rising or falling
WAVES = 2.5  # one that travels this many times its range has more than one peak or trough
NEAR = 0.12  # of a curve's range: rows this close to its top or bottom count as lying there
MOST = 0.6  # if this share of the rows lies at one end, the term is about the others


def term_meaning(
    model: Model,
    encoder: Encoder,
    direction: Direction,
    held: Sequence[Predictor],
    x: Floats,
    z: Floats,
    added: Floats,
    output: int,
) -> str:
    """`held` are the direction's predictors. For each row of `x`, `z` is its projection and `added` its part."""
    order = np.argsort(z)
    curve = added[order[np.linspace(TAIL * (len(z) - 1), (1 - TAIL) * (len(z) - 1), STEPS).round().astype(int)]]
    if not np.ptp(curve):  # the term is about a handful of rows
        curve = added[order[[0, len(z) // 2, -1]]]
    span = float(np.ptp(curve))
    subject, size = _subject_and_size(model, encoder, output, span)
    if not span:
        return f"Does not move {subject}."
    sizes = list(predictor_loadings(direction.loadings, encoder).values())
    sweeps = _sweeps(model, direction, held[: count_main(sizes, NAMED)], x)
    if len(held) == 1:
        return f"{_alone(model, direction, held[0], *sweeps[0], output, subject)}. {size}."
    if np.square(sizes[:NAMED]).sum() < LEADING:
        return f"Moves {subject} by a blend of {len(held):,} predictors, with no few that stand out. {size}."
    rising = 1 if curve[-1] >= curve[0] else -1
    if abs(curve[-1] - curve[0]) < ONE_WAY * span or np.abs(np.diff(curve)).sum() > WAVES * span:
        bent = _by_cells(held[: min(len(sweeps), len(CELLS))], x, added, subject)
        return f"{bent or _bent(curve, subject, _where(held, sweeps, 1))}. {size}."
    for sign, verb in ((1, "Raises"), (-1, "Lowers")):
        untouched = np.mean(sign * added < (sign * curve).min() + NEAR * span)
        if untouched > MOST:
            where = _where(held, sweeps, sign * rising)
            return f"{verb} {subject} where {where}, and hardly touches the other {untouched:.0%} of rows. {size}."
    return f"Raises {subject} where {_where(held, sweeps, rising)}. {size}."


def _subject_and_size(model: Model, encoder: Encoder, output: int, span: float) -> tuple[str, str]:
    subject = multiplied(model, encoder, output)
    if model.link in ("softmax", "logit"):
        subject = f"the odds of {encoder.outputs[output]}"
    size = rough(span)
    if subject:
        factor = float(np.exp(min(span, np.log(2 * HUGE))))
        size = f"a factor of {f'over {HUGE:,}' if factor > HUGE else rough(factor, 3 if factor < 2 else 2)}"
    return subject or output_label(model, encoder, output), f"Its effect spans {size}"


def _sweeps(model: Model, direction: Direction, held: Sequence[Predictor], x: Floats) -> list[tuple[Floats, Floats]]:
    """For each predictor: its usual positions and any gap, and one row's projection as it alone moves."""
    grids = [predictor.usual(predictor.decode(x), STEPS, TAIL) for predictor in held]
    grids = [np.append(grid, [np.nan] * predictor.has_gaps) for predictor, grid in zip(held, grids, strict=True)]
    rows = np.vstack([predictor.vary(x[0], grid) for predictor, grid in zip(held, grids, strict=True)])
    z = model.inputs(rows) @ model.terms[direction.terms[0]].direction
    return list(zip(grids, np.split(z, np.cumsum([len(grid) for grid in grids])[:-1]), strict=True))


def _at_its_highest(predictor: Predictor, grid: Floats, values: Floats) -> str:
    """Where along the predictor `values` peak, such as "rm is high"."""
    if predictor.has_gaps:
        grid, gap, values = grid[:-1], values[-1], values[:-1]
        if abs(gap - values.mean()) > np.ptp(values):
            return f"{predictor.name} is {'missing' if gap > values.mean() else 'known'}"
    at = predictor.label_at(grid[values.argmax()])
    if predictor.levels or len(grid) == 2:
        return f"{predictor.name} is {at}"
    if abs(values[-1] - values[0]) >= ONE_WAY * np.ptp(values):
        low, high = ("early", "late") if predictor.variable.type in ("date", "time") else ("low", "high")
        return f"{predictor.name} is {high if values[-1] > values[0] else low}"
    return f"{predictor.name} is near {at}"


def _where(held: Sequence[Predictor], sweeps: Sequence[tuple[Floats, Floats]], sign: int) -> str:
    """The rows at the high end of the projection, or with a negative `sign` at its low end."""
    main = zip(held, sweeps, strict=False)
    moving = [_at_its_highest(predictor, grid, sign * z) for predictor, (grid, z) in main if np.ptp(z)]
    return listing(moving) or "its projection is high"


def _alone(
    model: Model, direction: Direction, predictor: Predictor, grid: Floats, z: Floats, output: int, subject: str
) -> str:
    term = model.terms[direction.terms[0]]
    values = term.coefficients[output] * term.curve(z)
    highest, lowest = (_at_its_highest(predictor, grid, sign * values) for sign in (1, -1))
    if np.isfinite(grid).sum() > 2 and (predictor.levels or " near " in highest.removeprefix(predictor.name)):
        return f"Raises {subject} most where {highest}, and lowers it most where {lowest}"
    return f"Raises {subject} where {highest}"


def _by_cells(main: Sequence[Predictor], x: Floats, added: Floats, subject: str) -> str | None:
    """Where a term that rises and falls is highest and lowest, if its `main` one or two predictors mostly decide it."""
    places = []
    for predictor, steps in zip(main, CELLS, strict=False):
        positions = predictor.decode(x)
        grid = predictor.grid(positions, steps) if predictor.levels else predictor.usual(positions, steps, TAIL)
        places.append(grid[np.abs(np.nan_to_num(positions, nan=grid[0])[:, None] - grid).argmin(axis=1)])
    cells, cell, rows = np.unique(np.transpose(places), axis=0, return_inverse=True, return_counts=True)
    means = np.bincount(cell.ravel(), added) / rows
    filled = np.flatnonzero(rows >= CELL_ROWS)
    if rows[filled] @ (means[filled] - added.mean()) ** 2 < DECIDED * len(added) * added.var():
        return None
    highest, lowest = (
        listing([_at(predictor, at) for predictor, at in zip(main, cells[filled[end]], strict=True)])
        for end in (means[filled].argmax(), means[filled].argmin())
    )
    return f"Raises {subject} most where {highest}, and lowers it most where {lowest}"


def _at(predictor: Predictor, position: float) -> str:
    is_exact = predictor.levels or ((predictor.low, predictor.high) == (0, 1) and position % 1 == 0)
    return f"{predictor.name} is {'' if is_exact else 'near '}{predictor.label_at(position)}"


def _bent(curve: Floats, subject: str, high_end: str) -> str:
    if np.abs(np.diff(curve)).sum() > WAVES * np.ptp(curve):
        return f"Moves {subject} up and down along a line that leads to where {high_end}"
    peaked = curve.max() - max(curve[0], curve[-1]) > min(curve[0], curve[-1]) - curve.min()
    return (
        f"{'Lowers' if peaked else 'Raises'} {subject} at both extremes: where {high_end}, and where the opposite holds"
    )
