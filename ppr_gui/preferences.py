"""What the window remembers between launches. Two copies of the app share it safely."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

from ppr.folders import user_folder

RECENT = 8


def _store() -> QSettings:
    return QSettings(str(user_folder("config") / "window.ini"), QSettings.Format.IniFormat)


def recall(key: str, default: Any) -> Any:
    """The stored value, if it is of the default's type."""
    value = _store().value(key)
    return value if isinstance(value, type(default)) else default


def remember(key: str, value: Any) -> None:
    _store().setValue(key, value)


def recent_files() -> list[Path]:
    return [Path(line) for line in recall("recent", "").splitlines()]


def set_recent_files(paths: list[Path]) -> None:
    remember("recent", "\n".join(map(str, list(dict.fromkeys(paths))[:RECENT])))
