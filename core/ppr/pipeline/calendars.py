"""Choosing the parts of the calendar that a date's rows give evidence for."""

from dataclasses import dataclass, replace

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.data import Calendar, SpecialDay
from ppr.data.calendar import DAYS_A_YEAR, Days, waves
from ppr.pipeline.adjustment import linear_fit

FEWEST_TIMES = 14
MOST_HOURS = 10_000  # the latest so many show the shape of a day well enough
FORTNIGHT = 14.0  # seasons are sought in its means, where daily noise no longer hides that a series only wanders
MOST_CYCLES = 6  # waves of two months, or of four hours
# A cycle cannot be told from a trend until a good part of it has come round again.
SPAN_FOR_WEEKDAY = 13.0
SPAN_FOR_SEASON = 1.5 * DAYS_A_YEAR
SPAN_FOR_HOUR = 2.0
# What a part must add to twice the log likelihood: this much for each feature, and once more the second figure.
# Noise then passes for a weekday or a season in about 1 table of 50.
COST_OF_FEATURE = 2.5
COST_OF_PART = 7.0
MOST_SPECIAL = 20  # a country's holidays and the days around them
SPECIAL_EVIDENCE = 20.0  # a squared z that noise passes on one of the 900 candidates in under 1 table of 100
NEIGHBOURS = 29  # days, whose median is the level that a special day stands out from


@dataclass(frozen=True, eq=False)
class Series:
    """The target against time."""

    days: Floats
    y: Floats  # times by columns, each of which may give the evidence
    w: Floats

    def pooled(self, length: float) -> Series:
        """The means of each stretch of so many days, in order."""
        _, stretch = np.unique(np.floor(self.days / length + 1e-6), return_inverse=True)
        totals = np.bincount(stretch, self.w)
        days, *y = (np.bincount(stretch, self.w * values) / totals for values in (self.days, *self.y.T))
        return Series(np.round(days, 6), np.column_stack(y), totals / totals.mean())


def find_calendar(days: Floats, y: Floats, others: Floats, w: Floats) -> Calendar | None:
    """None if the date gives only a trend."""
    known = np.isfinite(days)
    if not known.any():
        return None
    # Other predictors can hide a cycle, or stand in for it as last week's value does. So look both with and without.
    y = np.hstack([y - linear_fit(others, y, w)(others), y]) if others.shape[1] else y
    rows = Series(days[known], y[known], w[known])
    by_hour = rows.pooled(1 / 24)
    if len(by_hour.days) < FEWEST_TIMES:
        return None
    by_day = rows.pooled(1.0)
    by_day = replace(by_day, days=np.floor(by_day.days))
    span = by_day.days[-1] - by_day.days[0]

    daily = _daily_cycles(by_hour) if span >= SPAN_FOR_HOUR else 0
    base = _trend(by_day.days)
    weekdays = np.eye(7)[Days.of(by_day.days).weekday]
    weekday = span >= SPAN_FOR_WEEKDAY and _best(by_day, base, [weekdays]) > 0
    calendar = Calendar(bool(weekday), daily=daily)
    if span >= SPAN_FOR_SEASON:
        calendar = replace(calendar, yearly=_yearly_cycles(rows.pooled(FORTNIGHT)))
        if np.median(np.diff(by_day.days)) == 1:
            base = np.hstack([base, weekdays, _waves(by_day.days / DAYS_A_YEAR, calendar.yearly)])
            calendar = replace(calendar, special=_special_days(by_day, base))
    return calendar if calendar.parts else None


def _daily_cycles(by_hour: Series) -> int:
    recent = Series(by_hour.days[-MOST_HOURS:], by_hour.y[-MOST_HOURS:], by_hour.w[-MOST_HOURS:])
    most = min(len(np.unique(np.floor(recent.days % 1 * 24 + 1e-6))) // 2, MOST_CYCLES)
    return _best(recent, _trend(recent.days), [_waves(recent.days, k + 1) for k in range(most)])


def _yearly_cycles(series: Series) -> int:
    years = series.days / DAYS_A_YEAR
    most = min(round(1 / np.median(np.diff(years))) // 2, MOST_CYCLES)  # a wave needs two points in each turn
    return _best(series, _trend(series.days), [_waves(years, k + 1) for k in range(most)])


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
    if not candidates or len(series.days) < FEWEST_TIMES / 2:
        return 0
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
