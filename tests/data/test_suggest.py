from datetime import date

import numpy as np
import polars as pl
import pytest

from ppr.data import load_sample, samples, suggest_roles, summarise


def test_useless_columns_are_set_aside_with_a_reason():
    rng, n = np.random.default_rng(0), 60
    frame = pl.DataFrame(
        {
            "name": [f"p{row}" for row in range(n)],
            "CustomerID": rng.permutation(n) * 7,
            "n": range(1, n + 1),
            "paid": rng.permutation(n) * 7,
            "year": range(1960, 1960 + n),
            "same": 3,
            "mark": ["x", None] * 30,
            "dose": [*map(str, range(n - 1)), "<5"],
            "y": rng.normal(size=n),
            "blank": None,
        }
    )
    suggestion = suggest_roles(frame)
    assert (suggestion.roles.targets, suggestion.roles.predictors) == (("y",), ("paid", "year", "mark"))
    words = dict.fromkeys(["name", "CustomerID", "n"], "identifier") | {
        "same": "constant",
        "dose": "mixed",
        "blank": "empty",
    }
    assert all(word in suggestion.set_aside[name] for name, word in words.items())


@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample.key)
def test_ordinary_tables_raise_no_alarm(sample):
    suggestion = suggest_roles(load_sample(sample.key).frame.sort(sample.target))
    assert suggestion.roles.targets == sample.roles.targets and suggestion.notes == []
    assert set(suggestion.roles.columns) == set(sample.roles.columns) and not suggestion.roles.kinds


def test_predictors_that_give_the_target_away_are_pointed_out():
    boston = load_sample("boston").frame.with_columns(log=pl.col("medv").log(), cents=pl.col("medv") * -100)
    assert set(suggest_roles(boston, "medv").leaks) == {"log", "cents"}
    dear = boston.with_columns(dear=pl.col("medv") > 25).drop("log", "cents")
    assert set(suggest_roles(dear, "dear").leaks) == {"medv"}
    bad = pl.col("Class") == "Bad"
    credit = load_sample("german_credit").frame
    credit = credit.with_columns(
        lost=pl.when(bad).then("Amount"), state=pl.when(bad).then("Job").otherwise(pl.lit("paid"))
    )
    assert set(suggest_roles(credit, "Class").leaks) == {"lost", "state"}


def test_summaries():
    frame = pl.DataFrame(
        {"n": [1, 2, 2, None], "t": ["b", "a", "b", None], "d": date(2024, 2, 1), "f": [0.0, 0.1, 9.5, 10.0]}
    )
    n, t, d, f = summarise(frame)
    assert (n.text, n.missing, n.distinct, n.counts.tolist()) == ("1 to 2, median 2", 1, 2, [1, 2])
    assert (t.text, t.levels, t.counts.tolist()) == ("2 levels: b and a", ("b", "a"), [2, 1])
    assert d.text == "always 2024-02-01"
    assert f.counts.tolist() == [2, *[0] * 18, 2]
