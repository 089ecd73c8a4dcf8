import gc
import weakref
from dataclasses import dataclass

import numpy as np
import pytest
from scipy.interpolate import BSpline

from ppr.data import load_sample
from ppr.data.surfaces import SURFACES
from ppr.engine import Settings, fit_path, fit_steps
from ppr.engine.joint.splines import design, padded, power_table, sites
from ppr.errors import Cancelled, InputError
from ppr.model import CRITERIA, recurrences
from ppr.task import Task
from ppr_plugins.smoothers.hermite import Hermite
from ppr_plugins.smoothers.spline import Spline


def draw(n=600, p=6, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p)) * np.arange(1, p + 1) + 10
    z = (x - 10) / np.arange(1, p + 1)
    ridges = np.column_stack([np.sin(1.5 * (z[:, 0] + z[:, 1])), (z[:, 2] - z[:, 3]) ** 2 / 3])
    return x, ridges, 0.3 * rng.normal(size=n)


X, RIDGES, NOISE = draw()
Y = RIDGES.sum(axis=1) + NOISE
TEST, TEST_RIDGES, _ = draw(3000, seed=1)


def fit(x=X, y=Y, w=None, smoother=None, task=None, **settings):
    return fit_path(x, y, w, smoother or Spline(), Settings(**settings), task)


def fvu(predicted, expected):
    return np.mean((predicted.reshape(expected.shape) - expected) ** 2) / expected.var()


@pytest.fixture(scope="module")
def path():
    return fit()


def test_finds_the_number_of_terms_and_their_directions(path):
    assert (path.solver, path.chosen.n_terms) == ("joint", 2)
    true = np.array([[1, 1, 0, 0, 0, 0], [0, 0, 1, -1, 0, 0]]) / np.sqrt(2)
    assert np.abs(path.model.loadings() @ true.T).max(axis=0) == pytest.approx(1, abs=0.01)


def test_every_size_is_identified_and_reports_its_own_error(path):
    assert [size.n_terms for size in path.sizes] == list(range(len(path.sizes)))
    for size in path.sizes:
        assert size.error == pytest.approx(fvu(size.model.predict(X), Y), rel=1e-4)
        assert set(size.criteria) == set(CRITERIA)
        assert np.linalg.norm(size.model.directions, axis=1) == pytest.approx(1)
        assert size.model.ridges(X).mean(axis=0) == pytest.approx(0, abs=1e-4)
        assert size.model.ridges(X).var(axis=0) == pytest.approx(1, rel=1e-3)


def test_snapshots_grow_then_prune_and_keep_ids():
    steps = list(fit_steps(X, Y, None, Spline(), Settings(n_terms=2, max_terms=4, sparse=False)))
    assert [step.phase for step in steps] == ["grow", "refit"] * 4 + ["prune", "refit"] * 2
    assert [step.n_terms for step in steps[1::2]] == [1, 2, 3, 4, 3, 2]
    assert {term.id for term in steps[-1].model.terms} < {term.id for term in steps[7].model.terms}
    assert [step.error for step in steps] == pytest.approx([fvu(s.model.predict(X), Y) for s in steps], rel=1e-3)


def test_held_out_error_is_near_the_error_on_new_rows(path):
    held_out = np.mean((path.chosen.held_out[:, 0] - Y[path.held_out_rows]) ** 2)
    new = np.mean((path.model.predict(TEST)[:, 0] - TEST_RIDGES.sum(axis=1)) ** 2) + NOISE.var()
    assert path.chosen.error * Y.var() < held_out == pytest.approx(new, rel=0.15)


def test_bands_cover_the_true_curve():
    rng, covered = np.random.default_rng(2), []
    for _ in range(20):
        x = rng.uniform(-2, 2, (300, 1))
        true = np.sin(2 * x[:, 0])
        model = fit(x, true + 0.5 * rng.normal(size=300), n_terms=1, max_terms=1).model
        (term,), z = model.terms, model.projections(x)[:, 0]
        miss = np.abs(term.curve(z) - (true - true.mean()) / term.coefficients[0])
        covered.append(miss < 2 * np.interp(z, term.curve.knots, term.errors))
    assert 0.88 < np.mean(covered) < 0.995


