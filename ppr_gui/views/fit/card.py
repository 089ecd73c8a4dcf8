"""One term: its ridge function and its loadings, moving from step to step."""

from dataclasses import replace

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from ppr.explain.cards import TermCard
from ppr.figures import Line
from ppr_gui.layout import column
from ppr_gui.plots.bars import BarsCanvas
from ppr_gui.plots.chart import ChartCanvas
from ppr_gui.plots.style import style_of
from ppr_gui.plots.motion import blend_bars, blend_charts, flattened, mirrored, opposed
from ppr_gui.plots.panel import Heading, Panel

TALL = 204, 280  # the least size of a card with its loadings below the curve
WIDE = 312, 170  # and with them beside it
HINT = (
    "The percentage is this term's share of the model. "
    "The curve shows how the prediction changes along this term's direction; the points are what the other terms "
    "leave unexplained (on log odds, in groups of rows). "
    "The bars give the direction: each predictor's weight per standard deviation. "
    "Degrees of freedom (df) measure how much the curve bends: the fewer, the straighter."
)


class Card(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.term: TermCard | None = None
        self._start: TermCard | None = None  # until it has arrived
        self.ridge, self.loadings, self.note = ChartCanvas(), BarsCanvas(loadings=True), Heading()
        self.explain(HINT)
        self._plots = column(self.ridge, self.loadings, gap=6)
        self.body.addWidget(self.note)
        self.body.addLayout(self._plots, 1)

    def aim(self, term: TermCard) -> None:
        """Get ready to move to `term` from what is drawn now, or from nothing."""
        ridge, loadings = self.ridge.block, self.loadings.block
        if self.term is None or ridge is None or loadings is None:
            ridge, loadings = flattened(term.ridge), replace(term.loadings, values=0 * term.loadings.values)
        elif opposed(loadings, term.loadings):  # the same term with its sign changed, which is no movement
            ridge, loadings = mirrored(ridge), replace(loadings, values=-loadings.values)
        self.term, self._start = term, replace(term, ridge=ridge, loadings=loadings)
        share = f"{term.share:.0%}" if term.share >= 0.005 else "<1%"
        colour = next(layer.colour for layer in term.ridge.layers if isinstance(layer, Line))
        self.heading.set_text(term.title, f"{share} · {term.df:.{int(term.df < 9.95)}f} df", colour)
        self.setAccessibleName(f"{term.title}, {term.share:.0%} of the model")
        self.note.set_text("", term.note)
        self.note.setVisible(bool(term.note))
        self._divide()

    def advance(self, part: float) -> None:
        if self.term and self._start:
            self.ridge.set_block(blend_charts(self._start.ridge, self.term.ridge, part))
            self.loadings.set_block(blend_bars(self._start.loadings, self.term.loadings, part))
            if part == 1:
                self._start = None

    def _divide(self) -> None:
        wide = self.height() < 0.85 * TALL[1] or self.width() > 1.7 * self.height()
        self._plots.setDirection(QBoxLayout.Direction.LeftToRight if wide else QBoxLayout.Direction.TopToBottom)
        self._plots.setStretch(0, 11)
        self._plots.setStretch(1, 8)
        bars = len(self.term.loadings.names) if self.term else 0
        self.loadings.setMaximumHeight(self.height() if wide else int((style_of(self).line + 4) * (bars + 1)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._divide()
