"""Tables: reading and writing them, the roles of their columns, and their encoding for learners."""

from ppr.data.atomic import replacing
from ppr.data.calendar import Calendar, SpecialDay
from ppr.data.columns import as_frame, as_labels, as_numbers, level_order, type_of, unique_names
from ppr.data.encoder import Classes, Encoder
from ppr.data.formulas import add_derived
from ppr.data.leaks import find_leaks
from ppr.data.read import SUFFIXES, load_table, parse_text, read_table, sheet_names
from ppr.data.read.training import options_like
from ppr.data.roles import Roles, row_notes, settle_task, usable_rows, with_derived
from ppr.data.sample_tables import Sample, load_sample, samples
from ppr.data.suggest import Suggestion, suggest_roles
from ppr.data.summary import ColumnSummary, summarise
from ppr.data.table import COLUMN_TYPES, QUANTITIES, SEPARATORS, ColumnType, ReadOptions, Table
from ppr.data.transforms import TRANSFORMS
from ppr.data.variables import Category, Feature, Number, refuse_numbers_as_text
from ppr.data.writing import OUTPUT_SUFFIXES, as_pasted, write_table

__all__ = [
    "COLUMN_TYPES",
    "OUTPUT_SUFFIXES",
    "QUANTITIES",
    "SEPARATORS",
    "SUFFIXES",
    "TRANSFORMS",
    "Calendar",
    "Category",
    "Classes",
    "ColumnSummary",
    "ColumnType",
    "Encoder",
    "Feature",
    "Number",
    "ReadOptions",
    "Roles",
    "Sample",
    "SpecialDay",
    "Suggestion",
    "Table",
    "add_derived",
    "as_frame",
    "as_labels",
    "as_numbers",
    "as_pasted",
    "find_leaks",
    "level_order",
    "load_sample",
    "load_table",
    "options_like",
    "parse_text",
    "read_table",
    "refuse_numbers_as_text",
    "replacing",
    "row_notes",
    "samples",
    "settle_task",
    "sheet_names",
    "suggest_roles",
    "summarise",
    "type_of",
    "unique_names",
    "usable_rows",
    "with_derived",
    "write_table",
]
