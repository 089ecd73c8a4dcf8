import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from ppr import PPRClassifier, PPRRegressor
from ppr.data import Roles
from ppr.errors import InputError
from ppr.pipeline import Recipe
from ppr.workflows.fit import fit

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 3))
Y = np.sin(X[:, 0] + X[:, 1]) + 0.1 * rng.normal(size=200)


@pytest.mark.long
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [PPRRegressor(), PPRClassifier()])
def test_scikit_learns_own_checks(estimator):
    assert {result["status"] for result in check_estimator(estimator)} <= {"passed", "skipped"}


def test_grid_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), PPRRegressor(n_terms=1, max_terms=1, smoother="hermite"))
    search = GridSearchCV(pipeline, {"pprregressor__smoother_options": [{"order": 1}, {"order": 7}]}, cv=2).fit(X, Y)
    assert search.best_params_ == {"pprregressor__smoother_options": {"order": 7}}
    search = GridSearchCV(PPRClassifier(max_terms=2), {"n_terms": [1, 2]}, cv=2, scoring="roc_auc").fit(X, Y > 0)
    assert search.best_score_ > 0.9


def test_an_array_a_frame_and_the_workflow_give_one_model(registry):
    frame = pl.DataFrame(X, schema=["a", "b", "c"])
    trained = fit(frame.with_columns(y=Y), Recipe(Roles("y", frame.columns), options={"n_terms": 1}), registry)
    for table in (X, frame, pd.DataFrame(X, columns=frame.columns)):
        model = PPRRegressor(n_terms=1).fit(table, Y)
        np.testing.assert_allclose(model.predict(table), trained.predict(frame, registry), atol=1e-9)
    assert model.n_terms_ == len(model.model_.terms) == 1
    assert [size.n_terms for size in model.path_.sizes] == [0, 1, 2, 3]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_with_text_and_gaps_are_matched_by_name(library):
    kind = np.where(X[:, 2] > 0, "up", "down")
    columns = {"y": np.where(np.arange(200) < 9, np.nan, X[:, 0]), "weight": [None, *kind[1:].tolist()]}
    target = X[:, 0] + 3 * (kind == "up")
    model = PPRRegressor(n_terms=1).fit(library.DataFrame(columns), target)
    assert list(model.feature_names_in_) == ["y", "weight"]
    assert model.score(library.DataFrame({"extra": Y, **dict(reversed(columns.items()))}), target) > 0.9
    with pytest.raises(InputError, match="weight"):
        model.predict(library.DataFrame({"y": Y}))


def test_gaps_in_new_rows_are_filled_with_the_median():
    model = PPRRegressor(n_terms=1).fit(X, Y)
    filled = model.predict([[np.nan, 0.5, 0.0], [np.sort(X[:, 0])[99], 0.5, 0.0]])
    assert filled[0] == filled[1]


def test_several_responses_and_weights():
    y = np.column_stack([Y, 1000 * X[:, 2] ** 2])
    spoilt = np.where(np.arange(200)[:, None] < 50, 1e6, y)
    predicted = PPRRegressor(n_terms=2).fit(X, spoilt, sample_weight=np.arange(200) >= 50).predict(X)
    assert (((predicted - y) ** 2).mean(axis=0) < 0.1 * y.var(axis=0)).all()


def test_labels_keep_their_type_and_their_columns():
    labels = np.array([10, 2, 33])[np.digitize(X[:, 0], [-0.5, 0.5])]  # as text, these sort in another order
    for table in (X, pl.DataFrame(X)):
        model = PPRClassifier(n_terms=2).fit(table, labels)
        assert model.classes_.tolist() == [2, 10, 33]
        assert (model.predict(table) == labels).mean() > 0.9
        np.testing.assert_array_equal(model.classes_[model.predict_proba(table).argmax(axis=1)], model.predict(table))


def test_costs_and_thresholds_move_decisions():
    labels = (X[:, 0] + rng.normal(size=200) > 0).astype(int)
    plain = PPRClassifier(n_terms=1).fit(X, labels)
    costly = PPRClassifier(n_terms=1, costs={1: {0: 4}}).fit(X, labels).predict(X)
    np.testing.assert_array_equal(costly, plain.predict_proba(X)[:, 1] > 0.2)
    np.testing.assert_array_equal(costly, PPRClassifier(n_terms=1, threshold=0.2).fit(X, labels).predict(X))
    with pytest.raises(InputError, match="no class '7'"):
        PPRClassifier(positive=7).fit(X, labels)


def test_predicting_does_not_copy_a_large_array():
    wide = rng.normal(size=(100_000, 20))
    model = PPRRegressor(n_terms=1, max_terms=1).fit(wide[:200], wide[:200, 0])
    tracemalloc.start()
    model.predict(wide)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < wide.nbytes / 2


def test_columns_out_of_place_are_matched_or_refused():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({1: rng.normal(size=60), 0: rng.choice(["a", "b"], 60)})
    model = PPRRegressor(n_terms=1).fit(frame, frame[1] ** 2)
    assert np.array_equal(model.predict(frame[[0, 1]]), model.predict(frame))
    with pytest.raises(InputError, match="must hold numbers"):
        model.predict(frame[[0, 1]].to_numpy())


def test_mistakes_are_named():
    x = np.linspace(0, 1, 30)
    with pytest.raises(InputError, match="numbers as text"):
        PPRRegressor().fit(pd.DataFrame({"a": ["?", *map(str, x[1:])]}), x)
    with pytest.raises(InputError, match="random_state"):
        PPRRegressor(random_state=-1).fit(x[:, None], x)
    with pytest.raises(InputError, match="gaps"):
        PPRClassifier().fit(x[:, None], pl.Series(["a", "b", None] * 10))
