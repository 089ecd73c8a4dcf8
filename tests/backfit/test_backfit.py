from dataclasses import dataclass, field

import numpy as np
import pytest
from sklearn.metrics import r2_score

from ppr.data import load_sample
from ppr.engine import Settings, Smoothed, fit_path
from ppr.engine.backfit.smoothing import MAX_POINTS
from ppr.model import Curve
from ppr.task import Task
from ppr_plugins.smoothers.hermite import Hermite, HermiteAuto
from ppr_plugins.smoothers.spline import Spline
from ppr_plugins.smoothers.supersmoother import Supersmoother

ALL = [Spline(), Supersmoother(), Hermite(), HermiteAuto()]


def fvu(observed, predicted):
    return 1 - r2_score(observed, predicted)


def truth(x):
    return np.sin(2 * x[:, 0] + x[:, 1]) + 0.25 * (x[:, 2] - x[:, 3]) ** 2


def draw(n, p=5, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, p))
    return x, truth(x) + 0.3 * rng.standard_normal(n)


def fit(x, y, w=None, smoother=None, task=None, **settings):
    return fit_path(x, y, w, smoother or Hermite(), Settings(solver="backfit", **settings), task)


X, Y = draw(400)
NEW_X, NEW_Y = draw(2000, seed=1)


@dataclass
class Kernel:
    sizes: list = field(default_factory=list)

    def smooth(self, z, y, w):
        assert (np.diff(z) >= 0).all()
        np.testing.assert_allclose([w @ z / w.sum(), w @ z**2 / w.sum()], [0, 1], atol=1e-9)
        self.sizes.append(len(z))
        k = w * np.exp(-0.5 * ((z[:, None] - z) / 0.2) ** 2)
        return k @ y / k.sum(axis=1)


@pytest.fixture(scope="module")
def clean():
    return fit(X, Y).model.predict(NEW_X)[:, 0]


@pytest.mark.parametrize("smoother", ALL, ids=lambda smoother: smoother.name)
def test_finds_both_ridges_under_the_constraints(smoother):
    path = fit(X, Y, smoother=smoother, n_terms=2, max_terms=3)
    model, directions = path.model, np.array([[2, 1, 0, 0, 0] / np.sqrt(5), [0, 0, 1, -1, 0] / np.sqrt(2)])
    assert np.abs(model.loadings(standardised=False) @ directions.T).max(axis=0).min() > 0.99
    np.testing.assert_allclose(np.linalg.norm(model.directions, axis=1), 1)
    np.testing.assert_allclose([model.ridges(X).mean(axis=0), model.ridges(X).var(axis=0)], [[0, 0], [1, 1]], atol=1e-6)
    assert path.chosen.error == pytest.approx(fvu(Y, model.predict(X)))
    assert all(term.df > 2 and (term.errors > 0).all() for term in model.terms)


@pytest.mark.parametrize("smoother", ALL, ids=lambda smoother: smoother.name)
def test_reaches_the_lectures_rss_on_boston(smoother):
    frame = load_sample("boston").frame
    x, y = frame.drop("medv").to_numpy().astype(float), np.log(frame["medv"].to_numpy())
    model = fit(x, y, smoother=smoother, n_terms=4, max_terms=6).model
    assert len(model.terms) == 4
    assert ((model.predict(x)[:, 0] - y) ** 2).sum() <= 9.39


def test_each_term_says_which_hermite_orders_it_kept():
    assert all(term.note.startswith("orders ") for term in fit(X, Y, smoother=HermiteAuto()).model.terms)


def test_a_quadratic_smoother_gets_few_points_of_a_large_table():
    x, y = draw(30_000)
    kernel = Kernel()
    path = fit(x, y, smoother=kernel, n_terms=2, max_terms=2)
    assert max(kernel.sizes) <= MAX_POINTS
    assert fvu(truth(NEW_X), path.model.predict(NEW_X)) < 0.02
    assert path.chosen.error == pytest.approx(fvu(y, path.model.predict(x)))
    assert path.chosen.criteria["loo"] == pytest.approx(fvu(NEW_Y, path.model.predict(NEW_X)), rel=0.1)


def test_a_smoothers_own_curve_is_used():
    class Line:
        def smooth(self, z, y, w):
            slope = w @ (z * y) / w.sum()
            return Smoothed(slope * z, Curve(z[[0, -1]], slope * z[[0, -1]], np.full(2, slope)), df=2)

    model = fit(X, X @ np.arange(5), smoother=Line()).model
    assert [len(term.curve.knots) for term in model.terms] == [6]
    assert fvu(X @ np.arange(5), model.predict(X)) < 1e-6


