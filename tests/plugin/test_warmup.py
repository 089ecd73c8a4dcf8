import pytest

from ppr.errors import Cancelled
from ppr.plugin.registry import default_registry
from ppr.task import Task
from ppr.workflows.warmup import warm_up


def test_the_default_comes_first_and_drop_ins_are_left_alone(drop):
    drop("mine", body="raise RuntimeError")
    said = []
    warm_up(default_registry(), Task(lambda fraction, text: said.append(text)))
    assert said[0] == "Loading PPR"
    assert {"Loading MARS", "Loading Supersmoother"} <= set(said)


def test_it_can_be_stopped(registry):
    task = Task()
    task.cancel()
    with pytest.raises(Cancelled):
        warm_up(registry, task)
