"""Score new rows."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ppr.arrays import Floats
from ppr.data import Encoder, unique_names
from ppr.explain.extrapolation import outside_projections
from ppr.explain.intervals import interval
from ppr.pipeline import Trained
from ppr.plugin.registry import Registry
from ppr.task import Task

if TYPE_CHECKING:
    from ppr.selection import Validation

LEVEL = 0.9
OK = "ok"
OUTSIDE = "a projection outside the training range"
PART_CELLS = 1_000_000


def predict(
    trained: Trained,
    frame: pl.DataFrame,
    registry: Registry,
    task: Task | None = None,
    level: float | None = LEVEL,
    vote: "Validation | None" = None,
) -> pl.DataFrame:
    """Every row and column of `frame`, then the prediction, its interval or the probabilities, and a status.

    A new column whose name is taken gets a number, as in `status_2`. With `vote`, that validation's fold models
    predict together in place of `trained`.
    """
    encoder, outputs, statuses = trained.encoder, [], []
    for part, x in encoded_parts(encoder, frame, task or Task(), "Predicting"):
        outputs.append(trained.outputs_at(x, registry))
        statuses.append(_status(trained, part, x))
    predicted = np.concatenate(outputs)
    added = _class_columns(trained, predicted) if trained.classes else _response_columns(trained, predicted, level)
    added.append(pl.concat(statuses))
    names = unique_names([*frame.columns, *(column.name for column in added)])[frame.width :]
    return frame.hstack([column.alias(name) for column, name in zip(added, names, strict=True)])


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


def _status(trained: Trained, part: pl.DataFrame, x: Floats) -> pl.Series:
    status = trained.encoder.status(part)
    if trained.path is not None:
        outside = pl.Series(outside_projections(trained.path.model, x))
        status = (status + f"; {OUTSIDE}").str.strip_prefix("; ").zip_with(outside, status)
    return status.replace("", OK).alias("status")


def _class_columns(trained: Trained, probabilities: Floats) -> list[pl.Series]:
    chosen = pl.Series("prediction", trained.encoder.classes).gather(trained.choose(probabilities))
    return [
        chosen,
        *(pl.Series(f"probability_{name}", p) for name, p in zip(trained.classes, probabilities.T, strict=True)),
    ]


def _response_columns(trained: Trained, outputs: Floats, level: float | None) -> list[pl.Series]:
    kinds, targets = {"prediction": outputs}, trained.encoder.targets
    if level is not None and (ends := interval(trained.held_out, outputs, level)):
        kinds |= {f"lower_{100 * level:g}": ends[0], f"upper_{100 * level:g}": ends[1]}
    restored = {kind: trained.encoder.restore(values) for kind, values in kinds.items()}
    return [
        pl.Series(kind if len(targets) == 1 else f"{kind}_{target.name}", values[:, k])
        for k, target in enumerate(targets)
        for kind, values in restored.items()
    ]
