"""The confusion matrix as a shaded grid."""

from PySide6.QtCore import QPointF, QRectF

from ppr.figures import Table, show
from ppr_gui.plots.canvas import RIGHT, Canvas, Sheet
from ppr_gui.plots.ink import mix
from ppr_gui.plots.panel import Panel

RIGHT_COLOUR, WRONG_COLOUR = 0, 5


class MatrixCanvas(Canvas[Table]):
    """Each row of the table is a class, its counts by predicted class, and the share that is correct."""

    def draw(self, sheet: Sheet, block: Table) -> None:
        ink, line, names = sheet.ink, sheet.ink.line, [str(row[0]) for row in block.rows]
        left = line + 14 + min(max(map(ink.width, names)), 0.25 * self.width())
        last = ink.width(block.columns[-1]) + 14
        width, height = (self.width() - left - last) / len(names), (self.height() - 2 * line - 4) / len(names)
        grid = QRectF(left, 2 * line + 4, width * len(names), height * len(names))
        sheet.text(QRectF(left, 0, grid.width(), line), "Predicted")
        sheet.text_at(QPointF(line / 2, grid.center().y()), block.columns[0], grid.height(), -90)
        sheet.text(QRectF(grid.right(), line + 2, last, line), block.columns[-1], RIGHT)
        for i, (_, *cells, correct) in enumerate(block.rows):
            top, counts = grid.top() + i * height, [float(cell or 0) for cell in cells]
            sheet.text(QRectF(left + i * width, line + 2, width - 2, line), names[i], colour=ink.text)
            if i % (1 + int(0.75 * line / height)) == 0:
                sheet.text(QRectF(line + 6, top, left - line - 14, height), names[i], RIGHT, ink.text)
                sheet.text(QRectF(grid.right(), top, last, height), show(correct), RIGHT)
            for j, count in enumerate(counts):
                box, text = QRectF(left + j * width, top, width - 1, height - 1), show(cells[j])
                colour = ink.colour(RIGHT_COLOUR if i == j else WRONG_COLOUR)
                shade = mix(ink.paper, colour, 0.1 + 0.45 * count / sum(counts)) if count else ink.grid
                sheet.painter.fillRect(box, shade)
                sheet.tips.append((box, f"Actually {names[i]}, predicted {names[j]}: {text}"))
                if height >= 0.75 * line and ink.width(text) < width:
                    sheet.text(box, text, colour=ink.text)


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
