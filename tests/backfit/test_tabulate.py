import numpy as np
import pytest

from ppr.engine.backfit.ridge import follow
from ppr.engine.backfit.smoothing import BINS, Scatter
from ppr.engine.tabulate import tabulate
from ppr.task import Task
from ppr_plugins.smoothers.spline import Spline

Z = np.sort(np.random.default_rng(0).standard_normal(800))


def test_a_far_point_does_not_cost_the_bulk_its_knots():
    z = np.append(Z, 1e6)
    assert np.sqrt(np.mean((tabulate(z, np.sin(2 * z))(Z) - np.sin(2 * Z)) ** 2)) < 0.05


def test_a_step_is_not_overshot():
    values = tabulate(Z, (Z > 0.3) * 1.0)(np.linspace(-9, 9, 5000))
    assert (values[0], values[-1]) == (0, 1)
    assert np.diff(values).min() > -1e-12


def test_a_curve_runs_straight_and_then_flat():
    curve = tabulate(Z, 2 * Z)
    near, far, further = curve(Z[-1] + np.array([0.1, 100, 1e9]))
    assert near == pytest.approx(2 * (Z[-1] + 0.1))
    assert near < far == further < 4 * Z[-1]


def test_the_kernel_and_the_saved_curve_agree():
    curve, z = tabulate(Z, np.sin(3 * Z)), np.linspace(-8, 8, 3000)
    np.testing.assert_allclose(follow(curve, z), [curve(z), (curve(z + 1e-7) - curve(z - 1e-7)) / 2e-7], atol=1e-5)


def test_pooling_keeps_totals_and_ties():
    rng = np.random.default_rng(1)
    z, y, w = rng.integers(0, 3, 20_000) / 3, rng.standard_normal(20_000), rng.uniform(0.5, 1.5, 20_000)
    scatter = Scatter.of(z, y, w / w.mean())
    assert len(scatter.z) == BINS
    assert len(np.unique(scatter.z)) <= 5  # the three values, and a bin across each boundary
    assert scatter.w @ scatter.y / BINS == pytest.approx(np.average(y, weights=w))
    assert scatter.w @ scatter.z**2 / BINS == pytest.approx(1)


def test_degrees_of_freedom_are_measured_for_any_smoother():
    scatter = Scatter.of(Z, np.sin(Z) + np.random.default_rng(2).standard_normal(800), np.ones(800))
    assert scatter.measure_df(Spline(df=9), Task()) == pytest.approx(9, abs=1)
