"""The pages of the Explain tab, apart from the profiler."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QSpinBox, QWidget

from ppr.explain import stability
from ppr.figures import Bars, Block, Text
from ppr.selection import Validation
from ppr.task import Task
from ppr.workflows.explain import DEPENDENCE_CHARTS, Explainer
from ppr_gui.dialogs import in_words
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, row
from ppr_gui.plots import BlockList, BlockView
from ppr_gui.state import Session
from ppr_gui.views.latest import Latest
from ppr_gui.widgets import Banner, Choice, describe, label

WORKING = "Working…"
STABILITY = "stability"
REFITTING = Text("Fitting the model again to random halves of the rows…", stability.TITLE)


class Page(QWidget):
    """Works only once it is looked at, and forgets everything when the model changes."""

    def __init__(self, session: Session, jobs: Jobs, purpose: str) -> None:
        super().__init__()
        self.session, self.jobs = session, jobs
        self.explainer: Explainer | None = None
        self.problem = Banner()
        self.latest = Latest(jobs, self.fail, self)
        self.controls = row()
        if purpose:
            self.controls.addWidget(label(purpose, "muted", wrap=True), 1)
        self.body = column(self.controls, self.problem)
        self.setLayout(self.body)

    def set_explainer(self, explainer: Explainer | None) -> None:
        if explainer is not self.explainer:
            self.explainer = explainer
            self.latest.cancel()
            self.problem.say("")
            self.clear()
            if explainer:
                self.load(explainer)

    def ask(self, function: Callable[[Explainer, Task], Any], on_result: Callable[[Any], object]) -> None:
        if explainer := self.explainer:
            self.problem.say("")
            self.latest.ask(lambda task: function(explainer, task), on_result)

    def fail(self, error: BaseException) -> None:
        self.clear()
        self.problem.say(in_words(error), "warning")

    def clear(self) -> None:
        raise NotImplementedError

    def load(self, explainer: Explainer) -> None:
        raise NotImplementedError

    def rows_changed(self) -> None:
        """Other table rows are selected."""


class BlocksPage(Page):
    def __init__(
        self, session: Session, jobs: Jobs, purpose: str, find: Callable[[Explainer, Task], list[Block]] | None = None
    ) -> None:
        super().__init__(session, jobs, purpose)
        self._find = find
        self.blocks = BlockList()
        self.blocks.rows_selected.connect(session.select_rows)
        self.body.addWidget(self.blocks, 1)

    def clear(self) -> None:
        self.blocks.set_blocks([])

    def load(self, explainer: Explainer) -> None:
        self.blocks.set_message(WORKING)
        self.rows_changed()
        if self._find:
            self.ask(self._find, self.blocks.set_blocks)

    def rows_changed(self) -> None:
        self.blocks.set_selected(self.session.rows)


class SummaryPage(BlocksPage):
    """The model in words. Its error comes from the validation, once there is one.

    Which terms would survive takes several fits to find, so that paragraph is filled in later.
    """

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs, "")
        self._validation: Validation | None = None
        self._sentences: list[Block] = []
        self._stability: list[Block] = []
        self._figures: list[Block] = []

    def clear(self) -> None:
        super().clear()
        self.jobs.drop(STABILITY)
        self._sentences = []

    def load(self, explainer: Explainer) -> None:
        self.blocks.set_message(WORKING)
        self._find_sentences()
        self._stability = [REFITTING] * explainer.has_terms
        if explainer.has_terms:
            check = partial(explainer.stability, patient=True)
            self.jobs.start(STABILITY, check, self._show_stability, title="Checking the terms", on_end=self._ended)

    def entry_changed(self) -> None:
        if self.session.entry and self.session.entry.validation is not self._validation:
            self._find_sentences()

    def _find_sentences(self) -> None:
        self._validation = validation = self.session.entry.validation if self.session.entry else None

        def find(explainer: Explainer, task: Task) -> tuple[list[Block], list[Block]]:
            shares = [explainer.shares()] if explainer.has_terms else []
            sentences: list[Block] = [*explainer.findings(task, validation), *explainer.term_findings()]
            return sentences, [explainer.leading_importance(task), *shares]

        def show(found: tuple[list[Block], list[Block]]) -> None:
            self._sentences, self._figures = found
            self._show_stability(self._stability)

        self.ask(find, show)

    def _show_stability(self, blocks: Sequence[Block]) -> None:
        self._stability = list(blocks)
        if self._sentences:
            self.blocks.set_blocks([*self._sentences, *self._stability, *self._figures])

    def _ended(self) -> None:
        if self._stability == [REFITTING]:
            self._show_stability([replace(REFITTING, text="The check did not finish.")])


def term_blocks(explainer: Explainer, task: Task) -> list[Block]:
    return [*explainer.card_blocks(), *explainer.loading_blocks()]


def transform_blocks(explainer: Explainer, task: Task) -> list[Block]:
    return [*explainer.transforms()]


def residual_blocks(explainer: Explainer, task: Task) -> list[Block]:
    unusual = explainer.unusual_rows()
    return [*explainer.residuals(task), *([unusual] if unusual else [])]


class RowPage(BlocksPage):
    def __init__(self, session: Session, jobs: Jobs) -> None:
        purpose = (
            "How each predictor moves this row away from a typical one, which has every median and commonest level. "
            "Select a point in any plot to see its row."
        )
        super().__init__(session, jobs, purpose)
        self.number = QSpinBox(minimum=1)
        self.number.setKeyboardTracking(False)
        describe(self.number, "Row", "The row of the table to explain.")
        self.number.valueChanged.connect(self._show_row)
        self.controls.addLayout(row(label("Row"), self.number))

    def load(self, explainer: Explainer) -> None:
        self.number.setMaximum(explainer.frame.height)
        self.rows_changed()
        self._show_row()

    def rows_changed(self) -> None:
        if self.session.rows is not None:
            self.number.setValue(int(self.session.rows[0]) + 1)

    def _show_row(self) -> None:
        position = self.number.value() - 1

        def find(explainer: Explainer, task: Task) -> list[Block]:
            split = explainer.split(position, task)
            return [split.bars(), split.table()]

        self.ask(find, self.blocks.set_blocks)


class EffectsPage(Page):
    def __init__(self, session: Session, jobs: Jobs) -> None:
        purpose = "Left: how much worse the fit gets when a predictor is shuffled. Right: how predictions follow it."
        super().__init__(session, jobs, purpose)
        self.first = Choice()
        self.first.setMinimumContentsLength(14)
        describe(self.first, "Predictor", "Show the dependence on this predictor, and on those ranked after it.")
        self.first.chosen.connect(self._show_dependence)
        self.controls.addLayout(row(label("Start at"), self.first))
        self.importance, self.charts = BlockView(), BlockList(narrowest=250, lowest=160)
        self._ranked: list[str] = []
        both = row()
        both.addWidget(self.importance, 2)
        both.addWidget(self.charts, 3)
        self.body.addLayout(both, 1)

    def clear(self) -> None:
        self.jobs.drop("importance")
        self.importance.set_message("")
        self.charts.set_blocks([])
        self.first.offer([])

    def load(self, explainer: Explainer) -> None:
        self.importance.set_message("Shuffling each predictor in turn…")
        self.jobs.start(
            "importance",
            lambda task: (explainer.leading_importance(task), explainer.influences(task)),
            self._rank,
            title="Measuring importance",
            on_error=self.fail,
            on_end=self._ended,
        )

    def _ended(self) -> None:
        if self.importance.block is None:
            self.importance.set_message("Importance was not measured. Open this page again to retry.")
            self.explainer = None

    def _rank(self, measured: tuple[Bars, list[str]]) -> None:
        bars, self._ranked = measured
        self.importance.set_block(bars)
        self.first.offer(enumerate(self._ranked))
        self._show_dependence(0)

    def _show_dependence(self, start: int) -> None:
        names = self._ranked[start : start + DEPENDENCE_CHARTS]
        self.ask(lambda explainer, task: explainer.dependences(names, task), self.charts.set_blocks)


class SurfacePage(Page):
    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs, "The prediction over two predictors. Drag the surface to turn it.")
        self.first, self.second, self.view = Choice(), Choice(), BlockView()
        for choice, name in ((self.first, "First predictor"), (self.second, "Second predictor")):
            describe(choice, name, "A numeric predictor to move over its range.")
            choice.setMinimumContentsLength(14)
            choice.chosen.connect(self._show_surface)
        self.controls.addLayout(row(label("Over"), self.first, label("and"), self.second))
        self.body.addWidget(self.view, 1)

    def clear(self) -> None:
        self.view.set_message("")

    def load(self, explainer: Explainer) -> None:
        names = [p.name for p in explainer.predictors if not p.levels and p.low < p.high]
        kept = [choice.value() for choice in (self.first, self.second)]
        for choice in (self.first, self.second):
            choice.offer((name, name) for name in names)
        if len(names) < 2:
            return self.view.set_message("A surface needs two numeric predictors, and this model has fewer.")
        self.view.set_message(WORKING)
        if len(set(kept) & set(names)) == 2:
            return self._start_with(kept)
        self.ask(lambda e, task: [each.name for each in e.ranked(task) if each.name in names], self._start_with)

    def _start_with(self, names: list[str]) -> None:
        for choice, name in zip((self.first, self.second), names, strict=False):
            choice.set_value(name)
        self._show_surface()

    def _show_surface(self) -> None:
        self.latest.cancel()  # the search for the most important pair must not overrule a choice
        names = self.first.value(), self.second.value()
        self.ask(lambda explainer, _: explainer.surface(*names), self.view.set_block)
