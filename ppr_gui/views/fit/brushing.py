"""A large table is drawn by a sample, but a box dragged over the sample selects every row that lies in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ppr.arrays import Ints
from ppr.explain.cards import TermCard, term_cards
from ppr.explain.residuals import fitted_chart
from ppr.explain.sample import SampledRows, sample_at
from ppr.figures import Chart, Points
from ppr.task import Task
from ppr_gui.plots.scatter import Box
from ppr_gui.views.fit.pair import pair_chart
from ppr_gui.views.fit.recording import FitRows, StepFigures

CELLS = 1_000_000  # encoded at a time, which bounds the memory and the wait for Stop


@dataclass(frozen=True, eq=False)
class UndrawnRows:
    """Finds which of the rows that `figures` leaves out would lie in a box on one of its plots."""

    rows: FitRows
    figures: StepFigures
    box: Box
    task: Task

    def in_fitted(self) -> Ints:
        model = self.figures.model
        output = self.figures.output or 0
        return self._in_chart(lambda part: fitted_chart(model, self.rows.encoder, part, output))

    def in_pair(self, terms: Sequence[int]) -> Ints:
        return self._in_chart(lambda part: pair_chart(self._card(terms[0], part), self._card(terms[1], part)))

    def in_term(self, term: int) -> Ints:
        card = next(card for card in self.figures.cards if card.id == term)
        if not len((points := _points_of(card.ridge)).members):
            return self._in_chart(lambda part: self._card(term, part).ridge)
        # The points are means of groups, so a row goes with the drawn row that is nearest along the projection.
        order = np.argsort(card.projection)
        along = card.projection[order]
        chosen = np.isin(self.figures.sample.rows[order], self.box.rows_of(points))
        halfway = (along[1:] + along[:-1]) / 2
        return self._search(lambda part: part.rows[chosen[np.searchsorted(halfway, self._card(term, part).projection)]])

    def _card(self, term: int, part: SampledRows) -> TermCard:
        figures = self.figures
        direction = [direction for direction in figures.directions if direction.id == term]
        return term_cards(figures.model, self.rows.encoder, part, figures.output, direction)[0]

    def _in_chart(self, draw: Callable[[SampledRows], Chart]) -> Ints:
        return self._search(lambda part: self.box.rows_of(_points_of(draw(part))))

    def _search(self, find: Callable[[SampledRows], Ints]) -> Ints:
        rows = self.rows
        found = [np.empty(0, int)]
        others = rows.all[~np.isin(rows.all, self.figures.sample.rows)]
        for part in np.array_split(others, 1 + len(others) * len(rows.encoder.features) // CELLS):
            self.task.check()
            if len(part):
                found.append(find(sample_at(rows.frame, rows.encoder, part, len(rows.all))))
        return np.concatenate(found)


def _points_of(chart: Chart) -> Points:
    return next(layer for layer in chart.layers if isinstance(layer, Points))
