import numpy as np
import pytest
from sklearn.metrics import log_loss


def calibrate(registry, scores, labels):
    classifier = registry.create("classifier", "calibrated")
    state = classifier.fit(scores, labels, np.ones(len(labels)))
    return lambda new: classifier.probabilities(state, new)


def draw(n, bias, strength):
    rng = np.random.default_rng(0)
    odds = np.exp(bias + strength * rng.normal(size=(n, len(bias))))
    truth = odds / odds.sum(axis=1, keepdims=True)
    return truth, (truth.cumsum(axis=1) < rng.random((n, 1))).sum(axis=1)


@pytest.mark.parametrize("bias", [np.zeros(2), np.array([0, -5.5]), np.zeros(26)], ids=["even", "1%", "26 classes"])
def test_shrunken_scores_become_nearly_the_true_probabilities(registry, bias):
    truth, labels = draw(8000, bias, 1.0)
    scores = 0.5 * truth + 0.5 * truth.mean(axis=0)
    probabilities = calibrate(registry, scores[:4000], labels[:4000])(scores[4000:])
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert log_loss(labels[4000:], probabilities) < 1.02 * log_loss(labels[4000:], truth[4000:])


def test_separable_classes_are_confident_but_never_certain(registry):
    labels = np.arange(150) % 3
    right = calibrate(registry, np.eye(3)[labels], labels)(np.eye(3)).diagonal()
    assert ((right > 0.98) & (right < 1 - 1e-5)).all()


def test_a_flat_model_gives_the_class_shares(registry):
    """Its leave-one-out scores point away from the truth, which must not be learned."""
    labels = (np.arange(100) < 20).astype(int)
    indicators = np.eye(2)[labels]
    probabilities = calibrate(registry, (indicators.sum(axis=0) - indicators) / 99, labels)(np.array([[0.8, 0.2]]))
    np.testing.assert_allclose(probabilities, [[0.8, 0.2]], atol=0.01)


def test_the_largest_score_wins(registry):
    classifier, scores = registry.create("classifier", "largest_score"), np.array([[1.4, -0.6, 0.2], [0.3, 0.3, 0.4]])
    probabilities = classifier.probabilities(classifier.fit(scores, np.array([0, 2]), np.ones(2)), scores)
    assert probabilities.argmax(axis=1).tolist() == [0, 2]
