"""An open project: settings and models on the left, tabs on the right."""

from itertools import pairwise
from typing import Any

from PySide6.QtCore import QByteArray, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from ppr_gui.documents import Documents
from ppr_gui.fitting import start_fit
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, holder, row, rule, scrolling
from ppr_gui.preferences import recall, remember
from ppr_gui.startup import TABS, view_class
from ppr_gui.state import Change, Session
from ppr_gui.state.review import review_roles
from ppr_gui.theme import MARGIN
from ppr_gui.views.models import ModelsList
from ppr_gui.views.settings import SettingsPanel
from ppr_gui.widgets import button, label, tip


class Workspace(QSplitter):
    report_wanted = Signal()

    def __init__(self, session: Session, jobs: Jobs, documents: Documents) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._session, self._jobs, self._documents = session, jobs, documents
        self._views: dict[str, Any] = {}
        self.settings = SettingsPanel(session, jobs)
        self.settings.columns_wanted.connect(lambda: self.show_tab("Data").columns.setFocus())
        self.models = ModelsList(session, jobs)
        self.fit_button = button("Fit", self.fit, "primary", "Fit a model with these settings (Ctrl+R).")
        self.stop_button = button("Stop", jobs.stop, hint="Stop, and keep the best model so far (Esc).")
        buttons = row(self.fit_button, self.stop_button)
        buttons.setStretch(0, 2)
        buttons.setStretch(1, 1)
        for each in (self.fit_button, self.stop_button):
            each.setFixedHeight(32)
        actions = column(self.settings.alert, buttons)
        actions.setContentsMargins(MARGIN, 8, MARGIN, 12)
        self._scroll = scrolling(self.settings)
        self.settings.advanced.toggle.clicked.connect(lambda: QTimer.singleShot(0, self, self._reveal_advanced))
        side = column(self._scroll, actions, rule(), self.models, gap=0)
        side.setStretch(0, 1)
        sidebar = self._sidebar = holder(side)
        sidebar.setMinimumWidth(self.fontMetrics().averageCharWidth() * 26 + 152)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Views")
        hint = "The selected model, its validation and the comparison, as one web page or PDF (Ctrl+Shift+R)."
        self.report_button = button("Save report…", self.report_wanted.emit, "link", hint)
        self.other_settings = label("Fitted with other settings", "muted")
        self.other_settings.setToolTip(
            tip("The selected model has other settings than those on the left. Press Fit to use these.")
        )
        corner = row(self.other_settings, self.report_button, gap=12)
        corner.setContentsMargins(0, 0, MARGIN - 4, 1)
        self.tabs.setCornerWidget(holder(corner))
        self._pages = {tab: column() for tab in TABS}
        for tab, page in self._pages.items():
            self.tabs.addTab(holder(page, "page"), tab)
        self.addWidget(sidebar)
        self.addWidget(self.tabs)
        self.setStretchFactor(1, 1)
        if not self.restoreState(recall("sidebar", QByteArray())):
            self.setSizes([sidebar.minimumWidth(), 1000])
        self.tabs.currentChanged.connect(lambda: self.view(self.current))
        jobs.changed.connect(self._show_activity)
        session.subscribe(Change.ROLES, self._follow)
        session.subscribe(Change.ENTRY, lambda _: self._show_activity())
        session.subscribe(Change.ENTRY | Change.RECIPE | Change.REVIEW | Change.LIVE, lambda _: self._mark_settings())
        self.tabs.currentChanged.connect(self._mark_settings)
        self._mark_settings()
        self._follow(Change.DATA)
        self._show_activity()

    @property
    def current(self) -> str:
        return list(TABS)[self.tabs.currentIndex()]

    def view(self, tab: str) -> Any:
        """The tab's view, built when first asked for."""
        if tab not in self._views:
            view = self._views[tab] = view_class(tab)(self._session, self._jobs)
            if tab == "Data":
                view.reimport_wanted.connect(self._documents.reimport)
            self._pages[tab].addWidget(view)
            view.show()
        return self._views[tab]

    def show_tab(self, tab: str) -> Any:
        self.tabs.setCurrentIndex(list(TABS).index(tab))
        return self.view(tab)

    def fit(self) -> None:
        if self.settings.show_mistake():
            return
        start_fit(self._session, self._jobs)
        self.show_tab("Fit")

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Qt tabs through widgets in the order they were made, but generated fields are made last."""
        fields = [w for w in self._sidebar.findChildren(QWidget) if w.focusPolicy() & Qt.FocusPolicy.TabFocus]
        fields = [w for w in fields if w.isVisible() and not w.focusProxy()]
        places = {w: w.mapTo(self, w.rect().center()) for w in fields}
        fields.sort(key=lambda w: (not self.settings.isAncestorOf(w), places[w].y(), places[w].x()))
        for first, second in pairwise([*fields, self.tabs.tabBar()]):
            self.setTabOrder(first, second)
        return super().focusNextPrevChild(forward)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.models.suit_height(self.height())

    def _reveal_advanced(self) -> None:
        self._scroll.verticalScrollBar().setValue(self.settings.advanced.y() - 4 * MARGIN)

    def remember_layout(self) -> None:
        remember("sidebar", self.saveState())

    def _follow(self, changes: Change) -> None:
        session = self._session
        if not session.is_open:
            return
        frame, roles, earlier = session.frame, session.roles, session.review
        self._jobs.start("review", lambda task: review_roles(frame, roles, earlier, task), session.set_review)
        if Change.DATA in changes:
            self.show_tab("Fit" if session.entry else "Data")

    def _mark_settings(self) -> None:
        """Say so when a tab shows a model that the settings beside it would not give."""
        session, entry = self._session, self._session.entry
        shows_model = self.current not in ("Data", "Compare") and session.live is None
        self.other_settings.setVisible(
            shows_model and entry is not None and not session.has_settings_of(entry.trained.recipe)
        )

    def _show_activity(self) -> None:
        self.stop_button.setEnabled(self._jobs.stoppable)
        self.report_button.setEnabled(self._session.entry is not None)
