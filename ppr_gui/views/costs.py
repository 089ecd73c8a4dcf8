"""The dialog for priors and the cost matrix."""

from dataclasses import replace
from math import isfinite, nan

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from ppr.errors import InputError
from ppr.pipeline import Decision
from ppr_gui.dialogs import Dialog
from ppr_gui.layout import column, row
from ppr_gui.state.review import Review
from ppr_gui.theme import MARGIN
from ppr_gui.widgets import Banner, button, label

SHOWN = 6  # classes that fit without scrolling


class Numbers(QTableWidget):
    """A small grid of numbers to type in."""

    def __init__(self, name: str, rows: list[str], columns: list[str]) -> None:
        super().__init__(len(rows), len(columns))
        self._names = rows, columns
        self.setAccessibleName(name)
        self.setVerticalHeaderLabels(rows)
        self.setHorizontalHeaderLabels(columns)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.itemClicked.connect(self.editItem)
        width = self.fontMetrics().horizontalAdvance
        self.verticalHeader().setFixedWidth(min(max(max(map(width, rows)) + 20, 170), 320))
        self.verticalHeader().setDefaultSectionSize(30)
        header = self.horizontalHeader()
        header.setMinimumSectionSize(min(max(map(width, columns)) + 20, 320))
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setFixedHeight(28)
        self.setFixedHeight(30 + 30 * min(len(rows), SHOWN) + 12 * (len(columns) > 2))

    def fill(self, values: list[list[float | None]]) -> None:
        for i, line in enumerate(values):
            for j, value in enumerate(line):
                item = QTableWidgetItem("" if value is None else f"{value:.10g}")
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                self.setItem(i, j, item)

    def number(self, i: int, j: int) -> float | None:
        item = self.item(i, j)
        if not (text := item.text().strip() if item else ""):
            return None
        try:
            value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        except ValueError:
            value = nan
        if not isfinite(value):
            raise InputError(
                f"{text!r} is not a number ({self._names[0][i]}, {self._names[1][j]}). Write 1.5, not 1,5."
            )
        return value


class CostsDialog(Dialog):
    decided = Signal(object)

    def __init__(self, parent: QWidget, review: Review, decision: Decision) -> None:
        super().__init__(parent, "Priors and costs")
        self._classes, self._decision = review.classes, decision
        classes = review.classes
        self.costs = Numbers("Costs", [f"Actually {c}" for c in classes], [f"Predicted {c}" for c in classes])
        shares = [f"{name} ({share:.0%} of rows)" for name, share in zip(classes, review.shares, strict=True)]
        self.priors = Numbers("Priors", shares, ["Share in real use, such as 0.05 or 5%"])
        self._fill(decision)
        self.problem = Banner()
        about_costs = "What each outcome costs you. Every row gets the class with the lowest expected cost."
        about_priors = "Fill these in only if the classes are more or less common in real use than in this table."
        self.ok = self.default_button("Apply", self._apply)
        layout = column(
            column(label("Costs", "heading"), label(about_costs, "muted", wrap=True), self.costs),
            column(label("Priors", "heading"), label(about_priors, "muted", wrap=True), self.priors),
            self.problem,
            None,
            row(button("Reset", lambda: self._fill(Decision())), None, button("Cancel", self.reject), self.ok),
            margin=MARGIN + 4,
            gap=MARGIN,
        )
        self.setLayout(layout)
        self.setMinimumWidth(640 if len(classes) < 4 else 760)
        self.costs.setCurrentCell(0, 1)
        self.costs.setFocus()
        self.resize(self.minimumWidth(), layout.totalHeightForWidth(self.minimumWidth()))

    def _fill(self, decision: Decision) -> None:
        self.costs.fill(decision.cost_matrix(self._classes).tolist())
        self.priors.fill([[(decision.priors or {}).get(name)] for name in self._classes])

    def _apply(self) -> None:
        self.ok.setFocus()  # ends the editing of a cell
        try:
            decision = self._read()
        except InputError as error:
            self.problem.say(str(error), "error")
            return
        self.accept()
        self.decided.emit(decision)

    def _read(self) -> Decision:
        classes, costs = self._classes, dict[str, dict[str, float]]()
        for i, actual in enumerate(classes):
            for j, predicted in enumerate(classes):
                if (cost := self.costs.number(i, j)) is not None and cost != float(i != j):
                    costs.setdefault(actual, {})[predicted] = cost
        priors = {name: prior for i, name in enumerate(classes) if (prior := self.priors.number(i, 0)) is not None}
        # A threshold would overrule the costs that were just typed.
        decision = replace(self._decision, costs=costs or None, priors=priors or None, threshold=None)
        decision.check(classes)
        return decision
