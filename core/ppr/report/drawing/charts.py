"""Lines, scatters, bands and bars."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats
from ppr.figures import Band, Bars, Chart, Line, Points, Rule
from ppr.report.drawing.axis import Axis, chart_axes
from ppr.report.drawing.canvas import FAINT, HALF, INK, MUTED, Canvas, colour, shorten, text_width, wrap

HEIGHT = 236
CROWD = 1500  # more points than this are drawn as a density
MOST_BARS = 30
DASH = "4 3"


@dataclass(frozen=True)
class _Plot:
    canvas: Canvas
    x: Axis
    y: Axis
    left: float
    right: float
    top: float
    bottom: float

    def place(self, x: Floats, *ys: Floats) -> Floats:
        """Page coordinates, one row for x and each y, without the points that are not finite."""
        placed = np.array(
            [self.x.place(x, self.left, self.right), *(self.y.place(y, self.bottom, self.top) for y in ys)]
        )
        return placed[:, np.isfinite(placed).all(axis=0)]


def draw_chart(chart: Chart) -> Canvas:
    canvas = Canvas(HALF, HEIGHT)
    canvas.title(chart.title)
    top = _legend(canvas, [layer for layer in chart.layers if isinstance(layer, Line | Points) and layer.label])
    x, y = chart_axes(chart)
    names = [shorten(name, 9, 105) for name in chart.x_names]
    widest = max((text_width(name, 9) for name in names), default=0)
    slanted = (widest + 4) * len(names) > HALF - 50
    canvas.height += top - 24 + slanted * 0.6 * widest
    y_ticks = y.ticks()
    left = 22 + max((text_width(label, 9) for label in y_ticks.values()), default=0)
    plot = _Plot(canvas, x, y, max(left, slanted * 0.8 * widest), HALF - 10, top, top + HEIGHT - 62)

    for value, label in y_ticks.items():
        level = float(y.place(value, plot.bottom, plot.top))
        canvas.line([plot.left, plot.right], [level, level], FAINT, 0.7)
        canvas.text(plot.left - 5, level + 3, label, 9, anchor="end")
    every = 1 + len(names) // 20
    x_ticks = dict(list(enumerate(names))[::every]) or _fitting_ticks(x, plot.right - plot.left, chart.whole_x)
    for value, label in x_ticks.items():
        at, below = float(x.place(value, plot.left, plot.right)), plot.bottom + 13
        canvas.line([at, at], [plot.bottom, plot.bottom + 3], MUTED, 0.7)
        if slanted:
            canvas.text(at + 3, below, label, 9, anchor="end", transform=f"rotate(-38 {at:.1f} {below:.1f})")
        else:
            canvas.text(at, below, label, 9, anchor="middle")
    canvas.line([plot.left, plot.right], [plot.bottom, plot.bottom], MUTED, 0.7)
    middle = (plot.top + plot.bottom) / 2
    canvas.text((plot.left + plot.right) / 2, canvas.height - 8, shorten(chart.x_label, 9.5, 280), anchor="middle")
    canvas.text(9, middle, shorten(chart.y_label, 9.5, 200), anchor="middle", transform=f"rotate(-90 9 {middle:.1f})")

    for layer in chart.layers:
        match layer:
            case Line():
                _line(plot, layer)
            case Points():
                _points(plot, layer)
            case Band():
                _band(plot, layer)
            case Rule():
                _rule(plot, layer)
    return canvas


def _fitting_ticks(axis: Axis, width: float, whole: bool = False) -> dict[float, str]:
    widest = max((text_width(label, 9) for label in axis.ticks().values()), default=0)
    return axis.ticks(int(np.clip(width / (widest + 14), 3, 8)), whole)


def _legend(canvas: Canvas, layers: Sequence[Line | Points]) -> float:
    """Draw the keys in rows under the title, and say where the plot may begin."""
    x, y = 0.0, 29.0
    for layer in layers:
        label = shorten(layer.label, 9, 140)
        width = 30 + text_width(label, 9)
        if x + width > HALF:
            x, y = 0, y + 13
        if isinstance(layer, Line):
            dashes = DASH if layer.dashed else "none"
            canvas.line([x, x + 14], [y - 3, y - 3], colour(layer.colour), 1.8, stroke_dasharray=dashes)
        else:
            canvas.shape("circle", cx=x + 9, cy=y - 3, r=2.6, fill=colour(layer.colour))
        canvas.text(x + 18, y, label, 9)
        x += width
    return y + 9 if layers else 24


def _line(plot: _Plot, line: Line) -> None:
    x, y = plot.place(line.x, line.y)
    moved = np.abs(np.diff(np.round([3 * x, 3 * y]), prepend=np.inf)).sum(axis=0) > 0  # drop what print cannot show
    plot.canvas.line(x[moved], y[moved], colour(line.colour), 1.8, stroke_dasharray=DASH if line.dashed else "none")
    if line.markers or len(x) == 1:
        _dots(plot.canvas, x, y, 2.4, colour(line.colour))


def _dots(canvas: Canvas, xs: Floats, ys: Floats, radius: float, fill: str, opacity: float = 1) -> None:
    circles = "".join(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}"/>' for x, y in zip(xs, ys, strict=True))
    canvas.shape("g", circles, fill=fill, fill_opacity=opacity)


def _points(plot: _Plot, points: Points) -> None:
    x, y = plot.place(points.x, points.y)
    if len(x) <= CROWD:
        radius, opacity = (3.4, 1.0) if len(x) < 30 else (2.2, 0.6) if len(x) < 200 else (1.7, 0.42)
        _dots(plot.canvas, x, y, radius, colour(points.colour), opacity)
        return
    cells, counts = np.unique((x // 3).astype(int) * 1000 + (y // 3).astype(int), return_counts=True)
    shades = np.round(5 * np.log(counts) / np.log(max(counts.max(), 8)))
    for shade in np.unique(shades):
        squares = "".join(f"M{cell // 1000 * 3} {cell % 1000 * 3}h3v3h-3z" for cell in cells[shades == shade])
        plot.canvas.shape("path", d=squares, fill=colour(points.colour), fill_opacity=0.25 + 0.14 * shade)


def _band(plot: _Plot, band: Band) -> None:
    x, low, high = plot.place(band.x, band.low, band.high)
    if band.bars:
        for at, below, above in zip(x, low, high, strict=True):
            plot.canvas.line([at, at], [below, above], colour(band.colour), 1.1)
    else:
        plot.canvas.area(np.r_[x, x[::-1]], np.r_[low, high[::-1]], colour(band.colour), fill_opacity=0.22)


def _rule(plot: _Plot, rule: Rule) -> None:
    (x,), (y,) = plot.x.place([rule.at], plot.left, plot.right), plot.y.place([rule.at], plot.bottom, plot.top)
    if rule.kind == "horizontal":
        xs, ys = np.array([[plot.left, plot.right], [y, y]])
    elif rule.kind == "vertical":
        xs, ys = np.array([[x, x], [plot.bottom, plot.top + 10]])
    else:
        ends = np.array([max(plot.x.low, plot.y.low), min(plot.x.high, plot.y.high)])
        xs, ys = plot.place(ends, ends) if ends[0] < ends[1] else np.zeros((2, 0))
    if len(xs) and np.isfinite(xs).all():
        plot.canvas.line(xs, ys, MUTED, 0.9, stroke_dasharray=DASH)
        plot.canvas.text(xs[-1], ys[-1] - 3, rule.label, 8.5, anchor="end" if xs[-1] > HALF / 2 else "start")


def draw_bars(bars: Bars) -> Canvas:
    count = min(len(bars.names), MOST_BARS)
    pitch = float(np.clip((HEIGHT - 62) / max(count, 1), 13, 26))
    top, bottom = 24, 24 + pitch * count
    canvas = Canvas(HALF, bottom + 26)
    canvas.title(bars.title)
    names = [shorten(name, 9, 150) for name in bars.names[:count]]
    left, right = 8 + max((text_width(name, 9) for name in names), default=0), HALF - 12
    series = [part[:count] for part in (bars.values, bars.low, bars.high) if part is not None]
    axis = Axis.around(series if bars.dots else [*series, np.zeros(1)])
    for value, label in _fitting_ticks(axis, right - left).items():
        at = float(axis.place(value, left, right))
        canvas.line([at, at], [top, bottom], MUTED if value == 0 else FAINT, 0.7)
        canvas.text(at, bottom + 13, label, 9, anchor="middle")
    rest = f" (first {count} of {len(bars.names)})" if count < len(bars.names) else ""
    for line in wrap(bars.label + rest, 9.5, right)[:2]:
        canvas.height += 12
        canvas.text(right, canvas.height - 8, line, anchor="end")

    zero = float(axis.place(0, left, right))
    for row, (name, end, *whisker) in enumerate(zip(names, *axis.place(series, left, right), strict=True)):
        y = top + pitch * (row + 0.5)
        canvas.text(left - 6, y + 3, name, 9, INK, "end")
        if np.isfinite(end) and not bars.dots:
            canvas.line([zero, end], [y, y], colour(bars.colour), 0.64 * pitch)
        if whisker and np.isfinite(whisker).all():
            canvas.line(whisker, [y] * len(whisker), INK, 1)
        if np.isfinite(end) and bars.dots:
            canvas.shape("circle", cx=end, cy=y, r=3.4, fill=colour(bars.colour))
    return canvas
