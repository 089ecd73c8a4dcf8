from datetime import date

import numpy as np
import polars as pl
import pytest

from ppr.data.formulas import (
    MAX_CHARACTERS,
    MAX_DERIVED,
    Column,
    add_derived,
    ingredients,
    parse_formula,
    source_columns,
    written,
)
from ppr.errors import InputError

FRAME = pl.DataFrame(
    {
        "a": [1, 4, 0, None],
        "b": [2.0, 0.0, -1.0, 3.0],
        "Living area": [10, 20, 30, 40],
        "class": [True, False, None, True],
        'size ("m²")': [1.0, 2.0, float("inf"), 4.0],
        "Sepal.Length": [1, 2, 3, 4],
        "start": date(2024, 2, 27),
        "end": date(2024, 3, 1),
        "town": ["1", "Oslo", None, ""],
    }
)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("a / b", [0.5, None, 0, None]),
        ("log1p(a)", [np.log(2), np.log(5), 0, None]),
        ("LN(b)", [np.log(2), None, None, np.log(3)]),
        ("1 + 2 * a ^ 2", [3, 33, 1, None]),
        ("-b ** 2", [-4, 0, -1, -9]),
        ("=Living area / 1e1 + 007", [8, 9, 10, 11]),
        ('"Living area" - `Living area` + Sepal.Length', [1, 2, 3, 4]),
        ('"size (""m²"")" * class', [1, 0, None, 4]),
        ("(a >= 1) + (b = 0)", [1, 2, 0, None]),
        ("max(a, b, .5)", [2, 4, 0.5, None]),
        ("1 / (1 / b)", [2, None, -1, 3]),
        ("a ^ 0", [1, 1, 1, None]),
        ("exp(1000 * b)", [None, 1, 0, None]),
        ("end - start", [3, 3, 3, 3]),
    ],
)
def test_values(formula, expected):
    assert add_derived(FRAME, {"new": formula})["new"].to_list() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("", "not complete"),
        ("a +", "not complete"),
        ("log(a", "brackets"),
        ("1 + 2", "no column"),
        ("a * 1,5", "decimals"),
        ("2(a)", r"Write \*"),
        ("log(a, 2)", "one value"),
        ("max(a)", "same row"),
        ("0 < a < 2", "two things"),
        ("a * 1e999", "too large"),
        ("living area", "Did you mean 'Living area'"),
        ("town * 2", "'town' holds text in row 2"),
        ("new + 1", "its own result"),
        ("print(a)", "no function 'print'"),
        ("a[0]", "cannot hold"),
        ("log(*a)", "not complete"),
        ("log(**a)", "not complete"),
        ("(a)(b)(a)", "not complete"),
        ("-" * 1900 + "a", "deep|not complete"),
        ("(" * 900 + "a" + ")" * 900, "not complete"),
        ("a+" * 900 + "a", "deep|not complete"),
        ("a" * (MAX_CHARACTERS + 1), "characters"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes_are_named(formula, message):
    with pytest.raises(InputError, match=message):
        add_derived(FRAME, {"new": formula})


@pytest.mark.parametrize("name", [*FRAME.columns, "2nd floor", " padded ", "a  b", "log", "µ", "x-y", "a`b", "a\nb"])
def test_every_name_can_be_written(name):
    assert parse_formula(written(name)) == Column(name)


def test_columns_build_on_each_other_in_any_order_and_only_as_needed():
    derived = {"twice": "2 * total", "total": "a + b", "rate": "claims / a"}
    frame = add_derived(FRAME, derived, wanted=["twice", "b"])
    assert frame["twice"].to_list() == [6, 8, -2, None] and "rate" not in frame
    assert add_derived(frame, derived, wanted=["twice"]).equals(frame)
    assert source_columns(derived, ["twice", "town"]) == ("a", "b", "town")
    assert set(ingredients(derived, "twice")) == {"total", "a", "b"}
    with pytest.raises(InputError, match="at most"):
        add_derived(FRAME, {f"c{j}": "a" for j in range(MAX_DERIVED + 1)})
