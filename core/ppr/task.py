"""One object for a job's progress, partial results and cancelling."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ppr.errors import Cancelled


@dataclass(eq=False)
class Task:
    """Handed to anything slow. The callbacks run on the thread that does the work."""

    on_progress: Callable[[float | None, str], None] | None = None
    on_partial: Callable[[Any], None] | None = None
    parent: Task | None = None
    _cancelled: bool = False

    def cancel(self) -> None:
        """Ask the job to stop. Safe from any thread."""
        self._cancelled = True

    @property
    def cancelled(self) -> bool:
        return self._cancelled or (self.parent is not None and self.parent.cancelled)

    def check(self) -> None:
        """Raise `Cancelled` if the job was asked to stop."""
        if self.cancelled:
            raise Cancelled

    def progress(self, fraction: float | None, text: str = "") -> None:
        """Say how far the job is: 0 to 1, or None when that is unknown."""
        if self.on_progress:
            self.on_progress(fraction, text)

    def partial(self, value: Any) -> None:
        """Hand over an immutable result so far, such as a snapshot or a half-filled leaderboard."""
        if self.on_partial:
            self.on_partial(value)

    def quiet(self) -> Task:
        """A task for an inner job: it stops when this one does, and reports nothing."""
        return Task(parent=self)
