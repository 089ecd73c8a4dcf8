"""The small parts that every page is built from. Text given to them is never read as markup."""

import html
from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLabel,
    QPushButton,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QWidget,
)

from ppr_gui.layout import column, row
from ppr_gui.theme import ASSETS, GAP, MARGIN

FIELD_GAP, FIELD_HEIGHT = 4, 28


def tip(text: str) -> str:
    """A tooltip that wraps, and shows `text` as typed."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def as_typed(text: str) -> str:
    """For a button, menu item or field name, where a lone ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def describe(widget: QWidget, name: str, hint: str) -> None:
    """Name a control for screen readers, and explain it for everyone."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(hint)
    widget.setToolTip(tip(hint))


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Roles: title, heading, strong, muted, and the filled note, warning and error."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setProperty("role", role)
    return made


def button(text: str, action: Callable[[], object], role: str = "", hint: str = "") -> QPushButton:
    """Roles: primary, link."""
    made = QPushButton(text)
    made.setProperty("role", role)
    made.setToolTip(tip(hint))
    made.setAutoDefault(False)
    made.clicked.connect(lambda: action())
    return made


def tick_box(checked: bool) -> QCheckBox:
    """A check box for a `Form`, whose label names it."""
    made = QCheckBox()
    made.setChecked(checked)
    made.setMinimumHeight(FIELD_HEIGHT)
    return made


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet looks at."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


class Form(QFormLayout):
    """Labelled fields. The labels of all forms share one width, so stacked forms line up."""

    def __init__(self) -> None:
        super().__init__()
        self.setContentsMargins(0, 0, 0, 0)
        self.setHorizontalSpacing(GAP)
        self.setVerticalSpacing(FIELD_GAP)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, name: str, field: QWidget, hint: str = "") -> None:
        caption = label(name, wrap=True)
        caption.setFixedWidth(caption.fontMetrics().horizontalAdvance("Average N fits") + GAP)
        caption.setMinimumHeight(FIELD_HEIGHT)
        caption.setBuddy(field)
        caption.setToolTip(tip(hint))
        describe(field, name.replace("&", ""), hint)
        self.addRow(caption, field)


class Choice(QComboBox):
    """A drop-down of (value, text) pairs. `chosen` fires for the user's choices only."""

    chosen = Signal(object)

    def __init__(self, items: Iterable[tuple[Any, str]] = (), name: str = "") -> None:
        super().__init__()
        self._pairs: list[tuple[Any, str]] = []
        self._values: list[Any] = []
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(16)
        self.activated.connect(self._announce)
        self.offer(items)

    def offer(self, items: Iterable[tuple[Any, str]]) -> None:
        pairs = list(items)
        if pairs == self._pairs:  # an open list stays open
            return
        self._pairs, self._values = pairs, [value for value, _ in pairs]
        self.clear()
        self.addItems([text for _, text in pairs])

    def explain(self, value: Any, hint: str) -> None:
        """Give one item of the open list a tooltip."""
        self.setItemData(self._values.index(value), tip(hint), Qt.ItemDataRole.ToolTipRole)

    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def set_value(self, value: Any) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def choose(self, value: Any) -> None:
        """Pick a value as the user would."""
        self.set_value(value)
        self._announce()

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 2 * MARGIN, 480))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        """As Qt paints it, but a long text ends in an ellipsis rather than in half a letter."""
        painter, option = QStylePainter(self), QStyleOptionComboBox()
        self.initStyleOption(option)
        option.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideRight, self.width() - 34
        )
        painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change the settings that pass under the pointer

    def _announce(self) -> None:
        self.chosen.emit(self.value())


class Banner(QLabel):
    """A message in a coloured strip, which takes no room while there is nothing to say."""

    def __init__(self) -> None:
        super().__init__(wordWrap=True)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setProperty("role", "note")  # the padding is worked out only once
        self.hide()

    def say(self, text: str, role: str = "note") -> None:
        restyle(self, "role", role)
        self.setText(text)
        self.setVisible(bool(text))


class Disclosure(QWidget):
    """A heading that opens and closes its content."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self.toggle = QToolButton()
        self.toggle.setText(title)
        self.toggle.setCheckable(True)
        self.toggle.setProperty("role", "link")
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.toggled.connect(self._open)
        self.setLayout(column(self.toggle, content, gap=4))
        self._open(False)

    def _open(self, is_open: bool) -> None:
        self.toggle.setIcon(QIcon(str(ASSETS / ("down.svg" if is_open else "right.svg"))))
        self._content.setVisible(is_open)


class EmptyState(QWidget):
    """What a page says while it has nothing to show, with the buttons that change that."""

    def __init__(self, title: str = "", text: str = "", *buttons: QPushButton) -> None:
        super().__init__()
        self._title, self._text = label(title, "heading"), label(text, "muted", wrap=True)
        self._text.setFixedWidth(440)
        for each in (self._title, self._text):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = column(None, self._title, row(None, self._text, None), row(None, *buttons, None, margin=GAP), None)
        self.setLayout(layout)

    def say(self, title: str, text: str = "") -> None:
        self._title.setText(title)
        self._text.setText(text)
