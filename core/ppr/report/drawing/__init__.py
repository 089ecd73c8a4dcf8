"""Figures as SVG, for the HTML page and the PDF alike."""

from ppr.figures import Bars, Chart, Surface, Tree
from ppr.report.drawing.bars import draw_bars
from ppr.report.drawing.canvas import Canvas
from ppr.report.drawing.charts import draw_chart
from ppr.report.drawing.surface import draw_surface
from ppr.report.drawing.tree import draw_tree

Figure = Chart | Bars | Surface | Tree


def draw(figure: Figure) -> Canvas:
    """A tree takes the page's width, as do bars with long names. Any other figure takes half of it."""
    match figure:
        case Chart():
            return draw_chart(figure)
        case Bars():
            return draw_bars(figure)
        case Surface():
            return draw_surface(figure)
        case Tree():
            return draw_tree(figure)
