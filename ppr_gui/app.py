"""Starting and ending the program. Nothing heavier than Qt is imported before the first paint."""

import argparse
import gc
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

import ppr
from ppr.folders import user_folder
from ppr_gui import theme
from ppr_gui.dialogs import APP_NAME
from ppr_gui.preferences import recall
from ppr_gui.window import MainWindow

log = logging.getLogger(__name__)

# Each call from Qt into Python waits this long for a busy job; the default is 5 ms. Windows counts whole milliseconds,
# so less would round to no wait at all, and the waiting thread would spin.
SWITCH_INTERVAL = 0.001 if sys.platform == "win32" else 0.0005
COLLECT_MS = 250
GRACE = 0.5  # seconds


class Application(QApplication):
    window: MainWindow | None = None

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and self.window:  # how macOS hands over a double-clicked file
            self.window.documents.open_at_launch(Path(event.file()))
        return super().event(event)


def create_window(argv: Sequence[str] = ()) -> MainWindow:
    """Set up the application and show its window."""
    _start_log()
    sys.setswitchinterval(SWITCH_INTERVAL)
    app = Application([sys.argv[0], *argv])
    app.setApplicationName(APP_NAME)
    app.setApplicationVersion(ppr.__version__)
    app.setDesktopFileName("ppr-workbench")
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(theme.ASSETS / "icon.svg")))
    theme.apply(recall("theme", "system"))
    app.styleHints().colorSchemeChanged.connect(lambda: theme.apply(recall("theme", "system")))
    window = app.window = MainWindow()

    def report(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        log.error("Uncaught error", exc_info=(kind, error, traceback))
        window.jobs.failed.emit("", error)

    sys.excepthook = report
    _collect_garbage_here(app)
    window.show()
    return window


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="ppr-gui", description=f"Open the {APP_NAME} window.")
    parser.add_argument("file", nargs="?", type=Path, help="a table or a .ppr project to open")
    arguments, for_qt = parser.parse_known_args(argv)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends the program; the recovery copy keeps the work
    window = create_window(for_qt)
    window.painted.connect(lambda: window.get_ready(arguments.file))
    code = QApplication.exec()
    deadline = time.monotonic() + GRACE
    for thread in threading.enumerate():
        if thread.name.startswith("job "):  # they were asked to stop, and may have a half-written file to remove
            thread.join(max(deadline - time.monotonic(), 0))
    log.info("Closed")
    logging.shutdown()
    # All is saved by now. Python's own shutdown would wait for any pool thread that a plugin has got stuck.
    os._exit(code)


def _start_log() -> None:
    try:
        user_folder("logs").mkdir(parents=True, exist_ok=True)
        handler: logging.Handler = RotatingFileHandler(user_folder("logs") / "window.log", "a", 1_000_000, 2, "utf-8")
    except OSError:
        handler = logging.StreamHandler()
    layout = "%(asctime)s %(process)d %(levelname)s %(message)s"
    logging.basicConfig(level=logging.INFO, format=layout, handlers=[handler])
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # a full disk must not turn each line into a traceback
    log.info("%s %s started", APP_NAME, ppr.__version__)


def _collect_garbage_here(app: QApplication) -> None:
    """Left alone, Python collects on any thread, and a Qt object destroyed on a job's thread crashes the program."""
    gc.disable()
    modules = 0

    def collect() -> None:
        nonlocal modules
        young, middle, old = gc.get_count()
        if len(sys.modules) != modules:
            # Libraries live for ever. Set aside, they cost nothing; walked, they stall the window.
            modules = len(sys.modules)
            gc.collect(0)
            gc.freeze()
        elif young > 700:
            gc.collect(2 if old >= 5 else 1 if middle >= 5 else 0)

    timer = QTimer(app, interval=COLLECT_MS)
    timer.timeout.connect(collect)
    timer.start()
