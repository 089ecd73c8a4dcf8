"""Choosing how rows are held out: the project's plan, or a separate test file."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout

from ppr.data import SUFFIXES, Roles, Table, load_table, options_like
from ppr.errors import InputError
from ppr.selection import Plan
from ppr.task import Task
from ppr_gui import dialogs
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, row
from ppr_gui.options_form import OptionsForm
from ppr_gui.state import Change, Session
from ppr_gui.theme import MARGIN
from ppr_gui.views.base import View
from ppr_gui.widgets import Banner, as_typed, button, label

ROLES_NOTE = (
    "To keep related rows together, give a column the role Group on the Data tab. To learn from the past and score "
    "the future, give one the role Time."
)


@dataclass(frozen=True)
class Holdout:
    """All that a job needs to hold rows out, taken from the session when the job starts."""

    table: Table
    plan: Plan
    test_file: Path | None

    @property
    def frame(self) -> pl.DataFrame:
        return self.table.frame

    def read_test(self, roles: Roles, task: Task) -> pl.DataFrame | None:
        if self.test_file is None:
            return None
        return load_table(self.test_file, options_like(self.table, roles.columns), task).frame


class PlanDialog(dialogs.Dialog):
    def __init__(self, bar: PlanBar, accept: Callable[[Plan], object]) -> None:
        super().__init__(bar, "How rows are held out")
        self._accept, self._banner = accept, Banner()
        self.form = OptionsForm(Plan, asdict(bar.session.project.plan))
        self.form.setMinimumWidth(340)
        note = label(ROLES_NOTE, "muted", wrap=True)
        buttons = row(None, button("Cancel", self.reject), self.default_button("OK", self.confirm))
        layout = column(self.form, note, self._banner, buttons, margin=MARGIN, gap=12)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self._has_classes = bool(bar.session.review and bar.session.review.classes)
        self._forward = bar.session.roles_in_force.time is not None
        self.form.changed.connect(self._enable_what_applies)
        self._enable_what_applies()

    def _enable_what_applies(self) -> None:
        folded = self.form.values().get("kind", Plan.kind) == "kfold"
        dealt = not self._forward
        applies = {"folds": folded, "holdout": not folded, "repeats": dealt, "stratified": dealt and self._has_classes}
        for name, enabled in applies.items():
            self.form.fields[name].setEnabled(enabled)

    def confirm(self) -> None:
        try:
            if not self.form.problem:
                self._accept(Plan(**self.form.values()))
                self.accept()
        except InputError as error:
            self._banner.say(str(error), "error")


class PlanBar(View):
    watches = Change.DATA | Change.PLAN | Change.ROLES | Change.REVIEW

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        hint = "Change how rows are held out: folds, repeats, a holdout, and what is measured."
        self.plan_button = button("", lambda: PlanDialog(self, session.set_plan).open(), hint=hint)
        hint = "Train on this whole table, and score the rows of another file that has the same columns."
        self.file_button = button("", self._toggle_file, hint=hint)
        self.setLayout(row(self.plan_button, self.file_button))

    def holdout(self) -> Holdout:
        return Holdout(self.session.project.table, self.session.project.plan, self.session.test_file)

    def refresh(self, changes: Change) -> None:
        plan, path = self.session.project.plan, self.session.test_file
        roles = self.session.roles_in_force
        forward = roles.time is not None
        if path:
            text = f"Test on {self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 150)}"
        else:
            if plan.kind == "holdout":
                text = f"Hold out {'last ' * forward}{plan.holdout:.0%}"
            else:
                text = f"{plan.n_folds(self.session.frame.height, forward)} {'forward ' * forward}folds"
            text += f", {plan.repeats} times" * (plan.repeats > 1 and not forward) + ", by group" * bool(roles.group)
        self.plan_button.setText(as_typed(f"Plan: {text}…"))
        self.file_button.setText("Drop test file" if path else "Test file…")

    def _toggle_file(self) -> None:
        dropping = self.session.test_file is not None
        self.session.set_test_file(
            None if dropping else dialogs.ask_open(self, "Choose a test file", {"Tables": SUFFIXES})
        )
