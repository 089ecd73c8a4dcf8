"""The start page: open a table, try a sample, or carry on with earlier work."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout, QPushButton, QWidget

from ppr.task import Task
from ppr_gui.dialogs import APP_NAME, Message
from ppr_gui.documents import Documents
from ppr_gui.jobs import Jobs
from ppr_gui.layout import clear, column, holder, row, scrolling
from ppr_gui.preferences import recent_files
from ppr_gui.recovery import Leftover, leftovers
from ppr_gui.startup import load
from ppr_gui.theme import ASSETS, GAP, MARGIN
from ppr_gui.widgets import as_typed, button, label, tip

if TYPE_CHECKING:
    from ppr.data import Sample

WIDTH, SIDE = 1000, 290


class Card(QPushButton):
    """A button that holds a layout."""

    def __init__(self, name: str, content: QLayout, action: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName(name)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setLayout(content)
        self.setSizePolicy(self.sizePolicy().Policy.Ignored, self.sizePolicy().Policy.Preferred)
        self.clicked.connect(lambda: action())
        self._content = content

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()


class StartPage(QFrame):
    def __init__(self, documents: Documents, jobs: Jobs, paste: Callable[[], None]) -> None:
        super().__init__()
        self.setProperty("role", "page")
        self._documents, self._jobs = documents, jobs
        self.samples: dict[str, QPushButton] = {}
        self._recent, self._leftovers, self._samples = column(gap=0), column(), column(gap=12)
        icon = label()
        icon.setPixmap(QIcon(str(ASSETS / "icon.svg")).pixmap(QSize(56, 56), self.devicePixelRatioF()))
        purpose = label("Find the directions in your table that predict, and see how well they do.", "muted")
        heading = row(icon, column(label(APP_NAME, "title"), purpose, gap=2), None, gap=MARGIN)
        self._open = button("Open a table or project…", documents.choose, "primary")
        pasting = button("Paste a table", paste)
        for each in (self._open, pasting):
            each.setFixedHeight(36)
        formats = label("Or drop a file here: CSV, text, Excel, ODS, Parquet, SPSS, Stata or SAS.", "muted", wrap=True)
        own = column(label("Your data", "heading"), column(self._open, pasting, formats), gap=12)
        side = holder(column(own, self._recent, None, gap=MARGIN + GAP))
        side.setFixedWidth(SIDE)
        body = row(side, column(label("Try a sample", "heading"), self._samples, None, gap=12), gap=48)
        content = holder(column(heading, self._leftovers, body, margin=MARGIN, gap=28))
        content.setMaximumWidth(WIDTH)
        content.setMinimumHeight(540)  # the samples arrive a moment later, and must not move the rest
        centred = row(None, content, None)
        centred.setStretch(1, 100)
        self.setLayout(column(scrolling(holder(column(None, centred, None)))))
        documents.recent_changed.connect(self._list_recent)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._list_recent()
        self._list_leftovers()
        self._open.setFocus()

    def list_samples(self) -> None:
        def find(_: Task) -> tuple[Sample, ...]:
            return tuple(load("ppr.data").samples())

        self._jobs.start("samples", find, self._show_samples, lasting=True)

    def _show_samples(self, samples: tuple[Sample, ...]) -> None:
        from ppr.data.surfaces import SURFACES

        grid, surfaces = QGridLayout(), row()
        grid.setSpacing(12)
        last = [sample for sample in samples if sample.key not in SURFACES][-1]  # it fills its line
        for sample in samples:
            action = partial(self._documents.open_sample, sample.key)
            if sample.key in SURFACES:
                made = button(sample.title.removesuffix(" surface"), action)
                surfaces.addWidget(made)
            else:
                text = column(label(sample.title, "strong"), label(sample.description, wrap=True), margin=14, gap=4)
                text.addWidget(label(sample.note or sample.credit.partition(", by way")[0], "muted", wrap=True))
                text.addStretch()
                made = Card(sample.title, text, action)
                line, place = divmod(grid.count(), 2)
                grid.addWidget(made, line, place, 1, 2 - place if sample is last else 1)
            made.setToolTip(tip(f"{sample.description}\nSource: {sample.credit}"))
            self.samples[sample.key] = made
        about = label("Noisy points on a known function of two predictors: see how close a fit gets.", "muted")
        self._samples.addLayout(grid)
        self._samples.addSpacing(4)
        self._samples.addLayout(column(label("Test surfaces", "strong"), about, gap=4))
        self._samples.addLayout(surfaces)

    def _list_recent(self) -> None:
        clear(self._recent)
        if paths := recent_files():
            self._recent.addWidget(label("Recent", "heading"))
            self._recent.addSpacing(GAP)
        for path in paths:
            name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, SIDE - MARGIN)
            action = partial(self._documents.open, path)
            self._recent.addWidget(button(as_typed(name), action, "link", str(path)))

    def _list_leftovers(self) -> None:
        clear(self._leftovers)
        for leftover in leftovers()[:3]:
            self._leftovers.addWidget(self._offer(leftover))

    def _offer(self, leftover: Leftover) -> QWidget:
        def discard() -> None:
            leftover.discard()
            self._list_leftovers()

        def ask() -> None:
            answers = {"Discard": discard, "Keep": None}
            Message(self, f"Discard your work on {leftover.name}?", "This cannot be undone.", answers).open()

        text = label(leftover.description, wrap=True)
        line = row(
            text, button("Discard", ask), button("Recover", partial(self._documents.recover, leftover)), margin=10
        )
        line.setStretch(0, 1)
        return holder(line, "notice")
