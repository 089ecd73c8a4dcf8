import numpy as np
import pytest

from ppr.errors import InputError
from ppr.pipeline import Decision

CLASSES = ("Bad", "Good")
BAD = np.linspace(0.005, 0.995, 100)
PROBABILITIES = np.column_stack([BAD, 1 - BAD])


def test_costs_of_five_to_one_refuse_from_one_in_six():
    decision = Decision(costs={"Bad": {"Good": 5}})
    assert decision.cut(CLASSES, "Bad") == pytest.approx(1 / 6)
    np.testing.assert_array_equal(decision.choose(PROBABILITIES, CLASSES, "Bad") == 0, BAD > 1 / 6)


def test_a_threshold_overrules_costs_and_leaves_the_rest_to_compete():
    decision = Decision(costs={"Bad": {"Good": 5}}, threshold=0.7)
    np.testing.assert_array_equal(decision.choose(PROBABILITIES, CLASSES, "Bad") == 0, BAD >= 0.7)
    three = np.array([[0.2, 0.5, 0.3], [0.6, 0.1, 0.3], [0.1, 0.2, 0.7]])
    assert Decision(threshold=0.15).choose(three, ("a", "b", "c"), "a").tolist() == [0, 0, 2]


@pytest.mark.parametrize("priors", [{"Bad": 0.05}, {"Bad": 5, "Good": 95}])
def test_priors_follow_bayes_rule(priors):
    shares = np.array([0.3, 0.7])
    np.testing.assert_allclose(Decision(priors=priors).adjust(shares[None], CLASSES, shares), [[0.05, 0.95]])


@pytest.mark.parametrize(
    ("classes", "positive"), [(("0", "1"), "1"), (("false", "true"), "true"), (("No", "Yes"), "Yes"), (CLASSES, "Bad")]
)
def test_the_default_positive_class_is_yes_or_else_the_rarest(classes, positive):
    assert Decision().positive_class(classes, np.array([0.3, 0.7])) == positive


@pytest.mark.parametrize(
    "fields",
    [
        {"positive": "bad"},
        {"costs": {"Bad": {"good": 5}}},
        {"priors": {"Bad": 1}},
        {"priors": {"Bad": 0}},
        {"threshold": 2},
    ],
)
def test_mistakes_are_refused(fields):
    with pytest.raises(InputError):
        Decision(**fields).check(CLASSES)
