"""Moving smoothly from one chart, or set of bars, to the next."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer

from ppr.arrays import Floats
from ppr.figures import Band, Bars, Layer, Line, Rule
from ppr_gui.plots.area import Span

FRAME_MS = 22  # 45 frames a second
REST_MS = 4  # between two chores, for painting and input
SLICE = 0.006  # seconds of preparing at a time; the last piece overruns it, and painting follows
Mover = Callable[[Floats], Floats]


class Motion(QObject):
    """Calls `draw(part)` at each frame, with `part` easing from 0 to exactly 1."""

    def __init__(self, draw: Callable[[float], object], parent: QObject) -> None:
        super().__init__(parent)
        self._draw = draw
        self._began = self._seconds = 0.0
        self._preparing: Iterator[object] | None = None
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._advance)

    @property
    def running(self) -> bool:
        return self._timer.isActive()

    def start(self, seconds: float, preparing: Iterable[object] = ()) -> None:
        """`preparing` is run through first, a little at a time, so that the window answers in between."""
        self._seconds = seconds
        self._preparing = iter(preparing)
        self._timer.start(0)
        self._advance()

    def stop(self) -> None:
        self._preparing = None
        self._timer.stop()

    def _advance(self) -> None:
        now = time.monotonic()
        if self._preparing:
            for _ in self._preparing:
                if time.monotonic() - now > SLICE:
                    return
            self._preparing = None
            self._began = time.monotonic()
            self._timer.start(FRAME_MS)
        part = min((time.monotonic() - self._began) / self._seconds, 1.0) if self._seconds else 1.0
        if part == 1:
            self._timer.stop()
        self._draw(part * part * (3 - 2 * part))


class Chores(QObject):
    """Runs through work one piece at each turn of the event loop."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._work: Iterator[object] = iter(())
        self._timer = QTimer(self, interval=REST_MS)
        self._timer.timeout.connect(self._do_one)

    def start(self, work: Iterable[object]) -> None:
        """In place of any that is unfinished."""
        self._work = iter(work)
        self._timer.start()

    def _do_one(self) -> None:
        for _ in self._work:
            return
        self._timer.stop()


def transformed(layer: Layer, across: Mover, up: Mover) -> Layer:
    """With other coordinates. What is not finite becomes a gap."""
    if isinstance(layer, Rule):
        move = up if layer.kind == "horizontal" else across
        return layer if layer.kind == "diagonal" else replace(layer, at=float(move(np.array(layer.at))))
    moved: dict[str, Any] = {}
    for name, values in _arrays(layer).items():
        values = (across if name == "x" else up)(values)
        moved[name] = np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values
    return replace(layer, **moved)


def _arrays(layer: Layer) -> dict[str, Floats]:
    return {name: getattr(layer, name) for name in ("x", "y", "low", "high") if hasattr(layer, name)}


def rescaled(layers: Sequence[Layer], old: Sequence[Span], new: Sequence[Span], mirrored: bool) -> list[Layer]:
    """Lying under the `new` ranges where they lay under the `old`. Mirrored curves still run from left to right."""

    def mover(before: Span, after: Span) -> Mover:
        return lambda values: after[0] + (values - before[0]) * ((after[1] - after[0]) / (before[1] - before[0]))

    across, up = mover(old[0][::-1] if mirrored else old[0], new[0]), mover(old[1], new[1])
    moved = [transformed(layer, across, up) for layer in layers]
    return [_backwards(layer) if mirrored and isinstance(layer, Line | Band) else layer for layer in moved]


def _backwards(layer: Any) -> Layer:
    return replace(layer, **{name: values[::-1] for name, values in _arrays(layer).items()})


def flattened(layers: Sequence[Layer]) -> list[Layer]:
    """With curves and bands lying at zero."""
    return [
        transformed(layer, np.asarray, np.zeros_like) if isinstance(layer, Line | Band) else layer for layer in layers
    ]


def matched(old: Sequence[Layer], new: Sequence[Layer]) -> list[Layer]:
    """For each of `new`, where it starts: the corresponding one of `old`, or itself if none corresponds."""
    kinds = {kind: iter([layer for layer in old if type(layer) is kind]) for kind in set(map(type, new))}
    starts = []
    for layer in new:
        places: dict[str, Any] = _arrays(next(kinds[type(layer)], layer))
        corresponds = all(len(values) == len(getattr(layer, name)) for name, values in places.items())
        starts.append(replace(layer, **places) if corresponds else layer)
    return starts


def blend(start: Sequence[Layer], end: Sequence[Layer], part: float) -> list[Layer]:
    if part == 1:
        return list(end)
    blended = []
    for old, new in zip(start, end, strict=True):
        moved: dict[str, Any] = {name: at + part * (getattr(new, name) - at) for name, at in _arrays(old).items()}
        blended.append(replace(new, **moved))
    return blended


def opposed(old: Bars, new: Bars) -> bool:
    """Whether the bars have, on the whole, changed sides."""
    return bool(values_in_order(old, new) @ new.values < 0)


def values_in_order(old: Bars, new: Bars) -> Floats:
    """The value that each of the `new` bars had."""
    known = dict(zip(old.names, old.values.tolist(), strict=True))
    return np.array([known.get(name, 0.0) for name in new.names])
