"""What all views share: they redraw when the session changes, but only while they can be seen."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ppr_gui.jobs import Jobs
from ppr_gui.state import Change, Session


class View(QWidget):
    watches = ~Change(0)

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__()
        self.session, self.jobs = session, jobs
        self._missed, self._generation = self.watches, session.generation
        self.destroyed.connect(session.subscribe(self.watches, self._notice))

    def refresh(self, changes: Change) -> None:
        """Bring the view up to date. On first showing, everything it watches has changed."""
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._notice(Change(0))

    def _notice(self, changes: Change) -> None:
        if self._generation != self.session.generation:  # a view may be shown before the news of a table reaches it
            self._missed, self._generation = self.watches, self.session.generation
        elif Change.DATA not in changes:
            self._missed |= changes & self.watches
        if self._missed and self.isVisible() and self.session.is_open:
            missed, self._missed = self._missed, Change(0)
            self.refresh(missed)
