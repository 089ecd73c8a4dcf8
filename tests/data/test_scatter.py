from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from ppr.data import Roles, summarise
from ppr.data.scatter import against_target

FRAME = pl.DataFrame(
    {
        "size": ["small", "large", "small", "large", None],
        "years": [1.0, 2.0, 9.0, 2.0, 1.0],
        "claims": [1, 4, 0, 2, 7],
        "lapsed": ["yes", "no", "no", "no", "no"],
    }
)


def test_with_an_exposure_the_mean_is_the_rate_of_the_whole_level():
    roles = Roles(("claims",), ("size",), exposure="years", orders={"size": ("small", "large")})
    chart = against_target(FRAME, roles, "size")
    points, small, large = chart.layers
    assert chart.x_names == ("small", "large") and "1 row not drawn" in chart.note
    assert points.y.tolist() == [1, 2, 0, 1] and points.rows.tolist() == [0, 1, 2, 3]
    assert (small.y[0], large.y[0]) == pytest.approx((0.1, 1.5))
    assert against_target(FRAME, replace(roles, excluded_rows=(0, 1, 2, 3)), "size") is None


def test_a_category_against_two_classes_gives_shares_of_the_cases():
    bars = against_target(FRAME, Roles(("lapsed",), ("size",), count="years"), "size")
    assert (bars.label, bars.names, bars.values.tolist()) == ("Share of yes", ["small", "large"], [0.1, 0])


def test_many_levels_go_sideways_sorted_by_the_target():
    code = np.arange(120) % 12
    frame = pl.DataFrame({"shop": [f"shop {k}" for k in code], "y": code * 5 % 12})
    bars = against_target(frame, Roles(("y",), ("shop",)), "shop")
    assert bars.values.tolist() == list(range(11, -1, -1)) and bars.names[0] == "shop 7"


def test_a_summary_lists_levels_in_their_order():
    (size,) = summarise(FRAME.select("size"), roles=Roles(orders={"size": ("small", "medium", "large")}))
    assert size.levels == ("small", "large")
    (years,) = summarise(FRAME.select("years"), roles=Roles(kinds={"years": "category"}))
    assert years.text == "3 levels: 1, 2 and 9"
