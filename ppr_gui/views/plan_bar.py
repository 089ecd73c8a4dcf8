"""Choosing how rows are held out: the project's plan, or a separate test file."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout

from ppr.data import SUFFIXES, ReadOptions, Roles, load_table, type_of
from ppr.errors import InputError
from ppr.selection import Plan
from ppr.task import Task
from ppr_gui import dialogs
from ppr_gui.jobs import Jobs
from ppr_gui.options_form import OptionsForm
from ppr_gui.state import Change, Session
from ppr_gui.theme import MARGIN
from ppr_gui.views.base import View
from ppr_gui.widgets import Banner, button, column, label, row


@dataclass(frozen=True)
class Holdout:
    """All that a job needs to hold rows out, taken from the session when the job starts."""

    frame: pl.DataFrame
    plan: Plan
    test_file: Path | None

    def read_test(self, roles: Roles, task: Task) -> pl.DataFrame | None:
        if self.test_file is None:
            return None
        expected = {name: type_of(self.frame[name]) for name in roles.columns if name in self.frame}
        return load_table(self.test_file, ReadOptions(expected=expected), task).frame


class PlanDialog(dialogs.Dialog):
    def __init__(self, bar: "PlanBar", accept: Callable[[Plan], object]) -> None:
        super().__init__(bar, "How rows are held out")
        self._accept, self._banner = accept, Banner()
        self.form = OptionsForm(Plan, asdict(bar.session.project.plan))
        self.form.setMinimumWidth(340)
        note = label("To keep related rows together, give a column the role Group on the Data tab.", "muted", wrap=True)
        buttons = row(None, button("Cancel", self.reject), self.default_button("OK", self.confirm))
        layout = column(self.form, note, self._banner, buttons, margin=MARGIN, gap=12)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)

    def confirm(self) -> None:
        try:
            if not self.form.problem:
                self._accept(Plan(**self.form.values()))
                self.accept()
        except InputError as error:
            self._banner.say(str(error), "error")


class PlanBar(View):
    watches = Change.DATA | Change.PLAN | Change.ROLES

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self._test: tuple[int, Path] | None = None  # with the generation of the table that it belongs to
        hint = "Change how rows are held out: folds, repeats, a holdout, and what is measured."
        self.plan_button = button("", lambda: PlanDialog(self, session.set_plan).open(), hint=hint)
        hint = "Train on this whole table, and score the rows of another file that has the same columns."
        self.file_button = button("", self._toggle_file, hint=hint)
        self.setLayout(row(self.plan_button, self.file_button))

    @property
    def test_file(self) -> Path | None:
        return self._test[1] if self._test and self._test[0] == self.session.generation else None

    def holdout(self) -> Holdout:
        return Holdout(self.session.frame, self.session.project.plan, self.test_file)

    def set_test_file(self, path: Path | None) -> None:
        self._test = (self.session.generation, path) if path else None
        self.refresh(Change.PLAN)

    def refresh(self, changes: Change) -> None:
        plan, path = self.session.project.plan, self.test_file
        if path:
            text = f"Test on {self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 150)}"
        elif plan.kind == "holdout":
            text = f"Hold out {plan.holdout:.0%}"
        else:
            text = f"{plan.n_folds(self.session.frame.height)} folds"
        if not path:
            text += f", {plan.repeats} times" * (plan.repeats > 1) + ", by group" * bool(self.session.roles.group)
        self.plan_button.setText(f"Plan: {text}…".replace("&", "&&"))
        self.file_button.setText("Drop test file" if path else "Test file…")

    def _toggle_file(self) -> None:
        self.set_test_file(
            None if self.test_file else dialogs.ask_open(self, "Choose a test file", {"Tables": list(SUFFIXES)})
        )
