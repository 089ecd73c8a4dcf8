from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
import pytest

from ppr import PPRClassifier
from ppr.data import Roles
from ppr.errors import InputError
from ppr.pipeline import Recipe, counts, encode, settle_roles, train

CELLS = pl.DataFrame(list(product(range(3), range(3), range(2))), ["a", "b", "c"], orient="row")
RATES = 1 / (1 + np.exp(1.2 - CELLS.to_numpy() @ [0.9, 0.6, 0.6]))
YES = np.round(200 * RATES).astype(int)
TABLE = pl.concat([CELLS.with_columns(y=pl.lit("yes"), w=YES), CELLS.with_columns(y=pl.lit("no"), w=200 - YES)])
ROLES = Roles("y", ("a", "b", "c"))


@pytest.mark.parametrize("learner", ["ppr", "tree", "mars", "logistic"])
def test_a_table_of_frequencies_gives_what_its_cases_give(learner, registry):
    cases = TABLE[np.repeat(np.arange(36), TABLE["w"])]
    expected = train(cases, Recipe(ROLES, learner), registry).outputs(CELLS, registry)[:, 1]
    trained = train(TABLE, Recipe(replace(ROLES, weight="w"), learner), registry)
    assert trained.recipe.roles.count == "w" and trained.n_rows == 3600
    assert "taken as a count" in trained.notes[0]
    chances = trained.outputs(CELLS, registry)[:, 1]
    assert np.abs(chances - expected).mean() < 0.03 and np.abs(chances - RATES).mean() < 0.05


def test_sample_weight_may_be_a_count():
    model = PPRClassifier().fit(TABLE["a", "b", "c"].to_numpy(), TABLE["y"], TABLE["w"])
    assert np.abs(model.predict_proba(CELLS.to_numpy())[:, 1] - RATES).max() < 0.05


@pytest.mark.parametrize("name", ["weight", "w", "count"])
def test_whole_pweights_are_not_counts(name):
    rng = np.random.default_rng(0)
    for n, values, outcomes in [(36, 3, 2), (500, 3, 2), (500, 10**6, 2), (500, 3, 10**6), (60, 6, 2)]:
        if name == "count" and values < 10 and outcomes == 2:
            continue  # with such a name and layout it is one
        sample = pl.DataFrame(rng.integers(values, size=(n, 3)), list("abc"))
        sample = sample.with_columns(pl.Series(name, rng.integers(50, 3000, n)), y=rng.integers(outcomes, size=n))
        assert settle_roles(sample, replace(ROLES, weight=name)).roles.count is None


def test_what_the_user_says_stands():
    assert settle_roles(TABLE, replace(ROLES, weight="w", automatic=False)).roles.count is None
    assert settle_roles(TABLE.rename({"w": "pweight"}), replace(ROLES, weight="pweight")).roles.count is None
    settled = settle_roles(TABLE, replace(ROLES, weight="w"))
    assert settle_roles(TABLE, settled.roles).roles == settled.roles


def test_a_column_named_as_a_count_is_one_even_if_a_predictor_is_left_out():
    assert settle_roles(TABLE.rename({"w": "Freq"}), Roles("y", ("a", "b"), "Freq")).roles.count == "Freq"


def test_past_the_limit_repeats_carry_the_weight(monkeypatch):
    monkeypatch.setattr(counts, "MAX_REPEATS", 360)
    _, problem = encode(TABLE.with_columns(v=0.5), replace(ROLES, count="w", weight="v", task="classification"))
    assert 330 < len(problem.w) < 390
    assert np.allclose(problem.w @ problem.y, [(200 - YES).sum() / 2, YES.sum() / 2])


def test_counts_must_be_whole(registry):
    with pytest.raises(InputError, match=r"Counts must be whole numbers.* row 1\."):
        train(TABLE.with_columns(w=pl.Series([0.5] + [2.0] * 35)), Recipe(replace(ROLES, count="w")), registry)
