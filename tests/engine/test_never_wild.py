"""Tables on which a flexible model could give a wild prediction."""

import numpy as np
import pytest
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ppr import PPRRegressor
from ppr.data import load_sample


def rmse(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


@pytest.mark.parametrize("columns", [1, 4])
@pytest.mark.parametrize("seed", range(3))
def test_a_line_through_a_long_tail_is_followed_to_its_end(seed, columns):
    rng = np.random.default_rng(seed)
    x = np.exp(2 * rng.normal(size=(2000, columns)))
    y = 3 * x[:, 0] + rng.normal(size=2000)
    predicted = PPRRegressor().fit(x, y).predict(x)
    assert rmse(predicted, y) < 1.1
    assert np.abs(predicted - 3 * x[:, 0]).max() < 5


def test_a_value_is_clipped_only_by_a_scale_that_is_shown_and_its_row_is_named():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 2))
    y = x.sum(axis=1) + 0.3 * rng.normal(size=400)
    x[7, 0] = 1e6
    fitted = PPRRegressor().fit(x, y)
    scaling = fitted.model_.scaling
    assert ((scaling.lower <= x) & (x <= scaling.upper)).all()
    assert [(shape.feature, shape.kind) for shape in fitted.model_.shapes] == [(0, "scale")]
    assert [unusual.row for unusual in fitted.trained_.unusual] == [7]


def test_backfitting_counts_a_clipped_predictor_among_its_loadings():
    x = np.random.default_rng(0).normal(size=(400, 2))
    y = x.sum(axis=1)
    x[7, 0] = 1e6
    model = PPRRegressor(1, solver="backfit").fit(x, y).model_
    assert np.abs(model.loadings()[0]) == pytest.approx([0.7, 0.7], abs=0.1)


@pytest.mark.parametrize(("seed", "slop"), [*enumerate([0, 0.005, 0.02, 0.1, 0.005, 0.02])])
def test_a_row_off_the_plane_of_shares_is_predicted_no_worse_than_by_ridge_regression(seed, slop):
    def truth(x):
        return 8 + 0.3 * x[:, 0] + 0.004 * x[:, 1] * x[:, 2] + 3 * np.sin(x[:, 3] / 12)

    rng = np.random.default_rng(seed)
    x = 100 * rng.dirichlet(np.full(5, 3), 600)
    y = truth(x) + 0.7 * rng.normal(size=600)
    x += slop * rng.normal(size=x.shape)
    off = x[300:] + rng.choice([-3, 3], (300, 1)) * np.eye(5)[rng.integers(0, 5, 300)]
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-2, 3, 11)))
    ours, theirs = (model.fit(x[:300], y[:300]).predict(off) - truth(off) for model in (PPRRegressor(), ridge))
    assert rmse(ours, 0) < rmse(theirs, 0)
    assert np.abs(ours).max() < np.abs(theirs).max()


@pytest.mark.parametrize("seed", range(3))
def test_a_few_far_rows_cannot_turn_a_curve_and_are_listed(seed):
    """Three huge houses, sold unfinished for an ordinary price."""
    rng = np.random.default_rng(seed)
    area, quality = np.exp(7.25 + 0.3 * rng.normal(size=2500)), rng.normal(size=2500)
    area[:3], quality[:3] = [4700, 5100, 5600], [2.5, 2.8, 3.0]
    log_price = 12 + 0.8 * np.log(area / 1400) + 0.2 * quality + 0.11 * rng.normal(size=2500)
    log_price[:3] = 12.1
    fitted = PPRRegressor().fit(np.column_stack([area, quality, rng.normal(size=2500)]), log_price)
    large, huge = fitted.predict(np.array([[4000, 2.5, 0], [5500, 2.5, 0]]))
    assert huge > large - 0.02
    assert {0, 1, 2} <= {unusual.row for unusual in fitted.trained_.unusual}


def test_a_far_row_that_leads_further_out_is_believed():
    rng = np.random.default_rng(0)
    x = np.append(rng.uniform(0, 3, 500), [5.0, 6.0])[:, None]
    fitted = PPRRegressor(family="gaussian").fit(x, x[:, 0] ** 2 + 0.3 * rng.normal(size=502))
    assert fitted.predict(x[-2:]) == pytest.approx([25, 36], abs=1)
    assert not fitted.trained_.unusual


def test_the_seed_changes_nothing_and_rounding_little():
    table = load_sample("boston").frame.to_numpy()
    x, y, test = table[::2, :-1], table[::2, -1], table[1::2]
    first = PPRRegressor().fit(x, y).predict(test[:, :-1])
    assert np.array_equal(PPRRegressor(random_state=1).fit(x, y).predict(test[:, :-1]), first)
    rounded = PPRRegressor().fit(x, y, sample_weight=np.full(len(y), 3.0)).predict(test[:, :-1])
    assert rmse(rounded, first) < 0.12 * rmse(first, test[:, -1])
