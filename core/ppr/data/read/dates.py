"""Dates and times as people write them."""

import re
from collections.abc import Sequence

import polars as pl

from ppr.data.table import DATE_ORDERS, DateOrder

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = rf"(?:{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_DAY, _YEAR, _NTH = r"(?<day>[0-9]{1,2})", r"(?<year>[0-9]{4}|[0-9]{2})", r"(?:st|nd|rd|th|\.)?"
_NUMBER, _WORD, _WEEKDAY = r"(?<month>[0-9]{1,2})", rf"(?<month>{_NAME})\.?", r"(?:[a-z]{3,9},? )?"
_CLOCK = (
    r"(?:[ t:,]+(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2}(?:\.[0-9]+)?))? ?(?<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?<sign>[-+])(?<zone>[0-9]{2}):?(?<part>[0-9]{2})?)?)?"
)
_FULL_YEAR = r"(?<year>(?:1[789]|2[01])[0-9]{2})"  # narrow, because 4711-03 is more likely a part number
_SURE = (
    rf"(?<year>[0-9]{{4}})[-/.]{_NUMBER}[-/.]{_DAY}",
    rf"{_DAY}\. ?{_NUMBER}\. ?{_YEAR}",  # nobody who writes dots puts the month first
    rf"{_WEEKDAY}{_DAY}{_NTH}[- /]?{_WORD},?[- /]?{_YEAR}",
    rf"{_WEEKDAY}{_WORD}[- ]{_DAY}{_NTH},?[- ]{_YEAR}",
)
# A month or a quarter stands for its first day.
_PERIODS = (
    rf"{_FULL_YEAR}(?:[-/]|-? ?m)(?<month>[0-9]{{2}})",
    rf"{_FULL_YEAR}m(?<month>[0-9])",
    rf"{_NUMBER}/{_FULL_YEAR}",
    rf"(?<month>[0-9]{{2}})-{_FULL_YEAR}",
    rf"{_WORD},?[- /]?{_FULL_YEAR}",
    rf"{_FULL_YEAR}[- /]{_WORD}",
    rf"{_FULL_YEAR}[- /]?q(?<quarter>[1-4])",
    rf"q(?<quarter>[1-4])[- /]?{_FULL_YEAR}",
)
_ANY_PERIOD = "(?i)^(?:" + re.sub(r"\?<[a-z]+>", "?:", "|".join(_PERIODS)) + ")$"
_BY_ORDER = {
    "dmy": rf"{_DAY}[-/]{_NUMBER}[-/]{_YEAR}",
    "mdy": rf"{_NUMBER}[-/]{_DAY}[-/]{_YEAR}",
    "ymd": r"(?<year>[0-9]{2})[-/.](?<month>[0-9]{2})[-/.](?<day>[0-9]{2})",  # padded, unlike version 10.2.3
}


def _whole(form: str) -> str:
    return f"(?i)^{form}{_CLOCK}$"


def may_be_dates(cells: pl.Series) -> bool:
    """A quick look, to spare most columns the full reading."""
    return cells.str.contains(rf"(?i)[0-9][-/.] ?[0-9]+[-/.] ?[0-9]|{_NAME}.*[0-9]{{2}}|{_ANY_PERIOD}").any()


def _are_seasons(cells: pl.Series) -> bool:
    """Whether cells such as 2010-11 and 2011-12 each name two years in a row, and so are not months."""
    years = cells.str.extract_groups("^[0-9]{2}([0-9]{2})[-/]([0-9]{2})$").struct.unnest().drop_nulls().cast(pl.Int64)
    return years.height > 1 and ((years.to_series(0) + 1) % 100 == years.to_series(1)).all()


def is_date(cells: pl.Series) -> pl.Series:
    """In any order."""
    day, month, year = (dates.is_not_null() for dates in read_dates(cells))
    return day | month | year


def read_dates(cells: pl.Series, orders: Sequence[DateOrder] = DATE_ORDERS) -> list[pl.Series]:
    """For each order: times, in UTC where a zone is given, and null where a cell is no date in that order."""
    distinct = cells.drop_nulls().unique()
    sure = _read_forms(distinct, _SURE)
    if distinct.str.contains(_ANY_PERIOD).any() and not _are_seasons(distinct):
        sure += _read_forms(distinct, _PERIODS)
    return [_look_up(cells, _read_forms(distinct, [_BY_ORDER[order]]) + sure) for order in orders]


def _read_forms(distinct: pl.Series, forms: Sequence[str]) -> list[pl.DataFrame]:
    return [
        _read(matching, _whole(form))
        for form in forms
        if len(matching := distinct.filter(distinct.str.contains(_whole(form))))
    ]


def _look_up(cells: pl.Series, found: list[pl.DataFrame]) -> pl.Series:
    """Of two forms that match a cell, the first decides."""
    if not found:
        return cells.clear(len(cells)).cast(pl.Int64).cast(pl.Datetime("us"))
    known = pl.concat(found).unique("cell", keep="first")
    return cells.replace_strict(known["cell"], known["time"], default=None, return_dtype=pl.Datetime("us"))


def _read(cells: pl.Series, pattern: str) -> pl.DataFrame:
    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64).fill_null(0)

    month = pl.col("month").str.head(3).replace({name: str(n) for n, name in enumerate(_MONTHS, 1)})
    # A year of two digits falls in 1930 to 2029, as in Excel.
    century = pl.when(pl.col("year").str.len_bytes() > 2).then(0).when(number("year") < 30).then(2000).otherwise(1900)
    year = (number("year") + century).cast(pl.Int64)
    day = pl.format("{}-{}-{}", year, month, "day").str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)
    hour = (number("hour") % 12 + 12 * (pl.col("half") == "pm")).fill_null(number("hour"))
    zone = (60 * number("zone") + number("part")) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    seconds = 60 * (60 * hour + number("minute") - zone) + number("second")
    time = day + pl.duration(microseconds=(seconds * 1e6).round().cast(pl.Int64))
    valid = (number("hour") <= 24) & (number("minute") < 60) & year.is_between(1000, 9998)
    parts = cells.str.to_lowercase().str.extract_groups(pattern).struct.unnest()
    if "quarter" in parts:
        parts = parts.with_columns(month=(3 * pl.col("quarter").cast(pl.Int64) - 2).cast(pl.String))
    if "day" not in parts:
        parts = parts.with_columns(day=pl.lit("1"))
    return parts.select(cell=cells, time=pl.when(valid).then(time))
