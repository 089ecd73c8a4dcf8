"""What all the plots of a window share: the selected rows, the column that colours points, and what a drag does."""

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from ppr.arrays import Ints
from ppr_gui.plots.area import Tool
from ppr_gui.plots.colouring import Colouring
from ppr_gui.state import Change, Session

NO_ROWS: Ints = np.empty(0, int)
TOOLS: dict[Tool, str] = {"select": "Select", "pan": "Pan", "zoom": "Zoom"}


class Linking(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.selected: Ints = NO_ROWS if session.rows is None else session.rows
        self.colouring: Colouring | None = None
        self.tool: Tool = "select"
        self.destroyed.connect(session.subscribe(Change.ROWS | Change.COLUMNS, self._follow))

    @classmethod
    def of(cls, widget: QWidget) -> Linking | None:
        """That of the window which holds `widget`, if the window has a session."""
        while parent := widget.parentWidget():
            widget = parent
        if not isinstance(session := getattr(widget, "session", None), Session):
            return None
        return widget.findChild(cls, options=Qt.FindChildOption.FindDirectChildrenOnly) or cls(session, widget)

    @property
    def columns(self) -> list[str]:
        return self.session.frame.columns if self.session.is_open else []

    def colour_by(self, name: str | None) -> None:
        self.colouring = None if name is None else Colouring.by(self.session.frame[name])
        self.changed.emit()

    def use(self, tool: Tool) -> None:
        self.tool = tool
        self.changed.emit()

    def select(self, rows: Ints, finished: bool) -> None:
        """Plots follow a drag as it goes. The table, which is slower, waits for its end."""
        if not finished:
            self.selected = rows
            self.changed.emit()
        elif rows is not self.session.rows:
            self.session.select_rows(rows)

    def _follow(self, changes: Change) -> None:
        if Change.DATA in changes:
            self.colouring = None
        elif Change.COLUMNS in changes and self.colouring:
            name = self.colouring.name
            self.colouring = Colouring.by(self.session.frame[name]) if name in self.columns else None
        self.selected = NO_ROWS if self.session.rows is None else self.session.rows
        self.changed.emit()
