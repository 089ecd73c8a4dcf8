"""The main window: the start page or the open project, under the menus."""

import logging
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from ppr_gui import startup
from ppr_gui.dialogs import APP_NAME, Message, show_error
from ppr_gui.documents import PROJECT_SUFFIX, Documents
from ppr_gui.handover import Handover
from ppr_gui.jobs import Jobs
from ppr_gui.menus import Menus
from ppr_gui.preferences import recall, remember
from ppr_gui.state import Change, Session
from ppr_gui.state.sources import Source
from ppr_gui.status import StatusBar
from ppr_gui.views.start import StartPage

if TYPE_CHECKING:
    from ppr_gui.views.workspace import Workspace

log = logging.getLogger(__name__)


def _dropped_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)


class MainWindow(QMainWindow):
    painted = Signal()  # once, after the first paint

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.session = Session()
        self.jobs = Jobs(self.session, self)
        self.documents = Documents(self.session, self.jobs, self)
        self.handover = Handover(self.session, self.jobs, self.documents, self)
        self.start = StartPage(self.documents, self.jobs, self.paste)
        self._workspace: Workspace | None = None
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start)
        self._has_painted = self._may_close = False
        self.setCentralWidget(self._pages)
        self.status = StatusBar(self.jobs)
        self.setStatusBar(self.status)
        self.menus = Menus(
            self,
            session=self.session,
            jobs=self.jobs,
            documents=self.documents,
            handover=self.handover,
            workspace=lambda: self.workspace,
            paste=self.paste,
        )
        self.session.subscribe(Change.SAVED, self._follow)
        self.jobs.failed.connect(self._report)
        self.setWindowTitle(APP_NAME)
        self.setMinimumSize(900, 560)
        if not self.restoreGeometry(recall("geometry", QByteArray())):
            room = self.screen().availableSize()
            self.resize(QSize(1440, 900).boundedTo(room * 0.9))
            if room.height() < 900:
                self.setWindowState(Qt.WindowState.WindowMaximized)

    @property
    def workspace(self) -> Workspace:
        if self._workspace is None:
            from ppr_gui.views.workspace import Workspace

            self._workspace = Workspace(self.session, self.jobs, self.documents)
            self._workspace.report_wanted.connect(self.handover.report)
            self._pages.addWidget(self._workspace)
        return self._workspace

    def get_ready(self, file: Path | None = None) -> None:
        """Open the file given on the command line, list the samples, load the plugins and compile the kernels."""
        if file:
            self.documents.open_at_launch(file)
        self.start.list_samples()
        self.jobs.start("preload", lambda _: startup.preload(self.session), self._warm_up, lasting=True)

    def _warm_up(self, _: None) -> None:
        if failures := self.session.registry.failures:
            text = "\n\n".join(f"{record.source.name}: {record.error}" for record in failures[:3])
            heading = "A plugin did not load" if len(failures) == 1 else f"{len(failures)} plugins did not load"
            answers = {"Show plugins": self.menus.show_plugins, "Continue": None}
            Message(self, heading, f"{text}\n\nEverything else works as usual.", answers).open()
        # Built in separate turns while the user is still choosing a table, so that opening one does not stall.
        builds = [lambda: self.workspace, lambda: self.workspace.view("Data"), lambda: self.workspace.view("Fit")]
        for turn, build in enumerate(builds):
            QTimer.singleShot(30 * turn, self, build)
        self.jobs.start(
            startup.WARM_UP,
            lambda task: startup.warm_up(self.session, self.jobs, task),
            title="Getting ready",
            lasting=True,
            stoppable=False,
        )

    def _follow(self, changes: Change) -> None:
        if Change.DATA in changes:
            self.status.say("")
        if not self.session.is_open:
            self._pages.setCurrentWidget(self.start)
            self.setWindowTitle(APP_NAME)
            return
        if Change.DATA in changes:
            self._pages.setCurrentWidget(self.workspace)
        self.setWindowTitle(f"{self.session.name.replace('[*]', '[*][*]')}[*] - {APP_NAME}")
        self.setWindowModified(self.session.unsaved)

    def _report(self, title: str, error: BaseException) -> None:
        show_error(self, f"{title} did not work" if title else "Something went wrong", error)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._has_painted:
            self._has_painted = True
            log.info("First paint")
            QTimer.singleShot(0, self, self.painted.emit)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()):
            event.acceptProposedAction()

    def _receive(self, source: Source) -> None:
        """Open what was dropped or pasted. On the Predict tab, a table is one to score."""
        if source.path and source.path.suffix.lower() == PROJECT_SUFFIX:
            self.documents.open(source.path)
        elif self.session.entry and self.workspace.current == "Predict":
            self.workspace.view("Predict").score(source)
        else:
            self.documents.open_table(source)

    def paste(self) -> None:
        clipboard = QGuiApplication.clipboard()
        data = clipboard.mimeData()
        if origin := (data and _dropped_file(data)) or (clipboard.text().strip() and clipboard.text()):
            self._receive(Source(origin))
        else:
            self.jobs.noticed.emit("The clipboard holds no table. Copy some cells in your spreadsheet first.")

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event.mimeData()):
            event.acceptProposedAction()
            self._receive(Source(path))

    def closeEvent(self, event: QCloseEvent) -> None:
        writing = [job.title for job in self.jobs.shown if job.lasting and job.key != startup.WARM_UP]
        if not self._may_close and (writing or self.session.unsaved):
            event.ignore()
            ask_about_work = partial(self.documents.confirm_discard, self._close_for_good)
            if writing:
                answers = {"Quit anyway": ask_about_work, "Wait": None}
                Message(self, "Not finished yet", f"{writing[0]} is still under way.", answers).open()
            else:
                ask_about_work()
            return
        self.jobs.drop_all()
        self.documents.recovery.clear()
        remember("geometry", self.saveGeometry())
        if self._workspace:
            self._workspace.remember_layout()
        self.menus.close_windows()
        event.accept()

    def _close_for_good(self) -> None:
        self._may_close = True
        self.close()
