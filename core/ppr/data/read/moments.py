"""Reading a whole column as dates, times of day or durations, where one cell may settle what another means."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ppr.data.clock import fits_a_day, from_seconds, may_be_clock, read_seconds
from ppr.data.columns import as_numbers
from ppr.data.read.dates import may_be_dates, read_dates
from ppr.data.read.log import Log
from ppr.data.read.numbers import sample
from ppr.data.read.units import MINUTES_FIRST
from ppr.data.table import ColumnType, DateOrder, ReadOptions
from ppr.data.wording import count, name_rows, quote
from ppr.errors import InputError

_SERIAL = r"^[0-9]{5}(\.[0-9]*)?$"  # a spreadsheet's number for a day from 1927 to 2173
_SERIAL_OF_1970 = 25_569
_NEAR_DAYS = 7305  # a day number within twenty years of the column's dates is taken for one of them
_TICKS_A_DAY = {"ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}
_CALENDAR = (-719_162, 2_932_896)  # the years 1 to 9999, in days from 1970


@dataclass(frozen=True)
class Moments:
    options: ReadOptions
    date_order: DateOrder | None  # what the table as a whole proves
    log: Log

    def clock(self, cells: pl.Series, kind: ColumnType) -> pl.Series:
        """Times, durations or seconds. Times that do not fit a day become durations, which a model reads alike."""
        name = quote(cells.name)
        seconds = read_seconds(cells.replace("0", "PT0S"))  # nothing needs no unit
        short = cells.str.contains(r"^-?[0-9]+:[0-9]{2}$").fill_null(False)
        if short.any() and self._minutes_first(seconds, short):
            self.log.warn(f"{name} has durations with and without hours, so 59:30 is read as minutes and seconds.")
            self.log.units[cells.name] = MINUTES_FIRST
            seconds = (seconds / 60).zip_with(short, seconds)
            kind = "duration" if kind == "time" else kind
        elif short.any() and kind == "duration":
            self.log.note(f"{name} is read as durations, in which 20:30 is hours and minutes.")
        if kind == "number":
            self.log.note(f"{name} is read as a number of seconds.")
            return seconds
        return from_seconds(seconds, kind if fits_a_day(seconds) else "duration")

    def _minutes_first(self, seconds: pl.Series, short: pl.Series) -> bool:
        """Race times run from 59:30 to 1:02:10. Take the reading that lies nearer to the cells with three fields."""
        if self.options.scoring and self.options.units.get(seconds.name) == MINUTES_FIRST:
            return True
        sure = seconds.filter(~short & (seconds != 0)).abs()
        unsure = seconds.filter(short).drop_nulls().abs()
        if sure.is_empty() or unsure.is_empty():
            return False
        # The two readings are 60 times apart, so on a log scale the root of 60 lies halfway.
        return bool(np.median(unsure.to_numpy()) > 60**0.5 * np.max(sure.to_numpy()))

    def dates(self, cells: pl.Series) -> pl.Series:
        """A spreadsheet shows a date that has lost its format as a day number, in a whole column or in some cells."""
        serial = cells.str.contains(_SERIAL).fill_null(False)
        if not serial.any():
            return self._written_dates(cells)
        days = cells.set(~serial, None).cast(pl.Float64) - _SERIAL_OF_1970
        dates = self._written_dates(cells.set(serial, None))
        if dates.count():
            known = as_numbers(dates.drop_nulls())
            near = days.is_between(float(known.min()) - _NEAR_DAYS, float(known.max()) + _NEAR_DAYS)
            days = days.set(~near.fill_null(False), None)
        numbered = ((days * 86_400).round().cast(pl.Int64) * 1_000_000).cast(pl.Datetime("us"))
        if dates.count() and numbered.count():
            row = int(numbered.is_not_null().arg_true()[0])
            self.log.warn(
                f"{quote(cells.name)} has {count(numbered.count(), 'plain number')} among its dates, read as a "
                f"spreadsheet counts days: {quote(cells[row])} in row {row + 1} is {numbered[row]:%d %B %Y}."
            )
        return dates.fill_null(numbered)

    def _written_dates(self, cells: pl.Series) -> pl.Series:
        if self.options.date_order:
            return read_dates(cells, [self.options.date_order])[0]
        day, month, year = read_dates(cells)
        usual = max((month, day) if self.date_order == "mdy" else (day, month), key=pl.Series.count)
        if year.count() > 2 * usual.count():
            return year
        # Nearly every 24-01-31 is a date both ways. Read the wrong way, its days scatter it over decades.
        if year.count() >= 0.9 * usual.count() > 0 and _period(year) < _period(usual):
            _refuse_if_different(cells, usual, year)
        if day.count() == month.count() and not self.date_order:
            _refuse_if_different(cells, day, month)
        return usual

    def possible(self, dates: pl.Series) -> pl.Series:
        """Without the dates that no calendar program could hold."""
        ticks = _TICKS_A_DAY[dates.dtype.time_unit] if isinstance(dates.dtype, pl.Datetime) else 1
        wrong = ~(dates.to_physical() // ticks).is_between(*_CALENDAR).fill_null(True)
        if not wrong.any():
            return dates
        rows = name_rows(wrong.arg_true().to_numpy())
        self.log.warn(f"{quote(dates.name)} has a date outside the years 1 to 9999 in {rows}, treated as missing.")
        return dates.clone().scatter(wrong.arg_true(), None)


def likely_moments(some: pl.Series) -> ColumnType | None:
    """Date, time or duration, if most of these cells are."""
    if may_be_dates(some) and (dated := max(dates.count() for dates in read_dates(some))):
        # One date among many amounts of five digits is a slip, and no sign that they are all days.
        numbered = some.str.contains(_SERIAL).sum() if 10 * dated >= len(some) else 0
        if 2 * (dated + numbered) >= len(some):
            return "date"
    if may_be_clock(some) and 2 * read_seconds(some).count() >= len(some):
        spans = some.str.contains(r"(?i)^-?p|day|^[0-9]+:[0-9]+[.,]").any()
        return "duration" if spans or not fits_a_day(read_seconds(some)) else "time"
    return None


def shared_date_order(columns: list[pl.Series]) -> DateOrder | None:
    """Whether the day or the month comes first, if the table's dates prove it."""
    dates = [cells for cells in map(sample, columns) if may_be_dates(cells)]
    leads = {day.count() - month.count() for day, month in (read_dates(cells, ["dmy", "mdy"]) for cells in dates)}
    orders: set[DateOrder] = {"dmy" if lead > 0 else "mdy" for lead in leads if lead}
    return orders.pop() if len(orders) == 1 else None


def _period(dates: pl.Series) -> int:
    return int(np.ptp(dates.drop_nulls().to_physical().to_numpy()))


def _refuse_if_different(cells: pl.Series, one: pl.Series, other: pl.Series) -> None:
    if len(rows := (one != other).arg_true()):
        row = rows[0]
        raise InputError(
            f"{quote(cells[row])} in row {row + 1} of {quote(cells.name)} may mean {one[row]:%d %B %Y} or "
            f"{other[row]:%d %B %Y}, and nothing in the table says which. Set the date order."
        )
