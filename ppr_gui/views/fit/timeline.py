"""The controls that play, pause, step and scrub through a fit."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QToolButton, QWidget

from ppr_gui.layout import row
from ppr_gui.plots.style import style_of
from ppr_gui.views.parts import Slider
from ppr_gui.widgets import tip

REPLAY = 3.5  # seconds that the replay of a fit just made should take
QUICKEST = 0.12
SLOWEST = 0.4  # seconds for one of its steps
BRISK = 0.12  # seconds of motion for a step while the fit runs, since drawing takes time from it
STUDY = 0.8  # seconds for a step when the user presses Play

# Icons on a square from -5 to 5, as (left, right) of each bar and (base, point) of each triangle.
ICONS: dict[str, tuple[list[tuple[float, float]], list[tuple[float, float]]]] = {
    "first": ([(-7, -5.5)], [(1, -5), (7, 1)]),
    "back": ([(-5, -3.5)], [(4.5, -3)]),
    "play": ([], [(-3.5, 5.5)]),
    "pause": ([(-4, -1), (1, 4)], []),
    "forward": ([(3.5, 5)], [(-4.5, 3)]),
    "last": ([(5.5, 7)], [(-1, 5), (-7, -1)]),
}


class Transport(QToolButton):
    def __init__(self, shape: str, name: str, action: Callable[[], object]) -> None:
        super().__init__()
        self.setFixedSize(32, 28)
        self.clicked.connect(lambda: action())
        self.become(shape, name)

    def become(self, shape: str, name: str) -> None:
        self._shape = shape
        self.setAccessibleName(name)
        self.setToolTip(tip(name))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        style = style_of(self)
        bars, triangles = ICONS[self._shape]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(QRectF(self.rect()).center())
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(style.text if self.isEnabled() else style.edge)
            for left, right in bars:
                painter.drawRect(QRectF(left, -5, right - left, 10))
            for base, point in triangles:
                painter.drawPolygon([QPointF(base, -5), QPointF(point, 0), QPointF(base, 5)])


class Timeline(QWidget):
    """A position for each step so far and, once the fit has ended, a last one for the chosen model."""

    moved = Signal(float)  # with the seconds that the change may take

    def __init__(self) -> None:
        super().__init__()
        self._finished = True
        self._studying = False
        self._seconds = 0.0
        self._suspended = False
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        hint = "Drag, or use the arrow keys, to see the model as it was at each step of the fit."
        self.slider = Slider("Step of the fit", hint, 0)
        self.slider.setPageStep(1)
        self.slider.setMinimumWidth(90)
        self.slider.actionTriggered.connect(self.pause)
        self.slider.sliderPressed.connect(self.pause)
        self.slider.valueChanged.connect(lambda: self.moved.emit(self._seconds))
        self.first = Transport("first", "First step", lambda: self.go(0))
        self.back = Transport("back", "Previous step", lambda: self.go(self.position - 1))
        self.play_button = Transport("play", "Play", self.toggle)
        self.forward = Transport("forward", "Next step", lambda: self.go(self.position + 1))
        self.last = Transport("last", "Skip to the chosen model", self.skip)
        buttons = row(self.first, self.back, self.play_button, self.forward, self.last, gap=3)
        self.setLayout(row(buttons, self.slider, gap=12))

    @property
    def position(self) -> int:
        return self.slider.value()

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def set_steps(self, count: int, finished: bool) -> None:
        self._finished = finished
        self.slider.setMaximum(max(count - 1 + finished, 0))

    def follow(self) -> None:
        """Play a new fit from its start, at a pace the eye can follow however fast the fit runs."""
        self._studying = self._suspended = False
        self._timer.start(int(1000 * SLOWEST))
        self.play_button.become("pause", "Pause")

    def toggle(self) -> None:
        if self.playing:
            return self.pause()
        if self._finished and self.position == self.slider.maximum():
            self._move(0, 0.3)
        self.follow()
        self._studying = self._finished

    def pause(self) -> None:
        self._timer.stop()
        self.play_button.become("play", "Play")

    def suspend(self) -> None:
        """Stop while nobody is looking. `resume` then catches up."""
        self._suspended = self._suspended or self.playing
        self.pause()

    def resume(self) -> None:
        if self._suspended:
            self._suspended = False
            self.skip()

    def go(self, position: int, seconds: float = 0.25) -> None:
        self.pause()
        self._move(position, seconds)

    def skip(self) -> None:
        self.go(self.slider.maximum())
        if not self._finished:
            self.follow()

    def _move(self, position: int, seconds: float) -> None:
        self._seconds = seconds
        self.slider.setValue(position)
        self._seconds = 0.0

    def _tick(self) -> None:
        replay = min(max(REPLAY / (self.slider.maximum() + 1), QUICKEST), SLOWEST)
        pace = STUDY if self._studying else replay if self._finished else SLOWEST
        self._timer.setInterval(int(1000 * pace))
        self._move(self.position + 1, min(pace, 0.55 if self._finished else BRISK))
        if self._finished and self.position == self.slider.maximum():
            self.pause()
