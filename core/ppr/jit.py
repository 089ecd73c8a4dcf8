"""The one way hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile with numba on first call: cached on disk, free of the GIL, and free to reorder sums."""
    import numba

    flags = {"reassoc", "contract", "arcp", "nsz"}
    return cast(F, numba.njit(cache=True, nogil=True, fastmath=flags, error_model="numpy")(function))
