"""Waiting for code that may never return."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from math import inf
from threading import Thread
from time import monotonic

from ppr.task import Task


def within[T](seconds: float, function: Callable[[], T], task: Task | None = None) -> T:
    """The function's result, or `TimeoutError`, or `Cancelled`. A stuck thread cannot be ended, only left behind."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    deadline = monotonic() + seconds
    while not wait([outcome], 0.02).done:
        if task:
            task.check()
        if monotonic() > deadline:
            raise TimeoutError(f"no answer in {seconds:g} seconds")
    return outcome.result()


def stoppable[T](function: Callable[[], T], task: Task) -> T:
    """Run work that cannot watch the task, such as a library call, so that Stop still answers at once."""
    task.check()
    return within(inf, function, task)
