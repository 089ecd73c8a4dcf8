"""Decides what the Fit tab shows: a running fit, a PPR model, another learner's view, or how to begin."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from ppr.pipeline import Trained
from ppr_gui.dialogs import in_words
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, holder
from ppr_gui.plots import BlockList
from ppr_gui.state import Change, LiveFit, Session
from ppr_gui.theme import MARGIN
from ppr_gui.views.base import View
from ppr_gui.views.fit.player import GLIDE, FitPlayer
from ppr_gui.views.fit.recording import FitRows, Recording
from ppr_gui.views.fit.remarks import Remarks
from ppr_gui.views.latest import Latest, result_job
from ppr_gui.widgets import EmptyState

HEAD_START_MS = 600  # most fits end sooner, and so never share the processor with the animation
BEGIN = "Choose a target on the left and press Fit. The model's terms appear here as they are grown and pruned."


class FitView(View):
    watches = Change.DATA | Change.ENTRY | Change.LIVE | Change.ROWS | Change.PLUGINS

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self._live: LiveFit | None = None  # as last seen
        self._entries_before = 0  # how many models there were then
        self._trained: Trained | None = None
        self.empty = EmptyState()
        self.player = FitPlayer(jobs)
        self.summary = BlockList()
        self._summing = Latest(jobs, self._fail_summary, self)
        self._resizing = Latest(jobs, lambda error: self.player.notice.say(in_words(error), "error"), self)
        self._head_start = QTimer(self, singleShot=True, interval=HEAD_START_MS)
        self._head_start.timeout.connect(self._catch_up)
        scores = self.player.scores
        for view, choose in ((scores.sizes, self.choose_size), (scores.loadings, self.choose_loadings)):
            view.clicked.connect(choose)
            view.slid.connect(choose)
        self.player.pages.currentChanged.connect(self._fill_tables)
        self.remarks = Remarks()
        for source in (self.remarks, self.player):
            source.rows_selected.connect(session.select_rows)
        self._summary_page = holder(column(self.summary, self.remarks))
        self.pages = QStackedWidget()
        for page in (self.empty, self.player, self._summary_page):
            self.pages.addWidget(page)
        self.setLayout(column(self.pages, margin=MARGIN - 4))

    def refresh(self, changes: Change) -> None:
        live = self.session.live
        entry = self.session.entry
        self.player.set_selected(self.session.rows)
        if Change.DATA in changes:
            self._forget()
        if live is not None:
            self._follow(live)
        elif entry is None:
            self._forget()
            self._say("Nothing is fitted yet", BEGIN)
        elif entry.trained is not self._trained or Change.PLUGINS in changes:
            self._present(entry.trained)

    def choose_size(self, n_terms: float) -> None:
        registry = self.session.registry
        self._choose("n_terms", round(n_terms), lambda trained: trained.with_terms(round(n_terms), registry))

    def choose_loadings(self, n_loadings: float) -> None:
        count = round(n_loadings)
        registry = self.session.registry
        self._choose("n_loadings", count, lambda trained: trained.with_loadings(count, registry))

    def _choose(self, measure: str, wanted: int, resize: Callable[[Trained], Trained]) -> None:
        """A model that has been validated or tuned is kept as it is, and the new one joins the list."""
        trained = self._trained
        key = self.session.entry_key
        if trained is None or trained.path is None:
            return
        if wanted == getattr(trained.path.chosen, measure) and not self._resizing.busy:
            return self.player.show_result(GLIDE)

        def keep(resized: Trained) -> None:
            entry = self.session.entry
            if entry and key == self.session.entry_key and not self.session.live:
                resized = resized.with_decision(entry.trained.recipe.decision)
                measuring = any(self.jobs.running(result_job(self.session, f)) for f in ("validation", "tuning"))
                if entry.validation or entry.tuning or measuring:
                    self.session.add_entry(resized)
                else:
                    self.session.update_entry(key, trained=resized)

        self._resizing.ask(lambda _: resize(trained), keep)

    def _forget(self) -> None:
        self._live = self._trained = None
        self._summing.cancel()
        self._resizing.cancel()
        self.summary.set_blocks([])
        self.player.clear()

    def _say(self, title: str, text: str) -> None:
        self.empty.say(title, text)
        self.pages.setCurrentWidget(self.empty)

    def _follow(self, live: LiveFit) -> None:
        recording = self.player.recording
        if self._live is None or (recording and recording.rows.encoder is not live.encoder):
            self._forget()
            self._head_start.start()
            recording = None
        self._live = live
        self._entries_before = len(self.session.project.entries)
        if not (live.encoder and live.snapshots) or self._head_start.isActive():
            return self._say("Fitting…", "Press Stop at any time.")
        rows = recording.rows if recording else FitRows(self.session.frame, live.recipe.roles, live.encoder)
        self._play(Recording(rows, live.snapshots), replay=recording is None)

    def _catch_up(self) -> None:
        if self.session.live and self.isVisible():
            self._follow(self.session.live)

    def _present(self, trained: Trained) -> None:
        recording = self.player.recording
        path = trained.path
        earlier = self._trained
        same_fit = recording is not None and recording.rows.encoder is trained.encoder
        added = self.session.project.entries[self._entries_before :] if self._live else ()
        just_fitted = any(entry.trained is trained for entry in added)
        if not same_fit:
            self._forget()
        self._live = None
        self._trained = trained
        if path is None:
            return self._show_summary(trained)
        rows = FitRows(self.session.frame, trained.recipe.roles, trained.encoder, trained.unusual)
        if recording and same_fit and recording.rows.unusual == rows.unusual:
            rows = recording.rows  # which has its sample already
        self._play(Recording(rows, path.steps, trained), replay=just_fitted and not same_fit)
        resized = earlier is None or earlier.state is not trained.state
        if (not just_fitted and (resized or not same_fit)) or path.stopped or not path.steps:
            self.player.show_result(GLIDE if same_fit else 0.0)
        self._fill_tables()

    def _play(self, recording: Recording, replay: bool) -> None:
        self.pages.setCurrentWidget(self.player)
        self.player.set_recording(recording, self._positive(recording))
        if replay:
            self.player.replay()

    def _positive(self, recording: Recording) -> str | None:
        if recording.trained:
            return recording.trained.positive if recording.trained.classes else None
        review = self.session.review
        return (
            self.session.recipe.decision.positive_class(review.classes, review.shares)
            if review and review.classes
            else None
        )

    def _show_summary(self, trained: Trained) -> None:
        self.remarks.set_model(trained)
        self.pages.setCurrentWidget(self._summary_page)
        self._summarise(trained, self.summary)

    def _fail_summary(self, error: BaseException) -> None:
        for page in (self.summary, self.player.tables):
            page.set_message(in_words(error))

    def _fill_tables(self) -> None:
        if self._trained and self.player.pages.currentWidget() is self.player.tables:
            self._summarise(self._trained, self.player.tables)

    def _summarise(self, trained: Trained, page: BlockList) -> None:
        registry = self.session.registry
        page.set_blocks([])
        self._summing.cancel()
        self._summing.ask(lambda _: trained.blocks(registry), page.set_blocks)

    def hideEvent(self, event: QHideEvent) -> None:
        self.player.timeline.suspend()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._catch_up()
        self.player.timeline.resume()
