"""Bringing documents of earlier versions of the format up to this one."""

from collections.abc import Callable
from typing import Any

Document = dict[str, Any]


def _add_links(part: str, document: Document) -> Document:
    """Version 1 knew only numbers and classes. Every other new field has a default that changes nothing."""
    for record in document["records"]:
        if model := record.get("model"):
            model["link"] = "softmax" if model.pop("softmax") else "identity"
    if any("classes" in record for record in document["records"]):  # all the models of one part share their target
        for record in document["records"]:
            if trained := record.get("trained"):
                trained.update(family="multinomial", link="softmax")
    return document


# Item i turns a part of version i + 1 into version i + 2, given the part's name and its parsed JSON. Adding one
# raises the version. Keep a file of every version in tests/store.
MIGRATIONS: list[Callable[[str, Document], Document]] = [_add_links]


def current_version() -> int:
    return len(MIGRATIONS) + 1


def migrate(part: str, document: Document, version: int) -> Document:
    for migration in MIGRATIONS[version - 1 :]:
        document = migration(part, document)
    return document
