"""numba's disk cache, made safe for an installed app: a missing, full or damaged cache costs only a compilation."""

import os
import secrets
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from numba.core import caching
from numba.extending import is_jitted

from ppr import __version__
from ppr.folders import user_folder


def attach_cache(compiled: Any, function: Callable[..., Any]) -> None:
    with suppress(OSError, RuntimeError):  # no source file, or nowhere to write
        compiled._cache = _Cache(function)


def _source(function: Callable[..., Any]) -> str:
    """In the frozen app, only the module knows where its source is: its code holds a relative name."""
    return function.__globals__.get("__file__", "")


@cache
def _is_writable(folder: Path) -> bool:
    """Found by writing. On Windows `os.access` ignores permissions, and `tempfile` then tries new names for hours."""
    probe = folder / f"probe-{secrets.token_hex(8)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True


class _Locator(caching.InTreeCacheLocator):
    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self.file = Path(file)
        # A kernel's machine code includes that of the kernels it calls.
        self.inputs = {file} | {_source(value.py_func) for value in function.__globals__.values() if is_jitted(value)}

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> Any:
        return super().from_function(py_func, _source(py_func))

    def get_cache_path(self) -> str:
        """Beside the source, like bytecode; in the user's folder when the install is frozen or read-only."""
        chosen = os.environ.get("NUMBA_CACHE_DIR")
        beside = self.file.with_name("__pycache__")
        if not chosen and not hasattr(sys, "frozen") and _is_writable(beside):
            return str(beside)
        return str(Path(chosen or user_folder("cache") / "kernels", self.get_suitable_cache_subpath(self.file)))

    def ensure_cache_path(self) -> None:
        folder = Path(self.get_cache_path())
        if not _is_writable(folder):
            raise PermissionError(folder)
        folder.mkdir(parents=True, exist_ok=True)  # the user may have deleted it since

    def get_source_stamp(self) -> tuple[str, bytes]:
        # When frozen, numba would hash the executable, so `ppr` and `ppr-gui` would erase each other's work.
        return __version__, sha256(b"".join(Path(file).read_bytes() for file in sorted(self.inputs))).digest()


class _Implementation(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]  # noqa: RUF012


class _Cache(caching.FunctionCache):
    _impl_class = _Implementation

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # a truncated file can raise nearly anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)
