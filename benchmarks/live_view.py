"""The Fit tab while a fit runs: frames a second, the longest stall, and what watching costs the fit.

Run `python -m benchmarks.live_view`. Without a screen, set QT_QPA_PLATFORM=offscreen.
"""

import argparse
import time
from contextlib import closing

import numpy as np
from PySide6.QtCore import QEvent, QObject

from benchmarks.common import print_table, scratch
from benchmarks.driver import Driver
from benchmarks.synthetic import ridge_table
from ppr.data import Table, suggest_roles
from ppr.figures import Cell
from ppr_gui.fitting import start_fit
from ppr_gui.state import Change
from ppr_gui.state.sources import new_project
from ppr_gui.views.fit.timeline import REPLAY


class Frames(QObject):
    """The gaps between paintings of the observed-against-fitted plot while the fit is animated."""

    def __init__(self, driver: Driver) -> None:
        super().__init__()
        self.theatre = driver.tab("Fit").theatre
        self.session = driver.session
        self.gaps: list[tuple[float, float, bool]] = []  # wall time, this thread's CPU time, and whether a fit ran
        self._last: np.ndarray | None = None
        self.theatre.fitted.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            now = np.array([time.perf_counter(), time.thread_time()])
            if self._last is not None:
                self.gaps.append((*(now - self._last), self.session.live is not None))
            self._last = now if self.theatre.motion.running else None
        return False


def timed_fit(driver: Driver, tab: str) -> list[Cell]:
    """Seconds until the model is there, with `tab` showing; then the longest stall, in wall and CPU time."""
    session, jobs, times = driver.session, driver.jobs, []
    driver.watch(lambda: driver.tab(tab))
    forget = session.subscribe(Change.ENTRIES, lambda _: times.append(time.perf_counter()))

    def start() -> None:
        times.append(time.perf_counter())
        start_fit(session, jobs)
        jobs.start("replay", lambda _: time.sleep(2 * REPLAY))

    stalls = driver.watch(start).stalls_ms
    forget()
    return [times[1] - times[0], *stalls]


def measure(driver: Driver, rows: int, columns: int) -> list[Cell]:
    frame = ridge_table(rows, columns)
    project = new_project(Table(frame, "ridges"), suggest_roles(frame, ("y",)).roles)
    driver.open(project)
    timed_fit(driver, "Data")  # loads the kernels
    unwatched, frames = timed_fit(driver, "Data")[0], Frames(driver)
    watched = timed_fit(driver, "Fit")
    wall, cpu, live = np.array(frames.gaps).T
    rates = [round(1 / wall[live == when].mean()) if when in live else None for when in (1, 0)]
    return [f"{rows:,} x {columns}", *rates, round(1000 * cpu.mean(), 1), unwatched, *watched]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[2000, 1_000_000])
    parser.add_argument("--columns", type=int, default=20)
    arguments = parser.parse_args()
    with scratch(), closing(Driver()) as driver:
        columns = [
            "Table",
            "Frames/s fitting",
            "Frames/s after",
            "CPU ms/frame",
            "Unwatched fit s",
            "Watched fit s",
            "Stall ms",
            "Stall CPU ms",
        ]
        print_table(columns, [measure(driver, rows, arguments.columns) for rows in arguments.rows])


if __name__ == "__main__":
    main()
