"""The report as one HTML page that needs no script and no other file."""

from ppr.digits import table_text
from ppr.figures import Table, Text
from ppr.report.document import BULLET, Report, numeric_columns
from ppr.report.drawing import draw
from ppr.report.drawing.canvas import FAINT, HALF, INK, MONO, MUTED, SANS, TINT, colour
from ppr.report.templating import templates


def render_html(report: Report) -> str:
    environment = templates()
    environment.tests.update(words=lambda block: isinstance(block, Text), table=lambda block: isinstance(block, Table))
    style = {"ink": INK, "muted": MUTED, "faint": FAINT, "tint": TINT, "accent": colour(0), "sans": SANS, "mono": MONO}
    return environment.get_template("report.html").render(
        report=report,
        draw=draw,
        table_text=table_text,
        numeric_columns=numeric_columns,
        half=HALF,
        bullet=BULLET,
        **style,
    )
