"""Choosing the parts of the calendar that a date's rows give evidence for."""

from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.data import Calendar, SpecialDay
from ppr.data.calendar import DAYS_A_YEAR, Days, waves
from ppr.pipeline.adjustment import linear_fit

FEWEST_TIMES = 14
MOST_TIMES = 20_000  # with more, the rows of each hour, and then of each day, are taken together
MOST_CYCLES = 6  # waves of two months, or of four hours
# A cycle cannot be told from a trend until a good part of it has come round again.
SPAN_FOR_WEEKDAY = 13.0
SPAN_FOR_SEASON = 1.5 * DAYS_A_YEAR
SPAN_FOR_HOUR = 2.0
# What a part must add to twice the log likelihood: this much for each feature, and once more the second figure.
# Noise then passes for a weekday or a season in under 1 table of 200.
COST_OF_FEATURE = 2.5
COST_OF_PART = 7.0
MOST_SPECIAL = 20  # a country's holidays and the days around them
SPECIAL_EVIDENCE = 20.0  # a squared z that noise passes on one of the 900 candidates in under 1 table of 100
NEIGHBOURS = 29  # days, whose median is the level that a special day stands out from


@dataclass(frozen=True, eq=False)
class Series:
    """The target's mean at each time, in order."""

    days: Floats
    y: Floats  # times by columns, each of which may give the evidence
    w: Floats

    @classmethod
    def of(cls, days: Floats, y: Floats, w: Floats) -> "Series":
        times, position = np.unique(days, return_inverse=True)
        totals = np.bincount(position, w)
        means = np.column_stack([np.bincount(position, w * column) for column in y.T]) / totals[:, None]
        return cls(times, means, totals / totals.mean())


