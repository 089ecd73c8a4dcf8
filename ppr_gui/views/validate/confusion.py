"""The confusion matrix as a shaded grid."""

from PySide6.QtCore import QPointF, QRectF

from ppr.figures import Table, show
from ppr_gui.plots.canvas import RIGHT, Canvas, Sheet
from ppr_gui.plots.panel import Panel
from ppr_gui.plots.style import mix

RIGHT_COLOUR, WRONG_COLOUR = 0, 5


class MatrixCanvas(Canvas[Table]):
    """Each row of the table is a class, its counts by predicted class, and the share that is correct."""

    def draw(self, sheet: Sheet, block: Table) -> None:
        style, line, names = sheet.style, sheet.style.line, [str(row[0]) for row in block.rows]
        left = line + 14 + min(max(map(style.width, names)), 0.25 * self.width())
        last = style.width(block.columns[-1]) + 14
        width, widest = (self.width() - left - last) / len(names), max(map(style.width, names))
        upright = width < min(widest, 44)  # then the names of the columns stand on end
        head = line + 4 + (min(widest, 0.2 * self.height()) if upright else line)
        height = max(self.height() - head, 1) / len(names)
        grid = QRectF(left, head, width * len(names), height * len(names))
        sheet.text(QRectF(left, 0, grid.width(), line), "Predicted")
        sheet.text_at(QPointF(line / 2, grid.center().y()), block.columns[0], grid.height(), -90)
        sheet.text(QRectF(grid.right(), head - line - 2, last, line), block.columns[-1], RIGHT)
        for i, (_, *cells, correct) in enumerate(block.rows):
            top, counts = grid.top() + i * height, [float(cell or 0) for cell in cells]
            if i % (1 + int(0.85 * line / max(width, 1))) == 0:
                centre, room = QPointF(left + (i + 0.5) * width, (line + head) / 2), head - line - 4
                sheet.text_at(centre, names[i], room if upright else width - 2, -90 * upright, style.text)
            if i % (1 + int(0.85 * line / height)) == 0:
                sheet.text(QRectF(line + 6, top, left - line - 14, height), names[i], RIGHT, style.text)
                sheet.text(QRectF(grid.right(), top, last, height), show(correct), RIGHT)
            for j, count in enumerate(counts):
                box, text = QRectF(left + j * width, top, width - 1, height - 1), show(cells[j])
                colour = style.colour(RIGHT_COLOUR if i == j else WRONG_COLOUR)
                shade = mix(style.paper, colour, 0.1 + 0.45 * count / sum(counts)) if count else style.grid
                sheet.painter.fillRect(box, shade)
                sheet.tips.append((box, f"Actually {names[i]}, predicted {names[j]}: {text}"))
                if height >= 0.85 * line and style.width(text) < width and (count or len(names) < 8):
                    sheet.text(box, text, colour=style.text)


class Confusion(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.matrix = MatrixCanvas()
        self.matrix.setMinimumHeight(100)
        self.body.addWidget(self.matrix, 1)
        self.explain("Each row holds the held-out rows of one class, shaded by where they were put.")

    def set_block(self, table: Table | None) -> None:
        self.setVisible(table is not None)
        if table:
            self.heading.set_text(table.title)
            self.matrix.set_block(table)
            self.matrix.setAccessibleDescription(
                "; ".join(", ".join(map(show, r)) for r in (table.columns, *table.rows))
            )
