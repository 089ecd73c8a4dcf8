"""What every check is given, and the few ways in which checks judge."""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from ppr.arrays import Floats
from ppr.errors import PluginError
from ppr.plugin.contracts import Context


@dataclass(frozen=True)
class Trial:
    plugin: Any  # guarded, so that a wrong shape, a NaN or a write to an input raises by itself
    context: Context


# A check is reported under its function's name. It raises to fail, and may return a remark.
Check = Callable[[Trial], str | None]


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise PluginError(otherwise)


def require_repeatable(run: Callable[[int], Floats]) -> None:
    """`run(seed)` must depend on its seed alone, not on chance or on the calls before it."""
    first, _, again = run(1).copy(), run(2), run(1)
    require(np.allclose(first, again, rtol=1e-9, atol=1e-12), "The same input gave two different results.")


def duration(run: Callable[[], object], what: str) -> str:
    start = perf_counter()
    run()
    return f"{1000 * (perf_counter() - start):,.1f} ms for {what}"
