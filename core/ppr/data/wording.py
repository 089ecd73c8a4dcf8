"""Phrases that messages about tables share."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from ppr.arrays import Ints
from ppr.errors import InputError

SHOWN = 5


def quote(text: object) -> str:
    text = str(text)
    return f"'{text if len(text) <= 60 else text[:57] + '...'}'"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listing(items: Sequence[str], total: int | None = None) -> str:
    """'a, b and c'. A long list ends in how many more there are, out of `total` if that is given."""
    shown, more = list(items[:SHOWN]), (len(items) if total is None else total) - len(items[:SHOWN])
    if more:
        shown.append(f"{more:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def name_rows(positions: Ints) -> str:
    """Rows as the table view numbers them, from 1."""
    return f"row{'s' * (len(positions) > 1)} " + listing([str(row + 1) for row in positions[:SHOWN]], len(positions))


def require_columns(wanted: Iterable[str], present: Sequence[str]) -> None:
    """Raise an error that names the columns that are absent, and what was probably meant."""
    known = set(present)
    if absent := [name for name in dict.fromkeys(wanted) if name not in known]:
        folded = {name.casefold(): name for name in present}
        close = [folded[name] for name in get_close_matches(absent[0].casefold(), folded, n=1)]
        hint = f"Did you mean {quote(close[0])}?" if close else f"It has {listing([quote(n) for n in present])}."
        raise InputError(f"The table has no column{'s' * (len(absent) > 1)} {listing([*map(quote, absent)])}. {hint}")
