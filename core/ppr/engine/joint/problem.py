"""What stays the same throughout a joint fit."""

from dataclasses import dataclass

from ppr.engine.joint.links import Squares
from ppr.engine.joint.space import Space
from ppr.engine.joint.whitening import Whitening
from ppr.engine.sample import Sample
from ppr.engine.settings import Settings
from ppr.task import Task


@dataclass(frozen=True, eq=False)
class Problem:
    sample: Sample
    settings: Settings
    white: Whitening
    link: Squares
    space: Space
    task: Task
