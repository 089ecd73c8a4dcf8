"""90% intervals cover 87% to 93% of new rows, whatever is odd about the table."""

import numpy as np
import polars as pl
import pytest

from ppr.data import Roles
from ppr.pipeline import Recipe
from ppr.selection import Plan
from ppr.workflows.fit import fit
from ppr.workflows.predict import predict
from ppr.workflows.validate import validate

OLD, NEW = 1500, 4000
NOMINAL = pytest.approx(0.9, abs=0.03)


def table(make, rows=OLD + NEW, seed=0):
    """Old and new rows. `make` gives the columns besides the predictors a and b."""
    rng = np.random.default_rng(seed)
    a, b, noise = rng.normal(size=(3, rows))
    frame = pl.DataFrame({"a": a, "b": b, **make(rng, a, b, noise)})
    return frame[: rows - NEW], frame[rows - NEW :]


def covered(scored):
    return scored["y"].is_between(scored["lower_90"], scored["upper_90"]).mean()


def width(scored):
    return (scored["upper_90"] - scored["lower_90"]).mean()


@pytest.mark.parametrize("learner", ["ppr", "baseline", "tree"])
@pytest.mark.parametrize("seed", range(2))
def test_pure_noise(registry, learner, seed):
    old, new = table(lambda rng, a, b, noise: {"y": noise}, seed=seed)
    assert covered(predict(fit(old, Recipe(Roles("y", ("a", "b")), learner), registry), new, registry)) == NOMINAL


@pytest.mark.parametrize("learner", ["ppr", "linear"])
@pytest.mark.parametrize("spread", [1, 2.5])
def test_weights_unrelated_to_the_data(registry, learner, spread):
    old, new = table(lambda rng, a, b, noise: {"w": rng.lognormal(0, spread, len(a)), "y": a + noise})
    trained = fit(old, Recipe(Roles("y", ("a", "b"), weight="w"), learner), registry)
    assert covered(predict(trained, new, registry)) == NOMINAL


@pytest.mark.parametrize("learner", ["ppr", "linear"])
@pytest.mark.parametrize("gaps_in_training", [0, 0.25])
def test_imputed_key_predictors(registry, learner, gaps_in_training):
    old, new = table(lambda rng, a, b, noise: {"c": rng.normal(size=len(a)), "y": 5 * a + 3 * b + 0.3 * noise})
    old = old.with_columns(pl.when(pl.int_range(OLD) >= gaps_in_training * OLD).then("a"))
    trained = fit(old, Recipe(Roles("y", ("a", "b", "c")), learner), registry)
    for names in ("", "a", "b", "c", "ab"):
        lacking = new.with_columns(pl.lit(None, pl.Float64).alias(name) for name in names)
        assert covered(predict(trained, lacking, registry)) == NOMINAL, names


def test_a_gap_that_means_something_keeps_a_narrow_interval(registry):
    old, new = (
        frame.with_columns(pl.when(pl.col("a") > -0.5).then("a"))
        for frame in table(lambda rng, a, b, noise: {"y": np.where(a > -0.5, 10 + 5 * a, 0) + noise})
    )
    scored = predict(fit(old, Recipe(Roles("y", ("a", "b")), "linear"), registry), new, registry)
    assert width(scored.filter(pl.col("a").is_null())) < 4


def test_an_unseen_level_is_an_average_one_with_a_wider_interval(registry):
    def make(rng, a, b, noise):
        town = np.where(np.arange(len(a)) < OLD, rng.integers(40, size=len(a)), np.arange(len(a)))
        effects = rng.normal(size=len(a))
        effects[:40] = (effects[:40] - effects[:40].mean()) / effects[:40].std()
        return {"town": [f"Town_{k}" for k in town], "y": a + 3 * effects[town] + noise}

    old, new = table(make)
    trained = fit(old, Recipe(Roles("y", ("a", "town"))), registry)
    unseen, known = predict(trained, new, registry), predict(trained, old, registry)
    assert covered(unseen) == pytest.approx(0.9, abs=0.04)  # 40 towns say only so much of the others
    assert abs((unseen["prediction"] - unseen["y"]).mean()) < 0.3 and width(unseen) > 2 * width(known)
    respelled = predict(trained, old.with_columns(pl.col("town").str.replace("Town_", "town ")), registry)
    assert respelled.drop("town").equals(known.drop("town"))


