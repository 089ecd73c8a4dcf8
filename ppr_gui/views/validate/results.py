"""Held-out metrics, and error by number of terms."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QGridLayout, QWidget

from ppr.figures import Block, Chart, Table
from ppr.pipeline import Trained
from ppr.selection import Validation
from ppr_gui.plots import BlockView
from ppr_gui.theme import GAP
from ppr_gui.widgets import Choice, column, label


@dataclass(frozen=True)
class Findings:
    """A validation's figures. They are slow to find on many rows, so they are made in a job."""

    validation: Validation
    summary: str
    metrics: Table
    held_out: Sequence[Block]  # the confusion matrix, or a chart for each response
    curves: Sequence[Chart]  # of the positive class

    @classmethod
    def of(cls, v: Validation) -> "Findings":
        held_out: Sequence[Block] = [v.confusion()] if v.classes else v.observed_charts()
        curves = [v.roc(), v.precision_recall(), v.calibration()] if v.classes else []
        return cls(v, v.summary().text, v.metrics_table(), held_out, curves)


class Results(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._held_out: Sequence[Block] = []
        self.summary = label(role="note", wrap=True)
        self.metrics, self.held_out, self.sizes = BlockView(), BlockView(), BlockView(pickable=True)
        self.response = Choice(name="Response")
        self.response.chosen.connect(self._show_response)
        self.held_out.header.insertWidget(1, self.response)
        self._grid = QGridLayout()
        self._grid.setSpacing(GAP)
        self._grid.setColumnStretch(0, 5)
        self._grid.setColumnStretch(1, 6)
        self._grid.setRowStretch(1, 1)
        self._grid.addWidget(self.metrics, 0, 0)
        self._grid.addWidget(self.sizes, 0, 1, 2, 1)
        layout = column(self.summary)
        layout.addLayout(self._grid, 1)
        self.setLayout(layout)

    def draw(self, findings: Findings, trained: Trained, running: bool) -> None:
        validation = findings.validation
        self.summary.setText(findings.summary)
        self.metrics.set_block(findings.metrics)
        if len(findings.held_out) != len(self._held_out) or not running:
            self.response.offer(enumerate(validation.predictions.names[: len(findings.held_out)]))
        self._held_out = findings.held_out
        self.response.setVisible(len(self._held_out) > 1)
        self._show_response()
        chart = validation.size_chart()
        by_size = chart is not None or (running and trained.path is not None and validation.plan.max_terms > 0)
        if chart and trained.path:
            self.sizes.set_block(chart, f"click a size to use it; the model has {trained.path.chosen.n_terms}")
            self.sizes.set_mark(trained.path.chosen.n_terms)
        else:
            self.sizes.set_message("Growing a model of every size in each fold…", "Error by number of terms")
        self.sizes.setVisible(by_size)
        self._grid.removeWidget(self.held_out)
        self._grid.addWidget(self.held_out, *((1, 0, 1, 1) if by_size else (0, 1, 2, 1)))

    def _show_response(self) -> None:
        self.held_out.set_block(self._held_out[self.response.value() or 0])
