"""Score new rows."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ppr.arrays import Bools, Floats
from ppr.data import Encoder, unique_names
from ppr.data.clock import from_seconds
from ppr.data.table import ColumnType
from ppr.data.wording import count
from ppr.errors import InputError
from ppr.explain.extrapolation import outside_projections
from ppr.explain.intervals import Intervals, find_intervals
from ppr.explain.predictors import find_predictors
from ppr.explain.reasons import reason_columns
from ppr.explain.scales import Scale
from ppr.explain.split import Splitter
from ppr.pipeline import Trained
from ppr.plugin.registry import Registry
from ppr.task import Task

if TYPE_CHECKING:
    from ppr.selection import Validation

LEVEL = 0.9
OK = "ok"
OUTSIDE = "a projection outside the training range"
CAPPED = "capped, since it lay far above every training value"
MOST_REMARKS = 5
MOST_REASONS = 100
PART_CELLS = 1_000_000


def predict(
    trained: Trained,
    frame: pl.DataFrame,
    registry: Registry,
    task: Task | None = None,
    level: float | None = LEVEL,
    vote: Validation | None = None,
    reasons: int = 0,
) -> pl.DataFrame:
    """Every row and column of `frame`, then the prediction, its interval or the probabilities, and a status.

    With `reasons`, so many columns before the status name the predictors that move each prediction most. A new
    column whose name is taken gets a number, as in `status_2`. With `vote`, that validation's fold models predict
    together in place of `trained`.
    """
    task = task or Task()
    _check_reasons(reasons, vote)
    voters = vote and vote.with_decision(trained.recipe.decision).vote
    intervals = None
    if level is not None and not trained.classes:
        intervals = find_intervals(trained, level, registry, vote.predictions.held_out() if vote else None)
    splitters = _splitters(trained, registry) if reasons else []
    parts = []
    for part, x in encoded_parts(trained.encoder, frame, task, "Predicting"):
        capped: Bools = np.zeros(len(x), dtype=bool)
        if voters:
            outputs, decided = voters.tally(part, registry)
        else:
            unit = trained.outputs_at(x, registry)
            outputs = trained.exposed(unit, part)
            decided = trained.decide(outputs)
            if trained.ceiling is not None:
                capped = np.asarray((unit >= trained.ceiling).any(axis=1))
        if trained.classes:
            added = _class_columns(voters.names if voters else trained.classes, outputs, decided)
        else:
            added = _response_columns(trained.encoder, outputs, intervals, part, x)
        if reasons:
            added += _reason_columns(splitters, part, x, unit, reasons, task)
        parts.append(pl.DataFrame([*added, _status(trained, part, x, capped)]))
    scores = pl.concat(parts)
    scores.columns = unique_names([*frame.columns, *scores.columns])[frame.width :]
    return frame.hstack(scores.get_columns())


def remarks(frame: pl.DataFrame, scored: pl.DataFrame) -> list[str]:
    """What to tell the user about the rows that `predict` made from `frame`."""
    added, status = scored.columns[frame.width :], scored[:, -1].alias("status")
    reasons = status.filter(status != OK).value_counts(name="rows")
    flagged = int(reasons["rows"].sum())
    lines = [f"Scored {count(scored.height, 'row')}; {f'{flagged:,}' if flagged else 'none'} flagged."]
    tally = reasons.with_columns(pl.col("status").str.split("; ")).explode("status").group_by("status").sum()
    ranked = tally.sort(["rows", "status"], descending=[True, False]).head(MOST_REMARKS)
    lines += [f"{count(rows, 'row')}: {reason}" for reason, rows in ranked.iter_rows()]
    for usual, name in (("prediction", added[0]), ("status", added[-1])):
        if usual in frame.columns and re.fullmatch(rf"{usual}_\d+", name):
            lines.append(f"The table already had a column '{usual}', so the new one is '{name}'.")
    return lines


def encoded_parts(
    encoder: Encoder, frame: pl.DataFrame, task: Task, text: str
) -> Iterator[tuple[pl.DataFrame, Floats]]:
    """Slices of a table with their encoding, so that memory stays small and Stop is heard. There is at least one."""
    step = max(8192, PART_CELLS // len(encoder.features))
    for start in range(0, frame.height or 1, step):
        task.check()
        task.progress(start / (frame.height or 1), text)
        part = frame.slice(start, step)
        yield part, encoder.x(part)


def _status(trained: Trained, part: pl.DataFrame, x: Floats, capped: Bools) -> pl.Series:
    status = trained.encoder.status(part)
    flags = {} if trained.path is None else {OUTSIDE: outside_projections(trained.path.model, x, trained.trends)}
    for flag, rows in (flags | {CAPPED: capped}).items():
        if rows.any():
            status = (status + f"; {flag}").str.strip_prefix("; ").zip_with(pl.Series(rows), status)
    return status.replace("", OK).alias("status")


def _class_columns(names: tuple[str, ...], probabilities: Floats, decided: np.ndarray) -> list[pl.Series]:
    columns = zip(names, probabilities.T, strict=True)
    return [pl.Series("prediction", decided), *(pl.Series(f"probability_{name}", values) for name, values in columns)]


def _response_columns(
    encoder: Encoder, outputs: Floats, intervals: Intervals | None, part: pl.DataFrame, x: Floats
) -> list[pl.Series]:
    kinds = {"prediction": outputs}
    if intervals:
        percent = f"{100 * intervals.level:g}"
        kinds[f"lower_{percent}"], kinds[f"upper_{percent}"] = intervals.around(outputs, part, x)
    restored = {kind: encoder.restore(values) for kind, values in kinds.items()}
    return [
        _typed(pl.Series(kind if len(encoder.targets) == 1 else f"{kind}_{target.name}", values[:, k]), target.type)
        for k, target in enumerate(encoder.targets)
        for kind, values in restored.items()
    ]


def _typed(numbers: pl.Series, kind: ColumnType) -> pl.Series:
    """A time of day is predicted as the time since midnight, since a limit may fall on another day."""
    return from_seconds(numbers.round(3), "duration") if kind in ("time", "duration") else numbers


def _check_reasons(reasons: int, vote: Validation | None) -> None:
    if not 0 <= reasons <= MOST_REASONS:
        raise InputError(f"The number of reasons must be from 0 to {MOST_REASONS}, not {reasons}.")
    if reasons and vote:
        raise InputError("Reasons explain one model, so they cannot be given for a vote of the fold models.")


def _splitters(trained: Trained, registry: Registry) -> list[Splitter]:
    """One for each target."""
    predictors = find_predictors(trained.encoder)
    scales = [Scale.of(trained, registry, output) for output in range(len(trained.encoder.targets))]
    return [Splitter(trained, registry, predictors, scale) for scale in scales]


def _reason_columns(
    splitters: list[Splitter], part: pl.DataFrame, x: Floats, unit: Floats, count: int, task: Task
) -> list[pl.Series]:
    """Of two classes the positive one is explained, and of more the one predicted. `unit` is for one of exposure."""
    columns = []
    for k, splitter in enumerate(splitters):
        trained = splitter.trained
        if len(trained.classes) > 2:
            explained = trained.choose(unit)
        else:
            explained = np.full(len(x), trained.classes.index(trained.positive) if trained.classes else k)
        pushes = splitter.pushes(x, unit, explained, task)
        if splitter.scale.kind == "amount":
            pushes = np.nan_to_num(trained.exposed(pushes, part))  # a row with no exposure has no prediction
        suffix = f"_{trained.encoder.targets[k].name}" if len(splitters) > 1 else ""
        texts = reason_columns(splitter, trained.encoder.with_derived(part), pushes, count)
        columns += [text.alias(f"reason_{rank}{suffix}") for rank, text in enumerate(texts, 1)]
    return columns
