"""A model with its preprocessing, as code that scores rows without this program."""

from ppr.report.export.scorer import can_export
from ppr.report.export.sql import DIALECTS

__all__ = ["DIALECTS", "can_export"]