FAMILIES = {
    "poisson": lambda rng, a, b, noise: {"y": rng.poisson(np.exp(0.7 * a))},
    "gamma": lambda rng, a, b, noise: {"y": rng.gamma(3, np.exp(a))},
    "tweedie": lambda rng, a, b, noise: {"y": rng.gamma(2 * rng.poisson(np.exp(0.6 * a - 0.3)), 100)},
    "proportion": lambda rng, a, b, noise: {"y": rng.binomial(20, 1 / (1 + np.exp(-1.5 * a))) / 20},
    "robust": lambda rng, a, b, noise: {"y": a + rng.standard_t(2, len(a))},
    "quantile": lambda rng, a, b, noise: {"y": a + noise * np.exp(0.3 * a)},
    "gaussian": lambda rng, a, b, noise: {"y": rng.poisson(np.exp(0.7 * a))},
}


@pytest.mark.parametrize("learner", ["ppr", "linear"])
@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_in_both_halves_and_within_its_range(registry, family, learner):
    old, new = table(FAMILIES[family])
    options = {"quantile": 0.9} if family == "quantile" else {}
    recipe = Recipe(Roles("y", ("a", "b")), learner, family=family, family_options=options)
    scored = predict(fit(old, recipe, registry), new, registry)
    assert covered(scored) == NOMINAL
    for half in scored.sort("a").iter_slices(NEW // 2):
        assert covered(half) == pytest.approx(0.9, abs=0.05)
    assert scored["lower_90"].min() >= (0 if old["y"].min() >= 0 else -np.inf)
    assert scored["upper_90"].max() <= (1 if family == "proportion" else np.inf)


@pytest.mark.parametrize(("learner", "voting"), [("ppr", False), ("mars", False), ("linear", True)])
def test_small_and_large_exposures(registry, learner, voting):
    def make(rng, a, b, noise):
        years = rng.lognormal(2, 1.3, len(a))
        return {"years": years, "y": rng.poisson(years * np.exp(0.5 * a))}

    old, new = table(make)
    recipe = Recipe(Roles("y", ("a", "b"), exposure="years"), learner)
    vote = validate(old, recipe, Plan(folds=3), registry) if voting else None
    trained = fit(old, recipe, registry)
    scored = predict(trained, new, registry, vote=vote)
    for half in scored.sort("years").iter_slices(NEW // 2):
        assert covered(half) == pytest.approx(0.9, abs=0.04)
    none = predict(trained, new[:1].with_columns(years=0.0), registry)
    assert none["prediction", "lower_90", "upper_90"].row(0) == (0, 0, 0)


def test_the_future_of_a_trend_and_of_a_random_walk(registry):
    def forecast(y):
        frame = pl.DataFrame({"day": np.datetime64("2015-01-01") + np.arange(660), "y": y})
        return predict(fit(frame[:600], Recipe(Roles("y", ("day",)), "linear"), registry), frame[600:], registry)

    steps = np.random.default_rng(0).normal(size=(25, 660))
    trends = pl.concat(forecast(np.arange(660) + 3 * noise) for noise in steps[:10])
    assert covered(trends) == pytest.approx(0.9, abs=0.04) and width(trends) < 12
    walks = [forecast(noise.cumsum()) for noise in steps]
    assert covered(pl.concat(walks)) > 0.8
    assert width(pl.concat(walk[-1:] for walk in walks)) > 1.1 * width(pl.concat(walk[:1] for walk in walks))
