"""Named horizontal bars or dots."""

from collections.abc import Sequence

import numpy as np

from ppr.figures import Bars, style
from ppr.figures.axis import bars_axis
from ppr.report.drawing.canvas import FAINT, FULL, HALF, INK, MUTED, Canvas, colour, shorten, text_width, wrap
from ppr.report.drawing.charts import HEIGHT, fitting_ticks

MOST_BARS = 70  # what a page holds
LEAST_BARS = 90  # the width that the bars themselves need


def _widest(texts: Sequence[str]) -> float:
    """With a gap."""
    return max((text_width(text, 9) + 9 for text in texts), default=0)


def draw_bars(bars: Bars) -> Canvas:
    count = min(len(bars.names), MOST_BARS)
    pitch = float(np.clip((HEIGHT - 62) / max(count, 1), 11.5, 26))
    columns = [
        [shorten(text, 9, 70) for text in texts[:count]] for texts in (style.beside_texts(bars), style.bar_texts(bars))
    ]
    needed = sum(map(_widest, columns)) + _widest(bars.names[:count]) + LEAST_BARS
    canvas = Canvas(HALF if needed <= HALF else FULL, 0)  # so that every name is whole
    top = canvas.title(bars.title) + (24 if bars.beside is None else 34)
    bottom = top + pitch * count
    canvas.height = bottom + 26
    names = [shorten(name, 9, 0.6 * FULL) for name in bars.names[:count]]
    left, right = _widest(names), canvas.width - 2
    if bars.beside is not None:
        canvas.text(right, top - 4, shorten(bars.beside_label, 9, HALF), 9, anchor="end")
    for texts in columns:
        for row, text in enumerate(texts):
            canvas.text(right, top + pitch * (row + 0.5) + 3, text, 9, anchor="end")
        right -= _widest(texts)
    axis = bars_axis(bars)
    for value, label in fitting_ticks(axis, right - left).items():
        at = float(axis.place(value, left, right))
        canvas.line([at, at], [top, bottom], MUTED if value == bars.base else FAINT, 0.7)
        canvas.text(at, bottom + 13, label, 9, anchor="middle")
    rest = f" (first {count} of {len(bars.names)})" if count < len(bars.names) else ""
    for line in wrap(bars.label + rest, 9.5, canvas.width)[:2]:
        canvas.height += 12
        canvas.text(canvas.width - 2, canvas.height - 8, line, anchor="end")

    base = float(axis.place(bars.base, left, right))
    series = [part[:count] for part in (bars.values, bars.low, bars.high) if part is not None]
    for row, (name, end, *whisker) in enumerate(zip(names, *axis.place(series, left, right), strict=True)):
        y = top + pitch * (row + 0.5)
        canvas.text(left - 6, y + 3, name, 9, INK, "end")
        if bars.dots:
            canvas.line([left, right], [y, y], FAINT, 0.5)
        if np.isfinite(end) and not bars.dots:
            canvas.line([base, end], [y, y], colour(style.bar_colour(bars, row)), 0.64 * pitch)
        if whisker and np.isfinite(whisker).all():
            canvas.line(whisker, [y] * len(whisker), INK, 1)
        if np.isfinite(end) and bars.dots:
            canvas.shape("circle", cx=end, cy=y, r=3.4, fill=colour(style.bar_colour(bars, row)))
    canvas.note(bars.note)
    return canvas
