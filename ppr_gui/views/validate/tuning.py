"""Trying a grid of settings, and fitting the one chosen."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from ppr.pipeline import Recipe, Trained
from ppr.selection import Tuning
from ppr.selection.grid import settings_text, tunable
from ppr.workflows.tune import default_grid
from ppr_gui.dialogs import in_words
from ppr_gui.fitting import start_fit
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, row, scrolling
from ppr_gui.plots import BlockView
from ppr_gui.state import Session
from ppr_gui.views.latest import Latest
from ppr_gui.views.validate.grid_editor import GridEditor
from ppr_gui.widgets import Banner, as_typed, button


class TuningPage(QWidget):
    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__()
        self._session, self._jobs = session, jobs
        self._subject: object = None  # what the editor's grid was made for
        self._tuning: Tuning | None = None
        self._source: tuple[Tuning | None, Recipe] | None = None  # what that was made from
        self._picked: int | None = None
        self.editor, self.summary = GridEditor(), Banner()
        self._defaults = Latest(jobs, lambda error: self.editor.count.setText(in_words(error)), self)
        self.chart = BlockView(empty="Press Tune to score each combination of the values on the left.")
        self.table = BlockView()
        self.table.row_picked.connect(self._pick)
        self.adopt_button = button(
            "", self.adopt, hint="Fit a new model with these settings. Pick a row to change them."
        )
        self.table.header.insertWidget(1, self.adopt_button)
        side, results = scrolling(self.editor), column(self.summary)
        side.setFixedWidth(220)
        results.addWidget(self.chart, 1)
        results.addWidget(self.table, 1)
        self.setLayout(row(side, results, gap=16))

    def prepare(self, trained: Trained) -> None:
        """Offer the learner's own grid, unless the user may already have edited it."""
        recipe, frame, registry = trained.recipe, self._session.frame, self._session.registry
        subject = self._session.generation, registry, recipe.learner, recipe.options.get("smoother"), trained.classes
        if subject != self._subject:
            self._subject = subject
            self.editor.set_grid({}, {})
            self._defaults.cancel()
            self._defaults.ask(
                lambda _: (tunable(recipe, registry, bool(trained.classes)), default_grid(frame, recipe, registry)),
                lambda found: self.editor.set_grid(*found),
            )

    def draw(self, found: Tuning | None, recipe: Recipe) -> None:
        """Only as much of what was found as holds under the decision that the model has now."""
        if self._source and found is self._source[0] and recipe.decision == self._source[1].decision:
            return
        self._source = found, recipe
        tuning = self._tuning = found and found.for_recipe(replace(found.recipe, decision=recipe.decision))
        if found and not tuning:
            self.summary.say("The costs, priors or threshold have changed since tuning. Press Tune again.", "warning")
        else:
            self.summary.say(tuning.summary().text if tuning else "")
        self.chart.set_block(tuning.chart() if tuning else None)
        self.table.set_block(tuning.table() if tuning else None)
        self.table.setVisible(tuning is not None)
        self._pick(tuning.best if tuning else None)

    def _pick(self, position: int | None) -> None:
        trial = self._tuning.trials[position] if self._tuning and position is not None else None
        self._picked = position if trial and trial.score else None
        self.adopt_button.setEnabled(self._picked is not None)
        text = settings_text(trial.options, self._tuning.labels) if self._tuning and trial and trial.score else ""
        self.adopt_button.setText(f"Fit with {as_typed(text) if 0 < len(text) < 45 else 'these settings'}")

    def adopt(self) -> None:
        if self._tuning and self._picked is not None and (entry := self._session.entry):
            recipe = self._tuning.recipe_at(self._picked)
            self._session.set_recipe(replace(recipe, decision=entry.trained.recipe.decision))
            start_fit(self._session, self._jobs)
