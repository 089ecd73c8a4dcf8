"""Times of day and durations, to and from text. Both are measured in seconds."""

import polars as pl

from ppr.data.table import ColumnType

SECONDS_A_DAY = 86_400
_SECONDS = r"(?<second>[0-5][0-9](?:[.,][0-9]+)?)"
_AMOUNT = r"[0-9]{1,9}(?:[.,][0-9]+)?"
_FORMS = (
    # 8:30, 53:00:10 and 8:30 pm, and "2 days 03:00:00" as Python and databases write it
    rf"(?:(?<day>-?[0-9]{{1,6}}) days?,? \+?|(?<minus>-))?(?<hour>[0-9]{{1,7}}):(?<minute>[0-5][0-9])(?::{_SECONDS})?"
    r" ?(?:(?<half>[ap])\.?m\.?)?",
    r"(?<minus>-)?(?<minute>[0-9]{1,7}):(?<second>[0-5][0-9][.,][0-9]+)",  # a stopwatch's 1:23.45
    # ISO 8601's PT1H30M, which OpenDocument uses
    rf"(?<minus>-)?p(?:(?<day>{_AMOUNT})d)?t(?:(?<hour>{_AMOUNT})h)?(?:(?<minute>{_AMOUNT})m)?(?:(?<second>{_AMOUNT})s)?",
)
_UNITS = {"day": SECONDS_A_DAY, "hour": 3600, "minute": 60, "second": 1}


def may_be_clock(cells: pl.Series) -> bool:
    """A quick look, to spare most columns the full reading."""
    return cells.str.contains(r"[0-9]:[0-5][0-9]|^-?P[0-9D]*T[0-9]").any()


def read_seconds(cells: pl.Series) -> pl.Series:
    """Floats; null where a cell is no time or duration. As in a spreadsheet, 20:30 is hours and minutes."""
    distinct = cells.drop_nulls().unique()
    text = distinct.str.to_lowercase().str.replace_all(r"\s+", " ")
    seconds = pl.repeat(None, len(distinct), dtype=pl.Float64, eager=True)
    for form in _FORMS:
        if text.str.contains(f"^{form}$").any():
            seconds = seconds.fill_null(_add_up(text.str.extract_groups(f"^{form}$").struct.unnest()))
    if not seconds.count():
        return cells.clear(len(cells)).cast(pl.Float64)
    return cells.replace_strict(distinct, seconds, default=None, return_dtype=pl.Float64)


def _add_up(parts: pl.DataFrame) -> pl.Series:
    amounts = {name: pl.col(name).str.replace(",", ".").cast(pl.Float64) for name in _UNITS if name in parts}
    valid = pl.any_horizontal(amount.is_not_null() for amount in amounts.values())
    if "half" in parts:
        valid &= pl.col("half").is_null() | (amounts["hour"] <= 12)
        amounts["hour"] = (amounts["hour"] % 12 + 12 * (pl.col("half") == "p")).fill_null(amounts["hour"])
    total = pl.sum_horizontal(amount * _UNITS[name] for name, amount in amounts.items())
    signed = pl.when(pl.col("minus").is_null()).then(total).otherwise(-total)
    return parts.select(pl.when(valid).then(signed)).to_series()


def fits_a_day(seconds: pl.Series) -> bool:
    """Whether they could all be times of day."""
    return seconds.is_between(0, SECONDS_A_DAY).all()


def from_seconds(seconds: pl.Series, kind: ColumnType) -> pl.Series:
    """A column of times or of durations; null where that type cannot hold the value. 24:00 is midnight."""
    micro = (seconds.cast(pl.Float64) * 1e6).round().cast(pl.Int64, strict=False)
    if kind == "duration":
        return micro.cast(pl.Duration("us"))
    day = SECONDS_A_DAY * 1_000_000
    return (micro.set(~micro.is_between(0, day).fill_null(False), None) % day * 1000).cast(pl.Time)


def clock_text(column: pl.Series) -> pl.Series:
    """Times or durations as 08:30:00 or 53:00:00.25, which spreadsheets and `read_seconds` read back."""
    micro = column.cast(pl.Int64) // 1000 if column.dtype == pl.Time else column.dt.total_microseconds()
    whole, rest = pl.first().abs() // 1_000_000, pl.first().abs() % 1_000_000
    sign = pl.when(pl.first() < 0).then(pl.lit("-")).otherwise(pl.lit(""))
    fields = [part.cast(pl.String).str.zfill(2) for part in (whole // 3600, whole // 60 % 60, whole % 60)]
    fraction = ("." + rest.cast(pl.String).str.zfill(6)).str.strip_chars_end("0").str.strip_suffix(".")
    text = micro.rename("micro").to_frame().select(pl.format("{}{}:{}:{}{}", sign, *fields, fraction))
    return text.to_series().alias(column.name)
