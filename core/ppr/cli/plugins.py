"""`ppr plugins`. Each command imports what it needs, so that `ppr --help` stays quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ppr.errors import InputError, PluginError

if TYPE_CHECKING:
    from ppr.plugin.hooks import Kind

app = typer.Typer(help="List, check, create and install plugins.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="A file or package name, as `ppr plugins list` shows it.")]


@app.command("list")
def list_plugins() -> None:
    """Show each plugin, where it came from, and why any failed to load."""
    from ppr.cli.output import print_blocks
    from ppr.figures import Table, Text
    from ppr.plugin.discovery import plugin_folders
    from ppr.plugin.registry import default_registry

    registry = default_registry()
    rows = []
    for record in registry.records:
        source = record.source
        origin = "built-in" if source.origin == "built-in" else f"{source.origin} {source.name}"
        rows += [(name, kind, origin, record.status) for kind, name in record.classes or [("", "")]]
    blocks: list[Table | Text] = [Table("Plugins", ("Name", "Kind", "From", "Status"), rows)]
    blocks += [Text(record.error, f"{record.source.name} failed to load") for record in registry.failures]
    print_blocks([*blocks, Text("\n".join(map(str, plugin_folders())), "Plugin folders", fixed=True)])


@app.command()
def check(
    file: Annotated[str, typer.Argument(help="A Python file, a wheel, or the name of a loaded plugin.")],
    seconds: Annotated[float, typer.Option(help="How long one check may take.", min=0.1)] = 60,
) -> None:
    """Try a plugin on ordinary and awkward inputs: shapes, finite values, weights, ties, tiny samples, time.

    For a family, also its range and its derivatives.
    """
    from ppr.cli.output import print_blocks
    from ppr.plugin.conformance import check_plugin

    failed = []
    for (kind, name), cls in _classes(file).items():
        report = check_plugin(kind, cls, seconds=seconds)
        print_blocks(report.blocks())
        if not report.passed:
            failed.append(f"The {kind} {name!r} failed: {', '.join(result.check for result in report.failures)}.")
    if failed:
        raise PluginError(" ".join(failed))


@app.command()
def new(
    kind: Literal["smoother", "classifier", "learner", "family"],
    name: Annotated[str, typer.Argument(help="What the plugin and its file will be called.")],
    folder: Annotated[Path | None, typer.Option(help="Where to write it, if not in your plugin folder.")] = None,
) -> None:
    """Write a small working plugin to start from, and print its path."""
    from ppr.plugin.scaffold import new_plugin

    typer.echo(new_plugin(kind, name, folder))


@app.command()
def install(
    file: Annotated[Path, typer.Argument(help="A Python file, or a pure-Python wheel.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite an installed file of that name.")] = False,
) -> None:
    """Copy a plugin into your plugin folder. It runs with your rights, so install only what you trust."""
    from ppr.plugin.install import install_plugin

    typer.echo(f"Installed {install_plugin(file, replace)}")


@app.command()
def enable(name: Name) -> None:
    """Switch a plugin back on."""
    _switch(name, True)


@app.command()
def disable(name: Name) -> None:
    """Switch a plugin off without removing it."""
    _switch(name, False)


def _classes(file: str) -> dict[tuple[Kind, str], type]:
    from ppr.plugin.install import load_file
    from ppr.plugin.registry import default_registry

    if not Path(file).suffix:
        records = default_registry().records
        if named := {key: cls for record in records for key, cls in record.classes.items() if key[1] == file}:
            return named
    return {key: cls for record in load_file(Path(file)) for key, cls in record.classes.items()}


def _switch(name: str, enabled: bool) -> None:
    from ppr.plugin.disabled import set_enabled
    from ppr.plugin.registry import default_sources

    # Sources, not a registry: a plugin that hangs on import must not be run in order to be switched off.
    sources = [source for source in default_sources() if source.name in (name, f"{name}.py")]
    if not sources:
        raise InputError(f"No plugin file or package is named {name!r}. See `ppr plugins list`.")
    for source in sources:
        set_enabled(source, enabled)
    typer.echo(f"{'Enabled' if enabled else 'Disabled'} {name}")
