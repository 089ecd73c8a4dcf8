"""Which plugins the user has switched off: one key a line, in the settings folder."""

from pathlib import Path

from ppr.errors import InputError
from ppr.folders import user_folder
from ppr.plugin.discovery import Source


def disabled_keys() -> frozenset[str]:
    try:
        return frozenset(_file().read_text("utf-8", "replace").splitlines())
    except OSError:
        return frozenset()


def set_enabled(source: Source, enabled: bool) -> None:
    """Switch a plugin on or off for every registry made from now on. A disabled plugin's code is never run."""
    if source.origin == "built-in":
        raise InputError(f"{source.name} is built in, and cannot be switched off.")
    keys = disabled_keys() - {source.key} if enabled else disabled_keys() | {source.key}
    try:
        _file().parent.mkdir(parents=True, exist_ok=True)
        _file().write_text("".join(f"{key}\n" for key in sorted(keys)), "utf-8")
    except OSError as error:
        raise InputError(f"Could not write {_file()}: {error.strerror}.") from error


def _file() -> Path:
    return user_folder("config") / "disabled-plugins.txt"
