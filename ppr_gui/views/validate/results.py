"""Held-out metrics, and error by number of terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtWidgets import QWidget

from ppr.figures import Chart, Table
from ppr.pipeline import Trained
from ppr.selection import Validation
from ppr_gui.layout import column, row
from ppr_gui.plots import BlockView
from ppr_gui.views.validate.confusion import Confusion
from ppr_gui.widgets import Choice, describe, label

FEW_TARGETS = 3  # their table leaves room for a chart below it


@dataclass(frozen=True)
class Findings:
    """A validation's figures. They are slow to find on many rows, so they are made in a job."""

    validation: Validation
    summary: str
    metrics: Table
    confusion: Table | None
    charts: Sequence[Chart]  # one for each response; for classes, ROC, precision-recall and calibration
    targets: Table | None  # with several responses, the errors of each
    gains: tuple[Chart, Table] | None
    over_time: Sequence[Sequence[Chart]]  # for each response, its values and its residuals; empty without a time

    @classmethod
    def of(cls, v: Validation) -> Findings:
        responses = range(1 if v.classes else len(v.predictions.names))
        return cls(
            validation=v,
            summary=v.summary().text,
            metrics=v.metrics_table(),
            confusion=v.confusion() if v.classes else None,
            charts=[v.roc(), v.precision_recall(), v.calibration()] if v.classes else v.observed_charts(),
            targets=v.targets_table(),
            gains=(v.gains_chart(), v.gains_table()) if v.classes else None,
            over_time=list(filter(None, map(v.time_charts, responses))),
        )


class ResponseChoice(Choice):
    """Shows only when there are several responses to choose from."""

    def __init__(self) -> None:
        super().__init__()
        describe(self, "Response", "The response to plot.")

    @property
    def position(self) -> int:
        return self.value() or 0

    def set_names(self, names: Sequence[str]) -> None:
        position = self.position
        self.offer(enumerate(names))
        self.set_value(position if position < len(names) else 0)
        self.setVisible(len(names) > 1)


class Results(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._charts: Sequence[Chart] = []
        self.summary = label(role="note", wrap=True)
        self.metrics = BlockView()
        self.targets = BlockView()
        self.confusion = Confusion()
        self.held_out = BlockView()
        self.sizes = BlockView(pickable=True)
        self.sizes.explain("Training error falls as terms are added. Held-out error shows when they stop helping.")
        self.response = ResponseChoice()
        self.response.chosen.connect(self._show_response)
        self.held_out.header.insertWidget(1, self.response)
        self._left, self._right = column(self.metrics, self.targets, self.confusion), column(self.sizes)
        self._right.setStretch(0, 1)
        self._left.setStretch(2, 1)
        both, layout = row(), column(self.summary)
        both.addLayout(self._left, 1)
        both.addLayout(self._right, 1)
        layout.addLayout(both, 1)
        self.setLayout(layout)

    def draw(self, findings: Findings, trained: Trained, running: bool) -> None:
        validation, path = findings.validation, trained.path
        self.summary.setText(f"{trained.title}. {findings.summary}")
        self.metrics.set_block(findings.metrics)
        self.targets.set_block(findings.targets)
        self.targets.setVisible(findings.targets is not None)
        self.confusion.set_block(findings.confusion)
        self._charts = findings.charts[: 1 if validation.classes else None]
        self.response.set_names(validation.predictions.names[: len(self._charts)])
        self._show_response()
        chart = validation.size_chart()
        if chart and path:
            self.sizes.set_block(
                replace(chart, x_label="Terms (click to choose)"), f"the model has {path.chosen.n_terms}"
            )
            self.sizes.set_mark(path.chosen.n_terms)
        else:
            self.sizes.set_message("Growing a model of every size in each fold…", "Error by number of terms")
        by_size = chart is not None or (running and path is not None and validation.plan.max_terms > 0)
        self.sizes.setVisible(by_size)
        crowded = validation.classes or (findings.targets and len(findings.targets.rows) > FEW_TARGETS)
        self._left.setStretchFactor(self.targets, int(bool(crowded) or not by_size))
        side = self._left if by_size and not crowded else self._right
        if side.indexOf(self.held_out) < 0:
            (self._right if side is self._left else self._left).removeWidget(self.held_out)
            side.addWidget(self.held_out, 1)

    def _show_response(self) -> None:
        self.held_out.set_block(self._charts[self.response.position])
