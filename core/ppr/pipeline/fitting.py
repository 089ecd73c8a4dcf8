"""Running a learner's fit so that Stop answers at once, whatever the learner is doing."""

from concurrent.futures import Future
from threading import Thread
from typing import Any

from ppr.arrays import State
from ppr.plugin import Context, Problem

POLL = 0.02  # seconds


def fit_learner(learner: Any, problem: Problem, context: Context) -> State:
    """A library call cannot be interrupted, so it runs in a thread that Stop leaves to end by itself."""
    context.task.check()
    if getattr(learner, "stops_itself", False):
        return learner.fit(problem, context)
    result: Future[State] = Future()

    def work() -> None:
        try:
            result.set_result(learner.fit(problem, context))
        except BaseException as error:
            result.set_exception(error)

    thread = Thread(target=work, name="learner", daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(POLL)
        context.task.check()
    return result.result()
