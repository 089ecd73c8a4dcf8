"""The project file: a table, settings, models and results, with no code in it."""

from ppr.store.files import SUFFIX, find_entry, load_contents, load_entry, load_project, load_read_options, save_project
from ppr.store.project import Entry, Project

__all__ = [
    "SUFFIX",
    "Entry",
    "Project",
    "find_entry",
    "load_contents",
    "load_entry",
    "load_project",
    "load_read_options",
    "save_project",
]
