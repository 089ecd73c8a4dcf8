import numpy as np
import pytest
from scipy.special import eval_hermite, factorial
from scipy.stats import f as f_distribution

from ppr.errors import PPRError
from ppr_plugins.smoothers.hermite import Hermite, HermiteAuto
from ppr_plugins.smoothers.spline import Spline
from ppr_plugins.smoothers.supersmoother import Supersmoother

ALL = [Spline(), Spline(smoothness="gcv"), Supersmoother(), Hermite(), HermiteAuto()]
Z = np.sort(np.random.default_rng(0).uniform(-1.7, 1.7, 300))
NOISE = 0.2 * np.random.default_rng(1).standard_normal(300)
ONES = np.ones(300)


def values(smoother, z, y, w):
    result = smoother.smooth(z, y, w)
    return getattr(result, "values", result)


def hermite_function(order, z):
    return eval_hermite(order, z) * np.exp(-(z**2) / 2) / np.sqrt(2**order * factorial(order) * np.sqrt(np.pi))


@pytest.mark.parametrize("smoother", ALL, ids=repr)
class TestEverySmoother:
    def test_recovers_a_sine(self, smoother):
        assert np.mean((values(smoother, Z, np.sin(2 * Z) + NOISE, ONES) - np.sin(2 * Z)) ** 2) < 0.004

    def test_ignores_points_of_no_weight(self, smoother):
        junk = np.arange(300) % 10 == 5
        fitted = values(smoother, Z, np.sin(2 * Z) + NOISE + 50 * junk, 1.0 - junk)
        assert np.mean((fitted - np.sin(2 * Z)) ** 2) < 0.01

    def test_gives_tied_points_their_mean(self, smoother):
        z = np.repeat([-1.0, 1.0], 150)
        np.testing.assert_allclose(values(smoother, z, z + NOISE, ONES), z, atol=0.1)

    @pytest.mark.parametrize("n", [1, 2, 3, 5])
    def test_takes_tiny_samples(self, smoother, n):
        assert np.abs(values(smoother, np.arange(n) - 1.0, NOISE[:n], ONES[:n])).max() < 1


@pytest.mark.parametrize("df", [2, 3.5, 10, 30])
def test_spline_has_the_degrees_of_freedom_asked_for(df):
    trace = sum(Spline(df=df).smooth(Z[::3], unit, ONES[::3]).values @ unit for unit in np.eye(100))
    assert trace == pytest.approx(df, rel=0.01)


def test_spline_keeps_a_sine_beside_a_far_point():
    z = np.append(Z, 40)
    fitted = Spline().smooth(z, np.append(np.sin(3 * Z) + NOISE, 0), np.ones(301)).values
    assert np.mean((fitted[:-1] - np.sin(3 * Z)) ** 2) < 0.01


def test_spline_leaves_a_chosen_rule_to_backfitting():
    assert [spline.offers_basis for spline in (Spline(), Spline(df=4), Spline(smoothness="gcv"))] == [
        True,
        False,
        False,
    ]


def test_fixed_span_is_a_running_line():
    y = np.sin(2 * Z) + NOISE
    line = np.polyfit(Z[135:166], y[135:166], 1)
    assert Supersmoother(span=0.1).smooth(Z, y, ONES)[150] == pytest.approx(np.polyval(line, Z[150]))


def test_spans_must_increase(registry):
    with pytest.raises(PPRError, match="increasing"):
        registry.create("smoother", "supersmoother", {"spans": (0.5, 0.2, 0.02)})


def test_hermite_basis_is_the_orthonormal_functions():
    expected = np.column_stack([ONES, *(hermite_function(order, Z) for order in range(8))])
    np.testing.assert_allclose(Hermite(scale=1).basis(Z), expected, atol=1e-12)
    assert Hermite().penalty(9).shape == (9, 9)


@pytest.mark.parametrize("level", [0.001, 0.3])
def test_elimination_keeps_the_orders_that_refitting_would(level):
    z, w = 2 * Z, 1 + Z**2
    y = 2 * hermite_function(1, z) + hermite_function(4, z) + NOISE

    def error(orders):
        design = np.column_stack([ONES, *(hermite_function(order, z) for order in orders)])
        return np.linalg.lstsq(design * w[:, None] ** 0.5, y * w**0.5)[1][0]

    kept = list(range(10))
    while True:
        rest = min(([order for order in kept if order != gone] for gone in kept), key=error)
        spare = 300 - len(kept) - 1
        if f_distribution.sf((error(rest) / error(kept) - 1) * spare, 1, spare) < level:
            break
        kept = rest
    smoothed = HermiteAuto(level=level, scale=1).smooth(z, y, w)
    assert {1, 4} <= set(kept)
    assert smoothed.note == f"orders {', '.join(map(str, kept))} at scale 1"
    assert w @ (y - smoothed.values) ** 2 == pytest.approx(error(kept))
