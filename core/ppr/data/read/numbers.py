"""Numbers as people write them: decimal commas, thousands marks, signs, currencies, percentages and units."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from ppr.arrays import Ints
from ppr.data.read.missing import is_gap
from ppr.data.wording import quote
from ppr.errors import InputError

SAMPLE = 1000
OTHER_MARK = {".": ",", ",": "."}
_SPACE = "\u00a0\u2009\u202f "
_CURRENCY = r"(?:US|[ACRS]|AU|CA|NZ|HK)?\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|kr\.?|Fr\.|zł|Kč"
_PREFIX = rf"^([-+]?)[{_SPACE}]*({_CURRENCY})[{_SPACE}]*"
_SUFFIX = rf"([0-9.)])(?:[{_SPACE}]*(%|°[CF]?|{_CURRENCY})|[{_SPACE}]+(\p{{L}}[\p{{L}}/²³]*[23.]?))$"
_ACCOUNTING_ZERO = rf"^(?:(\p{{Sc}})[{_SPACE}]*-|-[{_SPACE}]*(\p{{Sc}}))$"  # as Excel writes it
_EITHER_WAY = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"  # 1,234 is a little over one, or over a thousand


def _pattern(decimal: str) -> str:
    group = f"[{OTHER_MARK[decimal]}{_SPACE}'\u2019]"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}})"
    whole = whole if decimal == "." else whole.rpartition("|")[0] + ")"  # the last form is India's lakh and crore
    return rf"^[-+]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?$"


_NUMBER = {decimal: _pattern(decimal) for decimal in OTHER_MARK}


@dataclass(frozen=True, eq=False)
class Numerals:
    """A column's cells, stripped to sign, digits and marks."""

    text: pl.Series
    units: pl.Series  # what was stripped: a currency, "%" or a unit; null where nothing was

    @classmethod
    def of(cls, cells: pl.Series) -> Numerals:
        if not cells.str.contains(r"[^0-9.,+-]|[0-9]-$").any():
            return cls(cells, cells.clear(len(cells)))
        cells = cells.str.normalize("NFKC") if cells.str.contains("[\uff01-\uff5e]").any() else cells  # full width
        text = cells.str.replace_all("[\u2212\u2013]", "-").str.replace(r"^'", "").str.replace(r"^\((.*)\)$", "-$1")
        text = text.str.replace(_ACCOUNTING_ZERO, "0 $1$2")
        ends = text.str.extract_groups(_SUFFIX).struct.unnest()
        units = text.str.extract(_PREFIX, 2).fill_null(ends.to_series(1)).fill_null(ends.to_series(2))
        if units.count():
            text = text.str.replace(_PREFIX, "$1").str.replace(_SUFFIX, "$1").str.replace(r"^\((.*)\)$", "-$1")
        return cls(text.str.replace(r"^([0-9.,]+)-$", "-$1"), units)

    def fits(self, decimal: str) -> pl.Series:
        return self.text.str.contains(_NUMBER[decimal]).fill_null(False)

    def numeric(self) -> pl.Series:
        return self.fits(".") | self.fits(",")

    def two_ways(self) -> pl.Series:
        return self.text.str.contains(_EITHER_WAY).fill_null(False)

    def votes(self) -> dict[str, int]:
        """For each decimal mark, how many cells can be read with it alone."""
        point, comma = self.fits("."), self.fits(",")
        return {".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())}

    def read(self, decimal: str) -> pl.Series:
        """Floats; null where a cell is no number with this decimal mark. 12% is 0.12, as in a spreadsheet."""
        digits = self.text.str.replace_all(f"[{OTHER_MARK[decimal]}{_SPACE}'\u2019]", "")
        digits = digits.str.replace(",", ".", literal=True) if decimal == "," else digits
        percent = (self.units == "%").fill_null(False)
        if percent.any():
            digits = (digits + "e-2").zip_with(percent, digits)  # dividing by 100 would round twice
        return digits.cast(pl.Float64, strict=False).set(~self.fits(decimal), None)


def unclear_number(cells: pl.Series, name: str) -> InputError:
    """The question to ask about the first cell that can be read with either decimal mark."""
    numerals = Numerals.of(cells)
    row = int(numerals.two_ways().arg_true()[0])
    pointed = numerals.text[row].replace(",", ".")
    return InputError(
        f"{quote(cells[row])} in row {row + 1} of {quote(name)} may mean {pointed.replace('.', '')} or {pointed}, "
        "and nothing in the table says which. Set the decimal mark to '.' or ','."
    )


def sample(cells: pl.Series) -> pl.Series:
    """Some of the cells that are not gaps, from top to bottom."""
    cells = cells.drop_nulls()
    cells = cells.gather_every(1 + len(cells) // SAMPLE)
    return cells.filter(~is_gap(cells))


def holds_numbers(column: pl.Series) -> bool:
    """Whether most of its cells are numbers."""
    if column.dtype != pl.String:
        return column.dtype.is_numeric()
    if not column.str.contains("[0-9\uff10-\uff19]").any():
        return False
    cells = sample(column)
    return 2 * Numerals.of(cells).numeric().sum() >= len(cells) > 0


def stray_text(column: pl.Series) -> Ints:
    """The rows of the few cells that keep a quantity as text. None if the column is anything else."""
    if column.dtype != pl.String or not holds_numbers(column) or column.n_unique() <= 10:
        return np.zeros(0, int)
    strays = (~Numerals.of(column).numeric() & column.is_not_null()).arg_true().to_numpy()
    return strays if len(strays) <= 0.2 * column.count() else strays[:0]


def shared_decimal(columns: Iterable[pl.Series]) -> str | None:
    """The decimal mark that a table's columns of numbers prove, unless they prove none or both."""
    samples = [cells.gather_every(1 + len(cells) // SAMPLE).rename("cell") for cells in columns]
    if not samples:
        return None
    # All columns at once, because compiling the patterns costs more than running them.
    cells = pl.concat(samples, rechunk=True).str.strip_chars()
    numerals, owners = Numerals.of(cells), np.repeat(np.arange(len(samples)), [*map(len, samples)])
    point, comma = numerals.fits("."), numerals.fits(",")
    present, numeric, lead = (
        np.bincount(owners, counts.to_numpy(), len(samples))
        for counts in (~is_gap(cells), point | comma, point.cast(pl.Int8) - comma.cast(pl.Int8))
    )
    marks = {"." if votes > 0 else "," for votes in lead[2 * numeric > present] if votes}
    return marks.pop() if len(marks) == 1 else None


def is_code(cells: pl.Series) -> bool:
    """Digits that a number would spoil: postcodes with leading zeros, or identifiers too long for a float."""
    if cells.is_empty() or "." in (cells[0] or "")[1:]:
        return False
    lengths = cells.str.len_bytes()
    padded = (cells.str.starts_with("0") & (lengths > 3)).any()
    if not (padded or (lengths >= 16).any()):
        return False
    digits = cells.str.contains(r"^[0-9]+$")
    if not (digits.any() and is_gap(cells.filter(~digits)).all()):
        return False
    return padded or lengths.filter(digits).sum() >= 16 * digits.sum()


def plain_numbers(cells: pl.Series, decimal: str | None) -> pl.Series | None:
    """Floats, if every cell is a bare number or a gap. This is what keeps a large clean file quick and small."""
    points = decimal != "." and cells.str.contains(".", literal=True).any()
    if points and cells.str.contains(r"[0-9]\.|\.[0-9]").any():
        return None
    if decimal == ",":
        cells = cells.str.replace(",", ".", literal=True)
    values = cells.cast(pl.Float64, strict=False)
    if values.null_count() > cells.null_count():
        values = cells.str.strip_chars().cast(pl.Float64, strict=False)
        if not values.count() or not is_gap(cells.filter(values.is_null()).unique().str.strip_chars()).all():
            return None  # a column of nothing but "None" or "-" may yet be text
    return None if is_code(cells) else values
