"""Laying a report out on A4 pages."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ppr.digits import table_text
from ppr.figures import Block, Table, Text
from ppr.report.document import BULLET, Report, numeric_columns
from ppr.report.drawing import draw
from ppr.report.drawing.canvas import (
    FAINT,
    FULL,
    HALF,
    INK,
    MONO,
    MUTED,
    TINT,
    Canvas,
    colour,
    shorten,
    text_width,
    wrap,
)

WIDTH, HEIGHT, MARGIN = 794, 1123, 52
BOTTOM = HEIGHT - 64
GAP = 16
BODY, INDENT, PARAGRAPH_GAP = 11, 14, 3  # the type size of text, and the space beside a bullet and after a paragraph
KEPT_WHOLE = 260  # a table or text lower than this is never split between pages
CELL, PAD = 10, 7  # the type size in tables, and the space on each side of a cell
MOST_ROWS, MOST_LINES = 120, 12  # of a table, and of one of its cells


@dataclass
class _Pages:
    """Full-width strips flow down the pages. Those that are `waiting` stay on one page with the next."""

    sheets: list[Canvas] = field(default_factory=list)
    waiting: list[Canvas] = field(default_factory=list)
    y: float = HEIGHT

    def add(self, strip: Canvas, repeat: Canvas | None = None) -> None:
        """`repeat` is drawn first if the strip begins a page."""
        strips, self.waiting = [*self.waiting, strip], []
        if self.y + sum(each.height for each in strips) > BOTTOM:
            self.sheets.append(Canvas(WIDTH, HEIGHT))
            self.y = MARGIN
            if repeat and len(strips) == 1:
                strips.insert(0, repeat)
        for each in strips:
            self.sheets[-1].place(each, MARGIN, self.y)
            self.y += each.height

    def add_all(self, strips: list[Canvas], repeat: Canvas | None = None) -> None:
        """A short run stays on one page, and a long one keeps at least its first lines together."""
        together = len(strips) - 1 if sum(strip.height for strip in strips) < KEPT_WHOLE else 3
        self.waiting += strips[:together]
        for strip in strips[together:]:
            self.add(strip, repeat)


def lay_out(report: Report) -> list[Canvas]:
    pages = _Pages()
    for strip in _lines(report.title, 23, INK, font_weight="700"):
        pages.add(strip)
    for strip in _lines(report.subtitle, 12, MUTED):
        pages.add(strip)
    pages.sheets[0].shape("rect", width=WIDTH, height=10, fill=colour(0))
    for section in report.sections:
        heading = Canvas(FULL, 52)
        heading.text(0, 31, section.title, 16, colour(0), font_weight="700")
        heading.line([0, FULL], [39, 39], FAINT, 1.5)
        pages.waiting.append(heading)
        _flow(pages, section.blocks)
    for number, sheet in enumerate(pages.sheets, 1):
        sheet.text(MARGIN, HEIGHT - 34, shorten(report.title, 9, 560), 9)
        sheet.text(WIDTH - MARGIN, HEIGHT - 34, f"{number} of {len(pages.sheets)}", 9, anchor="end")
    return pages.sheets


def _flow(pages: _Pages, blocks: Sequence[Block]) -> None:
    beside: Canvas | None = None  # a figure that has room on its right
    for block in blocks:
        figure = None if isinstance(block, Text | Table) else draw(block)
        if beside and figure and figure.width == HALF:
            beside.place(figure, FULL - HALF, 0)
            beside.height, figure = max(beside.height, figure.height), None
        if beside:
            pages.add(beside)
            pages.y += GAP
        beside = figure
        if isinstance(block, Text | Table):
            pages.waiting += _lines(block.title, 11.5, INK, font_weight="600")
            if isinstance(block, Table):
                _table(pages, block)
            else:
                pages.add_all(list(_fixed_lines(block.text) if block.fixed else _paragraphs(block.text)))
            pages.y += GAP
        elif figure and figure.width > HALF:
            pages.add(figure)
            pages.y, beside = pages.y + GAP, None
    if beside:
        pages.add(beside)


def _lines(text: str, size: float, fill: str, **style: str) -> Iterator[Canvas]:
    for line in wrap(text, size, FULL) if text else []:
        strip = Canvas(FULL, 1.55 * size)
        strip.text(0, 1.1 * size, line, size, fill, **style)
        yield strip


def _paragraphs(text: str) -> Iterator[Canvas]:
    """An item of a list hangs from its bullet."""
    for paragraph in text.splitlines():
        indent = INDENT if paragraph.startswith(BULLET) else 0
        lines = wrap(paragraph.removeprefix(BULLET), BODY, FULL - indent)
        for number, line in enumerate(lines, 1):
            strip = Canvas(FULL, 1.55 * BODY + (PARAGRAPH_GAP if number == len(lines) else 0))
            strip.text(indent, 1.1 * BODY, line, BODY, INK)
            if indent and number == 1:
                strip.text(2, 1.1 * BODY, BULLET, BODY, colour(0))
            yield strip


def _fixed_lines(text: str) -> Iterator[Canvas]:
    for whole in text.splitlines():
        wide = 1 if whole.isascii() else max(1, text_width(whole, 1) / (0.6 * len(whole)))
        for line in textwrap.wrap(whole, int(112 / wide), subsequent_indent="    ", break_on_hyphens=False) or [""]:
            strip = Canvas(FULL, 15)
            strip.shape("rect", width=FULL, height=15.6, fill=TINT)
            strip.text(8, 11, line, 9.8, INK, font_family=MONO)
            yield strip


def _table(pages: _Pages, table: Table) -> None:
    rows = table_text(table, MOST_ROWS)
    numeric = numeric_columns(table)
    widths = []
    for j, name in enumerate(table.columns):
        texts = [*(row[j] for row in rows), *(name.split() if len(table.columns) > 5 else [name])]
        widths.append(2 * PAD + 1 + 1.05 * max((text_width(text, CELL) for text in texts), default=0))
    for columns in _panels(widths):
        layout = list(zip(columns, _squeeze([widths[j] for j in columns]), [numeric[j] for j in columns], strict=True))
        header = _row(table.columns, layout, header=True)
        strips = [_row(row, layout, chosen=position == table.highlight) for position, row in enumerate(rows)]
        pages.add_all([header, *strips], repeat=header)
        pages.y += 6
    if len(table.rows) > MOST_ROWS:
        note = f"The first {MOST_ROWS} of {len(table.rows):,} rows. The HTML report has them all."
        pages.add(next(_lines(note, CELL, MUTED)))


def _panels(widths: list[float]) -> list[list[int]]:
    """A table too wide for the page is set in parts, each with the first column."""
    panels = [[0]]
    for column in range(1, len(widths)):
        if sum(min(widths[j], 150) for j in [*panels[-1], column]) > FULL:
            panels.append([0])
        panels[-1].append(column)
    return panels


def _squeeze(widths: list[float]) -> list[float]:
    """Narrow the widest columns until all fit, or widen all to fill the page, or half of it if they are few."""
    most = float(FULL)
    while sum(min(width, most) for width in widths) > FULL:
        most -= 2
    return [min(width, most) * max(1, (FULL if len(widths) > 3 else HALF) / sum(widths)) for width in widths]


def _row(
    cells: Sequence[str], layout: list[tuple[int, float, bool]], header: bool = False, chosen: bool = False
) -> Canvas:
    texts = [wrap(cells[j], CELL, width - 2 * PAD)[:MOST_LINES] for j, width, _ in layout]
    strip = Canvas(sum(width for _, width, _ in layout), 6 + 13 * max(map(len, texts)))
    if chosen:
        strip.shape("rect", width=strip.width, height=strip.height, fill=TINT)
    x, weight = 0.0, "600" if header or chosen else "400"
    for lines, (_, width, numeric) in zip(texts, layout, strict=True):
        at, anchor = (x + width - PAD, "end") if numeric else (x + PAD, "start")
        for row, line in enumerate(lines):
            strip.text(at, 13 + 13 * row, line, CELL, MUTED if header else INK, anchor, font_weight=weight)
        x += width
    strip.line([0, x], [strip.height] * 2, MUTED if header else FAINT, 0.7)
    return strip
