"""The transforms that a target or a predictor may be given."""

from typing import Literal, get_args

import numpy as np

from ppr.arrays import Floats
from ppr.data.wording import name_rows, quote
from ppr.errors import InputError

Transform = Literal["log", "sqrt"]
TRANSFORMS: tuple[Transform, ...] = get_args(Transform)


def apply(values: Floats, transform: Transform | None) -> Floats:
    """Not finite where the transform is undefined."""
    if transform is None:
        return values
    with np.errstate(all="ignore"):
        return np.log(values) if transform == "log" else np.sqrt(values)


def undo(values: Floats, transform: Transform | None) -> Floats:
    """Never decreasing, so that the ends of an interval stay in order."""
    if transform is None:
        return values
    return np.exp(np.minimum(values, 700.0)) if transform == "log" else np.maximum(values, 0.0) ** 2


def check_domain(values: Floats, transform: Transform, name: str) -> None:
    what, fault = ("log", "zero or negative") if transform == "log" else ("square root", "negative")
    if len(rows := np.flatnonzero(values <= 0 if transform == "log" else values < 0)):
        raise InputError(
            f"Cannot take the {what} of {quote(name)}: it is {fault} in {name_rows(rows)}. "
            "Exclude those rows, or remove the transform."
        )
