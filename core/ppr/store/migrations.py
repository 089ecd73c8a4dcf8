"""Bringing documents of earlier versions of the format up to this one."""

from collections.abc import Callable
from typing import Any

Document = dict[str, Any]

# Item i turns a part of version i + 1 into version i + 2, given the part's name and its parsed JSON. Adding one
# raises the version. Keep a file of every version in tests/store.
MIGRATIONS: list[Callable[[str, Document], Document]] = []


def current_version() -> int:
    return len(MIGRATIONS) + 1


def migrate(part: str, document: Document, version: int) -> Document:
    for migration in MIGRATIONS[version - 1 :]:
        document = migration(part, document)
    return document
