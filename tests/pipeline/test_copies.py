import numpy as np
import pytest

from ppr.pipeline.copies import find_copies, merge_copies
from ppr.plugin import Problem


def problem(x, y, classes=False):
    y = (y[:, None] == np.unique(y)) if classes else y[:, None]
    x = np.asarray(x, dtype=float).reshape(len(y), -1)
    names = tuple(map(str, range(y.shape[1])))
    return Problem(x, y.astype(float), np.ones(len(y)), tuple(map(str, range(x.shape[1]))), names, classes)


def marks(*factors):
    return np.hstack([factor[:, None] == np.unique(factor) for factor in factors])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("drawn", [False, True])
@pytest.mark.parametrize(("items", "answers"), [(7, 2), (8, 2), (12, 2), (30, 2), (4, 5), (10, 5)])
def test_an_oversampled_class_is_found_among_survey_items(items, answers, drawn, seed):
    rng = np.random.default_rng(seed)
    x, y = rng.integers(answers, size=(500, items)), np.arange(500) < 50
    rows = np.append(np.arange(500), rng.integers(50, size=400) if drawn else np.tile(np.arange(50), 8))
    copies = find_copies(problem(x[rows], y[rows], classes=True))
    assert (copies.together == copies.together[rows]).all()


@pytest.mark.parametrize("times", [2, 10, 100])
@pytest.mark.parametrize("columns", [1, 5])
@pytest.mark.parametrize("classes", [False, True])
def test_measurements_are_merged_however_often_they_repeat(times, columns, classes):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(80, columns)), rng.integers(2, size=80) if classes else rng.normal(size=80)
    merged = merge_copies(problem(np.tile(x, (times, 1)), np.tile(y, times), classes))
    np.testing.assert_array_equal(merged.x, x)
    assert set(merged.w) == {times}


def test_a_handful_of_rows_with_many_measurements_is_merged():
    rng, rows = np.random.default_rng(0), np.repeat(np.arange(10), [1, 2, 3, 4, 1] * 2)
    assert len(merge_copies(problem(rng.random((10, 30))[rows], rng.integers(3, size=10)[rows])).w) == 10


@pytest.mark.parametrize("as_factor", [False, True])
def test_one_predictor_of_many_values_is_no_sign_of_copies(as_factor):
    rng = np.random.default_rng(0)
    age = rng.integers(18, 80, 2000)
    ill = rng.random(2000) < 1 / (1 + np.exp((70 - age) / 6))
    assert find_copies(problem(marks(age) if as_factor else age, ill, classes=True)) is None


def test_a_few_copies_among_measurements_are_found():
    x = np.random.default_rng(0).normal(size=(500, 4))[np.append(np.arange(500), [3, 4, 5])]
    assert len(merge_copies(problem(x[:, :3].round(1), x[:, 3].round(3))).w) == 500


def test_a_repeated_table_of_factors_is_known_by_its_exact_responses():
    rng = np.random.default_rng(0)
    x, y = marks(*rng.integers(3, size=(2, 100))), rng.normal(size=100)
    assert len(merge_copies(problem(np.tile(x, (10, 1)), np.tile(y, 10))).w) == 100


@pytest.mark.parametrize("rows", [150, 3600])
@pytest.mark.parametrize("design", ["crossed", "uneven", "nested", "items", "doses"])
@pytest.mark.parametrize("outcome", ["class", "rare", "interaction", "count", "rounded", "zeros"])
def test_rows_that_are_equal_by_chance_stay_separate(rows, design, outcome):
    rng = np.random.default_rng(rows)
    a, b, c = (rng.choice(k, rows, p=rng.dirichlet([2] * k) if design == "uneven" else None) for k in (3, 3, 4))
    x = {
        "nested": marks(a, 3 * a + b, c),
        "items": np.column_stack([a > 0, b > 0, c > 1, rng.integers(2, size=(rows, 4))]),
        "doses": rng.normal(size=(9, 2))[3 * a + b],
    }.get(design, marks(a, b, c))
    y = {
        "class": rng.random(rows) < 1 / (1 + np.exp(1 - a - b + c)),
        "rare": rng.random(rows) < 0.01 + 0.05 * a,
        "interaction": rng.random(rows) < np.where((a > 0) ^ (b > 0), 0.5, 0.02),
        "count": rng.poisson(1 + a + b * c),
        "rounded": (100 * a + 30 * b + rng.normal(0, 3, rows)).round(),
        "zeros": rng.gamma(2, 500, rows) * (rng.random(rows) < 0.1),
    }[outcome]
    assert find_copies(problem(x, y, classes=y.dtype == bool)) is None
