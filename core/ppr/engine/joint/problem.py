"""What stays the same throughout a joint fit."""

from dataclasses import dataclass

from ppr.engine.joint.links import Squares
from ppr.engine.joint.whitening import Whitening
from ppr.engine.sample import Sample
from ppr.task import Task


@dataclass(frozen=True, eq=False)
class Problem:
    sample: Sample
    white: Whitening
    link: Squares
    task: Task
