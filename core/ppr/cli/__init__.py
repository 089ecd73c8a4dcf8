"""The `ppr` command. Commands import the library only when they run, so that `ppr --help` stays quick."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from ppr import __version__
from ppr.cli import learning, plugins, tables, using
from ppr.cli.groups import with_groups
from ppr.cli.output import say
from ppr.errors import Cancelled, PPRError

INTERRUPTED = 130

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    tables.preview,
    learning.fit,
    learning.validate,
    learning.tune,
    learning.compare,
    using.explain,
    using.predict,
    using.report,
    using.export,
    learning.options,
):
    app.command()(with_groups(command))
app.add_typer(plugins.app, name="plugins")


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"PPR Workbench {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_print_version)] = False,
) -> None:
    """Projection pursuit regression and classification.

    Start with: ppr fit data.csv --target price --out model.ppr
    """


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code. A mistake ends in one message, without a traceback."""
    if argv is None:
        # Walking the libraries' objects, as they load and again on exit, would take a third of a short command.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(args=argv, prog_name="ppr", windows_expand_args=False)
    except SystemExit as end:
        return int(end.code or 0)
    except Cancelled as error:
        say(str(error))
        return INTERRUPTED
    except (PPRError, OSError) as error:
        say(f"Error: {error}")
    except MemoryError:
        say("Error: There is not enough memory. Use fewer rows or columns.")
    return 1
