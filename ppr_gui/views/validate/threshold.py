"""The threshold slider, with the confusion matrix and the curves that it moves along."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from ppr.pipeline import Decision
from ppr.selection import Validation
from ppr_gui.layout import column, row
from ppr_gui.plots import BlockView
from ppr_gui.views.parts import Slider
from ppr_gui.views.validate.confusion import Confusion
from ppr_gui.views.validate.results import Findings
from ppr_gui.widgets import Choice, button, describe, label, restyle

STEPS = 200
REACHES = "when its probability reaches"


def read_probability(text: str) -> float | None:
    """From 0.125, 0,125 or 12.5%. A number above one can only be a percentage."""
    text = text.strip()
    try:
        value = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        return None
    value = value / 100 if text.endswith("%") or value > 1 else value
    return value if 0 <= value <= 1 else None


class Threshold(QWidget):
    tried = Signal(object)  # a Decision, while the handle is held
    decided = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._decision = Decision()
        self.positive = Choice()
        self.positive.setMinimumContentsLength(10)
        describe(self.positive, "Positive class", "The class that the threshold and the curves are about.")
        self.positive.chosen.connect(self._set_positive)
        hint = "Lower it to catch more of the positive class, at the price of more false alarms. Predictions follow it."
        self.slider = Slider("Threshold", hint, STEPS)
        self.slider.valueChanged.connect(self._moved)
        self.slider.sliderReleased.connect(self._moved)
        self._when = label()
        self._when.setMinimumWidth(self.fontMetrics().horizontalAdvance(REACHES))  # or the slider would shift
        self.value = QLineEdit()
        describe(self.value, "Threshold, typed", "Type a probability, such as 0.125 or 12.5%, and press Enter.")
        self.value.setFixedWidth(self.fontMetrics().horizontalAdvance("100.000%") + 24)
        self.value.editingFinished.connect(self._typed)
        hint = "Drop the threshold, and predict whichever class is expected to cost least."
        self.reset = button("Reset", lambda: self.decided.emit(replace(self._decision, threshold=None)), hint=hint)
        self.confusion, self.metrics = Confusion(), BlockView()
        self.curves = [BlockView() for _ in range(3)]
        controls = row(label("Predict"), self.positive, self._when, self.value)
        controls.addWidget(self.slider, 1)
        controls.addWidget(self.reset)
        layout = column(controls)
        for views, height in (([self.confusion, self.metrics], 6), (self.curves, 7)):
            layout.addLayout(line := row(), height)
            for view in views:
                line.addWidget(view, 1)
        self.setLayout(layout)

    def draw(self, findings: Findings) -> None:
        self.confusion.set_block(findings.confusion)
        self.metrics.set_block(findings.metrics)
        for view, chart in zip(self.curves, findings.charts, strict=True):
            view.set_block(chart)

    def set_controls(self, validation: Validation) -> None:
        decision, classes = validation.recipe.decision, validation.classes
        if not self.slider.isSliderDown():
            self._decision = decision
            self.positive.offer((name, name) for name in classes)
            self.positive.set_value(validation.positive)
            cut = decision.cut(classes, validation.positive)
            self.slider.place(round(STEPS * cut))
            # With three classes and no threshold, the least costly wins whatever its probability.
            self._say(None if len(classes) > 2 and decision.threshold is None else cut)
            self.reset.setEnabled(decision.threshold is not None)

    def _say(self, threshold: float | None) -> None:
        self._when.setText("when it is the best choice" if threshold is None else REACHES)
        self.value.setText("" if threshold is None else f"{100 * threshold:.4g}%")
        restyle(self.value, "invalid", False)

    def _typed(self) -> None:
        if self.value.isModified():  # merely leaving the field must not turn a rounded figure into a threshold
            threshold = read_probability(self.value.text())
            restyle(self.value, "invalid", threshold is None)
            if threshold is not None:
                self._say(threshold)
                self.decided.emit(replace(self._decision, threshold=threshold))

    def _set_positive(self, name: str) -> None:
        self.decided.emit(replace(self._decision, positive=name, threshold=None))

    def _moved(self) -> None:
        threshold = self.slider.value() / STEPS
        self._say(threshold)
        (self.tried if self.slider.isSliderDown() else self.decided).emit(replace(self._decision, threshold=threshold))