def test_same_seed_same_model(path):
    assert np.array_equal(fit().model.predict(TEST), path.model.predict(TEST))


@pytest.mark.parametrize("criterion", CRITERIA)
def test_each_criterion_chooses_a_size_near_its_own_minimum(criterion):
    path = fit(criterion=criterion)
    values = [size.criteria[criterion] for size in path.sizes]
    assert path.criterion == criterion
    assert 2 <= path.chosen.n_terms <= int(np.argmin(values))


def test_several_responses_share_terms_whatever_their_units():
    mix = np.array([[1, 0, 500], [0, 1e-3, 500]])
    noise = np.random.default_rng(3).normal(size=(len(X), 3)) * [0.2, 2e-4, 100]
    path = fit(y=RIDGES @ mix + noise)
    assert np.sort(path.model.shares())[-2:].sum() > 0.99
    for predicted, expected in zip(path.model.predict(TEST).T, (TEST_RIDGES @ mix).T, strict=True):
        assert fvu(predicted, expected) < 0.03


def test_response_weights_decide_what_one_term_is_spent_on():
    for favoured, weights in enumerate([(100, 1), (1, 100)]):
        predicted = fit(y=RIDGES, n_terms=1, response_weights=weights).model.predict(TEST)
        assert fvu(predicted[:, favoured], TEST_RIDGES[:, favoured]) < 0.05


def test_case_weights_discount_noisy_rows():
    noisy = np.arange(len(X)) % 2 == 0
    y, expected = Y + 10 * NOISE * noisy, TEST_RIDGES.sum(axis=1)
    plain, weighted = (fvu(fit(y=y, w=w).model.predict(TEST), expected) for w in (None, np.where(noisy, 0.01, 1)))
    assert weighted < min(0.05, plain / 2)


def test_classes_get_probabilities_near_the_true_ones():
    x, ridges, _ = draw(3000)
    odds, test_odds = (np.exp(3 * np.column_stack([r, np.zeros(len(r))])) for r in (ridges, TEST_RIDGES))
    labels = (np.cumsum(odds, axis=1) < np.random.default_rng(4).random((3000, 1)) * odds.sum(1, keepdims=True)).sum(1)
    p = fit(x, np.eye(3)[labels], classes=True).model.predict(TEST)
    assert p.sum(axis=1) == pytest.approx(1)
    assert np.abs(p - test_odds / test_odds.sum(axis=1, keepdims=True)).mean() < 0.03


@pytest.mark.parametrize(("n", "p", "limit"), [(40_000, 6, 0.002), (4000, 120, 0.02)])
def test_long_and_wide_tables(n, p, limit):
    x, ridges, noise = draw(n, p)
    test, test_ridges, _ = draw(3000, p, seed=1)
    path = fit(x, ridges.sum(axis=1) + noise)
    assert fvu(path.model.predict(test), test_ridges.sum(axis=1)) < limit
    assert path.chosen.error == pytest.approx(fvu(path.model.predict(x), ridges.sum(axis=1) + noise), rel=1e-4)


def test_the_harmonic_surface():
    rng = np.random.default_rng(5)
    x, test = rng.random((225, 2)), rng.random((3000, 2))
    model = fit(x, SURFACES["harmonic"](*x.T) + 0.25 * rng.normal(size=225)).model
    assert fvu(model.predict(test), SURFACES["harmonic"](*test.T)) < 0.019


def test_boston_reaches_the_lectures_fit():
    table = load_sample("boston").frame.to_numpy()
    y = np.log(table[:, -1])
    assert fit(table[:, :-1], y, n_terms=4, max_terms=6).chosen.error * y.var() * len(y) <= 9.39


@dataclass(frozen=True)
class Parabola:
    def smooth(self, z, y, w):
        raise AssertionError("the joint solver needs only the basis")

    def basis(self, z):
        return np.column_stack([z, z**2])

    def penalty(self, size):
        return np.eye(size)


def test_a_third_partys_basis_is_kept_to():
    model = fit(y=np.abs(X[:, 0] - 10) + NOISE, smoother=Parabola(), n_terms=1).model
    z = np.linspace(-2, 2, 50)
    values = model.terms[0].curve(z)
    assert np.polyval(np.polyfit(z, values, 2), z) == pytest.approx(values, abs=1e-3)


