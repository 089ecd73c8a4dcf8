"""Bringing documents of earlier versions of the format up to this one."""

from collections.abc import Callable
from typing import Any

Document = dict[str, Any]


def _from_version_1(part: str, document: Document) -> Document:
    """Every other new field has a default that changes nothing."""
    _add_links(document)
    _keep_old_defaults(document)
    return document


def _keep_old_defaults(document: Document) -> None:
    """Validation fits a model's recipe again, so that must not gain what version 1 lacked.

    The settings being edited are treated alike, or the saved results would seem to be about other settings.
    """
    records = document["records"]
    for recipe in (record["recipe"] for record in records if "recipe" in record):
        records[recipe["roles"]["record"]]["roles"].update(automatic=False, keep_strays=True)
        recipe["family"] = "gaussian"  # classes ignore it
        if recipe["learner"] == "ppr":
            recipe["options"]["map"] += [["sparse", False], ["transform", False]]


def _add_links(document: Document) -> None:
    """Version 1 knew only numbers and classes."""
    for record in document["records"]:
        if model := record.get("model"):
            model["link"] = "softmax" if model.pop("softmax") else "identity"
    if any("classes" in record for record in document["records"]):  # all the models of one part share their target
        for record in document["records"]:
            if trained := record.get("trained"):
                trained.update(family="multinomial", link="softmax")


# Item i turns a part of version i + 1 into version i + 2, given the part's name and its parsed JSON. Adding one
# raises the version. Keep a file of every version in tests/store.
MIGRATIONS: list[Callable[[str, Document], Document]] = [_from_version_1]


def current_version() -> int:
    return len(MIGRATIONS) + 1


def migrate(part: str, document: Document, version: int) -> Document:
    for migration in MIGRATIONS[version - 1 :]:
        document = migration(part, document)
    return document
