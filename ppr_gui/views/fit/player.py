"""A PPR fit on show: its terms, its progress, and the timeline that moves through it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from ppr.arrays import Ints
from ppr.figures import Points, Rule, Text, on_one_scale
from ppr.task import Task
from ppr_gui.dialogs import in_words
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, holder, row
from ppr_gui.plots import BlockList, BlockView
from ppr_gui.plots.motion import Chores, Motion
from ppr_gui.plots.scatter import Box
from ppr_gui.theme import GAP
from ppr_gui.views.fit.board import Board
from ppr_gui.views.fit.brushing import UndrawnRows
from ppr_gui.views.fit.pair import ProjectionPair
from ppr_gui.views.fit.recording import Recording, StepFigures
from ppr_gui.views.fit.remarks import Remarks
from ppr_gui.views.fit.scores import Scores
from ppr_gui.views.fit.timeline import Timeline
from ppr_gui.views.fit.toolbar import Toolbar
from ppr_gui.views.latest import Latest
from ppr_gui.views.parts import Sections
from ppr_gui.widgets import Banner, Choice, describe, label

EXPECTED = 6  # places laid out while a fit runs, so that most fits never move a card
BRUSHING = "brushing"
GLIDE = 0.3  # seconds of motion after a choice of the user's
FLAT = "No term predicts better than the mean does, so the model is flat."
NO_TRANSFORMS = "At this step, every predictor enters the terms as it is."


class FitPlayer(QWidget):
    rows_selected = Signal(object)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.recording: Recording | None = None
        self.figures: StepFigures | None = None  # of the step on show
        self._selected: Ints | None = None
        self._drawing = Latest(jobs, lambda error: self.notice.say(in_words(error), "error"), self)
        self._jobs = jobs
        self.motion = Motion(self._advance, self)
        self._stocking = Chores(self)
        self._scoring = Chores(self)
        self.notice = Banner()
        self.remarks = Remarks()
        self.board = Board()
        self.pair = ProjectionPair()
        self.transforms = BlockList(narrowest=260, lowest=190, columns=3)
        self.tables = BlockList()
        self.pages = Sections()
        self.pages.add(self.board, "Terms", "Each term's curve and loadings.")
        self.pages.add(self.pair, "Two projections", "The rows along two terms at once, coloured by the target.")
        self.pages.add(self.transforms, "Transforms", "The scale or shape that the model gave each predictor.")
        self.pages.add(self.tables, "Tables", "The error at each size, the coefficients and the directions.")
        self.toolbar = Toolbar(self.pages.bar)
        self.timeline = Timeline()
        self.scores = Scores()
        self.fitted = BlockView(keyed=False)
        self.caption = label()
        self.output = Choice()
        self.fitted.explain("The training rows. Drag over points to select their rows in every plot and in the table.")
        describe(self.output, "Output shown", "The response or class that the curves and points are drawn for.")
        self._lay_out()
        self._stocking.start(self._stock())

        self.timeline.moved.connect(self._seek)
        self.output.chosen.connect(lambda: self._seek(GLIDE))
        self.pages.currentChanged.connect(self._turn_page)
        self.board.toggled.connect(self._divide)
        self.board.boxed.connect(lambda term, box: self._select_undrawn(box, partial(UndrawnRows.in_term, term=term)))
        self.pair.plot.boxed.connect(
            lambda box: self._select_undrawn(box, partial(UndrawnRows.in_pair, terms=self.pair.shown))
        )
        self.fitted.boxed.connect(lambda box: self._select_undrawn(box, UndrawnRows.in_fitted))
        self.remarks.rows_selected.connect(self.rows_selected)
        self.toolbar.one_scale.toggled.connect(lambda: self.figures and self._enter(self.figures, GLIDE))
        self.scores.steps.clicked.connect(lambda step: self.timeline.go(round(step) - 1))
        self.scores.steps.slid.connect(lambda step: self.timeline.go(round(step) - 1, 0))

    def _lay_out(self) -> None:
        self.scores.setContentsMargins(0, 0, 0, 0)
        self.scores.setSpacing(GAP)
        self.scores.add(self.fitted)
        self._charts = holder(self.scores)
        self._charts.setMinimumHeight(170)
        self._charts.setMaximumHeight(330)
        for part in (self.pages, self._charts):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.output.setMinimumContentsLength(12)
        footer = row(self.timeline, self.caption, self.output, gap=12)
        footer.setStretch(0, 2)
        footer.setStretch(1, 3)
        layout = column(self.toolbar, self.pages, self.notice, self._charts, self.remarks, footer, gap=6)
        layout.setStretchFactor(self.pages, 13)
        layout.setStretchFactor(self._charts, 7)
        self.setLayout(layout)

    def _stock(self) -> Iterator[None]:
        """Plots are slow to make, so those of a usual fit are made before it needs them."""
        self.fitted.expect_chart(Points, Rule)
        yield
        yield from self.scores.stock()
        yield from self.board.stock(EXPECTED)

    def clear(self) -> None:
        self.recording = self.figures = None
        self._drawing.cancel()
        self._jobs.drop(BRUSHING)
        self.motion.stop()
        self._scoring.start(())
        self.timeline.pause()
        self.timeline.set_steps(0, False)
        self.board.clear()
        self.pair.forget()
        self.transforms.set_blocks([])
        self.scores.clear()
        self.fitted.set_message("")
        self.fitted.zoom_out()
        self.notice.say("")
        self.remarks.set_model(None)
        self.caption.setText("")

    def set_recording(self, recording: Recording, positive: str | None) -> None:
        """A new recording, or a longer cut of the one on show; the timeline stays where it is."""
        earlier = self.recording
        self.recording = recording
        trained = recording.trained
        if earlier is None:
            self._offer_outputs(recording, positive)
        self.pages.offer(self.tables, trained is not None)
        self.pages.offer(self.transforms, bool(trained and trained.path and trained.path.model.shapes))
        self.timeline.set_steps(len(recording.steps), trained is not None)
        self.remarks.set_model(trained)
        self._scoring.start(self._score(recording))

    def _score(self, recording: Recording) -> Iterator[None]:
        yield from self.scores.draw_sizes(recording)
        yield
        if self.figures:
            self.scores.draw_steps(recording, self.figures.model.link)

    def replay(self) -> None:
        self._seek(0.15)
        self.timeline.follow()

    def show_result(self, seconds: float = 0.0) -> None:
        self.timeline.blockSignals(True)
        self.timeline.go(self.timeline.slider.maximum())
        self.timeline.blockSignals(False)
        self._seek(seconds)

    def set_selected(self, rows: Ints | None) -> None:
        """The plots show the selection by themselves. But on a large table its rows may have to join the sample."""
        changed = rows is not self._selected
        self._selected = rows
        if changed and self.figures and self.figures.is_sampled:
            self._jobs.drop(BRUSHING)
            self._seek(0)

    def _select_undrawn(self, box: Box, find: Callable[[UndrawnRows], Ints]) -> None:
        recording = self.recording
        figures = self.figures
        drawn = self._selected
        if recording and figures and figures.is_sampled:

            def search(task: Task) -> Ints:
                found = find(UndrawnRows(recording.rows, figures, box, task))
                return np.flatnonzero(np.bincount(found if drawn is None else np.append(found, drawn)))

            self._jobs.start(BRUSHING, search, self.rows_selected.emit, title="Selecting rows")

    def _offer_outputs(self, recording: Recording, positive: str | None) -> None:
        encoder = recording.rows.encoder
        several = len(encoder.outputs) > 1
        strongest = [(None, "Strongest output")] if len(encoder.classes) != 2 else []
        self.output.offer([*strongest, *enumerate(f"For {name}" for name in encoder.outputs)] if several else [])
        self.output.setVisible(several)
        if len(encoder.classes) == 2 and positive in encoder.outputs:
            self.output.set_value(encoder.outputs.index(positive))

    def _turn_page(self) -> None:
        self._divide()
        self._seek(0)

    def _divide(self) -> None:
        on_board = self.pages.currentWidget() is self.board
        self._charts.setVisible(on_board and self.board.opened is None)
        self.toolbar.suit(on_board)

    def _seek(self, seconds: float) -> None:
        recording = self.recording
        position = self.timeline.position
        output = self.output.value()
        selected = self._selected
        transforms = self.pages.currentWidget() is self.transforms
        if recording and position < len(recording.steps) + (recording.trained is not None):
            self._drawing.ask(
                lambda _: recording.figures(position, output, selected, transforms),
                lambda figures: self._enter(figures, seconds),
            )

    def _enter(self, figures: StepFigures, seconds: float) -> None:
        recording = self.recording
        self.figures = figures
        assert recording is not None  # clearing the recording cancels its figures
        final = figures.position >= len(recording.steps)
        self.notice.say(FLAT if final and not figures.cards else "")
        self.caption.setText(figures.caption)
        if final and seconds:
            self.board.verticalScrollBar().setValue(0)
        self.motion.start(seconds, self._aim(recording, figures, final))

    def _aim(self, recording: Recording, figures: StepFigures, final: bool) -> Iterator[None]:
        self.fitted.set_block(figures.fitted, moving=self.fitted.block is not None)
        if self.scores.steps.block is None:
            self.scores.draw_steps(self.recording or recording, figures.model.link)
        self.scores.steps.set_mark(None if final else figures.position + 1)
        yield
        page = self.pages.currentWidget()
        if page is self.board:
            yield from self._aim_board(recording, figures, final)
        elif page is self.pair:
            self.pair.colour_by(recording.rows, figures.output)
            self.pair.aim(figures.cards, recording.rows.unusual)
        elif page is self.transforms:
            self.transforms.set_blocks(figures.transforms or [Text(NO_TRANSFORMS)])

    def _aim_board(self, recording: Recording, figures: StepFigures, final: bool) -> Iterator[None]:
        cards = figures.cards
        if self.toolbar.one_scale.isChecked():
            ridges = on_one_scale([card.ridge for card in cards], bands=True)
            cards = [replace(card, ridge=ridge) for card, ridge in zip(cards, ridges, strict=True)]
        if figures.pruned is None:
            return self.board.aim(cards, len(cards), {})
        places = recording.born(len(recording.steps))
        return self.board.aim(
            cards, places if recording.trained else max(places, EXPECTED), figures.pruned, settled=final
        )

    def _advance(self, part: float) -> None:
        self.board.advance(part)
        if self.pair.plot.isVisible():
            self.pair.advance(part)
        if part == 1 or self.fitted.isVisible():
            self.fitted.content.advance(part)
