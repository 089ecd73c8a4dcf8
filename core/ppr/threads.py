"""Holding BLAS to one thread. Our matrices are too small for more, and folds and averages want the cores."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController


class _Limit:
    """The limit is for the whole process, so the first holder sets it and the last one lifts it."""

    def __init__(self) -> None:
        self.lock, self.holders, self.undo = Lock(), 0, ExitStack()
        self.limited: ThreadpoolController | None = None


_limit = _Limit()


@contextmanager
def one_blas_thread(with_scipy: bool = False) -> Iterator[None]:
    """scipy.linalg brings a second BLAS, which is held only if it is imported first. `with_scipy` sees to that."""
    if with_scipy:
        import scipy.linalg  # noqa: F401
    with _limit.lock:
        controller = _controller("scipy.linalg" in sys.modules)
        if controller is not _limit.limited:
            _limit.undo.enter_context(controller.limit(limits=1, user_api="blas"))
        _limit.holders, _limit.limited = _limit.holders + 1, controller
    try:
        yield
    finally:
        with _limit.lock:
            _limit.holders -= 1
            if not _limit.holders:
                _limit.undo.close()
                _limit.limited = None


@cache
def _controller(with_scipy: bool) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is done again only once there is another to find."""
    return ThreadpoolController()
