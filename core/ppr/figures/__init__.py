"""Results as plain data. The window, the report and the terminal each draw these in their own way.

All text here is plain text, never markup. `colour` is a position in `PALETTE`, or None for neutral grey.
What must look alike wherever it is drawn is decided in `axis` and `style`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isfinite
from typing import Literal

import numpy as np

from ppr.arrays import Floats, Ints

MINUTES_A_DAY = 24 * 60

# Okabe and Ito's colour-blind-safe set, then Paul Tol's muted colours; each reads on light and dark.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999933", "#AA4499", "#44AA99", "#CC6677")

# What an axis measures. A date counts days from 1970-01-01. A factor is a ratio, written "x1.5" on a log scale.
# A percent is a fraction of one. A clock counts seconds, of a time of day or a duration.
Kind = Literal["number", "date", "factor", "percent", "clock"]


@dataclass(frozen=True, eq=False)
class Line:
    x: Floats
    y: Floats
    label: str = ""
    colour: int | None = 0
    dashed: bool = False
    markers: bool = False


@dataclass(frozen=True, eq=False)
class Points:
    """A scatter, drawn as a density when crowded. `rows` are the table rows that the points stand for."""

    x: Floats
    y: Floats
    label: str = ""
    colour: int | None = None
    rows: Ints | None = None
    marked: bool = False  # a few points to notice, such as influential rows: each is ringed, above all else
    members: Sequence[Ints] = ()  # in place of `rows`, where each point is the mean of several


@dataclass(frozen=True, eq=False)
class Rug:
    """Where the rows lie along x, as a strip at the foot of the chart."""

    x: Floats


@dataclass(frozen=True, eq=False)
class Band:
    """An interval at each x: a shaded area, or error bars."""

    x: Floats
    low: Floats
    high: Floats
    colour: int | None = 0
    bars: bool = False


@dataclass(frozen=True)
class Rule:
    """A dashed reference line: at a height, at an x, or where y equals x."""

    kind: Literal["horizontal", "vertical", "diagonal"]
    at: float = 0.0
    label: str = ""


Layer = Line | Points | Band | Rule | Rug


@dataclass(frozen=True, eq=False)
class Chart:
    """Layers on two axes. With `x_names`, x is 0, 1, 2, ... and the names are the ticks."""

    title: str
    x_label: str
    y_label: str
    layers: Sequence[Layer]
    x_names: Sequence[str] = ()
    log_x: bool = False
    whole_x: bool = False
    y_covers: Sequence[float] = ()  # further heights that the vertical axis must reach
    y_range: Sequence[float] = ()  # the only heights that it need reach, whatever the layers hold
    log_y: bool = False
    x_kind: Kind = "number"
    y_kind: Kind = "number"
    note: str = ""  # a sentence to read with the chart


@dataclass(frozen=True, eq=False)
class Bars:
    """Named horizontal bars, first on top. With `low` and `high` they have whiskers; `dots` omits the bars."""

    title: str
    label: str
    names: Sequence[str]
    values: Floats
    low: Floats | None = None
    high: Floats | None = None
    colour: int | None = 0
    dots: bool = False
    kind: Kind = "number"
    from_base: bool = True  # the axis reaches `base`; dots may do without
    covers: Sequence[float] = ()  # further values that the axis must reach
    texts: Sequence[str] = ()  # written at each bar in place of its value
    beside: Floats | None = None  # a second figure for each name, written in a column of its own
    beside_label: str = ""
    highlight: int | None = None  # a row to pick out, such as the level in use
    note: str = ""

    @property
    def base(self) -> float:
        """The value that means no effect, from which the bars start."""
        return 1.0 if self.kind == "factor" else 0.0


@dataclass(frozen=True, eq=False)
class Surface:
    """`z[i, j]` at `x[i]`, `y[j]`, on an even grid."""

    title: str
    x_label: str
    y_label: str
    z_label: str
    x: Floats
    y: Floats
    z: Floats


@dataclass(frozen=True)
class Node:
    """A tree. A branch's text is a question, and its children answer yes and no."""

    text: str
    children: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Tree:
    title: str
    root: Node


Cell = str | int | float | None


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    highlight: int | None = None


@dataclass(frozen=True)
class Text:
    """A paragraph, or with `fixed` a block such as an equation whose line breaks matter."""

    text: str
    title: str = ""
    fixed: bool = False


Block = Chart | Bars | Surface | Tree | Table | Text


def on_one_scale[Scaled: Chart | Bars](
    figures: Sequence[Scaled], covering: Sequence[float] = (), bands: bool = False
) -> list[Scaled]:
    """With the same range for their lines, points and bars, and `bands` too, so that a slight effect looks slight."""
    parts = [figure.values for figure in figures if isinstance(figure, Bars)]
    for figure in figures:
        if isinstance(figure, Chart):
            parts += [layer.y for layer in figure.layers if isinstance(layer, Line | Points)]
            parts += [np.r_[layer.low, layer.high] for layer in figure.layers if bands and isinstance(layer, Band)]
    heights = np.concatenate([*parts, covering])
    finite = heights[np.isfinite(heights)]
    ends = (float(finite.min()), float(finite.max())) if len(finite) else ()
    return [replace(each, **{"covers" if isinstance(each, Bars) else "y_covers": ends}) for each in figures]  # type: ignore[arg-type]


def show(cell: Cell) -> str:
    """A cell as a reader wants it: four significant digits, and thousands marks from 10,000, so not in a year."""
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, int) or 1e3 <= abs(cell) < 1e12:
        return f"{cell:,.0f}" if abs(cell) >= 9999.5 else f"{cell:.0f}"
    return f"{cell:z.4g}"


def show_as(value: float, kind: Kind) -> str:
    """A value on an axis of this kind."""
    if not isfinite(value) or kind == "number":
        return show(value)
    if kind == "date":
        moment = np.datetime64(round(value * MINUTES_A_DAY), "m")
        return str(moment).replace("T", " ").removesuffix(" 00:00")
    if kind == "clock":
        minutes, seconds = divmod(round(abs(value)), 60)
        return f"{'-' * (value < 0)}{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
    if kind == "percent":
        return f"{show(float(f'{100 * value:.3g}'))}%"
    return f"\N{MULTIPLICATION SIGN}{value:.2f}" if 0.1 <= value < 10 else f"\N{MULTIPLICATION SIGN}{show(value)}"
