"""Holding BLAS to one thread. Our matrices are too small for more, and folds and averages want the cores."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock = Lock()
_holders: list[ExitStack] = []


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is for the whole process, so the first to enter sets it and the last to leave lifts it."""
    with _lock:
        if not _holders:
            limit = ExitStack()
            limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _holders.append(_holders[0] if _holders else limit)
    try:
        yield
    finally:
        with _lock:
            limit = _holders.pop()
            if not _holders:
                limit.close()


@cache
def _controller() -> ThreadpoolController:
    import_module("scipy.linalg")  # it brings a second BLAS, which the controller would miss if it came later
    return ThreadpoolController()
