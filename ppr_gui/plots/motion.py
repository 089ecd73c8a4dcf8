"""Moving smoothly from one chart, or set of bars, to the next."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer

from ppr.figures import Band, Bars, Chart, Layer, Line

FRAME_MS = 25


class Motion(QObject):
    """Calls `draw(part)` at each frame, with `part` easing from 0 to exactly 1."""

    def __init__(self, draw: Callable[[float], object], parent: QObject) -> None:
        super().__init__(parent)
        self._draw, self._began, self._seconds = draw, 0.0, 0.0
        self._timer = QTimer(self, interval=FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._advance)

    @property
    def running(self) -> bool:
        return self._timer.isActive()

    def start(self, seconds: float) -> None:
        self._began, self._seconds = time.monotonic(), seconds
        self._timer.start()
        self._advance()

    def _advance(self) -> None:
        part = min((time.monotonic() - self._began) / self._seconds, 1.0) if self._seconds else 1.0
        if part == 1:
            self._timer.stop()
        self._draw(part * part * (3 - 2 * part))


def blend_charts(old: Chart, new: Chart, part: float) -> Chart:
    """Layers that do not correspond are shown as they are in `new`."""
    if part == 1:
        return new
    kinds = {kind: iter([layer for layer in old.layers if type(layer) is kind]) for kind in set(map(type, new.layers))}
    return replace(new, layers=[_blend(next(kinds[type(layer)], layer), layer, part) for layer in new.layers])


def _blend(old: Layer, new: Layer, part: float) -> Layer:
    moved: dict[str, Any] = {}
    for name in ("x", "y", "low", "high"):
        start, end = getattr(old, name, None), getattr(new, name, None)
        if start is not None and end is not None:
            if len(start) != len(end):
                return new
            moved[name] = start + part * (end - start)
    return replace(new, **moved)


def blend_bars(old: Bars, new: Bars, part: float) -> Bars:
    if part == 1:
        return new
    start = _values_in_order(old, new)
    return replace(new, values=start + part * (new.values - start))


def opposed(old: Bars, new: Bars) -> bool:
    """Whether the bars have, on the whole, changed sides."""
    return bool(_values_in_order(old, new) @ new.values < 0)


def _values_in_order(old: Bars, new: Bars) -> np.ndarray:
    known = dict(zip(old.names, old.values.tolist(), strict=True))
    return np.array([known.get(name, 0.0) for name in new.names])


def mirrored(chart: Chart) -> Chart:
    """The chart with x negated, and its curves still running from left to right."""

    def turn(layer: Any) -> Layer:
        if not hasattr(layer, "x"):
            return layer
        order = slice(None, None, -1 if isinstance(layer, Line | Band) else 1)
        heights = {name: getattr(layer, name)[order] for name in ("y", "low", "high") if hasattr(layer, name)}
        return replace(layer, x=-layer.x[order], **heights)

    return replace(chart, layers=[turn(layer) for layer in chart.layers])


def flattened(chart: Chart) -> Chart:
    """The chart with its curves and bands lying at zero."""

    def flatten(layer: Layer) -> Layer:
        if isinstance(layer, Band):
            return replace(layer, low=0 * layer.low, high=0 * layer.high)
        return replace(layer, y=0 * layer.y) if isinstance(layer, Line) else layer

    return replace(chart, layers=[flatten(layer) for layer in chart.layers])
