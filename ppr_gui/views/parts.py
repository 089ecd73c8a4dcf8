"""Controls that the analysis tabs share."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QButtonGroup, QPushButton, QSlider, QStackedWidget, QWidget

from ppr_gui.fitting import start_fit
from ppr_gui.jobs import Jobs
from ppr_gui.layout import row
from ppr_gui.state import Session
from ppr_gui.widgets import Choice, EmptyState, button, describe, restyle, tip


class Sections(QStackedWidget):
    """Pages, and a `bar` of buttons to switch them that the caller places among its other controls."""

    def __init__(self) -> None:
        super().__init__()
        self.bar = row(gap=2)
        self._buttons = QButtonGroup(self)
        self._buttons.idToggled.connect(lambda: self.setCurrentIndex(self._buttons.checkedId()))

    def add(self, page: QWidget, title: str, hint: str) -> None:
        switch = QPushButton(title, autoDefault=False)
        switch.setCheckable(True)
        switch.setChecked(not self.count())
        switch.setStyleSheet("QPushButton:!focus { border-color: transparent }")
        describe(switch, title, hint)
        self._buttons.addButton(switch, self.addWidget(page))
        self.bar.addWidget(switch)

    def open(self, page: QWidget) -> None:
        self._buttons.button(self.indexOf(page)).setChecked(True)

    def offer(self, page: QWidget, offered: bool) -> None:
        self._buttons.button(self.indexOf(page)).setVisible(offered)
        if not offered and page is self.currentWidget():
            self._buttons.button(0).setChecked(True)


class RunButton(QPushButton):
    """Starts a job, and does nothing while it runs. Disabling it would hand the keyboard's focus to Stop."""

    def __init__(self, action: Callable[[], object]) -> None:
        super().__init__(autoDefault=False)
        self._busy = False
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("Working…") + 44)
        self.clicked.connect(lambda: self._busy or action())

    def set_state(self, text: str, hint: str, busy: bool) -> None:
        self._busy = busy
        self.setText("Working…" if busy else text)
        self.setToolTip(tip(hint))
        restyle(self, "role", "" if busy else "primary")


class Adder(Choice):
    """A drop-down that always reads as its prompt, and announces what is picked from it."""

    picked = Signal(str)

    def __init__(self, prompt: str, hint: str) -> None:
        super().__init__()
        self._prompt = prompt
        describe(self, prompt, hint)
        self.chosen.connect(self._pick)
        self.set_items({})

    def set_items(self, titles: Mapping[str, str]) -> None:
        self.offer([(None, f"{self._prompt}…"), *titles.items()])
        self.setEnabled(bool(titles))

    def _pick(self, name: str | None) -> None:
        self.setCurrentIndex(0)
        if name is not None:
            self.picked.emit(name)


class Slider(QSlider):
    def __init__(self, name: str, hint: str, steps: int = 100) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(steps)
        describe(self, name, hint)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def place(self, value: int) -> None:
        """Move the handle without announcing it."""
        self.blockSignals(True)
        self.setValue(value)
        self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a page must not move the sliders that pass under the pointer


def no_model(session: Session, jobs: Jobs, title: str, text: str) -> EmptyState:
    """What a tab that needs a model shows until there is one."""
    return EmptyState(title, text, button("Fit a model", lambda: start_fit(session, jobs), "primary"))
