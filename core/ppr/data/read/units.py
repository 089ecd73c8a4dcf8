"""Keeping new rows in the units that a model was trained in."""

from ppr.data.table import ReadOptions
from ppr.data.wording import quote
from ppr.errors import InputError

MINUTES_FIRST = "minutes:seconds"  # the unit of a column in which 59:30 is under an hour
_SYMBOLS = {"EUR": "€", "GBP": "£", "USD": "$", "US$": "$", "INR": "₹"}


def check_unit(name: str, unit: str, options: ReadOptions) -> None:
    """Refuse a column in another unit than it had in training. Nothing is converted: a ton or a gallon may vary."""
    trained = options.units.get(name) if name in options.expected else None
    if trained and _plain(unit) != _plain(trained):
        raise InputError(
            f"{quote(name)} is in {quote(unit)}, but the model was trained on {quote(trained)}. "
            f"Convert the column to {quote(trained)}."
        )


def _plain(unit: str) -> str:
    unit = unit.strip("()[]. ")
    return _SYMBOLS.get(unit, unit)
