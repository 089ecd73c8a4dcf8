"""The Compare tab: which method predicts best on this table, and by how much."""

from dataclasses import replace

import polars as pl
from PySide6.QtWidgets import QCheckBox, QGridLayout

from ppr.data import settle_task, with_derived
from ppr.pipeline import Recipe
from ppr.plugin.registry import Registry
from ppr.selection import Comparison
from ppr.task import Task
from ppr.workflows.compare import compare, suitable_learners
from ppr_gui.dialogs import in_words
from ppr_gui.fitting import start_fit
from ppr_gui.jobs import Jobs
from ppr_gui.layout import clear, column, holder, row
from ppr_gui.options_form import about_plugin
from ppr_gui.plots import BlockList
from ppr_gui.state import Change, Session
from ppr_gui.theme import MARGIN
from ppr_gui.views.base import View
from ppr_gui.views.latest import Latest
from ppr_gui.views.parts import RunButton
from ppr_gui.views.plan_bar import PlanBar
from ppr_gui.widgets import Banner, EmptyState, as_typed, button, describe, label

COMPARE = "compare"
PER_ROW = 6
PURPOSE = (
    "Compare scores each ticked method on the same held-out rows, and says whether the differences are more than "
    "chance."
)


class CompareView(View):
    watches = Change.DATA | Change.RECIPE | Change.ROLES | Change.REVIEW | Change.COMPARISON | Change.PLUGINS

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self.boxes: dict[str, QCheckBox] = {}
        self._unticked: set[str] = set()
        self._partial: Comparison | None = None
        self._drawn: Comparison | None = None
        self._source: tuple[Comparison, Recipe] | None = None  # what that was made from
        self._picked: Recipe | None = None
        self._suitable = Latest(jobs, self._cannot_run, self)
        self._methods = QGridLayout()
        self._methods.setHorizontalSpacing(MARGIN)
        self.nested = QCheckBox("Tune each method")
        self.nested.setChecked(True)
        hint = "Searches each method's settings inside every fold. Slower, and fairer to methods that need tuning."
        describe(self.nested, "Tune each method", hint)
        self.plan = PlanBar(session, jobs)
        self.problem = Banner()
        self.run_button = RunButton(self.run)
        self.verdict, self.blocks = label(role="note", wrap=True), BlockList(pairs=False)
        self.adopt_button = button("", self.adopt, hint="Fit this method to the whole table. Pick a row to change it.")
        verdict = row(self.verdict, self.adopt_button)
        verdict.setStretch(0, 1)
        self._results = holder(column(verdict, self.blocks))
        self._empty = EmptyState()
        top = row(label("Methods", "strong"), None, self.nested, self.plan, self.run_button)
        layout = column(top, row(self._methods, None), self.problem, margin=MARGIN - 4)
        layout.addWidget(self._empty, 1)
        layout.addWidget(self._results, 1)
        self.setLayout(layout)

    def refresh(self, changes: Change) -> None:
        if changes & (Change.RECIPE | Change.ROLES | Change.PLUGINS):
            frame, recipe, registry = self.session.frame, self.session.recipe, self.session.registry

            def find(_: Task) -> dict[str, str]:
                names = _suitable(frame, recipe, registry)
                return {name: registry.title("learner", name) for name in names}

            self._suitable.cancel()
            self._suitable.ask(find, self._offer)
        self._show()

    def run(self) -> None:
        recipe, holdout, registry = self.session.recipe, self.plan.holdout(), self.session.registry
        nested, unticked = self.nested.isChecked(), set(self._unticked)

        def work(task: Task) -> Comparison:
            names = [name for name in _suitable(holdout.frame, recipe, registry) if name not in unticked]
            test = holdout.read_test(recipe.roles, task)
            return compare(holdout.frame, recipe, names, holdout.plan, registry, task, test, nested)

        self.problem.say("")
        self.jobs.start(
            COMPARE,
            work,
            self.session.set_comparison,
            title="Comparing",
            on_partial=self._set_partial,
            on_error=lambda error: self.problem.say(in_words(error), "error"),
            on_end=lambda: self._set_partial(None),
        )
        self._show()

    def adopt(self) -> None:
        if self._picked:
            self.session.set_recipe(self._picked)
            start_fit(self.session, self.jobs)

    def _offer(self, titles: dict[str, str]) -> None:
        self.problem.say("")
        if list(titles) == list(self.boxes):
            return
        clear(self._methods)
        self.boxes = {}
        for position, (name, title) in enumerate(titles.items()):
            box = self.boxes[name] = QCheckBox(as_typed(title[:30]))
            box.setChecked(name not in self._unticked)
            describe(box, title, about_plugin(self.session.registry.get("learner", name)))
            box.toggled.connect(lambda on, name=name: (self._unticked.discard if on else self._unticked.add)(name))
            self._methods.addWidget(box, *divmod(position, PER_ROW))

    def _cannot_run(self, error: BaseException) -> None:
        self._offer({})
        self.problem.say(in_words(error), "warning")

    def _set_partial(self, comparison: Comparison | None) -> None:
        self._partial = comparison
        if self.session.is_open:
            self._show()

    def _show(self) -> None:
        running = self.jobs.running(COMPARE)
        found = self._partial if running else self.session.project.comparison
        comparison = found and self._as_set_now(found)
        self.run_button.set_state("Compare", PURPOSE, running)
        if found and not comparison:
            self._empty.say("The settings have changed since this comparison", _change(found.recipe, self.session))
        else:
            self._empty.say("Comparing…" if running else "Which method predicts best?", PURPOSE)
        self._empty.setVisible(comparison is None)
        self._results.setVisible(comparison is not None)
        if comparison is self._drawn:
            return
        self._drawn = comparison
        if comparison is not None:
            self.verdict.setText(comparison.verdict)
            first = not self.blocks.views
            self.blocks.set_blocks(comparison.blocks()[1:])
            if first:
                self.blocks.views[0].row_picked.connect(self._pick)
            self._pick(0)

    def _as_set_now(self, found: Comparison) -> Comparison | None:
        """As much of it as holds for the settings on the left."""
        if not self.session.has_roles_of(found.recipe):
            return None
        recipe = replace(self.session.recipe, roles=found.recipe.roles)
        if self._drawn is not None and self._source == (found, recipe):
            return self._drawn
        self._source = found, recipe
        return found.for_recipe(recipe)

    def _pick(self, position: int) -> None:
        standing = self._drawn.rows[position] if self._drawn else None
        self._picked = standing.recipe if standing and standing.score else None
        self.adopt_button.setVisible(self._picked is not None)
        self.adopt_button.setText(f"Fit {as_typed(standing.title[:30]) if standing else ''}")


def _suitable(frame: pl.DataFrame, recipe: Recipe, registry: Registry) -> list[str]:
    roles = settle_task(with_derived(frame, recipe.roles.derived), recipe.roles)
    return suitable_learners(replace(recipe, roles=roles), registry)


def _change(compared: Recipe, session: Session) -> str:
    """Why a comparison is not shown."""
    if compared.roles.targets != session.roles.targets:
        cause = f"It is about {', '.join(compared.roles.targets)}, which is no longer the target."
    elif not session.has_roles_of(compared):
        cause = "It was made for other columns or rows."
    elif compared.decision != session.recipe.decision:
        cause = "It was made for other costs, priors or another threshold."
    else:
        cause = "It was made for other settings of the method, or another kind of prediction."
    return f"{cause} Press Compare to bring it up to date, or go back to those settings to see it again."
