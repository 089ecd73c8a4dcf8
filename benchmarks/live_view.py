"""The Fit tab while a fit runs: frames a second, the longest stall, the first paint, and what watching costs the fit.

Run `python -m benchmarks.live_view`. With `--beside FOLDER`, another checkout is measured in the same way.
Without a screen, set QT_QPA_PLATFORM=offscreen.
"""

import argparse
import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QAbstractScrollArea

from benchmarks.common import print_table, scratch
from benchmarks.driver import BEAT_MS, Driver
from benchmarks.synthetic import ridge_table
from ppr.data import Table, suggest_roles
from ppr.figures import Cell
from ppr_gui.fitting import start_fit
from ppr_gui.state import Change
from ppr_gui.state.sources import new_project
from ppr_gui.views.fit.timeline import REPLAY

LAUNCH = """
import os
from ppr_gui.app import QApplication, create_window
window = create_window()
window.painted.connect(lambda: os._exit(0))
QApplication.exec()
"""
COLUMNS = [
    "Table",
    "Frames/s fitting",
    "Frames/s after",
    "CPU ms/frame",
    "First term to its paint s",
    "Unwatched fit s",
    "Watched fit s",
    "Stall ms",
    "Stall CPU ms",
]


class Turns(QTimer):
    """The most CPU time that the interface thread spent between two beats. A fit's own threads are not counted."""

    def __init__(self) -> None:
        super().__init__(interval=BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._beats = [time.thread_time()]
        self.timeout.connect(lambda: self._beats.append(time.thread_time()))
        self.start()

    def finish(self) -> int:
        """In milliseconds."""
        self.stop()
        return round(1000 * np.diff(self._beats).max())


class Frames(QObject):
    """The gaps between paintings of the observed-against-fitted plot while the fit is animated."""

    def __init__(self, driver: Driver) -> None:
        super().__init__()
        view = driver.tab("Fit")
        self.player = getattr(view, "player", None) or view.theatre  # its name in the first release
        self.session = driver.session
        self.gaps: list[tuple[float, float, bool]] = []  # wall time, this thread's CPU time, and whether a fit ran
        self.first_term = self.first_paint = 0.0
        self._last: np.ndarray | None = None
        plot = self.player.fitted.content
        (plot.viewport() if isinstance(plot, QAbstractScrollArea) else plot).installEventFilter(self)
        self.destroyed.connect(self.session.subscribe(Change.LIVE, self._note_term))

    def _note_term(self, _: Change) -> None:
        if self.session.live and self.session.live.snapshots and not self.first_term:
            self.first_term = time.perf_counter()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            now = np.array([time.perf_counter(), time.thread_time()])
            if self.first_term and not self.first_paint:
                self.first_paint = now[0]
            if self._last is not None:
                wall, cpu = now - self._last
                self.gaps.append((wall, cpu, self.session.live is not None))
            self._last = now if self.player.motion.running else None
        return False


def timed_fit(driver: Driver, tab: str) -> tuple[float, int]:
    """Seconds until the model is there, with `tab` showing; then the longest stall, in milliseconds."""
    session, jobs, times = driver.session, driver.jobs, []
    driver.watch(lambda: driver.tab(tab))
    forget = session.subscribe(Change.ENTRIES, lambda _: times.append(time.perf_counter()))

    def start() -> None:
        times.append(time.perf_counter())
        start_fit(session, jobs)
        jobs.start("replay", lambda _: time.sleep(2 * REPLAY))

    stall = driver.watch(start).stalls_ms[0]
    forget()
    return times[1] - times[0], stall


def measure(driver: Driver, rows: int, columns: int) -> list[Cell]:
    frame = ridge_table(rows, columns)
    driver.open(new_project(Table(frame, "ridges"), suggest_roles(frame, ("y",)).roles))
    timed_fit(driver, "Data")  # loads the kernels
    unwatched = timed_fit(driver, "Data")[0]
    turns = Turns()
    opening = driver.watch(lambda: driver.tab("Fit")).stalls_ms[0]
    frames = Frames(driver)
    watched, stall = timed_fit(driver, "Fit")
    stalls = max(stall, opening), turns.finish()
    frames.deleteLater()
    wall, cpu, live = np.array(frames.gaps).T
    rates = [round(1 / wall[live == when].mean()) if when in live else None for when in (1, 0)]
    delay = frames.first_paint - frames.first_term if frames.first_term else None
    return [f"{rows:,} x {columns}", *rates, round(1000 * cpu.mean(), 1), delay, unwatched, watched, *stalls]


def launch_seconds() -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", LAUNCH], check=True)
    return time.perf_counter() - began


def measure_beside(folder: Path, arguments: argparse.Namespace) -> None:
    """Run this same file on the code in `folder`."""
    print(f"In {folder.name}:\n", flush=True)
    path = os.pathsep.join(str(folder.resolve() / part) for part in ("core", "plugins", ""))
    command = [sys.executable, __file__, "--columns", str(arguments.columns), "--rows", *map(str, arguments.rows)]
    subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": path}, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[2000, 1_000_000])
    parser.add_argument("--columns", type=int, default=20)
    parser.add_argument("--beside", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    with scratch():
        print(f"From launch to the window's first paint: {median(launch_seconds() for _ in range(5)):.2f} s\n")
        with closing(Driver()) as driver:
            print_table(COLUMNS, [measure(driver, rows, arguments.columns) for rows in arguments.rows])
        if arguments.beside:
            measure_beside(arguments.beside, arguments)


if __name__ == "__main__":
    main()
