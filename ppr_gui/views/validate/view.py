"""Runs validation and tuning for the selected model, and shows only that model's results."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtWidgets import QStackedWidget

from ppr.pipeline import Decision, Recipe, Trained
from ppr.selection import SizeCurve, Validation
from ppr.task import Task
from ppr.workflows.fit import resize
from ppr.workflows.tune import tune
from ppr.workflows.validate import validate
from ppr_gui.dialogs import in_words
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, holder, row
from ppr_gui.state import Change, Session
from ppr_gui.theme import MARGIN
from ppr_gui.views.base import View
from ppr_gui.views.latest import Latest, result_job
from ppr_gui.views.parts import RunButton, Sections, no_model
from ppr_gui.views.plan_bar import Holdout, PlanBar
from ppr_gui.views.validate.pages import Gains, OverTime
from ppr_gui.views.validate.results import Findings, Results
from ppr_gui.views.validate.threshold import Threshold
from ppr_gui.views.validate.tuning import TuningPage
from ppr_gui.widgets import Banner, EmptyState

PURPOSE = "Validation refits the model many times, each time with some rows held out, and scores it on those rows."


def _same_method(one: Recipe, other: Recipe) -> bool:
    """Apart from PPR's size, which a click on a chart changes in the model and not in the settings."""
    sizes = dict.fromkeys(("n_terms", "max_terms") if one.learner == "ppr" else ())
    same_family = (one.family, one.family_options) == (other.family, other.family_options)
    return same_family and one.learner == other.learner and {**one.options, **sizes} == {**other.options, **sizes}


@dataclass
class _Run:
    """A job under way. A model is known by its state, which outlives a change of name or of decision."""

    state: object
    partial: Any = None


