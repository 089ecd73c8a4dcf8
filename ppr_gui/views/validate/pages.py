"""The pages that only some validations have: gains for classes, and errors over time."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ppr.arrays import Ints
from ppr_gui.layout import column, row
from ppr_gui.plots import BlockView
from ppr_gui.views.validate.results import Findings, ResponseChoice
from ppr_gui.widgets import label

GAINS = (
    "Sort the held-out rows by their probability, and act on the top ones. Lift is how many times as often the class "
    "turns up among them as among all rows."
)


class Gains(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chart = BlockView()
        self.table = BlockView()
        both = row()
        both.addWidget(self.chart, 2)
        both.addWidget(self.table, 3)
        layout = column(label(GAINS, "muted", wrap=True))
        layout.addLayout(both, 1)
        self.setLayout(layout)

    def draw(self, findings: Findings) -> None:
        if findings.gains:
            chart, table = findings.gains
            self.chart.set_block(chart)
            self.table.set_block(table)


class OverTime(QWidget):
    rows_selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._findings: Findings | None = None
        self.values = BlockView()
        self.residuals = BlockView()
        self.values.explain("Each period is predicted by a model that has seen only earlier rows.")
        self.residuals.explain("A mean that leaves zero shows a drift that the model did not follow.")
        self.response = ResponseChoice()
        self.response.chosen.connect(self._show)
        self.values.header.insertWidget(1, self.response)
        layout = column()
        for view in (self.values, self.residuals):
            view.rows_selected.connect(self.rows_selected)
            layout.addWidget(view, 1)
        self.setLayout(layout)

    def draw(self, findings: Findings) -> None:
        self._findings = findings
        if findings.over_time:
            self.response.set_names(findings.validation.predictions.names[: len(findings.over_time)])
            self._show()

    def set_selected(self, rows: Ints | None) -> None:
        self.values.set_selected(rows)
        self.residuals.set_selected(rows)

    def _show(self) -> None:
        if self._findings:
            values, residuals = self._findings.over_time[self.response.position]
            self.values.set_block(values)
            self.residuals.set_block(residuals)