def test_responses_share_terms():
    def both(x):
        return np.column_stack([truth(x), 1000 * np.sin(2 * x[:, 0] + x[:, 1])])

    predicted = fit(X, both(X), n_terms=2).model.predict(NEW_X)
    assert max(map(fvu, both(NEW_X).T, predicted.T, strict=True)) < 0.05


def test_weights_decide_which_rows_count(clean):
    junk = np.arange(400) % 4 == 0
    model = fit(X, np.where(junk, -Y, Y), np.where(junk, 1e-4, 1)).model
    assert fvu(NEW_Y, model.predict(NEW_X)) < 1.5 * fvu(NEW_Y, clean)


def test_held_out_error_is_not_optimistic_when_terms_overfit():
    x, y = draw(4300, p=30)
    path = fit(x[:300], (y[:300] > 0.4) * 1.0, n_terms=4, max_terms=4)
    actual = fvu((y[300:] > 0.4) * 1.0, path.model.predict(x[300:]))
    assert path.chosen.error < actual / 3
    assert 0.9 < path.chosen.criteria["loo"] / actual < 3


def test_bands_match_the_scatter_of_refits():
    x, fitted, errors = np.linspace(-2, 2, 300)[:, None], [], []
    for noise in np.random.default_rng(0).standard_normal((20, 300)):
        model = fit(x, np.sin(2 * x[:, 0]) + 0.3 * noise, smoother=Spline(df=8), n_terms=1, max_terms=1).model
        (term,) = model.terms
        fitted.append(model.predict(x)[:, 0] - model.intercept)
        errors.append(np.interp(model.projections(x)[:, 0], term.curve.knots, term.errors * abs(term.coefficients)))
    assert 0.9 < np.mean(errors) / np.std(fitted, axis=0).mean() < 1.5


def test_stop_is_heard_before_the_next_smooth_and_keeps_the_best_model():
    task, kernel, seen = Task(), Kernel(), []

    def stop_after_a_term(snapshot):
        if snapshot.n_terms == 2:
            task.cancel()
            seen.append(len(kernel.sizes))

    task.on_partial = stop_after_a_term
    path = fit(X, Y, smoother=kernel, task=task)
    assert (path.stopped, path.chosen.n_terms, seen) == (True, 1, [len(kernel.sizes)])


@pytest.mark.parametrize(
    "change",
    [lambda x: x * [1e-12, 1e12, 1, 3, 7], lambda x: x + 1e6, lambda x: np.column_stack([x, np.ones(len(x))])],
    ids=["units", "offset", "constant column"],
)
def test_predictions_do_not_depend_on_presentation(clean, change):
    assert fvu(clean, fit(change(X)[::-1], Y[::-1]).model.predict(change(NEW_X))) < 1e-4


def test_a_stray_value_and_a_duplicated_column_do_little_harm(clean):
    stray = X.copy()
    stray[3, 2] = 1e6
    assert fvu(NEW_Y, fit(stray, Y).model.predict(NEW_X)) < 2 * fvu(NEW_Y, clean)
    twice = [0, 0, 1, 2, 3, 4]
    assert fvu(NEW_Y, fit(X[:, twice], Y).model.predict(NEW_X[:, twice])) < 2 * fvu(NEW_Y, clean)


@pytest.mark.parametrize("smoother", ALL[:2], ids=lambda smoother: smoother.name)
def test_binary_predictors(smoother):
    x = (X > 0) * 1.0
    mean = x[:, 0] + 2 * x[:, 1] * x[:, 2]
    assert fvu(mean, fit(x, mean + Y - truth(X), smoother=smoother).model.predict(x)) < 0.03


@pytest.mark.parametrize(("n", "p"), [(3, 5), (5, 5), (40, 100)])
def test_too_few_rows_give_a_modest_model(n, p):
    x, y = draw(n + 500, p)
    assert fvu(y[n:], fit(x[:n], y[:n]).model.predict(x[n:])) < 2


def test_a_column_that_is_constant_within_an_inner_fold():
    x = np.array([[1.0, 0], [0, 0], [1, 1]])
    path = fit(x, np.array([2.0, 0, 0]), smoother=Spline(), n_terms=2)
    assert all(np.isfinite(size.held_out).all() for size in path.sizes)


def test_more_columns_than_rows_still_finds_a_strong_one():
    x = np.random.default_rng(0).standard_normal((540, 100))
    assert fvu(x[40:, 7], fit(x[:40], x[:40, 7] + (Y - truth(X))[:40]).model.predict(x[40:])) < 0.1


def test_pure_noise_gives_a_flat_model():
    assert fit(X, Y - truth(X)).model.predict(NEW_X).var() < 0.005


def test_predictions_far_outside_the_data_stay_bounded():
    assert np.abs(fit(X, Y).model.predict(1e9 * NEW_X)).max() < 3 * np.abs(Y).max()
