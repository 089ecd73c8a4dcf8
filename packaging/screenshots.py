"""Retake the pictures in docs/images: `python packaging/screenshots.py`. It needs ImageMagick, and no screen."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from ppr_gui import theme
from ppr_gui.app import create_window
from ppr_gui.window import MainWindow

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
LARGE, SMALL = (1440, 900), (1280, 720)
QUIET_BEATS = 8  # of 50 ms, since one job may start another


def wait(window: MainWindow, busy: Callable[[], bool] = bool) -> None:
    loop, timer, quiet = QEventLoop(), QTimer(interval=50), 0

    def beat() -> None:
        nonlocal quiet
        quiet = 0 if window.jobs.running() or busy() else quiet + 1
        if quiet == QUIET_BEATS:
            loop.quit()

    timer.timeout.connect(beat)
    timer.start()
    loop.exec()


def take(window: MainWindow, name: str, size: tuple[int, int] = SMALL) -> None:
    window.resize(*size)
    wait(window)
    window.status.say("")
    path = str(IMAGES / f"{name}.png")
    window.grab().save(path)
    subprocess.run(
        ["convert", path, "-strip", "+dither", "-colors", "256", "-quality", "95", f"PNG8:{path}"], check=True
    )


def follow_tutorial(window: MainWindow) -> None:
    window.documents.open_sample("boston")
    wait(window)
    workspace = window.workspace
    workspace.settings.transform.choose("log")
    take(window, "data")
    workspace.fit()
    wait(window, lambda: workspace.view("Fit").player.timeline.playing)
    take(window, "fit", LARGE)
    for tab in ("Validate", "Compare"):
        workspace.show_tab(tab).run()
        take(window, tab.lower())
    workspace.show_tab("Explain")
    take(window, "explain")


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(PPR_HOME=home, QT_QPA_PLATFORM="offscreen")
        window = create_window()
        window.showNormal()
        theme.apply("light")
        follow_tutorial(window)
        window.documents.recovery.clear()


if __name__ == "__main__":
    main()
