"""How the window holds up: its longest stall during each job on a large table, and what many fits leave behind.

Run `python -m benchmarks.window`. Without a screen, set QT_QPA_PLATFORM=offscreen.
"""

import argparse
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer

from benchmarks.common import print_table
from benchmarks.synthetic import draw, four_ridges
from ppr.figures import Cell
from ppr_gui import dialogs
from ppr_gui.app import create_window
from ppr_gui.window import MainWindow

BEAT_MS = 5
Step = tuple[str, Callable[[], object]]


def watch(window: MainWindow, action: Callable[[], object], limit: float = 600) -> list[Cell]:
    """Seconds until the window is idle again, and the longest gap between beats in wall and in its thread's CPU time.

    Jobs that outlast `limit` are stopped.
    """
    loop, timer, beats = QEventLoop(), QTimer(interval=BEAT_MS, timerType=Qt.TimerType.PreciseTimer), []
    began = busy = time.perf_counter()

    def beat() -> None:
        nonlocal busy
        beats.append((time.perf_counter(), time.thread_time()))
        if window.jobs.running():
            busy = beats[-1][0]
            if busy - began > limit and window.jobs.stoppable:
                window.jobs.stop()
        elif beats[-1][0] - busy > 0.2 and len(beats) > 20:
            loop.quit()

    timer.timeout.connect(beat)
    timer.start()
    QTimer.singleShot(0, lambda: (beat(), action()))
    loop.exec()
    timer.stop()
    wall, cpu = 1000 * np.diff(beats, axis=0).max(axis=0)
    return [round(busy - began, 1), round(wall), round(cpu)]


def steps(window: MainWindow, table: Path) -> Iterator[Step]:
    def menu(text: str, file: str = "") -> Callable[[], None]:
        def choose() -> None:
            dialogs.ask_open = dialogs.ask_save = lambda *_: table.with_name(file)  # type: ignore[assignment]
            window.menus.actions[text].trigger()

        return choose

    yield "Open CSV", menu("Open", table.name)
    workspace, session = window.workspace, window.session
    rows = workspace.view("Data").rows

    def scroll(then: Callable[[], object] = lambda: None) -> None:
        """Jump to a new page for every frame of a second or two."""
        then()
        workspace.show_tab("Data")
        bar, timer, pages = rows.grid.verticalScrollBar(), QTimer(window, interval=16), iter(np.linspace(0, 1, 100))
        timer.timeout.connect(
            lambda: bar.setValue(int(at * bar.maximum())) if (at := next(pages, -1)) >= 0 else timer.stop()
        )
        timer.start()
        window.jobs.start("scroll", lambda _: time.sleep(2))

    yield "Scroll", scroll
    yield "Sort", lambda: rows.grid.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
    yield "Select all rows", rows.grid.selectAll
    yield "Select a tenth, as a plot does", lambda: session.select_rows(np.arange(0, session.frame.height, 10))
    yield "Exclude them", rows.exclude.click
    yield "Include them", lambda: (rows.include.click(), session.select_rows(None))
    yield "Fit", menu("Fit")
    yield "Explain", menu("Explain tab")
    yield "Predict", menu("Predict a file", table.name)
    yield "Scroll while saving Excel", lambda: scroll(menu("Save predictions", "scored.xlsx"))
    yield "Save predictions as CSV", menu("Save predictions", "scored.csv")
    yield "Validate", menu("Validate")
    yield "Compare", menu("Compare methods")
    yield "Report", menu("Save report", "report.html")
    yield "Save", menu("Save", "project.ppr")
    yield "Open project", menu("Open", "project.ppr")


def many_fits(window: MainWindow, fits: int) -> Iterator[list[Cell]]:
    """Each model is deleted again, because a kept one rightly takes memory."""
    window.session.open(None)
    watch(window, lambda: window.documents.open_sample("boston"))
    process = psutil.Process()
    for done in range(1, fits + 1):
        window.session.remove_entry(window.session.entry_key)
        watch(window, window.workspace.fit)
        if done % max(fits // 5, 1) == 0:
            yield [done, process.memory_info().rss >> 20, threading.active_count(), process.num_threads()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="0 skips the stalls")
    parser.add_argument("--fits", type=int, default=200, help="0 skips the repeated fits")
    parser.add_argument("--limit", type=float, default=30, help="seconds after which a job is stopped")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PPR_HOME"] = folder
        window = create_window()
        window.jobs.failed.connect(lambda title, error: print(f"{title} failed: {error!r}"))
        watch(window, window.get_ready)
        if arguments.rows:
            x, y, *_ = draw(four_ridges, arguments.rows, 20)
            pl.DataFrame(x).with_columns(y=y).write_csv(table := Path(folder, "table.csv"), float_precision=5)
            results = ([name, *watch(window, action, arguments.limit)] for name, action in steps(window, table))
            print_table(["Job", "Seconds", "Longest stall, ms", "Longest in CPU time, ms"], results)
        if arguments.fits:
            print_table(["Fits", "Memory, MB", "Python threads", "All threads"], many_fits(window, arguments.fits))
        window.jobs.drop_all()
        window.documents.recovery.clear()


if __name__ == "__main__":
    main()
