"""The grid of term cards, in which each term has one place throughout a fit."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from ppr.explain.cards import TermCard
from ppr.figures.axis import Axis
from ppr_gui.plots.canvas import LEFT, Sheet
from ppr_gui.plots.panel import MARGIN
from ppr_gui.plots.style import faded, style_of
from ppr_gui.theme import GAP
from ppr_gui.views.fit.card import TALL, WIDE, Card
from ppr_gui.views.fit.recording import PrunedTerm

PEEK = 30  # pixels that show of the next row, so that it is clear there is one


class _Floor(QWidget):
    """Marks the places that hold no term now."""

    def __init__(self) -> None:
        super().__init__()
        self.vacancies: list[tuple[int, QRect, PrunedTerm | None]] = []

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            sheet = Sheet(painter, style_of(self))
            for place, cell, pruned in self.vacancies:
                if event.region().intersects(cell):
                    box = QRectF(cell).adjusted(0.5, 0.5, -0.5, -0.5)
                    painter.setPen(QPen(sheet.style.edge, 1, Qt.PenStyle.DashLine))
                    painter.setBrush(Qt.BrushStyle.NoBrush)
                    painter.drawRoundedRect(box, 6, 6)
                    if pruned:
                        _draw_pruned(sheet, box, place, pruned)


def _draw_pruned(sheet: Sheet, box: QRectF, place: int, pruned: PrunedTerm) -> None:
    colour = faded(sheet.style.colour(place), 0.4)
    area = QRectF(0, 0, 0.5 * box.width(), min(0.3 * box.height(), 80))
    sheet.painter.fillRect(QRectF(box.left() + MARGIN, box.top() + 11, 10, 10), colour)
    sheet.text(QRectF(box.left() + MARGIN + 16, box.top() + 6, box.width(), 20), f"Term {place + 1}, left out", LEFT)
    area.moveCenter(box.center() - QPointF(0, 10))
    across = np.linspace(area.left(), area.right(), len(pruned.curve))
    down = Axis.around([pruned.curve]).place(pruned.curve, area.bottom(), area.top())
    sheet.painter.strokePath(pg.arrayToQPath(across, down), sheet.style.pen(colour))
    sheet.text(QRectF(box.left(), area.bottom() + 10, box.width(), 20), pruned.text)


class Board(QScrollArea):
    toggled = Signal()  # a card has been opened or closed
    boxed = Signal(int, object)  # a term, and the `Box` dragged over its points

    def __init__(self) -> None:
        super().__init__()
        self.cards: dict[int, Card] = {}  # by place; kept from fit to fit
        self._places = 0
        self._settled = True
        self._vacant: Mapping[int, PrunedTerm] = {}
        self.opened: int | None = None  # the place whose card fills the board
        self._shares: dict[int, float] = {}  # of the terms that are present, by place
        self._floor = _Floor()
        self.setWidget(self._floor)
        self.setAccessibleName("Terms")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(WIDE[1])

    @property
    def shown(self) -> dict[int, Card]:
        return {place: card for place, card in self.cards.items() if card.term}

    def aim(
        self, terms: Sequence[TermCard], places: int, vacant: Mapping[int, PrunedTerm], settled: bool = True
    ) -> Iterator[None]:
        """Gets the cards ready to advance, one at each turn.

        Until the model is `settled`, a term that comes or goes is scrolled to.
        """
        present = {term.id for term in terms}
        changed = present ^ set(self._shares)
        self._shares = {term.id: term.share for term in terms}
        self._places = max(places, max(present, default=-1) + 1)
        self._vacant = vacant
        self._settled = settled
        for place in self.cards.keys() - present:
            self.cards[place].term = None
        if settled and self.opened not in present:
            self.open(None)
        self._arrange()  # first, so that each card is drawn once, at its new size
        if not settled and self.opened is None and len(changed) == 1:
            cell = self._cells().get(changed.pop(), QRect())
            self.ensureVisible(0, cell.center().y(), 0, cell.height() // 2)
        for term in terms:
            if term.id not in self.cards:
                self._add(term.id)
                yield
            self.cards[term.id].aim(term)
            yield

    def stock(self, places: int) -> Iterator[None]:
        """Makes cards ahead of their terms, a part at each turn."""
        for place in range(places):
            if place not in self.cards:
                self._add(place)
                yield
                self.cards[place].get_ready()
                yield

    def clear(self) -> None:
        list(self.aim([], 0, {}))

    def advance(self, part: float) -> None:
        for card in self.shown.values():
            if part == 1 or not card.visibleRegion().isEmpty():
                card.advance(part)

    def open(self, place: int | None) -> None:
        """Let one card fill the board, or with None show them all again."""
        if place != self.opened:
            self.opened = place
            self.toggled.emit()
            self._arrange()

    def _add(self, place: int) -> None:
        card = self.cards[place] = Card()
        card.setParent(self._floor)
        card.ridge.boxed.connect(lambda box: self.boxed.emit(place, box))
        card.toggled.connect(lambda: self.open(None if self.opened == place else place))
        self._arrange()  # its term may be here already

    def _grid(self, places: int) -> tuple[int, int]:
        """The columns and visible rows that show the most places, in cards of the best shape."""
        width, height = self.width() + GAP, self.height() + GAP
        grids = [
            (columns, rows)
            for least_width, least_height in (TALL, WIDE)
            for columns in range(1, width // (least_width + GAP) + 1)
            for rows in range(1, height // (least_height + GAP) + 1)
        ]
        return max(grids, key=lambda g: (min(math.prod(g), places), -math.prod(g), -g[1]), default=(1, 1))

    def _on_show(self) -> list[int]:
        """In the chosen model, pruned terms give up their places rather than push a kept term out of sight.

        If even the kept terms do not all fit, the largest come first.
        """
        if self.opened is not None:
            return [self.opened]
        places = list(range(self._places))
        kept = sorted(self._shares)
        if not (self._settled and kept):
            return places
        places = places[: kept[-1] + 1]
        for order in (places, kept):
            if len(order) <= math.prod(self._grid(len(order))):
                return order
        return sorted(kept, key=lambda place: -self._shares[place])

    def _cells(self) -> dict[int, QRect]:
        places = self._on_show()
        columns, rows = self._grid(max(len(places), 1))
        scrolls = len(places) > columns * rows
        cells = {}
        width = (self.width() - scrolls * self.verticalScrollBar().sizeHint().width() + GAP) / columns
        height = (self.height() + GAP - scrolls * PEEK) / rows
        for position, place in enumerate(places):
            row, at = divmod(position, columns)
            left, top = round(at * width), round(row * height)
            cells[place] = QRect(left, top, round((at + 1) * width) - left - GAP, round((row + 1) * height) - top - GAP)
        return cells

    def _arrange(self) -> None:
        cells = self._cells()
        shown = self._shares.keys() & cells.keys()
        extent = reduce(QRect.united, cells.values(), QRect())
        self._floor.resize(extent.size())
        for place, card in self.cards.items():
            if place in shown:
                card.setGeometry(cells[place])
            card.set_opened(place == self.opened)
            card.setVisible(place in shown)
        vacancies = [(place, cell, self._vacant.get(place)) for place, cell in cells.items() if place not in shown]
        if vacancies != self._floor.vacancies:
            self._floor.vacancies = vacancies
            self._floor.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()
