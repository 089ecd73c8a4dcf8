from threading import Event

import numpy as np
import pytest

import ppr_plugins
from ppr.errors import InputError
from ppr.plugin.conformance import assert_conforms, check_plugin
from ppr.plugin.discovery import built_in_sources
from ppr.plugin.hooks import KINDS
from ppr.plugin.registry import Registry, default_registry
from ppr.plugin.scaffold import new_plugin

BUILT_IN = Registry(tuple(built_in_sources(ppr_plugins)))


@pytest.mark.long
@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in KINDS for name in BUILT_IN.names(kind)])
def test_built_ins_conform(kind, name):
    assert_conforms(kind, BUILT_IN.get(kind, name))


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_plugin_loads_and_conforms(kind):
    new_plugin(kind, "my-first_try")
    assert_conforms(kind, default_registry().get(kind, "my-first_try"))


@pytest.mark.parametrize(("name", "reason"), [("../up", "cannot name"), ("spline", "already"), ("old", "exists")])
def test_a_new_plugin_overwrites_nothing(drop, name, reason):
    old = drop("old", "work in progress")
    with pytest.raises(InputError, match=reason):
        new_plugin("smoother", name)
    assert old.read_text() == "work in progress"


@pytest.mark.parametrize(
    ("body", "check"),
    [
        ("return 0 * y", "shapes"),
        ("return np.polyval(np.polyfit(z, y, 1), z)", "weights"),
        ("return y", "ties"),
        ("return np.convolve(y, np.ones(9) / 9, 'same')", "tiny samples"),
        ("return y + np.random.default_rng().normal(0, 1e-3)", "repeatability"),
    ],
)
def test_each_check_catches_its_fault(drop, body, check):
    drop("mine", body=body)
    with pytest.raises(AssertionError, match=f"\n{check}: "):
        assert_conforms("smoother", default_registry().get("smoother", "mine"))


def test_a_learner_that_ignores_weights_fails():
    class Mean:
        name = "mean"

        def fit(self, problem, context):
            return {"mean": problem.y.mean(axis=0)}

        def predict(self, state, x):
            return np.tile(state["mean"], (len(x), 1))

    assert [failure.check for failure in check_plugin("learner", Mean).failures] == ["weights"]


def test_a_stuck_plugin_fails_on_time():
    release = Event()
    stuck = type("Stuck", (), {"name": "stuck", "smooth": lambda *_: release.wait()})
    report = check_plugin("smoother", stuck, seconds=0.1)
    release.set()
    assert [failure.check for failure in report.failures] == ["time"]
