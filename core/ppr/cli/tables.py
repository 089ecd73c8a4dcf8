"""`ppr preview`: how a file is read."""

from typing import Annotated

from typer import Option

from ppr.cli.flags import Data, Json, Reading
from ppr.cli.output import print_blocks, print_json
from ppr.cli.running import running


def preview(
    data: Data,
    reading: Reading,
    rows: Annotated[int, Option(metavar="N", min=0, help="How many rows to show.")] = 5,
    as_json: Json = False,
) -> None:
    """Show how a table is read: its columns, first rows and notes."""
    from pathlib import Path

    from ppr.cli.inputs import open_data, refuse_reading
    from ppr.cli.parsing import read_options
    from ppr.data import as_labels, sheet_names, suggest_roles, summarise, type_of
    from ppr.data.wording import count
    from ppr.figures import Table, Text

    refuse_reading(data, reading)
    with running() as task:
        table = open_data(data, read_options(reading), task).table
        columns, notes = summarise(table.frame, task), [*table.notes, *suggest_roles(table.frame).notes]
    frame, sheets = table.frame, sheet_names(data) if Path(data).is_file() and not data.lower().endswith(".ppr") else []
    if as_json:
        first = frame.head(rows).with_columns(as_labels(c) for c in frame.head(rows) if type_of(c) == "duration")
        about = {"name": table.name, "rows": frame.height, "sheets": sheets, "options": table.options}
        print_json(about | {"notes": notes, "columns": columns, "head": first.to_dicts()})
        return
    size = f"{table.name} has {count(frame.height, 'row')} and {count(frame.width, 'column')}."
    summary = [(column.name, column.type, column.missing, column.text) for column in columns]
    head = list(zip(*map(as_labels, frame.head(rows)), strict=True))
    print_blocks(
        [
            Text("\n".join([size, *[f"Sheets: {', '.join(sheets)}."] * (len(sheets) > 1), *notes])),
            Table("Columns", ["Column", "Type", "Missing", "Values"], summary),
            Table("First rows", frame.columns, head),
        ]
    )
