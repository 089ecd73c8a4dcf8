"""What a date says besides how late it is: the weekday, the season, the hour, and days that stand out each year."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ppr.arrays import Bools, Floats, Ints

DAYS_A_YEAR = 365.2425
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_WEEKS = ("first", "second", "third", "fourth", "fifth")
_MONTH = np.timedelta64(1, "M")
_FARTHEST = 3e6  # days from 1970, past the year 9999


@dataclass(frozen=True)
class Days:
    """Dates taken apart."""

    month: Ints  # from 1
    day: Ints  # of the month, from 1
    weekday: Ints  # Monday is 0
    month_length: Ints

    @classmethod
    def of(cls, days: Floats) -> Days:
        whole = np.floor(np.clip(days, -_FARTHEST, _FARTHEST)).astype(np.int64)
        months = whole.astype("M8[D]").astype("M8[M]")
        first, following = (month.astype("M8[D]").astype(np.int64) for month in (months, months + _MONTH))
        weekday = (whole + 3) % 7  # 1970 began on a Thursday
        return cls(months.astype(np.int64) % 12 + 1, whole - first + 1, weekday, following - first)


@dataclass(frozen=True)
class SpecialDay:
    """A day that comes once a year: a fixed date, or the one `weekday` among the seven days from `day` on."""

    month: int
    day: int  # of the month; -7 stands for its last seven days
    weekday: int | None = None

    def __post_init__(self) -> None:
        starts = range(1, 32) if self.weekday is None else (*range(1, 32, 7), -7)
        if not (1 <= self.month <= 12 and self.day in starts and self.weekday in (None, *range(7))):
            raise ValueError("there is no such day of the year")

    @property
    def name(self) -> str:
        month = MONTHS[self.month - 1]
        if self.weekday is None:
            return f"{self.day} {month}"
        return f"{'last' if self.day < 0 else _WEEKS[self.day // 7]} {WEEKDAYS[self.weekday]} of {month}"

    def marks(self, days: Days) -> Bools:
        if self.weekday is None:
            return (days.month == self.month) & (days.day == self.day)
        first = days.month_length - 6 if self.day < 0 else self.day
        in_week = (days.day >= first) & (days.day < first + 7)
        return (days.month == self.month) & (days.weekday == self.weekday) & in_week


@dataclass(frozen=True)
class Calendar:
    """The features that follow a date's own value, in the order of these fields."""

    weekday: bool = False  # a 0/1 feature for each day of the week, from Monday
    yearly: int = 0  # a sine and a cosine for one cycle a year, for two, and so on up to this many
    daily: int = 0  # the same for cycles a day
    special: tuple[SpecialDay, ...] = ()  # a 0/1 feature for each

    def __post_init__(self) -> None:
        if not (0 <= self.yearly <= 24 and 0 <= self.daily <= 24):
            raise ValueError("a calendar has too many cycles")

    @property
    def parts(self) -> list[tuple[str, str]]:
        """For each feature, the part of the calendar that it belongs to, and its own name."""
        parts = [("weekday", name) for name in WEEKDAYS] if self.weekday else []
        for part, cycles in (("season", self.yearly), ("hour", self.daily)):
            parts += [(part, f"{part} {wave} {k + 1}") for k in range(cycles) for wave in ("sin", "cos")]
        return parts + [("special day", day.name) for day in self.special]

    def encode(self, days: Floats) -> Iterator[Floats | Bools]:
        """The features, from days since 1970."""
        if self.weekday or self.special:
            apart = Days.of(days)
        if self.weekday:
            yield from (apart.weekday == weekday for weekday in range(7))
        yield from waves(days / DAYS_A_YEAR, self.yearly)
        yield from waves(days, self.daily)
        yield from (day.marks(apart) for day in self.special)


def waves(periods: Floats, cycles: int) -> Iterator[Floats]:
    for k in range(1, cycles + 1):
        angle = 2 * np.pi * k * (periods % 1)
        yield np.sin(angle)
        yield np.cos(angle)
