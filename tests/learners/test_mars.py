import numpy as np
import pytest
from sklearn.metrics import r2_score

from ppr.data import load_sample
from ppr.errors import Cancelled
from ppr.plugin import Context, Problem
from ppr.task import Task
from ppr_plugins.learners.mars import Mars
from ppr_plugins.learners.mars_basis import Hinge, evaluate
from ppr_plugins.learners.mars_forward import ForwardPass


def fvu(observed, predicted):
    return 1 - r2_score(observed, predicted)


def truth(x):
    return 2 * np.maximum(x[:, 0] - 0.5, 0) + np.maximum(x[:, 0] - 0.5, 0) * np.maximum(-x[:, 1], 0) + x[:, 2]


def draw(n, p=5, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-2, 2, (n, p))
    return x, truth(x) + 0.2 * rng.standard_normal(n)


def fit(x, y, w=None, classes=False, task=None, **options):
    problem = Problem(x, y.reshape(len(y), -1), np.ones(len(y)) if w is None else w, (), (), classes)
    return Mars(**options).fit(problem, Context(0, task or Task(), None))


X, Y = draw(400)
NEW_X, _ = draw(2000, seed=1)


def error(state):
    return fvu(truth(NEW_X), Mars().predict(state, NEW_X))


def test_gcv_on_boston_is_the_lectures():
    frame = load_sample("boston").frame
    x, y = frame.drop("medv").to_numpy().astype(float), np.log(frame["medv"].to_numpy())
    state = fit(x, y, max_terms=30, degree=2)
    size = len(state["terms"])
    design = np.column_stack([evaluate([Hinge(*hinge) for hinge in term], x.T) for term in state["terms"]])
    rss = np.linalg.lstsq(design, y)[1][0]
    assert state["gcv"][size - 1] == pytest.approx(rss / 506 / (1 - (size + 1.5 * (size - 1)) / 506) ** 2)
    assert state["gcv"][size - 1] == pytest.approx(0.0209, rel=0.05)


def test_updated_gains_are_those_of_a_fresh_regression():
    y, w = np.column_stack([Y, X[:, 3] ** 2]), 1 + X[:, 4] ** 2
    forward = ForwardPass(X.T.copy(), y, w, 3, 30, lambda: None)
    for _ in range(10):
        before, (gain, parent, hinge) = forward.error, forward.search(0.0)
        forward.add_pair(parent, hinge)
        design = np.column_stack([evaluate(product, X.T) for product in forward.products])
        after = np.linalg.lstsq(design * w[:, None] ** 0.5, y * w[:, None] ** 0.5)[1].sum()
        assert gain == pytest.approx(before - after)


def test_finds_hinges_and_products_up_to_the_degree():
    assert error(fit(X, Y)) < 0.005
    assert max(map(len, fit(X, Y, degree=1)["terms"])) == 1
    assert len(fit(X, Y, n_terms=3)["terms"]) == 3


def test_finds_predictors_that_matter_only_together():
    x, y = draw(3000, p=20)
    y = y + x[:, 7] * x[:, 11]
    assert fvu(y[2000:], Mars().predict(fit(x[:2000], y[:2000]), x[2000:])) < 0.02


def test_a_large_table_is_searched_on_a_sample_and_fitted_on_all_rows():
    x, y = draw(12_000, p=100)
    state = fit(x, y, max_terms=9)
    assert state["rss"][len(state["terms"]) - 1] == pytest.approx(((Mars().predict(state, x)[:, 0] - y) ** 2).sum())


def test_many_noise_predictors_are_not_fitted():
    x, y = draw(1300, p=200)
    assert Mars().predict(fit(x[:300], (y - truth(x))[:300]), x[300:]).var() < 0.1 * 0.2**2


def test_weights_decide_which_rows_count():
    junk = np.arange(400) % 4 == 0
    assert error(fit(X, np.where(junk, -Y, Y), np.where(junk, 1e-6, 1))) < 0.01


def test_responses_count_alike_whatever_their_units():
    state = fit(X, np.column_stack([1e-6 * Y, 1e6 * np.abs(X[:, 4])]))
    assert fvu(1e-6 * truth(NEW_X), Mars().predict(state, NEW_X)[:, 0]) < 0.01


def test_class_scores_sum_to_one():
    scores = Mars().predict(fit(X, np.eye(3)[X[:, :3].argmax(axis=1)], classes=True), NEW_X)
    np.testing.assert_allclose(scores.sum(axis=1), 1)
    assert (scores.argmax(axis=1) == NEW_X[:, :3].argmax(axis=1)).mean() > 0.9


def test_predictions_do_not_depend_on_units_offset_or_row_order():
    units = np.array([1e-12, 1e12, 1, 3, 7])
    changed = Mars().predict(fit(((X + 1e5) * units)[::-1], Y[::-1]), (NEW_X + 1e5) * units)
    assert fvu(Mars().predict(fit(X, Y), NEW_X), changed) < 1e-4


def test_a_stray_value_wrecks_neither_the_fit_nor_a_prediction():
    stray = X.copy()
    stray[3, 0] = 1e6
    state = fit(stray, Y)
    assert error(state) < 0.03
    assert np.abs(Mars().predict(state, 1e6 * NEW_X)).max() < 1.5 * np.abs(Y).max()


def test_the_printed_basis_is_the_model():
    x = np.column_stack([X[:, :3], X[:, 3] > 0])
    state = fit(x, Y + 3 * x[:, 3])
    _, basis, importance, _ = Mars().describe(state, ("a", "b", "c", "d"), ("y",))
    names = dict(zip("abcd", x.T, strict=True)) | {"h": lambda u: np.maximum(u, 0), "Intercept": 1}
    printed = sum(value * eval(term.replace("[d]", "d"), names) for term, value in basis.rows)
    np.testing.assert_allclose(printed, Mars().predict(state, x)[:, 0], atol=1e-5)
    assert importance.names[-1] == "b"


def test_a_constant_response_is_its_own_model():
    state = fit(X, np.full(400, 0.1))
    assert (Mars().predict(state, NEW_X) == 0.1).all()
    assert Mars().describe(state, tuple("abcde"), ("y",))[1].rows == [["(Intercept)", 0.1]]


def test_stop_is_heard_while_growing():
    task = Task()
    task.on_progress = lambda *_: task.cancel()
    with pytest.raises(Cancelled):
        fit(X, Y, task=task)
