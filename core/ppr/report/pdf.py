"""The report as a PDF. The core lays out the pages, and the entry point `ppr.typesetters` sets them."""

from collections.abc import Iterator
from importlib.metadata import entry_points

from ppr.errors import PPRError
from ppr.report.document import Report
from ppr.report.pdf_layout import lay_out
from ppr.task import Task


def render_pdf(report: Report, task: Task | None = None) -> bytes:
    try:
        typeset = entry_points(group="ppr.typesetters")["pdf"].load()
    except (ImportError, KeyError) as error:  # a server may lack Qt's system libraries
        raise PPRError(f"The PDF writer could not be loaded ({error}). Save the report as HTML instead.") from error
    return typeset(_pages(report, task or Task()), report.title)


def _pages(report: Report, task: Task) -> Iterator[str]:
    sheets = lay_out(report)
    for number, sheet in enumerate(sheets):
        task.check()
        task.progress(number / len(sheets), f"Writing page {number + 1}")
        yield sheet.svg()
