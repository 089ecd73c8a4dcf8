"""Lines, scatters and bands."""

from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats
from ppr.figures import Band, Chart, Line, Points, Rug, Rule, style
from ppr.figures.axis import Axis, chart_axes
from ppr.report.drawing.canvas import FAINT, HALF, MUTED, Canvas, colour, shorten, text_width

HEIGHT = 236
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
    top = _legend(canvas, chart, canvas.title(chart.title))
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
    x_ticks = dict(list(enumerate(names))[::every]) or fitting_ticks(x, plot.right - plot.left, chart.whole_x)
    for value, label in x_ticks.items():
        at = float(x.place(value, plot.left, plot.right))
        below = plot.bottom + 13
        canvas.line([at, at], [plot.bottom, plot.bottom + 3], MUTED, 0.7)
        if slanted:
            canvas.text(at + 3, below, label, 9, anchor="end", transform=f"rotate(-38 {at:.1f} {below:.1f})")
        else:
            canvas.text(at, below, label, 9, anchor="middle")
    canvas.line([plot.left, plot.right], [plot.bottom, plot.bottom], MUTED, 0.7)
    middle = (plot.top + plot.bottom) / 2
    canvas.text((plot.left + plot.right) / 2, canvas.height - 8, shorten(chart.x_label, 9.5, 280), anchor="middle")
    canvas.text(9, middle, shorten(chart.y_label, 9.5, 200), anchor="middle", transform=f"rotate(-90 9 {middle:.1f})")

    for layer in style.in_drawing_order(chart.layers):
        match layer:
            case Line():
                _line(plot, layer)
            case Points():
                _points(plot, layer)
            case Band():
                _band(plot, layer)
            case Rule():
                _rule(plot, layer)
            case Rug():
                _rug(plot, layer)
    canvas.note(chart.note)
    return canvas


def fitting_ticks(axis: Axis, width: float, whole: bool = False) -> dict[float, str]:
    widest = max((text_width(label, 9) for label in axis.ticks().values()), default=0)
    return axis.ticks(int(np.clip(width / (widest + 14), 3, 8)), whole)


def _legend(canvas: Canvas, chart: Chart, drop: float) -> float:
    """Draw the keys in rows under the title, and say where the plot may begin."""
    x, y = 0.0, 29 + drop
    keys = style.legend_of(chart)
    for name, layer in keys.items():
        label = shorten(name, 9, 140)
        width = 30 + text_width(label, 9)
        if x + width > HALF:
            x, y = 0, y + 13
        if isinstance(layer, Points) and layer.marked:
            _ring(canvas, x + 9, y - 3)
        elif isinstance(layer, Line):
            dashes = DASH if layer.dashed else "none"
            canvas.line([x, x + 14], [y - 3, y - 3], colour(layer.colour), 1.8, stroke_dasharray=dashes)
        else:
            canvas.shape("circle", cx=x + 9, cy=y - 3, r=2.6, fill=colour(layer.colour))
        canvas.text(x + 18, y, label, 9)
        x += width
    return y + 9 if keys else 24 + drop


def _line(plot: _Plot, line: Line) -> None:
    x, y = plot.place(line.x, line.y)
    moved = np.abs(np.diff(np.round([3 * x, 3 * y]), prepend=np.inf)).sum(axis=0) > 0  # drop what print cannot show
    plot.canvas.line(x[moved], y[moved], colour(line.colour), 1.8, stroke_dasharray=DASH if line.dashed else "none")
    if line.markers or len(x) == 1:
        _dots(plot.canvas, x, y, 2.4, colour(line.colour))


def _dots(canvas: Canvas, xs: Floats, ys: Floats, radius: float, fill: str, opacity: float = 1) -> None:
    circles = "".join(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}"/>' for x, y in zip(xs, ys, strict=True))
    canvas.shape("g", circles, fill=fill, fill_opacity=opacity)


def _points(plot: _Plot, points: Points) -> None:
    canvas = plot.canvas
    fill = colour(points.colour)
    lone = style.lone_points(plot.x.place(points.x, 0, 1), plot.y.place(points.y, 0, 1))
    x, y = plot.place(points.x, points.y)
    if len(x) <= style.CROWD:
        dots = style.dots_of(points, (plot.right - plot.left) * (plot.bottom - plot.top))
        _dots(canvas, x, y, dots.size / 2, fill, dots.opacity)
    else:
        cells, counts = np.unique((x // 3).astype(int) * 1000 + (y // 3).astype(int), return_counts=True)
        shades = style.density_opacity(counts).round(1)  # a path for each shade keeps the file small
        for shade in np.unique(shades):
            squares = "".join(f"M{cell // 1000 * 3} {cell % 1000 * 3}h3v3h-3z" for cell in cells[shades == shade])
            canvas.shape("path", d=squares, fill=fill, fill_opacity=shade)
    if len(x) >= style.FEW:
        across, down = plot.place(points.x[lone], points.y[lone])
        _dots(canvas, across, down, style.LONE.size / 2.4, fill, style.LONE.opacity)
    if points.marked:
        for at, level in zip(x[: style.CROWD], y, strict=False):
            _ring(canvas, at, level)


def _ring(canvas: Canvas, x: float, y: float) -> None:
    canvas.shape("circle", cx=x, cy=y, r=style.RING / 2.4, fill="none", stroke=style.MARKED, stroke_width=1.2)


def _rug(plot: _Plot, rug: Rug) -> None:
    width = (plot.right - plot.left) / style.RUG_BINS
    shades = style.rug_opacity(rug, plot.x).round(1)
    for shade in np.unique(shades[shades > 0]):
        lefts = plot.left + width * np.flatnonzero(shades == shade)
        strips = "".join(f"M{left:.2f} {plot.bottom - 6:.1f}h{width:.2f}v6h-{width:.2f}z" for left in lefts)
        plot.canvas.shape("path", d=strips, fill=colour(None), fill_opacity=shade)


def _band(plot: _Plot, band: Band) -> None:
    x, low, high = plot.place(band.x, band.low, band.high)
    if band.bars:
        for at, below, above in zip(x, low, high, strict=True):
            plot.canvas.line([at, at], [below, above], colour(band.colour), 1.1)
    else:
        outline = np.r_[x, x[::-1]], np.r_[low, high[::-1]]
        plot.canvas.area(*outline, colour(band.colour), fill_opacity=style.BAND_OPACITY)


def _rule(plot: _Plot, rule: Rule) -> None:
    (x,) = plot.x.place([rule.at], plot.left, plot.right)
    (y,) = plot.y.place([rule.at], plot.bottom, plot.top)
    if rule.kind == "horizontal":
        xs, ys = np.array([[plot.left, plot.right], [y, y]])
    elif rule.kind == "vertical":
        xs, ys = np.array([[x, x], [plot.bottom, plot.top + 10]])
    else:
        ends = np.array([max(plot.x.low, plot.y.low), min(plot.x.high, plot.y.high)])
        ends = 10**ends if plot.x.log else ends
        xs, ys = plot.place(ends, ends) if ends[0] < ends[1] else np.zeros((2, 0))
    if len(xs) and np.isfinite(xs).all():
        plot.canvas.line(xs, ys, MUTED, 0.9, stroke_dasharray=DASH)
        plot.canvas.text(xs[-1], ys[-1] - 3, rule.label, 8.5, anchor="end" if xs[-1] > HALF / 2 else "start")
