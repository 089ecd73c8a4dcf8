"""The report as a PDF, set in this machine's fonts so that names in any script appear."""

from io import BytesIO

from ppr.errors import PPRError
from ppr.report.document import Report
from ppr.report.pages import lay_out
from ppr.task import Task

POINTS_PER_PIXEL = 0.75


def render_pdf(report: Report, task: Task | None = None) -> bytes:
    from pypdf import PdfWriter

    try:
        from svg2pdf_py import FontDatabase, svg_to_pdf
    except ImportError:  # it is not built for every platform
        raise PPRError("PDF is not available on this platform. Save the report as HTML, and print that.") from None
    task = task or Task()
    fonts, writer, sheets = FontDatabase.system(), PdfWriter(), lay_out(report)
    for number, sheet in enumerate(sheets):
        task.check()
        task.progress(number / len(sheets), f"Writing page {number + 1}")
        page = svg_to_pdf(sheet.svg(POINTS_PER_PIXEL), fonts)
        if b"/Font" not in page:  # the converter drops text in silence when it has no font
            raise PPRError("No font was found for the PDF. Install DejaVu Sans, or save the report as HTML.")
        writer.append(BytesIO(page))
    writer.add_metadata({"/Title": report.title, "/Creator": "PPR Workbench"})
    out = BytesIO()
    writer.write(out)
    return out.getvalue()
