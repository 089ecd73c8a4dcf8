"""Reports, scoring code, and the commands that reproduce a fit."""

from ppr.report.document import Report, Section
from ppr.report.export.python import export_python
from ppr.report.export.sql import export_sql
from ppr.report.reproduce import SAMPLE_PREFIX, as_command, as_python
from ppr.report.saving import REPORT_SUFFIXES, check_report_path, save_report

__all__ = [
    "REPORT_SUFFIXES",
    "SAMPLE_PREFIX",
    "Report",
    "Section",
    "as_command",
    "as_python",
    "check_report_path",
    "export_python",
    "export_sql",
    "save_report",
]
