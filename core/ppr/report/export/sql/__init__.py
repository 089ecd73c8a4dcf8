"""The model as one SQL query."""

from collections.abc import Iterable, Mapping, Sequence

from ppr import __version__
from ppr.data import unique_names
from ppr.errors import InputError
from ppr.pipeline import Trained
from ppr.report.export.scorer import describe_scorer
from ppr.report.export.sql.cells import Cells
from ppr.report.export.sql.dialects import ENGINES
from ppr.report.export.sql.outputs import outputs
from ppr.report.export.sql.query import Query, name, written

DIALECTS = {key: dialect.title for key, dialect in ENGINES.items()}


def export_sql(
    trained: Trained,
    table: str = "data",
    dialect: str = "sqlite",
    missing: Sequence[str] = (),
    units: Mapping[str, str] | None = None,
    columns: Iterable[str] = (),
) -> str:
    """`missing` and `units` are as in the training file's read options.

    `columns` are names that the table may have besides the model's own. An added column takes none of them.
    """
    if dialect not in ENGINES:
        raise InputError(f"There is no dialect {dialect!r}. Choose one of {', '.join(ENGINES)}.")
    engine, query = ENGINES[dialect], Query()
    added = outputs(Cells(describe_scorer(trained, missing, units or {}), engine, query))
    steps = query.steps([*added.values()])
    if (width := 1 + max(map(len, steps))) > engine.most_columns:
        raise InputError(
            f"This model needs {width:,} columns at once, and {engine.title} allows {engine.most_columns:,}. "
            "Export it for DuckDB or as Python, or fit it with fewer predictors."
        )
    taken = [*trained.encoder.inputs, *trained.recipe.roles.columns, *columns]
    row, *names = map(name, _free_names(["ppr_row", *added], taken))

    parts = [_step("ppr_rows", [f"ROW_NUMBER() OVER () AS {row}", "t.*"], f"{name(table)} AS t")]
    parts.append(_step("ppr_step_1", [f"t.{row} AS ppr_row", *steps[0]], "ppr_rows AS t"))
    parts += [_step(f"ppr_step_{k + 1}", ["ppr_row", *own], f"ppr_step_{k}") for k, own in enumerate(steps[1:], 1)]
    results = [f"{written(value, 'r.')} AS {own}" for value, own in zip(added.values(), names, strict=True)]
    joined = f"ppr_rows AS t JOIN ppr_step_{len(steps)} AS r ON r.ppr_row = t.{row}"
    # Selecting from this step makes SQLite and DuckDB rename a new column that the table turns out to have too.
    parts.append(_step("ppr_scored", ["t.*", *results], joined))
    return (
        f"-- A model exported by PPR Workbench {__version__}, for {engine.needs}.\n"
        "-- It returns every row of the table named in the first step, numbered, with the predictions added.\n"
        + "WITH "
        + ",\n".join(parts)
        + f"\nSELECT * FROM ppr_scored ORDER BY {row};\n"
    )


def _free_names(wanted: list[str], taken: list[str]) -> list[str]:
    """Numbered as the app would, but blind to case, as SQLite and DuckDB are."""
    known = list(dict.fromkeys(text.lower() for text in taken))
    free = unique_names([*known, *(text.lower() for text in wanted)])[len(known) :]
    return [text + own.removeprefix(text.lower()) for text, own in zip(wanted, free, strict=True)]


def _step(step: str, columns: list[str], source: str) -> str:
    """Columns that are only carried along share a line."""
    listed = "".join((",\n    " if " " in column else ", ") + column for column in columns[1:])
    return f"{step} AS MATERIALIZED (\n  SELECT {columns[0]}{listed}\n  FROM {source}\n)"
