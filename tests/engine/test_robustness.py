"""The default fit on inputs that trip up other implementations."""

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from ppr import PPRClassifier, PPRRegressor
from ppr.errors import InputError


def truth(x):
    return np.sin(2 * (x[:, 0] + x[:, 1]) / 1.4) + 0.5 * (x[:, 2] - 0.5 * x[:, 3]) ** 2


def draw(n=400, p=5, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p))
    return x, truth(x) + 0.3 * rng.normal(size=n)


X, Y = draw()
TEST = draw(2000, seed=1)[0]


def fvu(predicted, expected=None):
    expected = truth(TEST) if expected is None else expected
    return np.mean((predicted - expected) ** 2) / expected.var()


@pytest.fixture(scope="module")
def clean():
    return PPRRegressor().fit(X, Y).predict(TEST)


def test_the_clean_fit_is_good(clean):
    assert fvu(clean) < 0.03


@pytest.mark.parametrize("n", [400, 30_000])
def test_row_order_changes_nothing(n):
    x, y = draw(n)
    order = np.random.default_rng(2).permutation(n)
    first, second = (PPRRegressor().fit(x[rows], y[rows]).predict(TEST) for rows in (slice(None), order))
    assert fvu(second, first) < 1e-8


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x * [1e-12, 1, 1, 1, 1],
        lambda x: x * [1, 1e12, 1e-6, 1e3, 1],
        lambda x: x + np.array([0, 1e9, 0, -1e6, 0]),
        lambda x: np.insert(x, 2, 0.1, axis=1),
    ],
    ids=["tiny units", "huge units", "offset", "constant column"],
)
def test_units_offsets_and_constant_columns_change_nothing(clean, change):
    assert fvu(PPRRegressor().fit(change(X), Y).predict(change(TEST)), clean) < 1e-4


def test_the_units_of_the_response_change_nothing(clean):
    assert fvu((PPRRegressor().fit(X, 1e-9 * Y + 1e-3).predict(TEST) - 1e-3) / 1e-9, clean) < 1e-4


@pytest.mark.parametrize("column", [0, 2, 4])
def test_one_wild_predictor_value(clean, column):
    x = X.copy()
    x[7, column] = 1e6
    assert fvu(PPRRegressor().fit(x, Y).predict(TEST)) < 2 * fvu(clean)


def test_a_duplicated_column(clean):
    twice = [0, 1, 2, 3, 4, 0]
    assert fvu(PPRRegressor().fit(X[:, twice], Y).predict(TEST[:, twice])) < 2 * fvu(clean)


def test_junk_rows_of_weight_zero(clean):
    junk = np.random.default_rng(3).normal(size=(50, 6)) * 1e4
    weights = np.r_[np.ones(len(X)), np.zeros(50)]
    model = PPRRegressor().fit(np.r_[X, junk[:, :5]], np.r_[Y, junk[:, 5]], sample_weight=weights)
    assert fvu(model.predict(TEST), clean) < 1e-8


def test_only_binary_predictors():
    rng = np.random.default_rng(4)
    x = rng.integers(0, 2, (600, 6)).astype(float)
    expected = 2 * (x[:, 0] != x[:, 1]) + x[:, 2]
    assert fvu(PPRRegressor().fit(x, expected + 0.3 * rng.normal(size=600)).predict(x), expected) < 0.02


def test_heavy_ties():
    x = np.round(X)
    x[:, 3] *= np.abs(x[:, 3]) > 1
    assert fvu(PPRRegressor().fit(x, truth(x) + Y - truth(X)).predict(x), truth(x)) < 0.03


def test_one_predictor():
    x = X[:, :1]
    assert fvu(PPRRegressor().fit(x, np.sin(2 * x[:, 0]) + Y - truth(X)).predict(x), np.sin(2 * x[:, 0])) < 0.02


def test_more_predictors_than_rows():
    rng = np.random.default_rng(5)
    hidden = rng.normal(size=(1040, 3))
    x = hidden @ rng.normal(size=(3, 120)) + 0.3 * rng.normal(size=(1040, 120))
    y = hidden[:, 0] + 0.2 * rng.normal(size=1040)
    assert fvu(PPRRegressor().fit(x[:40], y[:40]).predict(x[40:]), hidden[40:, 0]) < 0.1


def test_five_rows_are_not_interpolated():
    x, y = np.array([[1.0], [2], [4], [3], [7]]), np.array([1.0, 3, 2, 5, 9])
    model = PPRRegressor().fit(x, y)
    assert model.path_.chosen.df < 4
    assert np.all(np.abs(model.predict(np.linspace(0, 8, 50)[:, None]) - y.mean()) < 8)


def test_too_few_rows_are_refused():
    with pytest.raises(InputError, match="at least 3 rows"):
        PPRRegressor().fit(X[:2], Y[:2])


@pytest.mark.parametrize("n_terms", ["auto", 2])
def test_a_constant_response_or_constant_predictors_give_the_mean(n_terms):
    assert PPRRegressor(n_terms).fit(X, np.full(len(X), 0.1)).predict(TEST) == pytest.approx(0.1)
    assert PPRRegressor(n_terms).fit(0 * X, Y).predict(TEST) == pytest.approx(Y.mean())


def test_a_noiseless_line_is_found_exactly():
    model = PPRRegressor().fit(X, X @ [1, 2, 3, 4, 5])
    assert model.n_terms_ == 1
    assert fvu(model.predict(X), X @ [1, 2, 3, 4, 5]) < 1e-6


def test_a_class_of_one_percent():
    rng = np.random.default_rng(6)
    x = rng.normal(size=(6000, 5))
    rare = x[:, 0] + x[:, 1] + 0.5 * rng.normal(size=6000) > 3.5
    models = (model.fit(x[:2000], rare[:2000]) for model in (PPRClassifier(), LogisticRegression()))
    ours, right_form = (log_loss(rare[2000:], model.predict_proba(x[2000:])) for model in models)
    assert ours < 1.15 * right_form


@pytest.mark.parametrize(("n", "p"), [(50, 5), (300, 10), (200, 40), (5000, 5)])
def test_pure_noise_gives_a_nearly_flat_model(n, p):
    rng = np.random.default_rng(n)
    fits = [PPRRegressor().fit(rng.normal(size=(n, p)), rng.normal(size=n)) for _ in range(5)]
    assert np.mean([fit.predict(rng.normal(size=(500, p))).var() for fit in fits]) < 0.05


def test_predictions_stay_bounded_far_outside_the_data():
    far = PPRRegressor().fit(X, Y).predict(np.r_[TEST * 1e3, TEST * 1e300])
    assert np.all(np.abs(far - Y.mean()) < 3 * np.ptp(Y))


def test_ten_classes_that_nearly_separate_get_enough_terms_and_predictors():
    x, y = load_digits(return_X_y=True)
    train, test = np.split(np.random.default_rng(0).permutation(len(y)), [700])
    ours = PPRClassifier().fit(x[train], y[train])
    linear = LogisticRegression(alpha=3, max_iter=500).fit(x[train] / 8, y[train])
    assert log_loss(y[test], ours.predict_proba(x[test])) < 1.1 * log_loss(y[test], linear.predict_proba(x[test] / 8))
