"""Terms that hold few predictors."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from ppr import PPRClassifier, PPRRegressor, read_table
from ppr.errors import InputError

TRUE = {0, 3, 7, 11, 20}


def draw(n=1500, p=30, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p)) + 0.6 * (seed % 2) * rng.normal(size=(n, 1))
    truth = np.sin(x[:, 0] + x[:, 3] - 0.7 * x[:, 7]) + 0.2 * (x[:, 11] - x[:, 20]) ** 2
    return x, truth + 0.4 * rng.normal(size=n), truth


def fvu(predicted, expected):
    return np.mean((predicted - expected) ** 2) / expected.var()


@pytest.fixture(scope="module")
def fits():
    return [PPRRegressor().fit(*draw(seed=seed)[:2]) for seed in range(10)]


def test_exactly_the_true_predictors_are_kept(fits):
    assert sum(set(np.flatnonzero(fit.model_.loadings().any(axis=0))) == TRUE for fit in fits) >= 8


def test_standard_errors_cover_the_true_loadings(fits):
    covered = []
    for fit in fits[::2]:  # those of uncorrelated predictors of equal spread
        m = int(np.abs(fit.model_.loadings()[:, 0]).argmax())
        found, errors = fit.model_.loadings()[m, [0, 3, 7]], fit.model_.terms[m].loading_errors[[0, 3, 7]]
        true = np.array([1, 1, -0.7]) * fit.model_.scaling.scale[[0, 3, 7]]
        covered += list(np.abs(found * np.sign(found[0]) - true / np.linalg.norm(true)) / errors)
    assert 0.5 < np.sqrt(np.mean(np.square(covered))) < 1.6


def test_thinning_is_on_the_timeline_and_offers_simpler_and_richer_models(fits):
    path = fits[0].path_
    counts = [size.n_loadings for size in path.thinned]
    assert counts == sorted(set(counts), reverse=True)
    assert path.chosen in path.thinned
    assert (path.steps[-1].phase, path.steps[-1].text) == ("thin", f"thinned to {counts[-1]} loadings")
    assert path.choose_loadings(1000).chosen.n_loadings == counts[0] == 60
    again = PPRRegressor(sparse=False).fit(*draw()[:2])
    assert (again.model_.n_loadings, again.path_.thinned) == (60, ())


def test_a_factor_leaves_as_a_whole():
    rng = np.random.default_rng(0)
    used, idle, x = rng.integers(0, 6, 1500), rng.integers(0, 6, 1500), rng.normal(size=1500)
    frame = pl.DataFrame({"used": [f"u{k}" for k in used], "idle": [f"i{k}" for k in idle], "x": x})
    y = np.tanh(x + np.array([1, 0, 0, 0, 0, -1])[used]) + 0.3 * rng.normal(size=1500)
    (loadings,) = PPRRegressor().fit(frame, y).model_.loadings()
    assert (loadings != 0).tolist() == [True] * 6 + [False] * 6 + [True]


def test_spectra_stay_dense():
    table = read_table(Path(__file__).parents[1] / "journeys" / "tables" / "tecator.csv")
    channels = table[:, :-1].to_numpy()
    loadings = PPRRegressor().fit(channels, table[:, -1]).model_.loadings()
    assert np.count_nonzero(loadings[0]) == channels.shape[1]


@pytest.mark.parametrize("cap", [1, 2, 3])
def test_no_term_of_any_size_holds_more_than_the_cap(cap):
    x, y, truth = draw(600)
    fitted = PPRRegressor(max_predictors=cap).fit(x, y)
    for size in (*fitted.path_.sizes, *fitted.path_.thinned):
        assert np.count_nonzero(size.model.loadings(), axis=1).max(initial=0) <= cap
    assert fvu(fitted.predict(x), truth) < {1: 0.9, 2: 0.45, 3: 0.05}[cap]


def test_a_cap_of_one_finds_an_additive_model():
    x = np.random.default_rng(1).uniform(-2, 2, (1000, 8))
    truth = np.sin(2 * x[:, 0]) + x[:, 1] ** 2 / 2 + 0.5 * x[:, 2] + np.abs(x[:, 3])
    fitted = PPRRegressor(max_predictors=1).fit(x, truth + 0.3 * np.cos(np.arange(1000) ** 2))
    assert set(np.flatnonzero(fitted.model_.loadings().any(axis=0))) == {0, 1, 2, 3}
    assert fvu(fitted.predict(x), truth) < 0.005


def test_backfitting_refuses_a_cap():
    with pytest.raises(InputError, match="cap on the predictors"):
        PPRRegressor(solver="backfit", max_predictors=2).fit(*draw(100)[:2])


def few_rows(n, p=60, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p)) + 0.5 * rng.normal(size=(n, 1))
    truth = x[:, 0] - x[:, 5] + np.tanh(2 * x[:, 9] + x[:, 11]) + 0.4 * x[:, 14] ** 2
    return x, truth + 0.4 * rng.normal(size=n), truth


X, Y, _ = few_rows(300)
TEST, _, TRUTH = few_rows(2000, seed=1)


@pytest.fixture(scope="module")
def model():
    return PPRRegressor().fit(X, Y)


def test_idle_predictors_cost_little_where_rows_are_few(model):
    assert fvu(model.predict(TEST), TRUTH) < 0.03
    idle = np.delete(model.model_.loadings(), [0, 5, 9, 11, 14], axis=1)
    assert model.model_.shares() @ (idle**2).sum(axis=1) < 0.02


def test_classes_are_found_among_idle_predictors():
    assert np.mean(PPRClassifier().fit(X, Y > 0.5).predict(TEST) != (TRUTH > 0.5)) < 0.12


def test_a_direction_through_every_predictor_is_kept():
    direction = np.cos(np.arange(60) ** 2) / 6
    y = np.sin(X @ direction) + 0.2 * np.cos(np.arange(300) ** 3)
    assert fvu(PPRRegressor().fit(X, y).predict(TEST), np.sin(TEST @ direction)) < 0.05


def test_order_units_and_constant_columns_change_nothing(model):
    def change(x):
        return np.column_stack([x * np.geomspace(1e-9, 1e9, 60), np.ones(len(x))])

    assert fvu(PPRRegressor().fit(change(X)[::-1], Y[::-1]).predict(change(TEST)), model.predict(TEST)) < 1e-4


@pytest.mark.parametrize("x", [np.column_stack([X, X[:, :10]]), np.column_stack([X, few_rows(300, 280, 2)[0]])])
def test_dependent_columns_give_the_model_whose_error_is_reported(x):
    fitted = PPRRegressor().fit(x, Y)
    assert fitted.path_.chosen.error == pytest.approx(fvu(fitted.predict(x), Y), rel=1e-3)
    assert fitted.path_.chosen.error < 0.2


@pytest.mark.long
def test_far_more_predictors_than_rows_are_thinned_in_batches():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(700, 800))
    truth = x[:, 0] + np.tanh(2 * x[:, 1])
    fitted = PPRRegressor().fit(x[:200], truth[:200] + 0.3 * rng.normal(size=200))
    assert fvu(fitted.predict(x[200:]), truth[200:]) < 0.05
    assert fitted.path_.thinned[0].n_loadings > 600 > 10 * fitted.model_.n_loadings
