"""The program as a process: its first paint, its exit, and a kill."""

import subprocess
import sys
import time
from pathlib import Path

import pytest

from ppr.folders import user_folder
from ppr.store import load_project
from ppr_gui.recovery import COPY, NAME, leftovers

MAIN = Path(__file__).parents[2] / "main.py"
HEAVY = {"numpy", "polars", "pyqtgraph", "scipy", "sklearn", "numba", "pydantic"}


def test_first_paint_comes_before_any_heavy_import():
    script = f"""
import os, sys
from PySide6.QtWidgets import QApplication
from ppr_gui.app import create_window
window = create_window()
window.painted.connect(lambda: (print(sorted({HEAVY} & set(sys.modules)), flush=True), os._exit(0)))
QApplication.exec()
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60).stdout == "[]\n"
    assert "First paint" in (user_folder("logs") / "window.log").read_text()


def test_polars_is_first_imported_by_a_thread_that_outlives_the_jobs():
    """On Windows, polars crashes once the thread that loaded it has ended."""
    script = """
import os, sys, threading
from PySide6.QtWidgets import QApplication
from ppr_gui.app import create_window

importers = []
sys.addaudithook(lambda event, args: event == "import" and args[0].startswith("polars") and not importers
                 and importers.append(threading.current_thread()))

def finish(worker):
    worker.join()
    print(importers[0].is_alive(), flush=True)
    os._exit(0)

create_window().jobs.start("read", lambda _: __import__("polars") and threading.current_thread(), finish)
QApplication.exec()
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60).stdout == "True\n"


def test_the_program_ends_although_a_pool_thread_is_stuck():
    script = """
import threading
from concurrent.futures import ThreadPoolExecutor
from ppr_gui import app
ThreadPoolExecutor().submit(threading.Event().wait)
app.MainWindow.get_ready = lambda window, file: window.close()
app.main([])
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 0


@pytest.mark.long
def test_work_on_the_file_given_as_an_argument_survives_a_kill(houses):
    script = f"""
import runpy
from ppr_gui import recovery, startup, window
recovery.DELAY_MS, startup.warm_up, get_ready = 10, lambda *_: None, window.MainWindow.get_ready

def edit_once_open(self, file):
    self.session.subscribe(window.Change.REVIEW, lambda _: self.session.edit_recipe(seed=7))
    get_ready(self, file)

window.MainWindow.get_ready = edit_once_open
runpy.run_path({str(MAIN)!r}, run_name="__main__")
"""
    with subprocess.Popen([sys.executable, "-c", script, str(houses)]) as program:
        deadline = time.monotonic() + 60
        while not any(user_folder("recovery").glob("*/project.ppr")) and time.monotonic() < deadline:
            time.sleep(0.05)
        while_running = leftovers()
        program.kill()
    (leftover,) = leftovers()
    assert while_running == [] and load_project(leftover.file).recipe.seed == 7


def test_a_file_that_macos_hands_over_brings_the_offer_to_recover(houses):
    folder = user_folder("recovery") / "killed"
    folder.mkdir(parents=True)
    (folder / NAME).write_text("houses")
    (folder / COPY).touch()
    script = f"""
import os
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication
from ppr_gui.app import create_window
from ppr_gui.dialogs import Message
window = create_window()
QApplication.sendEvent(QApplication.instance(), QFileOpenEvent({str(houses)!r}))
print(*window.findChild(Message).buttons, flush=True)
os._exit(0)
"""
    assert (
        "Recover" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60).stdout
    )
