"""Results as plain data. The window, the report and the terminal each draw these in their own way.

All text here is plain text, never markup. `colour` is a position in `PALETTE`, or None for neutral grey.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isfinite
from typing import Literal

from ppr.arrays import Floats, Ints

# Okabe and Ito's colour-blind-safe set, then Paul Tol's muted colours; each reads on light and dark.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999933", "#AA4499", "#44AA99", "#CC6677")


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


Layer = Line | Points | Band | Rule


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
    children: tuple["Node", ...] = ()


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


def on_one_scale(charts: Sequence[Chart], covering: Sequence[float] = ()) -> list[Chart]:
    """With the same vertical range for their lines and points, so that a slight effect looks slight."""
    heights = [y for chart in charts for layer in chart.layers if isinstance(layer, Line | Points) for y in layer.y]
    finite = [*filter(isfinite, heights), *covering]
    return [replace(chart, y_covers=(min(finite), max(finite)) if finite else ()) for chart in charts]


def show(cell: Cell) -> str:
    """A cell as a reader wants it: four significant digits, and thousands marks on large numbers."""
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, str):
        return cell
    return f"{cell:,.0f}" if isinstance(cell, int) or 1e3 <= abs(cell) < 1e12 else f"{cell:.4g}"
