import numpy as np
import pytest

from ppr.engine import BasisSmoother
from ppr.errors import Cancelled, InputError, PluginError
from ppr.plugin import Context, Problem
from ppr.plugin.registry import Registry, default_registry
from ppr.task import Task

Z = np.linspace(-1, 1, 6)
CLASSES = Problem(Z[:, None], np.eye(2)[[0, 1] * 3], np.ones(6), ("z",), ("no", "yes"), classes=True)


def create(kind, **members):
    return Registry().including(kind, type("Mine", (), {"name": "mine", **members})).create(kind, "mine")


def fail(error):
    def method(*args):
        raise error

    return method


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("raise KeyError('span')", r"KeyError: 'span' \(mine.py, line 11\)"),
        ("raise SystemExit(1)", "tried to exit"),
        ("return y * np.nan", "NaN"),
        ("return y[1:]", "wrong shape"),
        ("return y[:, None]", "wrong shape"),
        ("pass", "NoneType"),
        ("return y + 1j", "not an array of real numbers"),
        ("y -= 1", "alter its inputs"),
        ("z.sort()", "alter its inputs"),
        ("return Smoothed(y, df=np.inf)", "degrees of freedom"),
        ("return Smoothed(y, Curve(-z, y, y))", "increasing knots"),
    ],
)
def test_a_smoothers_fault_names_it_and_spares_the_data(drop, body, reason):
    drop("mine", body=body)
    y = Z.copy()
    with pytest.raises(PluginError, match=f"The smoother 'mine' .*{reason}"):
        default_registry().create("smoother", "mine").smooth(Z, y, np.ones(6))
    assert (y == Z).all()
    assert y.flags.writeable


@pytest.mark.parametrize("error", [Cancelled(), InputError("Too few rows.")])
def test_stopping_and_refusals_pass_through(error):
    with pytest.raises(type(error)) as caught:
        create("smoother", smooth=fail(error)).smooth(Z, Z, Z)
    assert caught.value is error


def test_a_returned_input_is_not_shared_with_the_caller():
    assert not np.shares_memory(create("smoother", smooth=lambda self, z, y, w: y).smooth(Z, Z, Z), Z)


def test_optional_members_are_kept_and_guarded():
    assert not isinstance(create("smoother", smooth=print), BasisSmoother)
    smoother = create(
        "smoother",
        smooth=print,
        basis=lambda self, z: np.vander(z, 3),
        penalty=lambda self, size: np.eye(2),
        extra=fail(OSError()),
        offers_basis=property(lambda self: False),
    )
    assert isinstance(smoother, BasisSmoother)
    assert smoother.offers_basis is False
    with pytest.raises(PluginError, match="penalty of the wrong shape"):
        smoother.penalty(3)
    with pytest.raises(PluginError, match="'mine' failed: OSError"):
        smoother.extra()


def test_a_failing_constructor_is_named():
    with pytest.raises(PluginError, match="'mine' failed: RuntimeError"):
        create("smoother", smooth=print, __init__=fail(RuntimeError()))


@pytest.mark.parametrize(
    ("state", "columns", "reason"),
    [
        (None, [0.5, 0.5], "not a dict"),
        ({"model": [object()]}, [0.5, 0.5], "cannot be saved"),
        ({"counts": {1: 2}}, [0.5, 0.5], "cannot be saved"),
        ({}, [1.0], "wrong shape"),
        ({}, [0.5, 0.7], "sum to one"),
    ],
)
def test_a_learners_fault_shows_at_the_fit(state, columns, reason):
    learner = create("learner", fit=lambda *_: state, predict=lambda self, state, x: np.tile(columns, (len(x), 1)))
    with pytest.raises(PluginError, match=f"The learner 'mine' .*{reason}"):
        learner.fit(CLASSES, Context(0, Task(), Registry()))


def test_a_classifier_must_give_probabilities():
    classifier = create("classifier", fit=lambda *_: {"n": np.int64(2)}, probabilities=lambda self, _, s: 2 * s)
    state = classifier.fit(CLASSES.y, CLASSES.labels, CLASSES.w)
    assert type(state["n"]) is int
    with pytest.raises(PluginError, match="sum to one"):
        classifier.probabilities(state, CLASSES.y)
