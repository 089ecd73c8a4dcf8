"""The commands that use a saved model: predict, explain, report and export."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ppr.cli.flags import Deciding, Json, ModelFile, ModelName, Reading, Texts, flag
from ppr.cli.output import print_blocks, print_json, say
from ppr.cli.running import running
from ppr.errors import InputError


def predict(
    file: ModelFile,
    data: Annotated[str, Argument(metavar="DATA", help="The rows to score.")],
    *,
    out: Annotated[Path, flag("FILE", "Where to write them: .csv, .tsv, .xlsx or .parquet.")],
    level: Annotated[float, flag("P", "The share of rows that an interval should cover; 0 for none.")] = 0.9,
    vote: Annotated[bool, Option("--vote", help="Let the fold models of `ppr validate --out` predict.")] = False,
    reasons: Annotated[int, Option(metavar="N", min=0, help="Name the N predictors that move each row most.")] = 0,
    name: ModelName = None,
    deciding: Deciding,
    reading: Reading,
) -> None:
    """Score new rows, and flag the unusual ones."""
    from ppr.cli import inputs, parsing
    from ppr.data import OUTPUT_SUFFIXES, write_table
    from ppr.store import load_entry, load_read_options
    from ppr.workflows.predict import predict, remarks

    inputs.check_output(out, file, data, suffixes=OUTPUT_SUFFIXES)
    inputs.refuse_reading(data, reading)
    with running() as task:
        entry = load_entry(file, name, results=vote)
        if vote and entry.validation is None:
            raise InputError("This model has no fold models to vote. Make them with `ppr validate --out`.")
        trained = entry.trained.with_decision(parsing.change_decision(entry.trained.recipe.decision, deciding))
        options = trained.encoder.read_options(parsing.read_options(reading), load_read_options(file))
        table = inputs.open_data(data, options, task).table
        inputs.tell_notes(table)
        registry = inputs.open_registry()
        scored = predict(trained, table.frame, registry, task, level or None, entry.validation, reasons=reasons)
        write_table(scored, out, task)
    say("\n".join([*remarks(table.frame, scored), f"Saved '{out}'."]))


def explain(
    file: ModelFile,
    output: Annotated[str | None, flag("NAME", "Which class or target to explain.")] = None,
    row: Annotated[int | None, flag("N", "Split this training row's prediction by predictor.")] = None,
    settings: Annotated[Texts, flag("COLUMN=VALUE", "Predict a what-if row. Repeatable.", "--set")] = None,
    dependence: Annotated[Texts, flag("COLUMN", "The mean prediction along this predictor. Repeatable.")] = None,
    surface: Annotated[tuple[str, str] | None, flag("A B", "The fitted surface over two predictors.")] = None,
    check_terms: Annotated[
        bool, Option("--check-terms", help="Say which terms would survive another sample, however large the table.")
    ] = False,
    out: Annotated[Path | None, flag("FILE", "Also draw the plots, as .html or .pdf.")] = None,
    name: ModelName = None,
    as_json: Json = False,
) -> None:
    """Show what a model has learned, or answer a what-if."""
    from ppr.cli import inputs
    from ppr.cli.questions import Questions
    from ppr.report import REPORT_SUFFIXES, Report, Section, save_report

    inputs.check_output(out, file, suffixes=REPORT_SUFFIXES)
    if surface and not (out or as_json):
        raise InputError("A surface cannot be drawn in a terminal. Add --out FILE.html, or --json.")
    with running() as task:
        project = inputs.open_model(file, name, task)
        entry = project.entries[project.selected or 0]
        questions = Questions(output, row, settings, dependence, surface, check_terms, as_json)
        blocks = questions.answer(entry.trained, project.table.frame, inputs.open_registry(), task, plots=bool(out))
        if out:
            save_report(Report(entry.name, project.table.name, [Section("Explanation", blocks)]), out, task)
    if as_json:
        print_json({"blocks": [{"kind": type(block).__name__.lower(), **vars(block)} for block in blocks]})
    else:
        print_blocks(blocks)


def report(
    file: ModelFile,
    out: Annotated[Path, flag("FILE", "Where to write it: .html or .pdf.")],
    validate: Annotated[bool, Option(help="Cross-validate the model, if that has not been done.")] = True,
    name: ModelName = None,
) -> None:
    """Write a self-contained report on a model."""
    from ppr.cli import inputs
    from ppr.report import REPORT_SUFFIXES
    from ppr.workflows.report import write_report

    inputs.check_output(out, file, suffixes=REPORT_SUFFIXES)
    with running() as task:
        write_report(inputs.open_model(file, name, task), out, inputs.open_registry(), task, validate)
    say(f"Saved '{out}'.")


def export(
    file: ModelFile,
    to: Annotated[Literal["python", "sql"], Option(help="The language.")],
    out: Annotated[Path | None, flag("FILE", "Where to write it. By default it is printed.")] = None,
    table: Annotated[str, flag("NAME", "The table that the SQL reads.")] = "data",
    dialect: Annotated[
        Literal["sqlite", "postgresql", "duckdb"] | None,
        Option(help="The database that runs the SQL. By default SQLite."),
    ] = None,
    taken: Annotated[Texts, flag("NAME", "A column that the SQL's table has, such as prediction. Repeatable.")] = None,
    missing: Annotated[
        Texts, flag("TEXT", "A spelling of a missing value, beyond those of training. Repeatable.")
    ] = None,
    name: ModelName = None,
) -> None:
    """Write a model as Python or SQL."""
    import sys
    from dataclasses import replace

    from ppr.cli import inputs
    from ppr.data import SUFFIXES, replacing
    from ppr.store import SUFFIX
    from ppr.workflows.export import scoring_code

    inputs.check_output(out, file)
    if out and out.exists() and out.suffix.lower() in {*SUFFIXES, SUFFIX} - {".txt"}:
        raise InputError(f"'{out}' holds data, and will not be overwritten with code. Choose another --out.")
    if to == "python" and (dialect or taken or table != "data"):
        raise InputError("--dialect, --table and --taken are for SQL, not for Python.")
    with running() as task:
        project = inputs.open_model(file, name, task)
    options = project.table.options
    options = replace(options, missing=tuple(dict.fromkeys([*options.missing, *(missing or ())])))
    trained, columns = project.entries[project.selected or 0].trained, [*project.table.frame.columns, *(taken or ())]
    code = scoring_code(trained, to, options, dialect or "sqlite", table, columns).encode()
    if out is None:
        sys.stdout.buffer.write(code)
        return
    with replacing(out) as stream:
        stream.write(code)
    say(f"Saved '{out}'.")
