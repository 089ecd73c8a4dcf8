"""The learners predict from arrays of their own. Those must say what scikit-learn's models would."""

import numpy as np
import polars as pl
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeRegressor

from ppr.data import Roles
from ppr.pipeline import Recipe, train

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 3)) * [1, 100, 0.01] + [0, 50, 3]
Y = X[:, 0] + X[:, 1] / 100 + rng.normal(size=200)
COUNTS = rng.integers(1, 4, 200)


def fitted(registry, learner, y, options, x=X, w=COUNTS):
    frame = pl.DataFrame(x, schema=["a", "b", "c"]).with_columns(y=y, w=w)
    trained = train(frame, Recipe(Roles("y", ("a", "b", "c"), "w"), learner, options), registry)
    return trained, trained.outputs(frame, registry)


def test_least_squares_and_its_printed_coefficients(registry):
    trained, outputs = fitted(registry, "linear", Y, {})
    theirs = LinearRegression().fit(X, Y, COUNTS)
    np.testing.assert_allclose(outputs[:, 0], theirs.predict(X))
    np.testing.assert_allclose(
        [row[1] for row in trained.blocks(registry)[-1].rows], [theirs.intercept_, *theirs.coef_]
    )


@pytest.mark.parametrize("cuts", [[0.5], [0, 1.5]])
@pytest.mark.parametrize(
    ("learner", "options", "theirs"),
    [
        ("lda", {}, LinearDiscriminantAnalysis("lsqr")),
        ("logistic", {"penalty": 0}, LogisticRegression(alpha=0, solver="newton-cholesky")),
    ],
)
def test_weights_count_as_repeated_rows(registry, cuts, learner, options, theirs):
    labels, u = np.array(["x", "y", "z"])[np.digitize(Y, cuts)], (X - X.mean(axis=0)) / X.std(axis=0)
    theirs.fit(np.repeat(u, COUNTS, axis=0), np.repeat(labels, COUNTS))
    np.testing.assert_allclose(fitted(registry, learner, labels, options)[1], theirs.predict_proba(u), atol=2e-3)


@pytest.mark.parametrize("cp", [0.0, 0.004, 0.02])
def test_pruning_whatever_the_units(registry, cp):
    options, w = {"cp": cp, "prune": "none", "min_split": 15}, np.ones(200)
    theirs = DecisionTreeRegressor(min_samples_split=15, min_samples_leaf=5, ccp_alpha=cp * Y.var()).fit(X, Y)
    outputs = fitted(registry, "tree", Y, options, X * [1e-12, 1, 1] + [0, 1e12, 0], w)[1]
    np.testing.assert_allclose(outputs[:, 0], theirs.predict(X))
