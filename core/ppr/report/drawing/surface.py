"""A fitted surface as a mesh, seen from above one corner."""

import numpy as np
from numpy.typing import ArrayLike

from ppr.arrays import Floats
from ppr.figures import Surface
from ppr.figures.axis import Axis
from ppr.figures.style import ramp
from ppr.report.drawing.canvas import FAINT, HALF, MUTED, Canvas, shorten

LINES = 26  # of the mesh, in each direction


def draw_surface(surface: Surface) -> Canvas:
    canvas = Canvas(HALF, 280)
    canvas.title(surface.title)
    axes = [Axis.around([values], margin=0) for values in (surface.x, surface.y, surface.z)]
    _box(canvas, axes)
    for x, y, turn, label in (
        (262, 254, -21.5, surface.x_label),
        (88, 254, 21.5, surface.y_label),
        (9, 135, -90, surface.z_label),
    ):
        canvas.text(x, y, shorten(label, 9.5, 130), anchor="middle", transform=f"rotate({turn} {x} {y})")

    rows, columns = (np.unique(np.linspace(0, count - 1, LINES).round().astype(int)) for count in surface.z.shape)
    grid = (surface.x[rows, None], surface.y[None, columns], surface.z[np.ix_(rows, columns)])
    u, v, height = (axis.place(values, 0, 1) for axis, values in zip(axes, grid, strict=True))
    xs, ys = _project(u, v, height)
    for i in reversed(range(len(rows) - 1)):  # far cells first, so that near ones hide them
        for j in reversed(range(len(columns) - 1)):
            corners = [i, i + 1, i + 1, i], [j, j, j + 1, j + 1]
            if np.isfinite(level := height[corners].mean()):
                canvas.area(xs[corners], ys[corners], _shade(level), stroke=_shade(level, 0.72), stroke_width=0.35)
    return canvas


def _project(u: ArrayLike, v: ArrayLike, height: ArrayLike) -> tuple[Floats, Floats]:
    """From the unit cube to the page: u runs to the right, v to the left."""
    u, v, height = np.broadcast_arrays(u, v, height)
    return 182 + 122 * (u - v), 240 - 48 * (u + v) - 116 * height


def _box(canvas: Canvas, axes: list[Axis]) -> None:
    canvas.line(*_project([0, 0, 0, 1], [1, 1, 0, 0], [1, 0, 0, 0]), MUTED, 0.7)
    for which, axis in enumerate(axes):
        for value, label in axis.ticks(5).items():
            t = float(axis.place(value, 0, 1))
            path, (dx, dy), anchor = (
                (([t, t, t], [0, 1, 1], [0, 0, 1]), (2, 11), "start"),
                (([0, 1, 1], [t, t, t], [0, 0, 1]), (-3, 11), "end"),
                (([0, 1, 1], [1, 1, 0], [t, t, t]), (-4, 1), "end"),
            )[which]
            xs, ys = _project(*path)
            canvas.line(xs, ys, FAINT, 0.7)
            canvas.text(xs[0] + dx, ys[0] + dy, label, 8.5, anchor=anchor)


def _shade(level: float | np.floating, light: float = 1) -> str:
    return "#" + "".join(f"{int(light * channel):02x}" for channel in ramp(level).tolist())
