"""What the window and the report share: axes, digits and the look of points."""

import numpy as np
import pytest

from ppr.figures import Band, Bars, Chart, Line, Rug, on_one_scale, show, show_as
from ppr.figures.axis import Axis, bars_axis, chart_axes
from ppr.figures.style import lone_points

X = np.arange(5.0)
TIMES = "\N{MULTIPLICATION SIGN}"


@pytest.mark.parametrize(
    ("value", "text"), [(22626.2199, "22,626"), (2005, "2005"), (1999.0, "1999"), (0.123456, "0.1235"), (-0.0, "0")]
)
def test_numbers_have_sensible_digits_and_years_no_separator(value, text):
    assert show(value) == text


@pytest.mark.parametrize(
    ("value", "kind", "text"),
    [
        (18262, "date", "2020-01-01"),
        (18262.5, "date", "2020-01-01 12:00"),
        (1.7612, "factor", f"{TIMES}1.76"),
        (0.055, "percent", "5.5%"),
        (30600, "clock", "8:30"),
    ],
)
def test_a_value_is_written_as_its_axis_would(value, kind, text):
    assert show_as(value, kind) == text


@pytest.mark.parametrize(
    ("axis", "labels"),
    [
        (Axis(11000, 17000, kind="date"), ["2005", "2010", "2015"]),
        (Axis(18250, 18400, kind="date"), ["2020-01", "2020-02", "2020-03", "2020-04", "2020-05"]),
        (Axis(18262, 18263, kind="date"), ["2020-01-01", "06:00", "12:00", "18:00", "2020-01-02"]),
        (Axis(-0.4, 0.8, True, "factor"), [f"{TIMES}{text}" for text in ("0.5", "1", "2", "5")]),
        (Axis(0, 0.21, kind="percent"), ["0%", "5%", "10%", "15%", "20%"]),
        (Axis(0, 12 * 3600, kind="clock"), ["0:00", "3:00", "6:00", "9:00", "12:00"]),
    ],
)
def test_ticks_suit_their_kind(axis, labels):
    assert list(axis.ticks().values()) == labels


def test_a_rug_widens_the_chart_but_adds_no_height():
    x, y = chart_axes(Chart("", "", "", [Line(X, X + 10), Rug(np.array([-50.0]))]))
    assert x.low < -50 and y.low > 9


def test_factors_are_drawn_from_one():
    axis = bars_axis(Bars("", "", ["a"], np.array([4.0]), kind="factor"))
    assert axis.place([1, 2, 4], 0, 1) == pytest.approx([0.037, 0.5, 0.963], abs=0.01)


def test_charts_and_bars_share_one_scale():
    chart, bars = Chart("", "", "", [Line(X, X), Band(X, X, X + 9)]), Bars("", "", ["a"], np.array([-3.0]))
    scaled_chart, scaled_bars = on_one_scale([chart, bars])
    assert scaled_chart.y_covers == scaled_bars.covers == (-3, 4)
    assert on_one_scale([chart], bands=True)[0].y_covers == (0, 13)


def test_a_few_far_points_are_lone_even_beside_each_other():
    x, y = np.append(np.random.default_rng(0).uniform(0, 0.4, (2, 3000)), [[0.9, 0.91, 1], [0.2, 0.2, 0.21]], axis=1)
    assert lone_points(x, y).tolist() == [3000, 3001, 3002]
