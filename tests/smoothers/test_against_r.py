"""r_smoothers.csv holds one simulated sample, smoothed by R's supsmu and smooth.spline."""

from pathlib import Path

import numpy as np
import pytest

R = np.genfromtxt(Path(__file__).with_name("r_smoothers.csv"), delimiter=",", names=True)


@pytest.mark.parametrize(("bass", "column"), [(0, "supsmu"), (5, "supsmu_bass5")])
def test_supersmoother_agrees_to_rounding(registry, bass, column):
    fitted = registry.create("smoother", "supersmoother", {"bass": bass}).smooth(R["x"], R["y"], np.ones(len(R)))
    np.testing.assert_allclose(fitted, R[column], rtol=0, atol=1e-7)


def test_spline_agrees_to_three_percent_of_the_spread(registry):
    """R has many more knots, so the two agree closely but not exactly."""
    smoothed = registry.create("smoother", "spline", {"df": 5}).smooth(R["x"], R["y"], np.ones(len(R)))
    assert smoothed.df == pytest.approx(5, abs=0.02)
    np.testing.assert_allclose(smoothed.values, R["spline_df5"], rtol=0, atol=0.03 * R["y"].std())
