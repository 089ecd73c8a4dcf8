"""Importing polars in a thread that lasts as long as the program.

On Windows, polars' allocator (mimalloc) ties its main heap to the thread that loads it. If that thread ends, a later
thread crashes in polars. So a short-lived thread, such as a job's, must never be the first to import it.
"""

from contextlib import suppress
from importlib import import_module
from threading import Event, Lock, Thread

_lock = Lock()
_imported = Event()


def import_polars_safely() -> None:
    """Returns once polars is imported. Only the first call takes any time."""
    with _lock:
        if not _imported.is_set():
            Thread(target=_import_and_stay, name="polars", daemon=True).start()
            _imported.wait()


def _import_and_stay() -> None:
    with suppress(BaseException):  # the caller's own import then fails, and says why
        import_module("polars")
    _imported.set()
    Event().wait()
