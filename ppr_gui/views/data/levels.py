"""The dialog in which a category's levels are put in order."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QListWidget, QWidget

from ppr_gui.dialogs import Dialog
from ppr_gui.layout import column, row
from ppr_gui.theme import MARGIN
from ppr_gui.widgets import button, label

MOST_LEVELS = 200  # more than anyone would sort by hand


class LevelsDialog(Dialog):
    ordered = Signal(object)  # the levels, lowest first

    def __init__(self, parent: QWidget, name: str, levels: Sequence[str]) -> None:
        super().__init__(parent, "Order of levels")
        self.list = QListWidget()
        self.list.setAccessibleName("Levels, lowest first")
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.up = button("Move up", lambda: self._move(-1), hint="Move the selected level up (Ctrl+Up).")
        self.down = button("Move down", lambda: self._move(1), hint="Move the selected level down (Ctrl+Down).")
        self.up.setShortcut(QKeySequence("Ctrl+Up"))
        self.down.setShortcut(QKeySequence("Ctrl+Down"))
        self.reverse = button("Reverse", self._reverse)
        self.ok = self.default_button("Use this order", self._accept)
        about = label(
            "Drag the levels into order, with the lowest on top. Plots follow this order, and the effect can then be "
            "held to increase or decrease along it.",
            "muted",
            wrap=True,
        )
        self.setLayout(
            column(
                label(name, "heading", wrap=True),
                about,
                row(self.list, column(self.up, self.down, self.reverse, None)),
                row(None, button("Cancel", self.reject), self.ok),
                margin=MARGIN + 4,
                gap=12,
            )
        )
        self.resize(440, 400)
        self.list.ensurePolished()  # or the lines are laid out without the style's padding
        self.list.addItems(levels)
        self.list.setCurrentRow(0)
        self.list.setFocus()

    @property
    def levels(self) -> list[str]:
        return [self.list.item(position).text() for position in range(self.list.count())]

    def _move(self, by: int) -> None:
        position = self.list.currentRow()
        if position >= 0 and 0 <= position + by < self.list.count():
            self.list.insertItem(position + by, self.list.takeItem(position))
            self.list.setCurrentRow(position + by)

    def _reverse(self) -> None:
        levels = self.levels
        self.list.clear()
        self.list.addItems(levels[::-1])
        self.list.setCurrentRow(0)

    def _accept(self) -> None:
        self.ordered.emit(self.levels)
        self.accept()
