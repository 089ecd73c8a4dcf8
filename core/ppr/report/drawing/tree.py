"""A decision tree, growing from left to right with a row for each leaf."""

from collections.abc import Iterator
from itertools import count

from ppr.figures import Node, Tree
from ppr.report.drawing.canvas import FULL, INK, MUTED, TINT, Canvas, colour, shorten, wrap

BOX = 96
COLUMN = 121
ROW = 37
DEEPEST = 7  # branches further down are summarised, which keeps the type readable
TALLEST = 900
SIZE = 10.5


def draw_tree(tree: Tree) -> Canvas:
    nodes = Canvas(0, 0)
    _draw(nodes, tree.root, 0, count())
    scale = min(1.0, FULL / (nodes.width + 2), TALLEST / nodes.height)
    canvas = Canvas(FULL, 28 + scale * nodes.height)
    drop = canvas.title(tree.title)
    canvas.height += drop
    canvas.place(nodes, 1, 24 + drop, scale)
    return canvas


def _leaves(node: Node) -> int:
    return sum(map(_leaves, node.children)) or 1


def _draw(canvas: Canvas, node: Node, depth: int, rows: Iterator[int]) -> float:
    """Draw a node and all below it, and return its height on the page."""
    if node.children and depth == DEEPEST:
        node = Node(f"{_leaves(node)} more leaves")
    x = depth * COLUMN
    ends = [_draw(canvas, child, depth + 1, rows) for child in node.children]
    y = sum(ends) / len(ends) if ends else ROW * (next(rows) + 0.5)
    for answer, end in zip(("yes", "no"), ends, strict=False):
        canvas.line([x + BOX, x + BOX + 5, x + BOX + 5, x + COLUMN], [y, y, end, end], MUTED, 0.8)
        canvas.text(x + COLUMN - 3, end - 3, answer, 8.5, anchor="end")
    fill, stroke = ("#fff", MUTED) if ends else (TINT, colour(0))
    canvas.shape("rect", x=x, y=y - 16, width=BOX, height=32, rx=4, fill=fill, stroke=stroke, stroke_width=0.8)
    first, *rest = wrap(node.text, SIZE, BOX)
    lines = [first, shorten(" ".join(rest), SIZE, BOX)] if rest else [first]
    for row, line in enumerate(lines):
        canvas.text(x + BOX / 2, y + 9.5 + 12 * row - 6 * len(lines), line, SIZE, INK, "middle")
    canvas.width = max(canvas.width, x + BOX)
    canvas.height = max(canvas.height, y + ROW / 2)
    return y
