"""Writing a report in the format that its file's name asks for."""

from pathlib import Path

from ppr.data import replacing
from ppr.errors import InputError
from ppr.report.document import Report
from ppr.report.html import render_html
from ppr.report.pdf import render_pdf
from ppr.task import Task

REPORT_SUFFIXES = (".html", ".htm", ".pdf")


def check_report_path(path: Path) -> None:
    if path.suffix.lower() not in REPORT_SUFFIXES:
        raise InputError(f"Cannot write '{path.name}': a report's name must end in .html or .pdf.")


def save_report(report: Report, path: Path, task: Task) -> None:
    check_report_path(path)
    task.progress(None, "Drawing the report")
    pdf = path.suffix.lower() == ".pdf"
    contents = render_pdf(report, task) if pdf else render_html(report).encode(errors="replace")
    task.check()
    with replacing(path) as stream:
        stream.write(contents)
