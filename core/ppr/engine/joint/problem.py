"""What a descent holds still."""

from dataclasses import dataclass

from ppr.arrays import Floats
from ppr.engine.joint.inputs import Inputs
from ppr.engine.joint.space import Space
from ppr.engine.loss import Loss
from ppr.engine.settings import Settings
from ppr.task import Task


@dataclass(frozen=True, eq=False)
class Problem:
    inputs: Inputs
    loss: Loss
    w: Floats  # the sample's weights, less what influential rows have lost
    oddness: Floats  # as from `find_oddness`
    space: Space
    settings: Settings
    task: Task
    straight: bool = False  # the smoother's first penalty is a constraint, which holds a spline straight
