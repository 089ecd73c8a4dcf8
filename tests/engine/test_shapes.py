"""Predictors' own scales and shapes, and knots that follow the rows."""

import numpy as np
import pytest

from ppr import PPRRegressor
from ppr.data.surfaces import SURFACES


def fvu(predicted, expected):
    return np.mean((predicted - expected) ** 2) / expected.var()


def fit_and_test(truth, x, noise, **options):
    half = len(x) // 2
    y = truth[:half] + noise * np.random.default_rng(9).normal(size=half)
    fitted = PPRRegressor(**options).fit(x[:half], y)
    assert fitted.path_.chosen.error == pytest.approx(fvu(fitted.predict(x[:half]), y), rel=0.01)
    return fitted, fvu(fitted.predict(x[half:]), truth[half:])


def test_skewed_predictors_get_a_log_scale_where_that_is_what_the_table_holds():
    x = np.exp(1.2 * np.random.default_rng(0).normal(size=(1600, 3)))
    truth = np.sin(np.log(x) @ [0.6, -0.5, 0.4])
    fitted, error = fit_and_test(truth, x, 0.2)
    assert error < min(0.01, fit_and_test(truth, x, 0.2, transform_predictors=False)[1] / 3)
    assert [(shape.feature, shape.kind) for shape in fitted.model_.shapes] == [(j, "scale") for j in range(3)]
    grid = np.geomspace(0.1, 10, 50)
    assert np.corrcoef(fitted.model_.shapes[0].curve(grid), np.log(grid))[0, 1] > 0.999


def test_skewed_predictors_keep_their_own_scale_where_that_is():
    x = np.exp(0.7 * np.random.default_rng(1).normal(size=(3000, 3)))
    fitted, error = fit_and_test(np.tanh(x @ [0.5, -0.7, 0.3]), x, 0.1)
    assert (error < 0.002, fitted.model_.shapes) == (True, ())


def test_the_hours_of_a_day_get_a_shape_inside_a_term():
    rng = np.random.default_rng(2)
    hour, warmth = rng.integers(0, 24, 4000), rng.normal(size=4000)
    rush = 2 * np.exp(-((hour - 8) ** 2)) + 2 * np.exp(-((hour - 17.5) ** 2) / 3) - 1.5 * (hour < 6)
    x, truth = np.column_stack([hour, warmth]), np.tanh(rush + warmth)
    fitted, error = fit_and_test(truth, x, 0.15)
    assert error < min(0.005, fit_and_test(truth, x, 0.15, transform_predictors=False)[1] / 3)
    shapes = [shape for shape in fitted.model_.shapes if shape.kind == "effect" and shape.feature == 0]
    assert max(abs(np.corrcoef(shape.curve(hour * 1.0), rush)[0, 1]) for shape in shapes) > 0.99
    inputs = fitted.model_.inputs(x[:2000])[:, 2:]
    assert (inputs.mean(axis=0), inputs.std(axis=0)) == (pytest.approx(0, abs=1e-3), pytest.approx(1, abs=1e-2))


@pytest.mark.parametrize("name", ["simple", "radial"])
def test_the_papers_surfaces_get_no_shapes(name):
    x = np.random.default_rng(3).random((450, 2))
    assert fit_and_test(SURFACES[name](*x.T), x, 0.25)[0].model_.shapes == ()


def test_knots_are_closer_where_rows_are_dense():
    x = np.random.default_rng(4).exponential(size=(2000, 1))
    fitted, _ = fit_and_test(np.sin(3 * np.sqrt(x[:, 0])), x, 0.1, transform_predictors=False, n_terms=1, max_terms=1)
    gaps = np.diff(fitted.model_.terms[0].curve.knots[2:15])
    assert gaps[1] < gaps[-1] / 2


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_many_rows_take_back_a_logarithm_that_only_several_terms_show_to_be_wrong(seed):
    rng = np.random.default_rng(seed)
    x = np.exp(0.5 * rng.normal(size=(30_000, 6))) - 1.2
    z = x @ np.linalg.qr(rng.normal(size=(6, 3)))[0] / x.std()
    truth = 1.5 * np.maximum(z[:, 0], 0) + np.tanh(4 * z[:, 1] - 1) + np.log1p(z[:, 2] ** 2)
    model = PPRRegressor().fit(x, truth + 0.5 * rng.normal(size=len(x)))
    assert fvu(model.predict(x), truth) < 0.0007
