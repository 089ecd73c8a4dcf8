"""Sharing the cores: BLAS is held to one thread, as our matrices are small, and our own work is split."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

BATCHES = 8  # for each thread: few enough to cost nothing to hand out, and enough to end together
MOST_THREADS = 8  # past this, they mostly wait for memory or the GIL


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


def thread_count() -> int:
    from joblib import cpu_count  # late, because predicting does without it

    return min(cpu_count(), MOST_THREADS)


def side_by_side[T, R](work: Callable[[T], R], items: Iterable[T], worthwhile: bool = True) -> list[R]:
    """The results in order. Threads pay only for work that is long and mostly free of the GIL."""
    if not worthwhile or (threads := thread_count()) == 1:
        return [work(item) for item in items]
    # Not joblib's Parallel: a surrounding backend would send the work to other processes, which Stop cannot reach.
    every = list(items)
    step = max(len(every) // (BATCHES * threads), 1)
    batches = (every[start : start + step] for start in range(0, len(every), step))
    with ThreadPoolExecutor(threads) as pool:
        return [result for batch in pool.map(lambda batch: list(map(work, batch)), batches) for result in batch]
