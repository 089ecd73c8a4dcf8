"""Dates and times in SPSS, Stata and SAS files, which are numbers that only a display format sets apart.

pyreadstat can convert them, but it knows few formats, wraps durations at 24 hours, and fails on one impossible date.
"""

import re
from datetime import date

import polars as pl

from ppr.data.clock import SECONDS_A_DAY, fits_a_day, from_seconds

_EPOCHS = {"spss": date(1582, 10, 14), "stata": date(1960, 1, 1), "sas": date(1960, 1, 1)}
_FARTHEST = 9e12  # seconds that still fit a polars time; the tidy step names dates so far off
# What each format counts, by the start of its name. The first that matches decides.
_FORMATS = {
    "spss": {
        "seconds": r"(?:[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)",
        "duration": r"[DM]TIME",
        "clock": r"TIME",
    },
    "stata": {
        "clock milliseconds": r"%-?t[cC](?:HH|Hh|hH|hh)[^DdNnYyJj]*$",
        "milliseconds": r"%-?t[cC]",
        "days": r"%-?t?d",
        "weeks": r"%-?tw",
        "months": r"%-?tm",
        "quarters": r"%-?tq",
        "halves": r"%-?th",
    },
    "sas": {
        "seconds": r"(?:DATETIME|DATEAMPM|DT[A-Z]|MDYAMPM|NLDATM|(?:[EB]|IS)8601(?:D[TZNX]|LX))",
        "clock": r"(?:TIME|TOD|HHMM|HOUR|MMSS|NLTIM|(?:[EB]|IS)8601(?:T[MZX]|LZ))",
        "days": r"(?:DATE|DDMMYY|MMDDYY|YYMM|MMYY|MONYY|YYMON|YYQ|WEEKDAT|WORDDAT|JULIAN|NLDATE|EURDF(?:D[DE]|MY|W)"
        r"|(?:[EB]|IS)8601DA|(?:DAY|DOWNAME|MONNAME|MONTH|QTRR?|WEEKDAY|YEAR)[0-9.]*$)",
    },
}
_MONTHS = {"months": 1, "quarters": 3, "halves": 6}
_SECONDS = {"days": SECONDS_A_DAY, "seconds": 1, "milliseconds": 1e-3, "clock milliseconds": 1e-3}


def with_calendar(column: pl.Series, program: str, display: str) -> pl.Series:
    """The column as dates, times or durations if its display format says so, and otherwise as it is."""
    display = display if program == "stata" else display.upper()
    counts = next((name for name, start in _FORMATS[program].items() if re.match(start, display)), None)
    if counts is None or not column.dtype.is_numeric():
        return column
    numbers = column.cast(pl.Float64).fill_nan(None)
    if counts == "weeks" or counts in _MONTHS:
        return _periods(numbers, counts)
    seconds = numbers * _SECONDS.get(counts, 1)
    if counts.startswith("clock") and fits_a_day(seconds) and (seconds < SECONDS_A_DAY).all():
        return from_seconds(seconds, "time")
    # Stata may show only the hour of a full date; more than a year from its epoch, that is no duration.
    if counts in ("clock", "duration") or (counts.startswith("clock") and (seconds.abs() < 366 * SECONDS_A_DAY).all()):
        return from_seconds(seconds, "duration")
    since_1970 = seconds + (_EPOCHS[program] - date(1970, 1, 1)).total_seconds()
    return ((since_1970.clip(-_FARTHEST, _FARTHEST) * 1e3).round().cast(pl.Int64) * 1000).cast(pl.Datetime("us"))


def _periods(numbers: pl.Series, counts: str) -> pl.Series:
    """The first day of each of Stata's periods since 1960. Its years have exactly 52 weeks."""
    whole = pl.first().floor().clip(-1e6, 1e6).cast(pl.Int64)
    if counts == "weeks":
        first = pl.date(1960 + whole // 52, 1, 1) + pl.duration(weeks=whole % 52)
    else:
        months = (whole * _MONTHS[counts]).clip(-1e6, 1e6)
        first = pl.date(1960 + months // 12, months % 12 + 1, 1)
    return numbers.rename("number").to_frame().select(first).to_series().alias(numbers.name)
