"""The status bar: what is running, how far it is, and what has just finished."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from ppr_gui.dialogs import reveal
from ppr_gui.jobs import Jobs
from ppr_gui.layout import holder, row
from ppr_gui.widgets import button, label

NOTICE_MS = 20_000


class StatusBar(QStatusBar):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(sizeGripEnabled=False)
        self._jobs = jobs
        self.notice, self.activity = label(role="muted"), label(role="muted")
        for text in (self.notice, self.activity):
            text.setMinimumWidth(1)  # a long line must not widen the window
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(140)
        self._bar.setAccessibleName("Progress")
        self._stop = button("Stop", jobs.stop, "link")
        self._file = Path()
        self._open = button("Open", lambda: reveal(self, self._file), "link")
        self._expiry = QTimer(self, singleShot=True, interval=NOTICE_MS)
        self._expiry.timeout.connect(lambda: self.say(""))
        line = row(self.notice, self._open, None, self.activity, self._bar, self._stop)
        line.setContentsMargins(12, 0, 12, 0)
        strip = holder(line)
        strip.setFixedHeight(self._stop.sizeHint().height())
        self.addPermanentWidget(strip, 1)
        jobs.changed.connect(self._show_jobs)
        jobs.progressed.connect(self._show_jobs)
        jobs.noticed.connect(self.say)
        jobs.written.connect(self._offer)
        self._show_jobs()
        self._open.hide()

    def say(self, text: str) -> None:
        self.notice.setText(text)
        self._open.hide()
        if text:
            self._expiry.start()

    def _offer(self, file: Path) -> None:
        self._file = file
        self.say(f"Saved {file}")
        self._open.setVisible(file.suffix not in (".py", ".sql"))  # the system might run those

    def _show_jobs(self) -> None:
        shown = self._jobs.shown
        self._bar.setVisible(bool(shown))
        self._stop.setVisible(self._jobs.stoppable)
        parts = []
        for job in shown[-2:]:
            step = "Stopping" if job.task.cancelled else job.progress[1][:60]
            step = step.removeprefix(job.title).removeprefix(": ").strip()
            parts.append(f"{job.title} · {step}…" if step else f"{job.title}…")
        self.activity.setText("      ".join(parts))
        if shown:
            fraction = shown[-1].progress[0]
            self._bar.setMaximum(0 if fraction is None else 1000)
            self._bar.setValue(round(1000 * (fraction or 0)))
