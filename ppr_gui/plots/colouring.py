"""Colouring points by a column of the table."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from PySide6.QtGui import QColor

from ppr.arrays import Floats, Ints
from ppr.data.columns import as_labels, as_numbers, level_order, type_of
from ppr.data.table import QUANTITIES
from ppr.figures import PALETTE, Kind, show_as
from ppr.figures.style import NEUTRAL, ramp

BANDS = 6  # of a number, with about as many rows in each; more could not be told apart
SAMPLE = 20_000  # rows enough to find the bands, or the common levels
_KINDS: dict[str, Kind] = {"date": "date", "time": "clock", "duration": "clock"}


@dataclass(frozen=True, eq=False)
class Colouring:
    """Sorts rows into a few classes. After those with a label comes a grey one, for gaps and rare levels."""

    column: pl.Series
    labels: list[str]
    colours: list[QColor]
    edges: Floats | None  # between the bands of a number; None for levels
    rest: str  # the name of the grey class, if any row is in it

    @classmethod
    def by(cls, column: pl.Series, as_levels: bool = False) -> Colouring:
        sample = column.sample(SAMPLE, seed=0) if len(column) > SAMPLE else column
        if type_of(column) in QUANTITIES and not as_levels:
            return cls._by_number(column, as_numbers(sample))
        counts = as_labels(sample).drop_nulls().alias("level").value_counts()
        common = counts.sort("count", "level", descending=[True, False])["level"][: len(PALETTE)].to_list()
        labels = [level for level in level_order(column) or () if level in common] or sorted(common)
        rest = "Other" if len(counts) > len(labels) else "Missing" * column.has_nulls()
        return cls(column, labels, [QColor(name) for name in (*PALETTE[: len(labels)], NEUTRAL)], None, rest)

    @classmethod
    def _by_number(cls, column: pl.Series, sample: Floats) -> Colouring:
        known = sample[np.isfinite(sample)]
        kind = _KINDS.get(type_of(column), "number")
        values = np.unique(known)
        if len(values) <= BANDS:
            edges = values[:-1]
            labels = [show_as(value, kind) for value in values.tolist()]
        else:
            edges = np.unique(np.quantile(known, np.arange(1, BANDS) / BANDS, method="lower").clip(max=values[-2]))
            if kind == "number" and len(edges) > 1:  # two digits of the narrowest band say enough
                edges = edges.round(1 - int(np.floor(np.log10(np.diff(edges).min()))))
            texts = [show_as(edge, kind) for edge in edges.tolist()]
            labels = [*(f"\N{LESS-THAN OR EQUAL TO} {text}" for text in texts), f"> {texts[-1]}"]
        colours = [QColor(*rgb) for rgb in ramp(np.linspace(0, 1, len(labels))).tolist()]
        return cls(column, labels, [*colours, QColor(NEUTRAL)], edges, "Missing" * (len(known) < len(sample)))

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def key(self) -> dict[str, QColor]:
        return {label: colour for label, colour in zip([*self.labels, self.rest], self.colours, strict=True) if label}

    def describe(self, row: int) -> str:
        cell = self.column.slice(row, 1)
        if self.edges is None:
            return f"{self.name}: {as_labels(cell)[0] or ''}"
        return f"{self.name}: {show_as(float(as_numbers(cell)[0]), _KINDS.get(type_of(cell), 'number'))}"

    def codes(self, rows: Ints) -> Ints:
        """The position in `colours` for each of these rows."""
        cells = self.column.gather(rows)
        grey = len(self.labels)
        if self.edges is None:
            codes = as_labels(cells).replace_strict(self.labels, range(grey), default=grey, return_dtype=pl.Int8)
            return codes.fill_null(grey).to_numpy()
        numbers = as_numbers(cells)
        return np.where(np.isfinite(numbers), np.searchsorted(self.edges, numbers), grey)
