"""From a table and its roles to the problem that a learner sees."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.data import Category, Classes, Encoder, Number, Roles, as_labels, as_numbers, usable_rows, with_derived
from ppr.data.formulas import source_columns
from ppr.pipeline.adjustment import working_target
from ppr.pipeline.calendars import find_calendar
from ppr.pipeline.counts import repeat_counted
from ppr.pipeline.level_effects import LevelEffects, scoring_folds
from ppr.pipeline.settling import settle_roles
from ppr.plugin import Problem

MEDIAN_ROWS = 1000  # of an array without gaps; its medians only fill the gaps of later rows


def prepare(frame: pl.DataFrame, roles: Roles) -> tuple[pl.DataFrame, Ints, Roles]:
    """The rows and columns that take part, those rows' positions in the table, and the settled roles."""
    frame = with_derived(frame, roles.derived)
    roles = settle_roles(frame, roles).roles
    return *select(frame, roles), roles


def select(frame: pl.DataFrame, roles: Roles) -> tuple[pl.DataFrame, Ints]:
    """The same for roles that are settled already."""
    frame = with_derived(frame, roles.derived)
    rows = usable_rows(frame, roles)
    named = [*roles.columns, *roles.kinds, *roles.transforms, *roles.orders, *roles.derived]
    sources = [name for name in source_columns(roles.derived, roles.derived) if name in frame.columns]
    used = frame[list(dict.fromkeys([*named, *sources]))]
    return (used if len(rows) == frame.height else used[rows]), rows


def encode(used: pl.DataFrame, roles: Roles) -> tuple[Encoder, Problem]:
    """Learn the encoding from these prepared rows alone, and apply it to them.

    Rows that stand for several cases are repeated, and the repeats come after all of these rows. The problem's family
    and the signs of its constraints on classes depend on the recipe, and are left to `train_encoded`.
    """
    repeats = None if roles.count is None else repeat_counted(used, roles)
    if repeats is not None:
        used = used[repeats.rows]
    encoder = Encoder.fit(used, roles)
    w = encoder.weights(used)
    problem = Problem(
        encoder.x(used),
        encoder.y(used),
        w if repeats is None else w / repeats.copies,
        encoder.feature_names,
        encoder.outputs,
        bool(encoder.classes),
        group_codes(used, roles),
        offset=None if roles.exposure is None else np.log(encoder.exposures(used)),
        time=row_times(used, roles),
    )
    if any(_learns_from_target(predictor, roles) for predictor in encoder.predictors):
        encoder, problem = _learn_from_target(encoder, problem, used, roles)
    return encoder, replace(problem, blocks=_blocks(encoder), monotone=_signs(encoder, roles))


def _learns_from_target(predictor: Number | Category, roles: Roles) -> bool:
    if isinstance(predictor, Category):
        return predictor.scheme == "scores"
    # A date that must have a monotone effect cannot also go round with the calendar.
    return predictor.type == "date" and predictor.transform is None and predictor.name not in roles.monotone


def _learn_from_target(encoder: Encoder, problem: Problem, used: pl.DataFrame, roles: Roles) -> tuple[Encoder, Problem]:
    """Give dates their calendars and many-level categories their scores."""
    names, y = working_target(problem)
    predictors, unseen_scores = list(encoder.predictors), {}
    for k, predictor in enumerate(predictors):
        if not _learns_from_target(predictor, roles):
            continue
        column = used[predictor.name]
        if isinstance(predictor, Number):
            others = problem.x[:, [feature.column != predictor.name for feature in encoder.features]]
            predictors[k] = replace(predictor, calendar=find_calendar(predictor.raw(column), y, others, problem.w))
            continue
        codes = predictor.codes(column)
        levels = LevelEffects(codes, len(predictor.slots), y, problem.x, problem.w)
        labels = [f"{predictor.name} effect" + (f" on {name}" if len(names) > 1 else "") for name in names]
        predictors[k] = replace(
            predictor, scores=dict(zip(labels, map(tuple, levels.scores().T.tolist()), strict=True))
        )
        unseen_scores[predictor.name] = levels.out_of_fold(scoring_folds(problem, codes, roles.count is not None))
    if not unseen_scores and tuple(predictors) == encoder.predictors:
        return encoder, problem
    encoder = replace(encoder, predictors=tuple(predictors))
    encoder.check_size(used.height)
    x = encoder.x(used)
    for name, values in unseen_scores.items():
        x[:, [feature.column == name for feature in encoder.features]] = values
    return encoder, replace(problem, x=x, features=encoder.feature_names)


def _blocks(encoder: Encoder) -> Ints | None:
    """The features of a predictor enter and leave a term together. Each part of a date's calendar does so alone."""
    owners = [(feature.column, feature.level if feature.kind == "calendar" else None) for feature in encoder.features]
    numbers = {owner: number for number, owner in enumerate(dict.fromkeys(owners))}
    return np.array([numbers[owner] for owner in owners]) if len(numbers) < len(owners) else None


def _signs(encoder: Encoder, roles: Roles) -> Ints | None:
    """A mark of gaps stays free, since a gap has no place in the order."""
    if not roles.monotone:
        return None
    return np.array([roles.monotone.get(f.column, 0) * (f.kind in ("value", "step")) for f in encoder.features], int)


def row_times(frame: pl.DataFrame, roles: Roles) -> Floats | None:
    """Each row's time as a number. A row with none counts as the earliest, so it is learned from and never forecast."""
    if roles.time is None:
        return None
    times = as_numbers(with_derived(frame, roles.derived, [roles.time])[roles.time])
    known = np.isfinite(times)
    return times if known.all() else np.where(known, times, times[known].min() if known.any() else 0.0)


def group_codes(frame: pl.DataFrame, roles: Roles) -> Ints | None:
    """A number for each row's group. A row with none is a group by itself."""
    if roles.group is None:
        return None
    codes = as_labels(frame[roles.group]).rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
    return np.where(codes > 0, codes, -np.arange(len(codes)))


def encode_array(x: Floats, y: np.ndarray, w: Floats, roles: Roles, classes: Sequence[str]) -> tuple[Encoder, Problem]:
    """What `encode` gives for a table of numbers without gaps, but without copying it."""
    some = x[:: len(x) // MEDIAN_ROWS + 1]
    predictors = tuple(Number.of_values(name, column) for name, column in zip(roles.predictors, some.T, strict=True))
    if classes:
        present = np.flatnonzero(np.bincount(y)).tolist()
        target = Classes.fit(pl.Series(roles.targets[0], [classes[k] for k in present]))
        encoder, y = Encoder(predictors, (target,)), (y[:, None] == [classes.index(n) for n in target.levels]) * 1.0
    else:
        some = y[:: len(y) // MEDIAN_ROWS + 1]
        encoder = Encoder(predictors, tuple(map(Number.of_values, roles.targets, some.T, strict=True)))
    signs = _signs(encoder, roles)
    return encoder, Problem(x, y, w, roles.predictors, encoder.outputs, bool(classes), monotone=signs)
