"""Working the window as a user does, and timing how it holds up. Without a screen, set QT_QPA_PLATFORM=offscreen."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer

from benchmarks.common import Timing
from ppr.store import Project
from ppr_gui import dialogs
from ppr_gui.app import create_window

BEAT_MS = 5
QUIET = 0.1  # seconds without a job, after which the window counts as idle


class Driver:
    def __init__(self) -> None:
        self.window = create_window()
        self.window.resize(1280, 720)
        self.session, self.jobs = self.window.session, self.window.jobs
        sys.excepthook = sys.__excepthook__  # the window would show a fault in a dialog
        self._errors: list[BaseException] = []
        self.jobs.failed.disconnect()
        self.jobs.failed.connect(lambda _, error: self._errors.append(error))
        self.watch(self.window.get_ready)

    def open(self, project: Project | None) -> None:
        self.watch(lambda: self.session.open(project))

    def tab(self, name: str) -> Any:
        return self.window.workspace.show_tab(name)

    def menu(self, text: str, file: Path | None = None) -> None:
        """Choose a menu item, and `file` if it asks for one."""
        dialogs.ask_open = dialogs.ask_save = lambda *_: file
        self.window.menus.actions[text].trigger()

    def watch(self, action: Callable[[], object], limit: float = 600) -> Timing:
        """Time `action` until the window is idle again, pressing Stop after `limit` seconds."""
        loop, timer = QEventLoop(), QTimer(interval=BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        beats, stopped = [], None
        began = busy = working = time.perf_counter()

        def beat() -> None:
            nonlocal busy, stopped, working
            beats.append((now := time.perf_counter(), time.process_time()))
            if self.jobs.running() or len(beats) <= 2:
                busy = now
                if self.jobs.shown:  # not the recovery copy, which Stop leaves alone
                    working = now
                if now - began > limit and self.jobs.stoppable:
                    stopped = now
                    self.jobs.stop()
            elif now - busy > QUIET:
                loop.quit()

        timer.timeout.connect(beat)
        QTimer.singleShot(0, lambda: (timer.start(), beat(), action()))
        loop.exec()
        timer.stop()
        if self._errors:
            raise self._errors.pop()
        gaps = np.diff(beats, axis=0)
        return Timing(
            busy - began, stopped and max(working - stopped, BEAT_MS / 1000), gaps[:, 0].max(), gaps.min(axis=1).max()
        )

    def close(self) -> None:
        """Leave no job running, and no work to be offered for recovery."""
        self.jobs.drop_all()
        self.window.documents.recovery.clear()
