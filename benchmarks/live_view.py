"""The Fit tab while a fit runs: frames a second, the longest stall, and what watching costs the fit.

Run `python -m benchmarks.live_view`. Without a screen, set QT_QPA_PLATFORM=offscreen.
"""

import argparse
import os
import sys
import tempfile
import time

import numpy as np
import polars as pl
from PySide6.QtCore import QEvent, QObject

from benchmarks.common import print_table
from benchmarks.synthetic import draw, four_ridges
from benchmarks.window import watch
from ppr.data import Table, suggest_roles
from ppr.figures import Cell
from ppr_gui.app import create_window
from ppr_gui.fitting import start_fit
from ppr_gui.state import Change
from ppr_gui.state.sources import new_project
from ppr_gui.views.fit.timeline import REPLAY
from ppr_gui.window import MainWindow


class Frames(QObject):
    """The gaps between paintings of the observed-against-fitted plot while the fit is animated."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self.theatre = window.workspace.show_tab("Fit").theatre
        self.session = window.session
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


def timed_fit(window: MainWindow, tab: str) -> list[Cell]:
    """Seconds until the model is there, with `tab` showing; then the longest stall, in wall and CPU time."""
    session, jobs, times = window.session, window.jobs, []
    watch(window, lambda: window.workspace.show_tab(tab))
    forget = session.subscribe(Change.ENTRIES, lambda _: times.append(time.perf_counter()))

    def start() -> None:
        times.append(time.perf_counter())
        start_fit(session, jobs)
        jobs.start("replay", lambda _: time.sleep(2 * REPLAY))

    _, *stalls = watch(window, start)
    forget()
    return [times[1] - times[0], *stalls]


def measure(window: MainWindow, rows: int, columns: int) -> list[Cell]:
    x, y, *_ = draw(four_ridges, rows, columns)
    frame = pl.DataFrame(x).with_columns(y=y)
    project = new_project(Table(frame, "ridges"), suggest_roles(frame, ("y",)).roles)
    watch(window, lambda: window.session.open(project))
    timed_fit(window, "Data")  # loads the kernels
    unwatched, frames = timed_fit(window, "Data")[0], Frames(window)
    watched = timed_fit(window, "Fit")
    wall, cpu, live = np.array(frames.gaps).T
    rates = [round(1 / wall[live == when].mean()) if when in live else None for when in (1, 0)]
    return [f"{rows:,} x {columns}", *rates, round(1000 * cpu.mean(), 1), unwatched, *watched]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[2000, 1_000_000])
    parser.add_argument("--columns", type=int, default=20)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.setdefault("PPR_HOME", home)
        window = create_window()
        window.resize(1280, 720)
        sys.excepthook = sys.__excepthook__  # the window would show a fault here in a dialog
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
        print_table(columns, [measure(window, rows, arguments.columns) for rows in arguments.rows])


if __name__ == "__main__":
    main()