class ValidateView(View):
    watches = Change.DATA | Change.ENTRY | Change.RECIPE | Change.ROWS | Change.PLUGINS

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self._runs: dict[str, _Run] = {}  # by job key
        self._subject: object = None
        self._measured: tuple[SizeCurve | None, Holdout] | None = None  # the last curve, and what it was measured on
        self._findings = Latest(jobs, self._failed, self)
        self.results = Results()
        self.threshold = Threshold()
        self.gains = Gains()
        self.over_time = OverTime()
        self.tuning = TuningPage(session, jobs)
        self.over_time.rows_selected.connect(session.select_rows)
        self.results.sizes.clicked.connect(lambda size: self.adopt(round(size)))
        self.results.held_out.rows_selected.connect(session.select_rows)
        self.threshold.tried.connect(self._show)
        self.threshold.decided.connect(session.set_model_decision)
        self._waiting = EmptyState()
        self._outcome = QStackedWidget()
        self._outcome.addWidget(self._waiting)
        self._outcome.addWidget(self.results)
        self.sections = Sections()
        self.sections.add(self._outcome, "Held-out error", "How well the model predicts rows that it has not seen.")
        self.sections.add(self.threshold, "Threshold", "Trade missed cases against false alarms.")
        self.sections.add(self.gains, "Gains", "What acting on the likeliest rows would catch.")
        self.sections.add(self.over_time, "Over time", "Observed and predicted values, and their errors, against time.")
        self.sections.add(self.tuning, "Tune", "Try several values of the settings, and keep the best.")
        self.sections.currentChanged.connect(lambda: self._show())
        self.plan, self.problem, self.outdated = PlanBar(session, jobs), Banner(), Banner()
        self.run_button = RunButton(self._run_section)
        top = row(self.sections.bar, None, self.plan, self.run_button)
        self._page = holder(column(top, self.outdated, self.problem, self.sections))
        self._empty = no_model(session, jobs, "No model to validate yet", PURPOSE)
        self.setLayout(column(self._empty, self._page, margin=MARGIN - 4))

    def refresh(self, changes: Change) -> None:
        self.results.held_out.set_selected(self.session.rows)
        self.over_time.set_selected(self.session.rows)
        self._warn_if_outdated()
        if changes & ~(Change.ROWS | Change.RECIPE):
            self._show()

    def run(self) -> None:
        """Validate the selected model."""
        if entry := self.session.entry:
            recipe, holdout, registry = entry.trained.recipe, self.plan.holdout(), self.session.registry

            def work(task: Task) -> dict[str, Any]:
                found = validate(
                    holdout.frame, recipe, holdout.plan, registry, task, holdout.read_test(recipe.roles, task)
                )
                self._measured = found.curve, holdout
                return {"validation": found}

            if self.sections.currentWidget() is self.tuning:
                self.sections.open(self._outcome)
            self._start("validation", "Validating", entry.trained, work)

    def run_tuning(self) -> None:
        if entry := self.session.entry:
            recipe, holdout, registry = entry.trained.recipe, self.plan.holdout(), self.session.registry
            grid = self.tuning.editor.grid()

            def work(task: Task) -> dict[str, Any]:
                test = holdout.read_test(recipe.roles, task)
                return {"tuning": tune(holdout.frame, recipe, grid, holdout.plan, registry, task, test)}

            self._start("tuning", "Tuning", entry.trained, work)

    def adopt(self, n_terms: int) -> None:
        """Give the model this size and validate it again, so that the metrics shown are always its own."""
        entry, old = self.session.entry, self._current("validation")
        if entry is None or old is None:
            return
        if self._running("tuning"):
            return self.problem.say("Let the tuning of this model end, or stop it, before changing its size.")
        trained, registry = entry.trained, self.session.registry
        holdout = Holdout(self.session.project.table, old.plan, None)
        if old.on_test_table:
            if not (self._measured and self._measured[0] is old.curve):
                return self.problem.say("Validate on the test file again before choosing a size from it.", "warning")
            holdout = self._measured[1]

        def work(task: Task) -> dict[str, Any]:
            inner = Task(task.progress, parent=task)
            resized = resize(trained, n_terms, holdout.frame, registry, inner)
            plan = replace(old.plan, max_terms=0)
            found = validate(
                holdout.frame, resized.recipe, plan, registry, inner, holdout.read_test(trained.recipe.roles, inner)
            )
            task.check()
            cut_short = old.curve is not None and len(old.curve.held_out) < old.n_folds
            return {"trained": resized, "validation": replace(found, plan=old.plan, curve=old.curve, stopped=cut_short)}

        self._start("validation", f"Changing to {n_terms} term{'s' * (n_terms > 1)}", trained, work, old)

    def _run_section(self) -> None:
        (self.run_tuning if self.sections.currentWidget() is self.tuning else self.run)()

    def _start(
        self, field: str, title: str, trained: Trained, work: Callable[[Task], dict[str, Any]], meanwhile: Any = None
    ) -> None:
        key, job, run = self.session.entry_key, result_job(self.session, field), _Run(trained.state, meanwhile)

        def partial(value: Any) -> None:
            run.partial = value
            self._show()

        def keep(fields: dict[str, Any]) -> None:
            # The model may have been resized meanwhile, or given another threshold.
            for now in [e.trained for e in self.session.project.entries if e.trained.state is trained.state][:1]:
                for name in {"trained", "validation"} & set(fields):
                    if fields[name].recipe.decision != now.recipe.decision:
                        fields[name] = fields[name].with_decision(now.recipe.decision)
                self.session.update_entry(key, **fields)

        def end() -> None:
            self._runs.pop(job, None)
            self._show()

        self.jobs.start(job, work, keep, title=title, on_partial=partial, on_error=self._failed, on_end=end)
        self._runs[job] = run
        self.problem.say("")
        self._show()

    def _running(self, field: str) -> bool:
        entry, run = self.session.entry, self._runs.get(result_job(self.session, field))
        return bool(entry and run and run.state is entry.trained.state)

    def _current(self, field: str) -> Any:
        if self._running(field):
            return self._runs[result_job(self.session, field)].partial
        return getattr(self.session.entry, field, None)

    def _warn_if_outdated(self) -> None:
        """A newcomer changes a setting and presses Validate, which measures the model as it was fitted."""
        entry, session = self.session.entry, self.session
        if entry and not (
            session.has_roles_of(entry.trained.recipe) and _same_method(entry.trained.recipe, session.recipe)
        ):
            self.outdated.say(
                f"This tab is about {entry.name}. To validate the settings on the left, press Fit first.", "warning"
            )
        else:
            self.outdated.say("")

    def _show(self, tried: Decision | None = None) -> None:
        entry = self.session.entry
        self._empty.setVisible(entry is None)
        self._page.setVisible(entry is not None)
        subject = self.session.generation, self.session.entry_key
        if subject != self._subject:
            self._subject = subject
            self.problem.say("")
            self._wait("", "")
        if entry is None:
            return
        trained, tuning = entry.trained, self.sections.currentWidget() is self.tuning
        if tuning:
            self.run_button.set_state("Tune", "Score each combination of the values.", self._running("tuning"))
            self.tuning.prepare(trained)
        else:
            self.run_button.set_state("Validate", PURPOSE, self._running("validation"))
        self.tuning.draw(self._current("tuning"), trained.recipe)
        validation: Validation | None = self._current("validation")
        if validation is None:
            state = "Validating {}…" if self._running("validation") else "{} has not been validated"
            return self._wait(state.format(entry.name), f"{trained.title}. {PURPOSE}")
        decision = tried or trained.recipe.decision
        if validation.recipe.decision != decision:
            validation = validation.with_decision(decision)
        self._findings.ask(lambda _: Findings.of(validation), self._draw)

    def _wait(self, title: str, text: str) -> None:
        self._findings.cancel()
        self._waiting.say(title, text)
        self._outcome.setCurrentWidget(self._waiting)
        for page in (self.threshold, self.gains, self.over_time):
            self.sections.offer(page, False)

    def _draw(self, findings: Findings) -> None:
        if entry := self.session.entry:
            self._outcome.setCurrentWidget(self.results)
            self.results.draw(findings, entry.trained, self._running("validation"))
            self.sections.offer(self.threshold, findings.confusion is not None)
            self.sections.offer(self.gains, findings.gains is not None)
            self.sections.offer(self.over_time, bool(findings.over_time))
            self.gains.draw(findings)
            self.over_time.draw(findings)
            if findings.confusion is not None:
                self.threshold.draw(findings)
                if not self._findings.busy:  # or the handle would jump back to where it was a moment ago
                    self.threshold.set_controls(findings.validation)

    def _failed(self, error: BaseException) -> None:
        self.problem.say(in_words(error), "error")
