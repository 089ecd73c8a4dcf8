"""Two projections against each other, coloured by the target: the classic view of projection pursuit."""

from collections.abc import Sequence

from ppr.data import with_derived
from ppr.explain.cards import TermCard
from ppr.explain.residuals import marked_points
from ppr.figures import Chart, Points
from ppr.pipeline import Unusual
from ppr_gui.plots.chart import ChartPlot
from ppr_gui.plots.colouring import Colouring
from ppr_gui.plots.panel import Panel
from ppr_gui.views.fit.recording import FitRows
from ppr_gui.widgets import Choice, EmptyState, describe, label

TOO_FEW = "This view needs two terms. Choose a larger model under Score by size, or another step of the fit."
HINT = (
    "Each row, placed by where it falls along two terms' directions. "
    "Where the colour changes across the plot, those terms predict the target."
)


def pair_chart(across: TermCard, up: TermCard, unusual: Sequence[Unusual] = ()) -> Chart:
    points = Points(across.projection, up.projection, rows=across.partial.rows)
    x_label, y_label = (f"{card.number}: {card.title}" for card in (across, up))
    return Chart("Two projections", x_label, y_label, [points, *marked_points(points, unusual)])


class ProjectionPair(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.plot = ChartPlot()
        self.across, self.up = Choice(), Choice()
        self._empty = EmptyState("", TOO_FEW)
        self._cards: dict[int, TermCard] = {}
        self._unusual: Sequence[Unusual] = ()
        self._wanted: list[int] = []  # the user's choice, kept while the timeline passes steps without those terms
        self.shown: list[int] = []
        self.explain(HINT)
        for position, (choice, name) in enumerate(((self.across, "Across"), (self.up, "Up"))):
            describe(choice, name, "The term whose projection is on this axis.")
            choice.setMinimumContentsLength(20)
            choice.setStyleSheet("QComboBox { padding: 0 4px; min-height: 18px }")
            choice.chosen.connect(self._choose)
            self.header.insertWidget(1 + 2 * position, label(f"  {name}", "muted"))
            self.header.insertWidget(2 + 2 * position, choice)
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self._empty, 1)
        self.watch_zoom()

    def colour_by(self, rows: FitRows, output: int | None) -> None:
        """By the target, unless the window has a column of the user's choosing."""
        classes = bool(rows.encoder.classes)
        colouring = self.plot.own_colouring
        target = rows.roles.targets[0 if classes else output or 0]
        if colouring is None or colouring.name != target:
            column = with_derived(rows.frame, rows.roles.derived, [target])[target]
            self.plot.own_colouring = Colouring.by(column, as_levels=classes)

    def forget(self) -> None:
        self._wanted = []
        self.shown = []
        self.plot.own_colouring = None
        self.aim([], ())

    def aim(self, cards: Sequence[TermCard], unusual: Sequence[Unusual]) -> None:
        self._cards = {card.id: card for card in cards}
        self._unusual = unusual
        largest = [card.id for card in sorted(cards, key=lambda card: -card.share)]
        wanted = [term for term in self._wanted if term in self._cards]
        shown = [*wanted, *(term for term in largest if term not in wanted)][:2]
        shown = shown if wanted else sorted(shown)  # two terms of like share must not keep changing places
        self.plot.setVisible(len(shown) == 2)
        self._empty.setVisible(len(shown) < 2)
        self.heading.set_text("Two projections")
        for choice in (self.across, self.up):
            choice.setEnabled(len(shown) == 2)
            choice.offer((card.id, f"{card.number}: {card.title}") for card in cards)
        if len(shown) == 2:
            if shown != self.shown:
                self.zoom_out()
            self.across.set_value(shown[0])
            self.up.set_value(shown[1])
            self.plot.aim(pair_chart(self._cards[shown[0]], self._cards[shown[1]], unusual))
        self.shown = shown

    def advance(self, part: float) -> None:
        self.plot.advance(part)

    def _choose(self) -> None:
        self._wanted = [self.across.value(), self.up.value()]
        self.aim(list(self._cards.values()), self._unusual)
        self.advance(1)
