"""The one way hot loops are compiled."""

from collections.abc import Callable
from typing import Any, cast


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile with numba on first call: cached on disk, free of the GIL, and free to reorder sums."""
    import numba

    from ppr.kernel_cache import attach_cache

    flags = {"reassoc", "contract", "arcp", "nsz"}
    compiled = numba.njit(nogil=True, fastmath=flags, error_model="numpy")(function)
    attach_cache(compiled, function)
    return cast(F, compiled)
