"""What can be undone, and what can then be done again."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

DEPTH = 100  # steps that are remembered; each may hold a deleted model or a million excluded rows


@dataclass(frozen=True)
class Step:
    name: str  # completes "Undo ..." and "Redo ..."
    undo: Callable[[], object]
    redo: Callable[[], object]


class History:
    def __init__(self) -> None:
        self.done: deque[Step] = deque(maxlen=DEPTH)
        self.undone: list[Step] = []

    def perform(self, step: Step) -> None:
        self.undone.clear()
        self.done.append(step)
        step.redo()

    def undo(self) -> Step:
        step = self.done.pop()
        self.undone.append(step)
        step.undo()
        return step

    def redo(self) -> Step:
        step = self.undone.pop()
        self.done.append(step)
        step.redo()
        return step
