"""The smoother playground in a window of its own."""

from PySide6.QtWidgets import QWidget

from ppr_gui.dialogs import SideWindow
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, holder
from ppr_gui.state import Change, Session
from ppr_gui.views.playground.view import Playground


class PlaygroundWindow(SideWindow):
    def __init__(self, parent: QWidget, session: Session, jobs: Jobs) -> None:
        super().__init__(parent, "Smoother playground", 1100, 640)
        self.playground = Playground(session, jobs)
        self.setLayout(column(holder(column(self.playground), "page")))
        session.subscribe(Change.DATA, lambda _: session.is_open or self.close())
