"""Families as plugins: what is refused, what the check catches, and the example."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.stats import nbinom

from ppr.errors import PluginError
from ppr.plugin import Family
from ppr.plugin.conformance import assert_conforms, check_plugin
from ppr.plugin.registry import Registry, default_registry

Y = np.array([[0.0], [1.0], [7.0]])


@dataclass(frozen=True)
class Counts(Family):
    name = "mine"
    link = "log"
    lower = 0.0

    def deviance(self, y, mean):
        return 2 * (y * np.log(np.where(y > 0, y / mean, 1)) - y + mean)

    def variance(self, mean):
        return mean


def counts_with(**members):
    return type("Mine", (Counts,), members)


@pytest.mark.parametrize(
    ("cls", "reason"),
    [
        (type("Mine", (), {"name": "mine", "deviance": Counts.deviance}), "must extend"),
        (type("Mine", (Family,), {"name": "mine"}), "no method `deviance`"),
        (counts_with(link="probit"), "`link`: identity, log, logit"),
        (counts_with(metric="auc"), "`metric`: deviance"),
    ],
)
def test_an_unusable_family_is_refused_as_it_loads(cls, reason):
    with pytest.raises(PluginError, match=reason):
        Registry().including("family", cls)


@pytest.mark.parametrize(
    ("deviance", "reason"),
    [
        (lambda _, y, mean: y * np.nan, "NaN"),
        (lambda _, y, mean: ((y - mean) ** 2).sum(), "wrong shape"),
        (lambda _, y, mean: np.subtract(y, mean, out=y), "alter its inputs"),
    ],
)
def test_a_fault_names_the_family(deviance, reason):
    family = Registry().including("family", counts_with(deviance=deviance)).create("family", "mine")
    with pytest.raises(PluginError, match=f"The family 'mine' .*{reason}"):
        family.deviance(Y, Y + 1)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("members", "check"),
    [
        ({"check": lambda _, y: None}, "range"),
        ({"deviance": lambda _, y, mean: 2 * (y * np.log(y / mean) - y + mean)}, "finite values"),  # NaN at zero
        ({"link": "identity"}, "finite values"),  # it may then predict a negative count
        ({"deviance": lambda self, y, mean: Counts.deviance(self, y, mean) + 1}, "deviance"),
        ({"variance": lambda _, mean: mean**2}, "gradient"),
        ({"curvature": lambda _, y, mean: 2 * mean}, "curvature"),
        ({"constant_curvature": True}, "curvature"),
        ({"intercept": lambda _, y, w, offset=None: np.log(y.mean(axis=0))}, "intercept"),
    ],
)
def test_each_check_catches_its_fault(members, check):
    assert check in [failure.check for failure in check_plugin("family", counts_with(**members)).failures]


def test_a_loss_that_bends_differently_on_each_side_conforms():
    class Cautious(Family):
        name = "cautious"

        def deviance(self, y, mean):
            return self.curvature(y, mean) * (y - mean) ** 2

        def gradient(self, y, mean):
            return self.curvature(y, mean) * (mean - y)

        def curvature(self, y, mean):
            return np.where(y > mean, 3.0, 1.0)

    assert_conforms("family", Cautious)


def test_the_negative_binomial_conforms_and_has_that_likelihood(examples, monkeypatch):
    monkeypatch.setenv("PPR_PLUGIN_PATH", str(examples))
    registry = default_registry()
    assert_conforms("family", registry.get("family", "negative_binomial"))

    def log_likelihood(mean):
        return nbinom.logpmf(Y, 2.5, 2.5 / (2.5 + mean))

    family = registry.create("family", "negative_binomial", {"theta": 2.5})
    assert family.deviance(Y, np.full_like(Y, 3.0)) == pytest.approx(2 * (log_likelihood(Y) - log_likelihood(3.0)))
