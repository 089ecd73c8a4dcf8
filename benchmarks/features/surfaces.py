"""Running one feature through Python, the command line or the window, to its end or to a time limit."""

import atexit
import signal
import subprocess
import threading
import time
from functools import cache, partial
from typing import TYPE_CHECKING

from benchmarks.common import Timing, start_command
from benchmarks.features.catalogue import Feature
from benchmarks.features.inputs import Input
from ppr.cli import INTERRUPTED
from ppr.errors import Cancelled
from ppr.task import Task

if TYPE_CHECKING:
    from benchmarks.driver import Driver

QUICK = 0.8  # seconds


def in_python(feature: Feature, data: Input, limit: float) -> Timing | None:
    """The best of three, for a feature so quick that chance would decide its ratio."""
    if feature.python is None:
        return None
    timings = [_call(feature, limit)]
    if timings[0].seconds < QUICK and timings[0].stop is None:
        timings += [_call(feature, limit) for _ in range(2)]
    return min(timings, key=lambda timing: timing.seconds)


def _call(feature: Feature, limit: float) -> Timing:
    task = Task()
    timer, began = threading.Timer(limit, task.cancel), time.perf_counter()
    timer.start()
    try:
        feature.python(task)
    except Cancelled:
        pass
    finally:
        timer.cancel()
    seconds = time.perf_counter() - began
    return Timing(seconds, seconds - limit if task.cancelled else None)


def in_command_line(feature: Feature, data: Input, limit: float) -> Timing | None:
    if feature.command is None:
        return None
    began, stopped = time.perf_counter(), False
    child = start_command(feature.command, data.folder)
    try:
        _, said = child.communicate(timeout=limit)
    except subprocess.TimeoutExpired:
        child.send_signal(signal.SIGINT)
        (_, said), stopped = child.communicate(), True
    if child.returncode and not (stopped and child.returncode in (INTERRUPTED, -signal.SIGINT)):
        raise RuntimeError(f"Exit code {child.returncode}. {said}")
    seconds = time.perf_counter() - began
    return Timing(seconds, seconds - limit if stopped else None)


def in_window(feature: Feature, data: Input, limit: float) -> Timing | None:
    if feature.window is None:
        return None
    window = _driver()
    project = feature.project() if feature.project else data.project
    if not window.session.is_open or window.session.project is not project:
        window.open(project)
    if feature.before:
        window.watch(partial(feature.before, window))
    return window.watch(partial(feature.window, window), limit)


@cache
def _driver() -> Driver:
    from benchmarks.driver import Driver  # only this surface loads Qt

    atexit.register((driver := Driver()).close)
    return driver


def settle() -> None:
    """Wait for work that Stop left behind, which would slow the next cell."""
    while True:
        before = time.process_time()
        time.sleep(0.02)
        if time.process_time() - before < 0.005:
            return


SURFACES = {"python": in_python, "cli": in_command_line, "window": in_window}