def test_hermite_runs_jointly():
    path = fit(smoother=Hermite())
    assert path.solver == "joint"
    assert fvu(path.model.predict(TEST), TEST_RIDGES.sum(axis=1)) < 0.05


def test_a_smoother_without_a_basis_falls_back_or_is_refused():
    assert fit(smoother=Spline(df=4), n_terms=1, max_terms=1).solver == "backfit"
    with pytest.raises(InputError, match="needs a basis"):
        fit(smoother=Spline(df=4), solver="joint")


def test_b_splines_are_scipys_between_the_knots_and_straight_outside():
    knots, z = np.array([0, 0.3, 1, 1.2, 3, 5.0]), np.linspace(-3, 9, 121)
    values, inside = design(z, knots, power_table(knots)), (z >= 0) & (z <= 5)
    assert values[inside] == pytest.approx(BSpline.design_matrix(z[inside], padded(knots), 3).toarray())
    assert values.sum(axis=1) == pytest.approx(1)
    assert values @ sites(knots) == pytest.approx(z)
    assert np.diff(values[z > 5], 2, axis=0) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("n_average", [1, 4])
def test_stop_keeps_the_best_model_so_far(n_average):
    task = Task(on_partial=lambda step: step.step == 3 and task.cancel())
    path = fit(task=task, n_terms=5, n_average=n_average)
    assert (path.stopped, len(path.steps) < 8, path.chosen.n_terms) == (True, True, 2)
    with pytest.raises(Cancelled):
        fit(task=task, n_average=n_average)


def test_a_path_does_not_keep_the_rows_alive(monkeypatch):
    from ppr.engine import fit as module

    samples, make = [], module.make_sample
    monkeypatch.setattr(
        module, "make_sample", lambda *given, **named: samples.append(make(*given, **named)) or samples[0]
    )
    path, rows = fit(), weakref.ref(samples.pop().u)
    gc.collect()
    assert (rows(), path.steps[0].model.terms[0].id) == (None, 0)


def test_an_average_is_the_mean_of_its_members_and_its_directions_recur():
    path = fit(n_average=6, n_terms=3)
    assert (path.members, path.chosen.n_terms, len(path.model.terms)) == (6, 3, 18)
    assert [step.text for step in path.steps[-2:]] == ["averaged 5 fits", "averaged 6 fits"]
    assert path.chosen.error == pytest.approx(fvu(path.model.predict(X), Y))
    assert fvu(path.model.predict(TEST), TEST_RIDGES.sum(axis=1)) < 0.03
    groups = recurrences(path.model, X)
    assert [group.fits for group in groups[:2]] == [6, 6]
    assert sum(group.share for group in groups[2:]) < 0.02
    assert np.array_equal(fit(n_average=6, n_terms=3).model.predict(TEST), path.model.predict(TEST))


@pytest.mark.parametrize("seed", range(60))
def test_awkward_arrays_give_finite_models_no_worse_than_the_mean(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.choice([3, 5, 12, 80, 900]), rng.choice([1, 3, 20, 60])
    kinds = [rng.normal(size=(p, n)), rng.integers(0, 2, (p, n)), np.exp(4 * rng.normal(size=(p, n))), np.eye(p, n)]
    x = (np.choose(rng.integers(0, 4, (p, 1)), kinds) * 10.0 ** rng.integers(-100, 100, (p, 1))).T
    rank, classes = np.argsort(np.argsort(x[:, 0])) / n, seed % 3 == 0
    y = np.eye(2)[(rank >= 0.5).astype(int)] if classes else np.column_stack([np.sin(6 * rank), x[:, -1]])
    w = np.exp(rng.choice([0, 3]) * rng.normal(size=n))
    path = fit(x, y, w, [Spline(), Hermite(), Spline(pieces=1)][rng.integers(3)], classes=classes, n_terms=2)
    assert path.chosen.error < 1.05
    for size in path.sizes:
        assert np.isfinite([size.model.predict(3 * x), size.held_out]).all()


def test_the_chosen_model_has_no_flat_term():
    table = load_sample("boston").frame.to_numpy()
    assert min(term.df for term in fit(table[:, :-1], table[:, -1]).model.terms) > 1.2
