"""The features that a learner sees, from the predictors' cells."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ppr.arrays import Floats
from ppr.data.calendar import DAYS_A_YEAR
from ppr.report.export.learners import Plain, nonzero
from ppr.report.export.sql.cells import Cells
from ppr.report.export.sql.query import as_double, case, number


@dataclass(frozen=True, eq=False)
class BySlot:
    """A feature of a category. Keeping its values lets a weighted sum of many such become one look-up."""

    slot: str
    values: Floats

    @cached_property
    def sql(self) -> str:
        branches = [(str(k), number(value)) for k, value in nonzero(self.values).items()]
        return as_double(case(branches, "0e0", of=self.slot))


Feature = str | BySlot


def features(cells: Cells) -> list[Feature]:
    found: list[Feature] = []
    for predictor in cells.scorer["predictors"]:
        found += _category(cells, predictor) if "slots" in predictor else _number(cells, predictor)
    return found


def _category(cells: Cells, category: Plain) -> list[Feature]:
    slot, every = cells.slot(category), range(category["unseen"] + 1)
    return [BySlot(slot, np.array([feature.get(k, 0.0) for k in every])) for feature in category["features"]]


def _number(cells: Cells, predictor: Plain) -> list[Feature]:
    value = cells.values(predictor["name"])
    if predictor["transform"]:
        value = cells.operate(predictor["transform"], value)
    filled = cells.query.let(f"COALESCE({value}, {number(predictor['fill'])})")
    marks = [_mark(f"{value} IS NULL")] if predictor["gaps"] else []
    calendar = _calendar(cells, predictor["calendar"], filled) if predictor["calendar"] else []
    return [filled, *map(cells.query.let, [*marks, *calendar])]


def _calendar(cells: Cells, calendar: Plain, days: str) -> list[str]:
    let, date_part = cells.query.let, cells.dialect.date_part
    whole = let(f"FLOOR({days})")
    weekday = let(f"{whole} + 3 - 7 * FLOOR(({whole} + 3) / 7e0)")  # Monday is 0
    month, day = let(date_part("month", whole)), let(date_part("day", whole))
    found = [_mark(f"{weekday} = {k}") for k in range(7 * calendar["weekday"])]
    for periods, cycles in ((f"{days} / {number(DAYS_A_YEAR)}", calendar["yearly"]), (days, calendar["daily"])):
        share = let(f"{periods} - FLOOR({periods})")
        for k in range(1, cycles + 1):
            found += [f"{wave}({number(2 * math.pi * k)} * {share})" for wave in ("SIN", "COS")]
    for special in calendar["special"]:
        if special["weekday"] is None:
            when = f"{day} = {special['day']}"
        elif special["day"] < 0:  # the last such weekday of the month
            when = f"{weekday} = {special['weekday']} AND {date_part('month', f'({whole} + 7)')} <> {month}"
        else:
            when = f"{weekday} = {special['weekday']} AND {day} BETWEEN {special['day']} AND {special['day'] + 6}"
        found.append(_mark(f"{month} = {special['month']} AND {when}"))
    return found


def _mark(condition: str) -> str:
    return as_double(case([(condition, "1")], "0"))
