"""What if: a slider for each predictor, over a chart of how the prediction follows it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import inf

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit

from ppr.errors import InputError
from ppr.explain.predictors import Predictor, Value
from ppr.figures import Bars, Chart, on_one_scale
from ppr.workflows.explain import Explainer, Profile
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, holder, row, scrolling
from ppr_gui.plots import BlockView
from ppr_gui.state import Session
from ppr_gui.theme import GAP
from ppr_gui.views.explain.pages import WORKING, Page
from ppr_gui.views.parts import Slider
from ppr_gui.widgets import Choice, button, describe, label, restyle

COLUMNS = 3
AT_ONCE = 15
STEPS = 200
HEIGHT, FRAME = 184, 50  # of a dial, and of its title and margins


def _parse(predictor: Predictor, text: str) -> Value:
    plain = text.replace(",", "") if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+", text) else text  # as `label` writes it
    position = predictor.position(text if predictor.levels else plain)
    if not abs(position) < (1e6 if predictor.kind == "date" else inf):
        raise InputError(f"{text} is out of range.")
    return text if predictor.levels else position


class Dial(BlockView):
    """One predictor. Its value can also be typed."""

    moved = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self.predictor: Predictor | None = None
        self.slider, self.field = Slider("", "Move this predictor and watch the prediction."), QLineEdit()
        self.slider.valueChanged.connect(self._slid)
        self.field.editingFinished.connect(self._typed)
        self.field.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.field.setStyleSheet("QLineEdit { padding: 0 4px }")
        self.header.insertWidget(1, self.field)
        self.track = row(self.slider)
        self.body.addLayout(self.track)
        self.row_picked.connect(self._picked)
        self.setFixedHeight(HEIGHT)

    def draw(self, figure: Chart | Bars, with_label: bool) -> None:
        """Levels that are listed one to a line are clicked, and need no slider."""
        self.slider.setVisible(isinstance(figure, Chart))
        if isinstance(figure, Bars):
            self.set_block(replace(figure, label=""))
            self.setFixedHeight(max(HEIGHT, self.content.height_for(self.content.look.line + 1) + FRAME))
            return
        self.set_block(replace(figure, x_label="", y_label=figure.y_label if with_label else ""))
        self.setFixedHeight(HEIGHT)
        self.track.setContentsMargins(48 if with_label else 32, 0, 8, 0)  # under the plot, not its axis

    def set_predictor(self, predictor: Predictor, value: Value) -> None:
        self.predictor = None  # a new range would otherwise announce a move
        reach = predictor.high - predictor.low
        whole = predictor.position(predictor.typical) % 1 == predictor.low % 1 == reach % 1 == 0
        self.slider.setMaximum(int(reach) if whole and reach <= STEPS else STEPS)
        self.slider.setPageStep(max(self.slider.maximum() // 10, 1))
        self.slider.setEnabled(predictor.low < predictor.high)
        self.slider.setAccessibleName(predictor.name)
        describe(self.field, f"Value of {predictor.name}", "Type an exact value, and press Enter.")
        values = predictor.levels or (predictor.low, predictor.high, predictor.typical)
        widest = max(self.fontMetrics().horizontalAdvance(predictor.label(each)) for each in values)
        self.field.setFixedWidth(min(max(widest + 18, 76), 150))
        self.predictor = predictor
        self._display(predictor, value)

    def _display(self, predictor: Predictor, value: Value) -> None:
        part = (predictor.position(value) - predictor.low) / (predictor.high - predictor.low or 1)
        self.slider.place(round(min(max(part, 0), 1) * self.slider.maximum()))
        self.field.setText(predictor.label(value))
        self.field.setCursorPosition(0)
        restyle(self.field, "invalid", False)

    def _slid(self, step: int) -> None:
        if p := self.predictor:
            value = p.levels[step] if p.levels else p.low + (p.high - p.low) * step / self.slider.maximum()
            self._display(p, value)
            self.moved.emit(p.name, value)

    def _picked(self, place: int) -> None:
        if self.predictor and isinstance(self.block, Bars):
            self._display(self.predictor, self.block.names[place])
            self.moved.emit(self.predictor.name, self.block.names[place])

    def _typed(self) -> None:
        if (p := self.predictor) and self.field.isModified():
            try:
                value = _parse(p, self.field.text().strip())
            except InputError:
                return restyle(self.field, "invalid", True)
            self._display(p, value)
            self.moved.emit(p.name, value)


class Profiler(Page):
    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs, "")
        self.values: dict[str, Value] = {}
        self.dials: list[Dial] = []
        self._ranked: list[Predictor] = []
        self._shown: list[Predictor] = []
        self._scale: Sequence[float] = ()
        self.answer = label(role="heading", wrap=True)
        self.controls.insertWidget(0, self.answer, 100)
        self.part = Choice()
        self.part.setMinimumContentsLength(16)
        describe(self.part, "Predictors shown", "The most important come first. Those out of sight keep their values.")
        self.part.chosen.connect(self._build)
        hint = "Set every predictor as it is in the first selected row. Select a row on the Data tab or in a plot."
        self.row_button = button("From selected row", self._use_row, hint=hint)
        typical = button("Typical values", lambda: self._use({}), hint="Medians, and the commonest levels.")
        self.controls.addLayout(row(self.part, self.row_button, typical))
        # Each column is stacked by itself, so that a long list of levels leaves no gaps beside it.
        self._columns = [column(None, gap=GAP) for _ in range(COLUMNS)]
        self._row = row(*self._columns, gap=GAP)
        self._area = scrolling(holder(self._row))
        self.body.addWidget(self._area, 1)

    def clear(self) -> None:
        self.answer.setText("")
        self._ranked = []
        for dial in self.dials:
            dial.hide()

    def load(self, explainer: Explainer) -> None:
        self.answer.setText(WORKING)
        self.ask(Explainer.ranked, self._offer)

    def _offer(self, predictors: list[Predictor]) -> None:
        self._ranked, total = predictors, len(predictors)
        self.part.offer((at, f"Predictors {at + 1} to {min(at + AT_ONCE, total)}") for at in range(0, total, AT_ONCE))
        self.part.setVisible(total > AT_ONCE)
        self.rows_changed()
        self._use({})

    def rows_changed(self) -> None:
        self.row_button.setEnabled(self.session.rows is not None)

    def _use_row(self) -> None:
        if self.explainer and self.session.rows is not None:
            self._use(self.explainer.row_values(int(self.session.rows[0])))

    def _use(self, values: dict[str, Value]) -> None:
        self.values, self._scale = values, ()
        self._build()

    def _build(self) -> None:
        if not self._ranked:
            return
        start = self.part.value() or 0
        self._shown = self._ranked[start : start + AT_ONCE]
        while len(self.dials) < len(self._shown):
            dial = Dial()
            dial.moved.connect(self._move)
            place, across = divmod(len(self.dials), COLUMNS)
            self._columns[across].insertWidget(place, dial)
            self.dials.append(dial)
        for position, dial in enumerate(self.dials):
            dial.setVisible(position < len(self._shown))
        for position in range(COLUMNS):
            self._row.setStretch(position, position < len(self._shown))
        for dial, predictor in zip(self.dials, self._shown, strict=False):
            dial.set_predictor(predictor, self.values.get(predictor.name, predictor.typical))
        self.latest.cancel()
        self._predict()

    def _move(self, name: str, value: Value) -> None:
        self.values[name] = value
        self._predict()

    def _predict(self) -> None:
        values, names = dict(self.values), [predictor.name for predictor in self._shown]
        self.ask(lambda explainer, _: explainer.profile(values, names), self._draw)

    def _draw(self, profile: Profile) -> None:
        self.answer.setText(profile.text)
        # The scale only grows, so that the curves move against a still frame.
        charts = {name: figure for name, figure in profile.charts.items() if isinstance(figure, Chart)}
        scaled = on_one_scale([*charts.values()], self._scale)
        self._scale = scaled[0].y_covers if scaled else ()
        figures = {**profile.charts, **dict(zip(charts, scaled, strict=True))}
        for position, (dial, figure) in enumerate(zip(self.dials, figures.values(), strict=False)):
            dial.draw(figure, with_label=position % COLUMNS == 0)
