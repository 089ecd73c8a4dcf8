"""Controls that the analysis tabs share."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QSlider, QStackedWidget, QTabBar, QWidget

from ppr_gui.widgets import tip


class Sections(QStackedWidget):
    """Pages, and a `bar` to switch them that the caller places among its other controls."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.bar = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.bar.setAccessibleName(name)
        self.bar.setStyleSheet("QTabBar::tab { padding: 6px 10px }")
        self.bar.currentChanged.connect(self.setCurrentIndex)

    def add(self, page: QWidget, title: str, hint: str) -> None:
        self.addWidget(page)
        self.bar.setTabToolTip(self.bar.addTab(title), tip(hint))

    def open(self, page: QWidget) -> None:
        self.bar.setCurrentIndex(self.indexOf(page))

    def offer(self, page: QWidget, offered: bool) -> None:
        self.bar.setTabVisible(self.indexOf(page), offered)
        self.bar.updateGeometry()


class Slider(QSlider):
    def __init__(self, name: str, hint: str, steps: int = 100) -> None:
        super().__init__(Qt.Orientation.Horizontal, maximum=steps)
        self.setAccessibleName(name)
        self.setToolTip(tip(hint))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def place(self, value: int) -> None:
        """Move the handle without announcing it."""
        self.blockSignals(True)
        self.setValue(value)
        self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a page must not move the sliders that pass under the pointer


def describe(widget: QWidget, name: str, hint: str) -> None:
    """Name a control for screen readers, and explain it for everyone."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(hint)
    widget.setToolTip(tip(hint))
