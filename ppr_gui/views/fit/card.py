"""One term: its ridge function and its loadings, moving from step to step."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from ppr.explain.cards import TermCard
from ppr.figures import Band, Bars, Chart, Line, Points
from ppr_gui.layout import column
from ppr_gui.plots.buttons import IconButton
from ppr_gui.plots.chart import ChartPlot
from ppr_gui.plots.motion import opposed
from ppr_gui.plots.panel import Heading, Panel
from ppr_gui.views.fit.loadings import LoadingsPlot
from ppr_gui.widgets import label

TALL = 204, 270  # the least size of a card with its loadings below the curve
WIDE = 312, 170  # and with them beside it
HINT = (
    "The percentage is this term's share of the model. "
    "The curve shows how the prediction changes along this term's direction; the points are what the other terms "
    "leave unexplained (for classes and counts, in groups of rows). "
    "The bars give the direction: each predictor's weight per standard deviation. "
    "Degrees of freedom (df) measure how much the curve bends: the fewer, the straighter."
)
OPEN = "Open this term to fill the tab"
CLOSE = "Back to all terms"


class Card(Panel):
    toggled = Signal()  # the user asks to open it, or to close it again

    def __init__(self) -> None:
        super().__init__()
        self.term: TermCard | None = None
        self.ridge = ChartPlot(keyed=False)
        self.loadings = LoadingsPlot()
        self.channels: ChartPlot | None = None  # made for spectra only
        self.name, self.note = Heading(), Heading()
        self.meaning = label(role="muted", wrap=True)
        self.open_button = IconButton("open", OPEN, self.toggled.emit)
        self.add_tool(self.open_button, before=self.menu_button)
        self._opened = False
        self._moving: list[ChartPlot | LoadingsPlot] = []
        self._plots = column(self.ridge, self.loadings, gap=6)
        self.body.addWidget(self.name)
        self.body.addWidget(self.note)
        self.body.addWidget(self.meaning)
        self.body.addLayout(self._plots, 1)
        self.body.setSpacing(2)
        self.meaning.hide()
        self.explain(HINT)
        self.watch_zoom()

    def get_ready(self) -> None:
        """Do beforehand what would otherwise slow the first term."""
        self.ensurePolished()
        self.ridge.stock(Points, Band, Line)
        self.loadings.get_ready()

    def aim(self, term: TermCard) -> None:
        """Get ready to move to `term` from what is drawn now, or from nothing."""
        before = self.term
        self.term = term
        self._describe(term)
        self._divide()
        if before is None or (before.axis, before.ridge.y_label) != (term.axis, term.ridge.y_label):
            self.zoom_out()
        rising = before is None
        # The same term with its sign changed, which is no movement.
        turned = before is not None and opposed(_weights(before), _weights(term))
        self.ridge.aim(term.ridge, rising, mirrored=turned and term.axis is None)
        if term.channels and self.channels:
            self.channels.aim(term.channels, rising)
            self._moving = [self.ridge, self.channels]
        else:
            self.loadings.aim(term.loadings, rising, mirrored=turned)
            self._moving = [self.ridge, self.loadings]

    def advance(self, part: float) -> None:
        for plot in self._moving:
            plot.advance(part)
        if part == 1:
            self._moving = []

    def set_opened(self, opened: bool) -> None:
        if opened != self._opened:
            self._opened = opened
            self.open_button.become(*(("close", CLOSE) if opened else ("open", OPEN)))
            self.meaning.setVisible(opened)
            self._divide()

    def _describe(self, term: TermCard) -> None:
        self.heading.set_text(term.number, f"{term.share_text} · {term.df:.{int(term.df < 9.95)}f} df", term.id)
        self.name.hint = term.meaning
        self.name.set_text(term.title)
        self.note.set_text("", term.note)
        self.note.setVisible(bool(term.note))
        self.meaning.setText(term.meaning)
        self.setAccessibleName(f"{term.number}, {term.title}, {term.share:.0%} of the model")
        if term.channels and self.channels is None:
            self.channels = ChartPlot()
            self._plots.addWidget(self.channels)
            self.watch_zoom()
        self.loadings.setVisible(term.channels is None)
        if self.channels:
            self.channels.setVisible(term.channels is not None)

    def _divide(self) -> None:
        wide = self.height() < 0.85 * TALL[1] or self.width() > 1.5 * self.height()
        self._plots.setDirection(QBoxLayout.Direction.LeftToRight if wide else QBoxLayout.Direction.TopToBottom)
        for position, stretch in enumerate((12, 9 if wide and not self._opened else 8, 9)):
            self._plots.setStretch(position, stretch)
        rows = len(self.term.loadings.names) + 1 if self.term else 0
        self.loadings.setMaximumHeight(self.height() if wide else int((self.loadings.look.line + 4) * rows))
        if self.isVisible():
            self.body.activate()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._divide()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and event.position().y() < self.name.geometry().bottom():
            self.toggled.emit()


def _weights(term: TermCard) -> Bars:
    """The loadings by name, also where they are drawn as a line."""
    chart: Chart | None = term.channels
    if chart is None:
        return term.loadings
    line = next(layer for layer in chart.layers if isinstance(layer, Line))
    return Bars("", "", [str(place) for place in line.x.tolist()], line.y)
