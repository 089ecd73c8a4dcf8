"""How the window holds up: its longest stall while working in a large table, and what many fits leave behind.

Stalls during jobs come from `python -m benchmarks.features --surfaces window --inputs 1000000`. Without a screen, set
QT_QPA_PLATFORM=offscreen.
"""

import argparse
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import Qt, QTimer

from benchmarks.common import print_table, scratch
from benchmarks.driver import Driver
from benchmarks.synthetic import ridge_table
from ppr.figures import Cell


def steps(driver: Driver, table: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    yield "Open CSV", lambda: driver.menu("Open", table)
    session, rows = driver.session, driver.tab("Data").rows

    def scroll(then: Callable[[], object] = lambda: None) -> None:
        """Jump to a new page for every frame of a second or two."""
        then()
        driver.tab("Data")
        bar, timer = rows.grid.verticalScrollBar(), QTimer(driver.window, interval=16)
        pages = iter(np.linspace(0, 1, 100))
        timer.timeout.connect(
            lambda: bar.setValue(int(at * bar.maximum())) if (at := next(pages, -1)) >= 0 else timer.stop()
        )
        timer.start()
        driver.jobs.start("scroll", lambda _: time.sleep(2))

    yield "Scroll", scroll
    yield "Sort", lambda: rows.grid.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
    yield "Select all rows", rows.grid.selectAll
    yield "Select a tenth, as a plot does", lambda: session.select_rows(np.arange(0, session.frame.height, 10))
    yield "Exclude them", rows.exclude.click
    yield "Include them", lambda: (rows.include.click(), session.select_rows(None))
    yield "Scroll while fitting", lambda: scroll(lambda: driver.menu("Fit"))
    yield "Predict", lambda: driver.menu("Predict a file", table)
    scored = table.with_suffix(".xlsx")
    yield "Scroll while saving Excel", lambda: scroll(lambda: driver.menu("Save predictions", scored))


def stalls(driver: Driver, table: Path) -> Iterator[list[Cell]]:
    for name, action in steps(driver, table):
        timing = driver.watch(action)
        yield [name, round(timing.seconds, 1), *timing.stalls_ms]


def many_fits(driver: Driver, fits: int) -> Iterator[list[Cell]]:
    """Each model is deleted again, because a kept one rightly takes memory."""
    driver.open(None)
    driver.watch(lambda: driver.window.documents.open_sample("boston"))
    process = psutil.Process()
    for done in range(1, fits + 1):
        driver.session.remove_entry(driver.session.entry_key)
        driver.session.history.done.clear()  # which would keep it for Undo
        driver.watch(lambda: driver.menu("Fit"))
        if done % max(fits // 5, 1) == 0:
            yield [done, process.memory_info().rss >> 20, threading.active_count(), process.num_threads()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="0 skips the stalls")
    parser.add_argument("--fits", type=int, default=200, help="0 skips the repeated fits")
    arguments = parser.parse_args()
    with scratch() as folder, closing(Driver()) as driver:
        if arguments.rows:
            ridge_table(arguments.rows).write_csv(table := folder / "table.csv", float_precision=5)
            print_table(["Work", "Seconds", "Longest stall, ms", "Without other programs, ms"], stalls(driver, table))
        if arguments.fits:
            print_table(["Fits", "Memory, MB", "Python threads", "All threads"], many_fits(driver, arguments.fits))


if __name__ == "__main__":
    main()
