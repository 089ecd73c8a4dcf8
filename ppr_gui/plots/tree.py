"""A decision tree, drawn from left to right so that a large one only needs scrolling down."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPen

from ppr.figures import Node, Tree
from ppr_gui.plots.canvas import LEFT, Canvas, Sheet
from ppr_gui.plots.style import mix, style_of

GAP = 38  # between the boxes of one level and the next
NARROWEST = 110
WIDEST = 260  # long text shrinks to the first before the tree scrolls


@dataclass(frozen=True)
class _Place:
    node: Node
    depth: int
    row: float
    children: tuple[_Place, ...]


class TreeCanvas(Canvas[Tree]):
    def __init__(self) -> None:
        super().__init__()
        self._places: list[_Place] = []
        self._leaves = self._lines = 1
        self._widths: list[float] = []  # of each level's boxes

    def set_block(self, block: Tree) -> None:
        super().set_block(block)
        self._places = []
        self._leaves = 0
        self._place(block.root, 0)
        style = style_of(self)
        self._widths = [0.0] * (1 + max(place.depth for place in self._places))
        for place in self._places:
            width = min(max(map(style.width, place.node.text.split("\n"))) + 16, WIDEST)
            self._widths[place.depth] = max(self._widths[place.depth], width)
        self._lines = 1 + max(place.node.text.count("\n") for place in self._places)
        self.setAccessibleDescription(f"A tree with {self._leaves} leaves")
        self.setMinimumSize(self.sizeHint())

    def _place(self, node: Node, depth: int) -> _Place:
        children = tuple(self._place(child, depth + 1) for child in node.children)
        row = (children[0].row + children[-1].row) / 2 if children else self._leaves
        self._leaves += not children
        self._places.append(_Place(node, depth, row, children))
        return self._places[-1]

    def sizeHint(self) -> QSize:
        width = sum(min(width, NARROWEST) + GAP for width in self._widths) - GAP
        return QSize(int(width), int(self._leaves * (self._lines * style_of(self).line + 12)))

    def draw(self, sheet: Sheet, block: Tree) -> None:
        style = sheet.style
        painter = sheet.painter
        room = self.width() - 2 - GAP * (len(self._widths) - 1)
        widest = next((w for w in range(WIDEST, NARROWEST, -4) if np.minimum(self._widths, w).sum() <= room), NARROWEST)
        widths = np.minimum(self._widths, widest)
        gap = GAP + min((room - widths.sum()) / len(widths), GAP)
        lefts = 1 + np.cumsum(widths + gap) - widths - gap
        pitch = self.height() / self._leaves
        visible = painter.clipBoundingRect() if painter.hasClipping() else QRectF(self.rect())

        def box_of(place: _Place) -> QRectF:
            height = (place.node.text.count("\n") + 1) * style.line + 6
            return QRectF(lefts[place.depth], (place.row + 0.5) * pitch - height / 2, widths[place.depth], height)

        for place in self._places:
            box = box_of(place)
            for child, answer in zip(map(box_of, place.children), ("yes", "no"), strict=False):
                fork = box.right() + 8
                start = box.center().y()
                end = child.center().y()
                corners = (box.right(), start), (fork, start), (fork, end), (child.left(), end)
                painter.setPen(QPen(mix(style.edge, style.muted, 0.4), 1.2))
                painter.drawPolyline([QPointF(*corner) for corner in corners])
                sheet.text(QRectF(fork + 4, end - style.line * (answer == "yes"), GAP, style.line), answer, LEFT)
            if box.intersects(visible):
                painter.setPen(QPen(style.edge if place.children else style.colour(0), 1))
                painter.setBrush(mix(style.paper, style.muted if place.children else style.colour(0), 0.12))
                painter.drawRoundedRect(box, 4, 4)
                for i, text in enumerate(place.node.text.split("\n")):
                    row = QRectF(box.left() + 4, box.top() + 3 + i * style.line, box.width() - 8, style.line)
                    sheet.text(row, text, colour=style.muted if i else style.text)
