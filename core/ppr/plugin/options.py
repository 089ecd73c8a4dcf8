"""Dataclass fields as options: one description serves the form, the command line and the tuning grid."""

from dataclasses import field
from typing import Any


def option(
    default: Any,
    help: str = "",
    *,
    label: str = "",
    minimum: float | None = None,
    maximum: float | None = None,
    advanced: bool = False,
) -> Any:
    """A dataclass field with a tooltip in plain words and limits. A bare default works too."""
    metadata = {"help": help, "label": label, "minimum": minimum, "maximum": maximum, "advanced": advanced}
    return field(default=default, metadata=metadata)
