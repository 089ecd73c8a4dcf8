import numpy as np
import polars as pl
import pytest

from ppr.data import Roles
from ppr.errors import InputError
from ppr.selection import Plan
from ppr.selection.cases import Cases
from ppr.selection.splits import design

FRAME = pl.DataFrame({"x": np.arange(100.0), "y": ["a"] * 77 + ["b"] * 20 + ["c"] * 3, "g": np.arange(100) // 4})


def held(plan, frame=FRAME, **roles):
    return [split.held_out().frame for split in design(Cases.of(frame, Roles("y", ("x",), **roles)), plan).splits]


def test_each_repeat_holds_out_every_row_once_and_deals_afresh():
    folds = held(Plan(folds=5, repeats=2))
    for repeat in (folds[:5], folds[5:]):
        assert sorted(pl.concat(repeat)["x"]) == list(range(100))
    assert not folds[0].equals(folds[5])
    assert folds[0].equals(held(Plan(folds=5))[0])


def test_stratified_folds_spread_even_a_class_rarer_than_the_folds():
    folds = held(Plan())
    assert [(fold["y"] == "b").sum() for fold in folds] == [2] * 10
    assert max((fold["y"] == "c").sum() for fold in folds) == 1
    assert len({(fold["y"] == "b").sum() for fold in held(Plan(stratified=False))}) > 1


@pytest.mark.parametrize("kind", ["kfold", "holdout"])
def test_groups_stay_whole(kind):
    for fold in held(Plan(kind), group="g"):
        assert set(fold["g"].value_counts()["count"]) == {4}


def test_a_holdout_takes_its_share_of_each_class():
    (fold,) = held(Plan("holdout", holdout=0.3))
    assert (fold.height, (fold["y"] == "b").sum()) == (30, 6)


def test_more_folds_than_groups_leaves_out_one_group_at_a_time():
    assert len(held(Plan(folds=50), group="g")) == 25
    with pytest.raises(InputError, match="two or more groups"):
        held(Plan(), FRAME.with_columns(g=1), group="g")


@pytest.mark.parametrize(
    "fields", [{"folds": 1}, {"holdout": 1.5}, {"kind": "bootstrap"}, {"folds": 100, "repeats": 99}]
)
def test_a_bad_plan_is_refused(fields):
    with pytest.raises(InputError):
        Plan(**fields)
