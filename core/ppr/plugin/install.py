"""Putting a plugin into the user's plugin folder."""

from contextlib import suppress
from pathlib import Path

from ppr.data import replacing
from ppr.errors import InputError, PluginError
from ppr.folders import user_folder
from ppr.plugin.discovery import file_sources
from ppr.plugin.registry import Record, default_registry, load_source


def load_file(path: Path) -> list[Record]:
    """Run a plugin file or wheel where it lies. Raises `PluginError` if it does not load."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    records = [load_source(source) for source in file_sources(path.resolve())]
    if not records:
        raise InputError(f"{path.name} is neither a Python file (.py) nor a wheel (.whl).")
    for record in records:
        if record.error:
            raise PluginError(f"The plugin {path.name} failed to load: {record.error}")
    return records


def install_plugin(path: Path, replace: bool = False) -> Path:
    """Copy a Python file or a pure-Python wheel into the plugin folder, if it loads and its names are free."""
    offered = {key for record in load_file(path) for key in record.classes}
    target = user_folder("plugins").resolve() / path.name.lstrip("_.")
    if target == path.resolve():
        return target
    if target.exists() and not replace:
        raise InputError(f"{target} is already installed. Replace it, or rename the new file.")
    others = [record for record in default_registry().records if record.source.location != str(target)]
    for record in others:
        if clash := record.clash(offered):
            raise PluginError(f"The plugin {path.name} was not installed. {clash}")
    with suppress(OSError):  # writing the file then reports the cause
        target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as stream:
        stream.write(path.read_bytes())
    return target
