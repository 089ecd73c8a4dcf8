"""A model as text: code that scores rows, or the command that fits it again."""

from collections.abc import Iterable
from pathlib import Path

from ppr.data import ReadOptions
from ppr.pipeline import Recipe, Trained
from ppr.report import SAMPLE_PREFIX, as_command, as_python, export_python, export_sql


def scoring_code(
    trained: Trained,
    language: str,
    options: ReadOptions,
    dialect: str = "sqlite",
    table: str = "data",
    columns: Iterable[str] = (),
) -> str:
    """In "python" or "sql". `options` are those with which the training table was read.

    `columns` are names that the SQL's table may have, such as all those of the training table.
    """
    if language == "python":
        return export_python(trained, options.missing, options.units)
    return export_sql(trained, table, dialect, options.missing, options.units, columns)


def fitting_code(recipe: Recipe, form: str, options: ReadOptions, file: Path | None, sample: str | None) -> str:
    """The "command" or "Python" that fits the recipe to a sample, or else to the file."""
    source = SAMPLE_PREFIX + sample if sample else str(file)
    return (as_command if form == "command" else as_python)(recipe, source, options)
