"""Builds the selected model's explainer, and hands it to whichever page is open."""

from ppr.explain.cautions import fit_cautions, unusual_rows
from ppr.explain.shapes import used_shapes
from ppr.pipeline import Trained
from ppr.workflows.explain import Explainer
from ppr_gui.dialogs import in_words
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, holder, row
from ppr_gui.state import Change, Session
from ppr_gui.theme import MARGIN
from ppr_gui.views.base import View
from ppr_gui.views.explain.pages import (
    BlocksPage,
    EffectsPage,
    Page,
    RowPage,
    SummaryPage,
    SurfacePage,
    residual_blocks,
    term_blocks,
    transform_blocks,
)
from ppr_gui.views.explain.profiler import Profiler
from ppr_gui.views.latest import Latest
from ppr_gui.views.parts import Sections, no_model
from ppr_gui.widgets import Banner, Choice, button, describe, label

TERMS = "The model is a sum of terms. Each applies a curve to its own weighted sum of the predictors."
TRANSFORMS = (
    "How predictors are reshaped before they enter the terms: a scale draws a long tail in, and a shape is any curve."
)
RESIDUALS = "Errors on the training rows. The local line should stay near zero. Drag over points to select rows."


class ExplainView(View):
    watches = Change.DATA | Change.ENTRY | Change.ROWS | Change.PLUGINS

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self._trained: Trained | None = None
        self._explainer: Explainer | None = None
        self.problem, self.caution = Banner(), Banner()
        self._correlated = ""
        self._building = Latest(jobs, lambda error: self.problem.say(in_words(error), "error"), self)
        self.effects, self.surface = EffectsPage(session, jobs), SurfacePage(session, jobs)
        self.profiler, self.one_row = Profiler(session, jobs), RowPage(session, jobs)
        self.terms = BlocksPage(session, jobs, TERMS, term_blocks)
        self.transforms = BlocksPage(session, jobs, TRANSFORMS, transform_blocks)
        self.residuals = BlocksPage(session, jobs, RESIDUALS, residual_blocks)
        self.summary = SummaryPage(session, jobs)
        hint = "Select the unusual rows, here and on the Data tab, where they can be excluded."
        self.select_button = button("Select these rows", self._select_unusual, hint=hint)
        self.sections = Sections()
        pages: list[tuple[Page, str, str]] = [
            (self.summary, "Summary", "The model in a few sentences."),
            (self.effects, "Predictors", "Which predictors matter, and how the prediction depends on each."),
            (self.terms, "Terms", "Each term's curve and loadings, and the equation."),
            (self.transforms, "Transforms", "The scale or shape that the fit gave to a predictor."),
            (self.surface, "Surface", "The fitted surface over two predictors."),
            (self.profiler, "What if", "Move each predictor and watch the prediction."),
            (self.one_row, "One row", "One row's prediction, split by predictor."),
            (self.residuals, "Residuals", "Residual and Q-Q plots."),
        ]
        self._pages = [page for page, _, _ in pages]
        for page in pages:
            self.sections.add(*page)
        self.sections.currentChanged.connect(self._hand_over)
        self.output = Choice()
        self.output.setMinimumContentsLength(12)
        describe(self.output, "Explained output", "The response, or the class's probability, that these pages explain.")
        self.output.chosen.connect(self._build)
        self._chooser = holder(row(label("Explain"), self.output))
        cautions = row(self.caution, self.select_button)
        cautions.setStretch(0, 1)
        self._page = holder(column(row(self.sections.bar, None, self._chooser), self.problem, cautions, self.sections))
        text = "Once a model is fitted, this tab shows which predictors matter, how they act, and where the model errs."
        self._empty = no_model(session, jobs, "No model to explain yet", text)
        self.setLayout(column(self._empty, self._page, margin=MARGIN - 4))

    def refresh(self, changes: Change) -> None:
        trained = self.session.entry.trained if self.session.entry else None
        self._empty.setVisible(trained is None)
        self._page.setVisible(trained is not None)
        if trained is not self._trained or changes & (Change.DATA | Change.PLUGINS):
            self._trained = trained
            self._build()
            return
        if changes & Change.ENTRY:
            self.summary.entry_changed()
        if changes & Change.ROWS:
            for page in self._pages:
                page.rows_changed()

    def _build(self, output: int | None = None) -> None:
        self._building.cancel()
        self._explainer = None
        self.problem.say("")
        self.caution.say("")
        self.select_button.hide()
        for page in self._pages:
            page.set_explainer(None)
        if trained := self._trained:
            frame, registry = self.session.frame, self.session.registry
            self.sections.offer(self.terms, bool(trained.path and trained.path.model.terms))
            self.sections.offer(self.transforms, bool(trained.path and used_shapes(trained.path.model)))
            self._chooser.setVisible(len(trained.encoder.outputs) > 1)

            def build(_: object) -> tuple[Explainer, str]:
                explainer = Explainer(trained, frame, registry, output)
                return explainer, explainer.correlation_warning()

            self._building.ask(build, self._built)

    def _built(self, built: tuple[Explainer, str]) -> None:
        explainer, self._correlated = built
        self._explainer = explainer
        self.output.offer(enumerate(explainer.outputs))
        self.output.set_value(explainer.output)
        self._hand_over()

    def _hand_over(self) -> None:
        page = self._pages[self.sections.currentIndex()]
        trained = self._explainer.trained if self._explainer else None
        about_the_fit = page in (self.summary, self.residuals)
        cautions = fit_cautions(trained) if trained and about_the_fit else []
        if trained and page in (self.effects, self.surface, self.profiler):  # these move one predictor
            cautions.append(self._correlated)
        self.caution.say(" ".join(cautions).strip(), "warning")
        self.select_button.setVisible(bool(trained and trained.unusual and about_the_fit))
        page.set_explainer(self._explainer)

    def _select_unusual(self) -> None:
        if self._trained:
            self.session.select_rows(unusual_rows(self._trained))