def find_calendar(days: Floats, y: Floats, others: Floats, w: Floats) -> Calendar | None:
    """None if the date gives only a trend."""
    known = np.isfinite(days)
    # Other predictors can hide a cycle, or stand in for it as last week's value does. So look both with and without.
    y = np.hstack([y - linear_fit(others, y, w)(others), y]) if others.shape[1] else y
    days, y, w = days[known], y[known], w[known]
    if len(np.unique(days)) > MOST_TIMES:
        days = np.floor(days * 24) / 24
    series = Series.of(days, y, w)
    if len(series.days) < FEWEST_TIMES:
        return None
    series = Series(series.days[-MOST_TIMES * 2 :], series.y[-MOST_TIMES * 2 :], series.w[-MOST_TIMES * 2 :])
    by_day = Series.of(np.floor(days), y, w)
    span = by_day.days[-1] - by_day.days[0]

    daily = 0
    if span >= SPAN_FOR_HOUR and len(np.unique(np.round(series.days % 1 * 24))) > 1:
        daily = _best(series, _trend(series.days), [_waves(series.days, k) for k in range(1, MOST_CYCLES + 1)])
    base = _trend(by_day.days)
    weekdays = np.eye(7)[Days.of(by_day.days).weekday]
    weekday = span >= SPAN_FOR_WEEKDAY and bool(_best(by_day, base, [weekdays]))
    base = np.hstack([base, weekdays]) if weekday else base
    yearly, special = 0, ()  # type: tuple[int, tuple[SpecialDay, ...]]
    if span >= SPAN_FOR_SEASON:
        years = by_day.days / DAYS_A_YEAR
        # Twelve points a year cannot tell a wave of two months from a constant.
        most = int(np.clip((1 / np.median(np.diff(years)) - 0.5) // 2, 1, MOST_CYCLES))
        if np.median(np.diff(years)) < 0.75:
            yearly = _best(by_day, base, [_waves(years, k) for k in range(1, most + 1)])
        if np.median(np.diff(by_day.days)) == 1:
            special = _special_days(by_day, np.hstack([base, _waves(years, yearly)]))
    calendar = Calendar(weekday, yearly, daily, special)
    return calendar if calendar.parts else None


def _waves(periods: Floats, cycles: int) -> Floats:
    return np.array([*waves(periods, cycles)]).reshape(-1, len(periods)).T


def _trend(days: Floats) -> Floats:
    """A broken line with pieces of two years or more, which are too stiff to follow a season."""
    pieces = int(np.clip((days[-1] - days[0]) // (2 * DAYS_A_YEAR), 1, min(20, len(days) // 10 + 1)))
    knots = np.linspace(days[0], days[-1] + 1e-9, pieces + 1)
    return np.column_stack([np.interp(days, knots, corner) for corner in np.eye(pieces + 1)])


def _residuals(design: Floats, y: Floats, w: Floats) -> tuple[Floats, int]:
    """Also the design's rank."""
    weighted = design * w[:, None]
    slopes, _, rank, _ = np.linalg.lstsq(weighted.T @ design, weighted.T @ y, rcond=1e-10)
    return y - design @ slopes, int(rank)


def _best(series: Series, base: Floats, candidates: list[Floats]) -> int:
    """Which of the growing candidates adds most to `base`, from 1; zero if none is worth its features.

    Neighbouring errors are often alike, and a slow drift would then pass for a season. So what each error has from
    the one before is first taken out of both sides (Cochrane and Orcutt, 1949).
    """
    gains = np.zeros(len(candidates) + 1)
    for y in series.y.T[:, :, None]:
        errors = _residuals(np.hstack([base, candidates[-1]]), y, series.w)[0][:, 0]
        carried = float(errors[1:] @ errors[:-1] / (errors @ errors + 1e-300))
        # The estimate falls short by about this much, most of all for a random walk.
        carried = min(carried + max(carried, 0) * 4 * (base.shape[1] + candidates[-1].shape[1]) / len(y), 1.0)
        fresh, w = y[1:] - carried * y[:-1], series.w[1:]
        floor = 1e-20 * float(w @ y[1:, 0] ** 2) + 1e-300  # what rounding leaves of a perfect fit
        fits = []
        for design in (base, *(np.hstack([base, candidate]) for candidate in candidates)):
            left, rank = _residuals(design[1:] - carried * design[:-1], fresh, w)
            fits.append((float(w @ left[:, 0] ** 2) + floor, rank))
        for k, (squares, rank) in enumerate(fits[1:], 1):
            if rank > fits[0][1] and len(w) >= 1.5 * rank:
                evidence = (len(w) - rank) * np.log(fits[0][0] / squares)
                gains[k] = max(gains[k], evidence - COST_OF_FEATURE * (rank - fits[0][1]) - COST_OF_PART)
    return int(gains.argmax())


def _special_days(series: Series, base: Floats) -> tuple[SpecialDay, ...]:
    """The days that stand out from their neighbours year after year, as holidays do, strongest first."""
    if len(series.days) <= NEIGHBOURS:
        return ()
    errors = _residuals(base, series.y, series.w)[0]
    padded = np.pad(errors, [(NEIGHBOURS // 2, NEIGHBOURS // 2), (0, 0)], mode="reflect")
    errors = errors - np.median(np.lib.stride_tricks.sliding_window_view(padded, NEIGHBOURS, axis=0), axis=2)
    errors = errors * np.sqrt(series.w)[:, None]
    floor = 1e-20 * (series.y**2).mean(axis=0) + 1e-300
    days = Days.of(series.days)
    last_week = days.day > days.month_length - 7
    # Three ways to name each day, as numbers made of month, day and weekday; 7 is any weekday, and day 0 the last week.
    starts: list[tuple[Ints | int, Ints | int]] = [
        (days.day, 7),
        (days.day - (days.day - 1) % 7, days.weekday),
        (0, days.weekday),
    ]
    keys: Ints = np.array([(days.month * 32 + day) * 8 + weekday for day, weekday in starts])
    keys[2, ~last_week] = 0
    years = np.bincount(keys.ravel())
    years[0] = 0

    found = []
    for _ in range(MOST_SPECIAL):
        evidence = np.zeros(len(years))
        for column, least in zip(errors.T, floor, strict=True):
            values = np.tile(column, len(keys))
            sums = np.bincount(keys.ravel(), values)
            # Each candidate is judged without its most extreme year, since one storm makes no holiday.
            extreme = np.zeros(len(years))
            np.maximum.at(extreme, keys.ravel(), values * np.sign(sums)[keys.ravel()])
            rest = np.maximum(np.abs(sums) - extreme, 0)
            evidence = np.maximum(evidence, (years > 1) * rest**2 / np.maximum(years - 1, 1) / (column.var() + least))
        key = int(evidence.argmax())
        if evidence[key] < SPECIAL_EVIDENCE:
            break
        errors[(keys == key).any(axis=0)] = 0
        month, day, weekday = key // 256, key // 8 % 32, key % 8
        found.append(SpecialDay(month, day or -7, None if weekday == 7 else weekday))
    return tuple(found)
