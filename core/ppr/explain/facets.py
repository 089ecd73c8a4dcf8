"""A date as the several things that it tells: how late it is, the weekday, the season, the hour, and special days.

Moving a date across years would mix them all into one jagged line, so each is explained as a predictor of its own.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ppr.arrays import Floats
from ppr.data import Category, Encoder, Number
from ppr.data.calendar import MONTHS, WEEKDAYS, Calendar, waves
from ppr.explain.predictors import Predictor, find_predictors
from ppr.pipeline.term_names import facet_name

HOURS = 24
ORDINARY_DAY = "an ordinary day"


def find_facets(encoder: Encoder) -> tuple[Predictor, ...]:
    """The predictors, with each date taken apart. Its trend keeps the date's own name."""
    return tuple(facet for predictor in find_predictors(encoder) for facet in _facets(predictor))


def trend_of(predictor: Predictor) -> Predictor:
    """A date without its calendar; any other predictor as it is."""
    variable = predictor.variable
    if not isinstance(variable, Number) or variable.calendar is None:
        return predictor
    bare = replace(variable, calendar=None)
    start = predictor.columns.start
    return replace(predictor, variable=bare, columns=slice(start, start + len(bare.features)))


def _facets(predictor: Predictor) -> list[Predictor]:
    facets = [trend_of(predictor)]
    calendar = predictor.variable.calendar if isinstance(predictor.variable, Number) else None
    if calendar is None:
        return facets
    parts = {
        facet_name(feature): feature.level for feature in predictor.variable.features if feature.kind == "calendar"
    }
    typical = predictor.vary(np.zeros(predictor.columns.stop), np.array([predictor.position(predictor.typical)]))
    for name, part in parts.items():
        levels, coding = _levels(calendar, part)
        start = facets[-1].columns.stop
        scores = {str(j): tuple(column) for j, column in enumerate(coding.T)}
        variable = Category(name, "text", tuple(levels), (), False, None, scheme="scores", scores=scores)
        columns = slice(start, start + len(scores))
        facet = Predictor(
            name, variable.levels, 0, len(levels) - 1, levels[0], variable, columns, part != "special day"
        )
        usual = ORDINARY_DAY if part == "special day" else facet.label_at(facet.decode(typical)[0])
        facets.append(replace(facet, typical=usual))
    return facets


def _levels(calendar: Calendar, part: str | None) -> tuple[Sequence[str], Floats]:
    """Names for the states of one part of a calendar, and the features of each."""
    if part == "weekday":
        return WEEKDAYS, np.eye(len(WEEKDAYS))
    if part == "season":
        middles = (np.arange(len(MONTHS)) + 0.5) / len(MONTHS)
        return MONTHS, np.column_stack([*waves(middles, calendar.yearly)])
    if part == "hour":
        return [f"{hour}:00" for hour in range(HOURS)], np.column_stack(
            [*waves(np.arange(HOURS) / HOURS, calendar.daily)]
        )
    return [ORDINARY_DAY, *(day.name for day in calendar.special)], np.eye(len(calendar.special) + 1)[:, 1:]
