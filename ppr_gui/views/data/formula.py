"""The dialog in which a derived column is written, with its values shown as they are typed."""

import polars as pl
from PySide6.QtWidgets import QLineEdit, QWidget

from ppr.data import Roles, summarise, type_of
from ppr.data.formulas import HELP, add_derived, source_columns, written
from ppr.data.wording import count, quote, require_columns
from ppr.errors import InputError
from ppr_gui.dialogs import WIDTH, Dialog
from ppr_gui.layout import column, row
from ppr_gui.state import Session
from ppr_gui.state.roles import with_formula
from ppr_gui.theme import MARGIN
from ppr_gui.views.parts import Adder
from ppr_gui.widgets import Banner, Form, button, label

TRIED = 10_000  # rows on which a formula is worked out at each keystroke


class FormulaDialog(Dialog):
    """Adds a column, or with `name` changes the formula of one."""

    def __init__(self, parent: QWidget, session: Session, name: str | None = None) -> None:
        super().__init__(parent, "Add a derived column" if name is None else "Change the formula")
        self._session = session
        self._editing = name
        self.formula = QLineEdit("" if name is None else session.roles.derived[name])
        self.formula.setPlaceholderText("such as  Claims / Holders  or  log1p(area)")
        self.name = QLineEdit(name or "")
        self.name.setEnabled(name is None)
        self.insert = Adder("Insert a column", "Puts a column's name into the formula, spelt as a formula needs it.")
        usable = [each.name for each in session.frame if type_of(each) != "text" and each.name != name]
        self.insert.set_items({each: each for each in usable})
        self.outcome = Banner()
        self.ok = self.default_button("Add" if name is None else "Change", self._accept)
        form = Form()
        form.add("&Formula", self.formula, HELP)
        form.add("", self.insert, self.insert.accessibleDescription())
        self.insert.setAccessibleName("Insert a column")
        form.add("&Name", self.name, "What to call the column. Left empty, it is called by its formula.")
        about = label(f"{HELP} The formula is saved with the model, and applied to new rows.", "muted", wrap=True)
        about.setFixedWidth(WIDTH + 80)
        buttons = row(None, button("Cancel", self.reject), self.ok)
        self.setLayout(column(form, about, self.outcome, None, buttons, margin=MARGIN + 4, gap=12))
        self.setMinimumHeight(self.sizeHint().height() + 4 * self.fontMetrics().height())
        self.insert.picked.connect(self._insert)
        self.formula.textChanged.connect(self._try)
        self.name.textChanged.connect(self._try)
        self.formula.setFocus()
        self._try()

    @property
    def column_name(self) -> str:
        return self._editing or self.name.text().strip() or self.formula.text().strip()

    def _insert(self, name: str) -> None:
        self.formula.insert(written(name))
        self.formula.setFocus()

    def _work_out(self, rows: int | None) -> tuple[Roles, pl.Series]:
        session, name = self._session, self.column_name
        if self._editing is None and name in session.frame.columns:
            raise InputError(f"There is already a column called {quote(name)}. Give this one another name.")
        roles = with_formula(session.roles, session.frame.columns, name, self.formula.text().strip())
        table = session.project.table.frame
        sources = source_columns(roles.derived, [name])
        require_columns(sources, session.frame.columns)
        values = add_derived(table[:rows, list(sources)], roles.derived, [name])[name]
        return roles, values

    def _try(self) -> None:
        self.name.setPlaceholderText(self.formula.text().strip())
        self.ok.setEnabled(False)
        if not self.formula.text().strip():
            self.outcome.say("")
            return
        try:
            _, values = self._work_out(TRIED)
        except InputError as error:
            self.outcome.say(str(error).replace(HELP, "").strip(), "warning")
            return
        (summary,) = summarise(values.to_frame())
        scope = f"In the first {TRIED:,} rows" if self._session.frame.height > TRIED else "Values"
        gaps = f" No value in {count(summary.missing, 'row')}." if summary.missing else ""
        self.outcome.say(f"{scope}: {summary.text}.{gaps}")
        self.ok.setEnabled(True)

    def _accept(self) -> None:
        try:
            roles, _ = self._work_out(None)
        except InputError as error:
            self.outcome.say(str(error), "error")
            return
        self._session.edit_roles(roles)
        self.accept()
