from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from ppr.data import Roles, settle_task
from ppr.pipeline.dependence import find_time
from ppr.plugin import Problem, inner_folds


def days(numbers):
    return pl.Series(np.datetime64(date(2020, 1, 1)) + np.asarray(numbers))


def found(columns, predictors=("x",), **roles):
    frame = pl.DataFrame(columns)
    time = find_time(frame, settle_task(frame, Roles("y", predictors, **roles)))
    return time and time[0]


@pytest.mark.parametrize("rows", [60, 1000, 30_000])
@pytest.mark.parametrize("kind", ["walk", "memory", "season", "trend", "spells"])
def test_dependence_is_found_in_a_file_of_any_order(rows, kind):
    rng = np.random.default_rng(rows)
    noise, t = rng.normal(size=rows), np.arange(rows)
    y = {
        "walk": noise.cumsum(),
        "memory": np.convolve(noise, 0.8 ** np.arange(20))[:rows],
        "season": 3 * np.sin(t / 5) + noise,
        "trend": 8 * t / rows + noise,
        "spells": np.where(t // 10 % 2, "wet", "dry"),
    }[kind]
    frame = pl.DataFrame({"when": days(t), "x": rng.normal(size=rows), "y": y})
    assert found(frame[rng.permutation(rows)]) == "when"


@pytest.mark.parametrize("seed", range(10))
def test_independent_rows_have_no_time(seed):
    rng = np.random.default_rng(seed)
    x, noise = rng.normal(size=(2, 400))
    when = days(np.sort(rng.integers(100, size=400)))
    assert found({"when": when, "x": x, "y": x**2 + noise}) is None
    assert found({"when": when, "x": x, "y": noise > 2.2}) is None
    assert found(pl.concat([pl.DataFrame({"when": when, "x": x, "y": noise})] * 5)) is None


def test_a_number_is_a_time_only_by_its_name_and_its_order():
    rng = np.random.default_rng(0)
    x, y, t = rng.normal(size=300), rng.normal(size=300).cumsum(), np.arange(300)
    assert found({"Week": t, "x": x, "y": y}) == "Week"
    assert found({"at": [datetime(2020, 1, 1) + timedelta(minutes=int(k)) for k in t], "x": x, "y": y}) == "at"
    assert found({"area": t, "x": x, "y": y}) is None
    assert found(pl.DataFrame({"year": t, "x": x, "y": y})[rng.permutation(300)]) is None
    assert found({"date_of_birth": days(t), "x": x, "y": y}) is None


def test_series_that_take_turns_are_followed_one_by_one():
    rng = np.random.default_rng(0)
    y = rng.normal(size=(60, 20)).cumsum(axis=0)
    columns = {"when": days(np.arange(1200) // 20), "shop": [f"s{k % 20}" for k in range(1200)]}
    assert found(columns | {"y": (y - y.mean(axis=1, keepdims=True)).ravel()}, ("shop",)) == "when"


def test_the_visits_of_one_patient_are_a_group_and_no_time():
    rng = np.random.default_rng(0)
    patient = np.arange(480) // 8
    columns = {
        "when": days(np.arange(480)),
        "id": patient,
        "x": rng.normal(size=480),
        "y": rng.normal(size=60)[patient],
    }
    assert found(columns, group="id") is None


@pytest.mark.parametrize("groups", [None, np.arange(600) % 12, np.arange(600) // 7])
def test_inner_folds_look_forward_and_keep_groups_apart(groups):
    time, labels = np.arange(600) // 4 * 1.0, np.append(np.arange(590) % 2, [2] * 10)
    y = np.eye(3)[labels]
    splits = inner_folds(Problem(y, y, np.ones(600), tuple("abc"), tuple("abc"), True, groups, time=time), 5, 0)
    assert len(splits) == 5 and splits[0][1].min() > splits[-1][1].max()
    for kept, held in splits:
        assert set(labels[kept]) == {0, 1, 2} and 2 not in labels[held]
        kept = kept[labels[kept] < 2]
        assert time[kept].max() < time[held].min()
        assert groups is None or not set(groups[kept]) & set(groups[held])
