"""Decides what the Fit tab shows: a running fit, a PPR model, another learner's view, or how to begin."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QPushButton, QStackedWidget

from ppr.pipeline import Trained
from ppr_gui.dialogs import in_words
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, holder, row
from ppr_gui.plots import BlockList
from ppr_gui.state import Change, LiveFit, Session
from ppr_gui.theme import MARGIN
from ppr_gui.views.base import View
from ppr_gui.views.fit.reel import Reel, Stage
from ppr_gui.views.fit.theatre import Theatre
from ppr_gui.views.latest import Latest, result_job
from ppr_gui.widgets import EmptyState, button

HEAD_START_MS = 600  # most fits end sooner, and so never share the processor with the animation
BEGIN = "Choose a target on the left and press Fit. The model's terms appear here as they are grown and pruned."


class FitView(View):
    watches = Change.DATA | Change.ENTRY | Change.LIVE | Change.ROWS | Change.PLUGINS

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self._live: LiveFit | None = None  # as last seen
        self._entries_before = 0  # how many models there were then
        self._trained: Trained | None = None
        self.empty, self.theatre, self.summary = EmptyState(), Theatre(jobs), BlockList()
        self._summing = Latest(jobs, lambda error: self.summary.set_message(in_words(error)), self)
        self._resizing = Latest(jobs, lambda error: self.theatre.notice.say(in_words(error), "error"), self)
        self._head_start = QTimer(self, singleShot=True, interval=HEAD_START_MS)
        self._head_start.timeout.connect(self._catch_up)
        self.theatre.size_chosen.connect(self.choose_size)
        self.theatre.rows_selected.connect(session.select_rows)
        hint = "The error at each size, the coefficients and the directions, as tables."
        self.tables_button: QPushButton = button("Tables", self._show_summary, hint=hint)
        self.theatre.footer.addWidget(self.tables_button)
        self.back_button = button("Back to the plots", lambda: self.pages.setCurrentWidget(self.theatre))
        self._summary_page = holder(column(self.summary, row(None, self.back_button)))
        self.pages = QStackedWidget()
        for page in (self.empty, self.theatre, self._summary_page):
            self.pages.addWidget(page)
        self.setLayout(column(self.pages, margin=MARGIN - 4))

    def refresh(self, changes: Change) -> None:
        live, entry = self.session.live, self.session.entry
        self.theatre.set_selected(self.session.rows)
        if Change.DATA in changes:
            self._forget()
        if live is not None:
            self._follow(live)
        elif entry is None:
            self._forget()
            self._say("Nothing is fitted yet", BEGIN)
        elif entry.trained is not self._trained or Change.PLUGINS in changes:
            self._present(entry.trained)

    def choose_size(self, n_terms: int) -> None:
        """A model that has been validated or tuned is kept as it is, and the new size joins the list."""
        trained, key, registry = self._trained, self.session.entry_key, self.session.registry
        if trained is None or trained.path is None:
            return
        if n_terms == trained.path.chosen.n_terms and not self._resizing.busy:
            return self.theatre.show_result(0.3)

        def keep(resized: Trained) -> None:
            entry = self.session.entry
            if entry and key == self.session.entry_key and not self.session.live:
                resized = resized.with_decision(entry.trained.recipe.decision)
                measuring = any(self.jobs.running(result_job(self.session, f)) for f in ("validation", "tuning"))
                if entry.validation or entry.tuning or measuring:
                    self.session.add_entry(resized)
                else:
                    self.session.update_entry(key, trained=resized)

        self._resizing.ask(lambda _: trained.with_terms(n_terms, registry), keep)

    def _forget(self) -> None:
        self._live = self._trained = None
        self._summing.cancel()
        self._resizing.cancel()
        self.summary.set_blocks([])
        self.theatre.clear()

    def _say(self, title: str, text: str) -> None:
        self.empty.say(title, text)
        self.pages.setCurrentWidget(self.empty)

    def _follow(self, live: LiveFit) -> None:
        reel = self.theatre.reel
        if self._live is None or (reel and reel.stage.encoder is not live.encoder):
            self._forget()
            self._head_start.start()
            reel = None
        self._live, self._entries_before = live, len(self.session.project.entries)
        if not (live.encoder and live.snapshots) or self._head_start.isActive():
            return self._say("Fitting…", "Press Stop at any time.")
        stage = reel.stage if reel else Stage(self.session.frame, live.recipe.roles, live.encoder)
        self._stage(Reel(stage, live.snapshots), replay=reel is None)

    def _catch_up(self) -> None:
        if self.session.live and self.isVisible():
            self._follow(self.session.live)

    def _present(self, trained: Trained) -> None:
        reel, path, earlier = self.theatre.reel, trained.path, self._trained
        same_fit = reel is not None and reel.stage.encoder is trained.encoder
        added = self.session.project.entries[self._entries_before :] if self._live else ()
        just_fitted = any(entry.trained is trained for entry in added)
        if not same_fit:
            self._forget()
        self._live, self._trained = None, trained
        if path is None:
            return self._show_summary()
        stage = reel.stage if reel and same_fit else Stage(self.session.frame, trained.recipe.roles, trained.encoder)
        self._stage(Reel(stage, path.steps, trained), replay=just_fitted and not same_fit)
        resized = earlier is None or earlier.state is not trained.state
        if (not just_fitted and (resized or not same_fit)) or path.stopped or not path.steps:
            self.theatre.show_result(0.3 if same_fit else 0.0)

    def _stage(self, reel: Reel, replay: bool) -> None:
        self.pages.setCurrentWidget(self.theatre)
        self.tables_button.setEnabled(reel.trained is not None)
        self.theatre.set_reel(reel, self._positive(reel))
        if replay:
            self.theatre.replay()

    def _positive(self, reel: Reel) -> str | None:
        if reel.trained:
            return reel.trained.positive if reel.trained.classes else None
        review = self.session.review
        return (
            self.session.recipe.decision.positive_class(review.classes, review.shares)
            if review and review.classes
            else None
        )

    def _show_summary(self) -> None:
        if trained := self._trained:
            registry = self.session.registry
            self.back_button.setVisible(trained.path is not None)
            self.summary.set_blocks([])
            self.pages.setCurrentWidget(self._summary_page)
            self._summing.cancel()
            self._summing.ask(lambda _: trained.blocks(registry), self.summary.set_blocks)

    def hideEvent(self, event: QHideEvent) -> None:
        self.theatre.timeline.suspend()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._catch_up()
        self.theatre.timeline.resume()
