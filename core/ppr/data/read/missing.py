"""The spellings of a missing value."""

import polars as pl

# Missing in any column. "None", "-" and "unknown" are not here: in a column of text they are ordinary levels.
ANYWHERE = (
    *("", "NA", "N/A", "n/a", "N/a", "n.a.", "N.A.", "<NA>", "NaN", "nan", "NAN", "NaT", "NULL", "null", "Null"),
    *("(null)", r"\N", ".", "?", "#N/A", "#NA", "#NV", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"),
)
# Missing among numbers, dates or true and false.
_AMONG_VALUES = (
    r"(?i)^(?:[-‐‑‒–—−.…*?_/:]+|#.*[!?]|#+|#n/[dv]|\.[a-z_]|[nk][./ ]?[ad]\.?|n\.?[vr]\.?|[+-]?(?:nan|inf|infinity|∞)"  # noqa: RUF001
    r"|[(<\[]?(?:n/?a|none|null|nil|missing|unknown|blank|empty|undefined|no data"
    r"|not (?:available|applicable))[)>\]]?)$"
)
BLANKS = " \t\r\n\u00a0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"


def blank_out(cells: pl.Series, spellings: tuple[str, ...]) -> pl.Series:
    found = cells.is_in(spellings).fill_null(False)
    return cells.set(found, None) if found.any() else cells


def is_gap(cells: pl.Series) -> pl.Series:
    """Which cells are missing, given that the column is not one of text."""
    return (cells.is_in(ANYWHERE) | cells.str.contains(_AMONG_VALUES)).fill_null(True)
