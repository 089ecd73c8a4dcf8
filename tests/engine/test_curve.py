import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline

from ppr.model import Curve


@pytest.mark.parametrize("points", [10, 50_000])
def test_a_curve_is_the_hermite_cubic_and_flat_outside(points):
    rng = np.random.default_rng(0)
    knots = np.sort(np.r_[rng.normal(size=20), 0.5 + 1e-5 * np.arange(5)])
    values, slopes = rng.normal(size=(2, 25))
    z = np.r_[knots, rng.normal(size=points) * 2, 0.5 + 5e-5 * rng.random(20), -np.inf, np.inf]
    expected = CubicHermiteSpline(knots, values, slopes)(np.clip(z, knots[0], knots[-1]))
    assert Curve(knots, values, slopes)(z) == pytest.approx(expected, abs=1e-9)
