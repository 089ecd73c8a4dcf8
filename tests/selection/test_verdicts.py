"""Tables on which default validation could mislead, with the verdicts that hold on new data."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

from ppr.data import Roles, suggest_roles
from ppr.errors import InputError
from ppr.pipeline import Decision, Recipe
from ppr.selection import Plan
from ppr.selection.cases import Cases
from ppr.selection.nested import searches
from ppr.selection.splits import design
from ppr.workflows.compare import compare, suitable_learners
from ppr.workflows.tune import tune
from ppr.workflows.validate import validate

PLAN = Plan(max_terms=0)


def suggested(frame, learner="ppr", **roles):
    return Recipe(replace(suggest_roles(frame, "y").roles, **roles), learner)


def noise(rng, rows, columns=3):
    return {f"x{j}": rng.normal(size=rows) for j in range(columns)}


def days(rows):
    return np.datetime64("2015-01-01") + np.arange(rows)


# Time


@pytest.mark.long
@pytest.mark.parametrize(("learner", "seed"), [("ppr", 0), ("tree", 1), ("nearest", 2)])
def test_a_random_walk_cannot_be_foreseen(spies, learner, seed):
    rng = np.random.default_rng(seed)
    frame = pl.DataFrame({"date": days(500), **noise(rng, 500), "y": rng.normal(size=500).cumsum()})
    result = validate(frame[rng.permutation(500)], suggested(frame, learner), PLAN, spies)
    assert result.metrics["r2"] < 0.1
    assert "forward in date" in result.description and "'date'" in result.notes[0]
    assert [chart.x_kind for chart in result.time_charts()] == ["date", "date"]


def test_spells_of_a_class_cannot_be_foreseen(spies):
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"date": days(2000), "y": np.repeat(rng.choice(["wet", "dry"], 100), 20)})
    result = validate(frame, suggested(frame, "nearest"), PLAN, spies)
    assert result.metrics["auc"] == pytest.approx(0.5, abs=0.1)
    assert result.blocks()[-1].title == "Held-out residuals over time"


def test_no_fit_in_validating_tuning_or_comparing_sees_the_future(registry):
    pairs = []

    @dataclass(frozen=True)
    class Clock:
        name = "clock"
        gives_scores = True
        setting: int = 0

        def fit(self, problem, context):
            return {"seen": problem.x[:, 0].copy()}

        def predict(self, state, x):
            if len(new := np.setdiff1d(x[:, 0], state["seen"])):
                pairs.append((state["seen"].max(), new.min()))
            return np.full((len(x), 2), 0.5)

        def grid(self, problem):
            return {"setting": [0, 1]}

    rng = np.random.default_rng(0)
    time = rng.permutation(300) // 2
    frame = pl.DataFrame({"t": time, "clock": time, "y": rng.choice(["a", "b"], 300)})
    recipe, registry = Recipe(Roles("y", ("clock",), time="t"), "clock"), registry.including("learner", Clock)
    validate(frame, recipe, Plan("holdout"), registry)
    tune(frame, recipe, None, PLAN, registry)
    compare(frame, recipe, ["clock"], PLAN, registry)
    assert len(pairs) > 50 and all(last < first for last, first in pairs)


def test_dated_rows_that_are_independent_are_still_shuffled(registry):
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"date": days(300), **noise(rng, 300)}).with_columns(y=pl.col("x0") + rng.normal(size=300))
    assert validate(frame, suggested(frame, "linear"), PLAN, registry).description == "10-fold cross-validation"


def test_a_time_that_does_not_pass_is_refused(table, registry):
    with pytest.raises(InputError, match="no rows come before"):
        validate(table.with_columns(t=1), Recipe(Roles("line", ("a",), time="t"), "linear"), PLAN, registry)


# Groups and copies


@pytest.mark.parametrize("identifier", [np.arange(60) + 1001, [f"P{k:03}" for k in range(60)]])
def test_the_rows_of_one_patient_stay_together(spies, identifier):
    rng, patient = np.random.default_rng(0), np.arange(480) // 8
    columns = noise(rng, 60) | {"y": rng.normal(size=60)}
    columns = {name: values[patient] + 0.05 * rng.normal(size=480) for name, values in columns.items()}
    frame = pl.DataFrame({"patient_id": np.array(identifier)[patient], **columns})
    result = validate(frame, Recipe(Roles("y", ("x0", "x1", "x2")), "nearest"), PLAN, spies)
    assert result.metrics["r2"] < 0.1
    assert "patient_id" in result.notes[0] and "grouped by patient_id" in result.description


def test_rows_that_share_fine_measurements_are_one_subject_without_an_identifier(spies):
    rng, patient = np.random.default_rng(0), np.arange(480) // 8
    frame = pl.DataFrame(noise(rng, 60))[patient].with_columns(y=rng.normal(size=60)[patient] + rng.normal(0, 0.1, 480))
    assert validate(frame, suggested(frame, "nearest"), PLAN, spies).metrics["r2"] < 0.1


@pytest.mark.parametrize(("learner", "items"), [("ppr", 20), ("nearest", 8), ("nearest", 20)])
def test_an_oversampled_class_of_random_labels_is_not_learned(spies, learner, items):
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(rng.integers(2, size=(600, items))).with_columns(y=np.arange(600) < 90)
    frame = pl.concat([frame, frame[rng.integers(90, size=420)]])
    result = validate(frame, suggested(frame, learner), replace(PLAN, folds=5), spies)
    assert result.metrics["auc"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("learner", ["ppr", "nearest"])
def test_noise_repeated_ten_times_is_still_noise(spies, learner):
    rng = np.random.default_rng(0)
    frame = pl.concat([pl.DataFrame({**noise(rng, 100), "y": rng.normal(size=100)})] * 10)
    assert validate(frame, suggested(frame, learner), PLAN, spies).metrics["r2"] < 0.05


def test_a_table_of_a_few_factors_validates_as_its_counts_do_and_as_new_rows_would(registry):
    rng = np.random.default_rng(0)
    a, b = rng.integers(4, size=(2, 2000))
    chance = rng.uniform(0.1, 0.9, (4, 4))[a, b]
    y = rng.random(2000) < chance
    frame = pl.DataFrame({"a": a.astype(str), "b": b.astype(str), "y": y})
    counted = frame.group_by(frame.columns, maintain_order=True).len("n")
    for table, roles in ((frame, {}), (counted, {"count": "n"}), (counted, {"weight": "n"})):
        recipe = Recipe(Roles("y", ("a", "b"), **roles), "tree", {"prune": "none"})
        result = validate(table, recipe, replace(PLAN, folds=5), registry)
        assert result.metrics["log_loss"] == pytest.approx(metrics.log_loss(y, chance), abs=0.02)
        assert result.predictions.w.sum() == 2000


@pytest.mark.parametrize("rows", [150, 600, 3000])
def test_a_shared_search_never_sees_a_row_that_its_folds_hold_out(rows):
    frame = pl.DataFrame({"x": np.arange(rows) * 1.0, "y": np.arange(rows) * 1.0})
    splits = design(Cases.of(frame, Roles("y", ("x",))), Plan(repeats=2)).splits
    served = [search for search in searches(splits, 0) for _ in range(search.n_folds)]
    for split, search in zip(splits, served, strict=True):
        assert not set(search.splits[0].cases.rows) & set(split.held)
        assert len(search.splits[0].cases) >= 0.58 * rows


# Rare classes


@pytest.fixture(scope="module")
def rare():
    rng = np.random.default_rng(0)
    columns = noise(rng, 2000)
    return pl.DataFrame({**columns, "y": rng.random(2000) < 1 / (1 + np.exp(3.35 - columns["x0"]))})


@pytest.fixture(scope="module")
def comparison(rare, registry):
    return compare(rare, suggested(rare, "logistic"), ["logistic", "baseline"], PLAN, registry, nested=False)


def test_a_model_of_a_rare_class_beats_the_baseline(rare, comparison, registry):
    assert (comparison.metric, comparison.rows[0].name) == ("log_loss", "logistic")
    assert "clearly ahead of Baseline" in comparison.verdict
    costly = replace(comparison.recipe, decision=Decision(costs={"true": {"false": 20}}))
    assert compare(rare, costly, ["logistic", "baseline"], PLAN, registry, nested=False).metric == "expected_cost"


@pytest.mark.parametrize("seed", range(6))
def test_fifty_cases_are_enough_to_tell_a_model_of_them_from_noise(registry, seed):
    rng = np.random.default_rng(seed)
    columns, positive = noise(rng, 1000), np.arange(1000) < 50
    for shift in (0, 1):  # an AUC of 0.5, and of 0.76
        frame = pl.DataFrame({**columns, "y": positive}).with_columns(pl.col("x0") + shift * pl.col("y"))
        result = compare(frame, suggested(frame, "logistic"), ["logistic", "baseline"], PLAN, registry, nested=False)
        assert result.verdict.startswith("Logistic" if shift else "No method")


def test_gains_count_the_positives_among_the_likeliest_rows(rare, registry):
    result = validate(rare, suggested(rare, "logistic"), PLAN, registry)
    held = result.predictions
    found = held.observed[np.argsort(-held.outputs[:, 1])[:200]].sum() / held.observed.sum()
    rows = {row[0]: row for row in result.gains_table().rows}
    assert rows["10%"][3:5] == [f"{found:.1%}", f"{found / 0.1:.2f}"]
    assert rows["100%"][3:5] == ["100.0%", "1.00"]
    shares = np.full(2000, held.observed.mean())
    assert f"the predictors would give {metrics.log_loss(held.observed, shares):.4g}" in result.summary().text


# Results and their settings


def test_a_comparison_keeps_only_what_holds_for_other_settings(comparison):
    def under(**changes):
        return comparison.for_recipe(replace(comparison.recipe, **changes))

    assert under() is comparison and under(learner="baseline") is comparison
    moved = under(decision=Decision(threshold=0.1))
    assert moved.verdict == comparison.verdict
    assert "Error rate" not in moved.leaderboard().columns and "sensitivity" not in moved.rows[0].metrics
    assert under(decision=Decision(priors={"true": 0.5})) is None
    assert under(decision=Decision(costs={"true": {"false": 9}})) is None
    assert under(options={"penalty": 50.0}) is None
    assert under(roles=replace(comparison.recipe.roles, excluded_rows=(3,))) is None


def test_a_curve_of_error_rates_goes_when_the_threshold_moves(table, recipe, registry):
    ppr, moved = recipe("risk", "ppr", options={"max_terms": 1}), Decision(threshold=0.1)
    by_loss, by_errors = (
        validate(table, ppr, Plan(folds=2, max_terms=1, metric=metric), registry) for metric in ("auto", "error_rate")
    )
    assert by_loss.with_decision(moved).curve is by_loss.curve is not None
    assert by_errors.with_decision(moved).curve is None


@pytest.mark.parametrize("target", ["bowl", "line"])
def test_the_verdict_quotes_the_interval_of_its_table(table, recipe, registry, target):
    result = compare(table, recipe(target, "ppr"), ["ppr", "linear"], Plan(folds=3), registry, nested=False)
    (interval,) = (row[3] for row in result.leaderboard().rows if row[3])
    assert f"Linear model minus PPR: {interval})" in result.verdict


def test_each_of_several_targets_has_its_errors(table, registry):
    recipe = Recipe(Roles(("line", "noise"), ("a", "b")), "linear")
    result = validate(table, recipe, PLAN, registry)
    alone = validate(table, Recipe(Roles("noise", ("a", "b")), "linear"), PLAN, registry)
    assert result.score.by_target["noise"] == pytest.approx(alone.metrics)
    assert [row[0] for row in result.targets_table().rows] == ["line", "noise"]
    both = compare(table, recipe, ["linear", "baseline"], PLAN, registry, nested=False).targets_table()
    assert both.columns == ["Method", "line", "noise"]
    assert both.rows[0][2] == pytest.approx(alone.metrics["rmse"])


# Families


@pytest.fixture(scope="module")
def claims():
    rng = np.random.default_rng(0)
    x, years = rng.normal(size=400), rng.uniform(0.1, 20, 400)
    return pl.DataFrame({"x": x, "years": years, "y": rng.poisson(years * np.exp(x - 1))})


def test_every_method_is_scored_by_one_deviance_on_its_own_exposure(claims, registry):
    recipe = Recipe(Roles("y", ("x",), exposure="years"), "linear")
    result = validate(claims, recipe, PLAN, registry)
    held = result.predictions
    assert result.metrics["deviance"] == pytest.approx(metrics.mean_poisson_deviance(held.observed, held.outputs))
    assert result.metrics["deviance"] == pytest.approx(1.05, abs=0.2)
    ranked = compare(claims, replace(recipe, learner="mars"), ["mars", "linear"], PLAN, registry, nested=False)
    assert ranked.metric == "deviance" and ranked.rows[0].metrics == pytest.approx(result.metrics)
    assert np.isfinite(ranked.rows[1].metrics["deviance"]) and "MARS can fit only" in ranked.notes[-1]


def test_a_quantile_is_scored_by_pinball_loss_among_the_methods_that_fit_one(claims, registry):
    recipe = Recipe(Roles("y", ("x", "years")), "linear", family="quantile", family_options={"quantile": 0.9})
    result = validate(claims, recipe, PLAN, registry)
    held = result.predictions
    assert result.metric == "pinball"
    assert result.metrics["pinball"] == pytest.approx(metrics.mean_pinball_loss(held.observed, held.outputs, alpha=0.9))
    assert "mars" not in suitable_learners(result.recipe, registry)


def test_a_stray_response_is_named_and_not_scored(table, recipe, registry):
    spoilt = table.with_columns(table["line"].clone().scatter(6, -999))
    result = validate(spoilt, recipe("line"), PLAN, registry)
    assert result.metrics["rmse"] < 0.4 and "row 7" in result.notes[0]


# Error by size


def test_error_by_size_stops_soon_after_terms_stop_helping(table, recipe, registry):
    assert len(validate(table, recipe("line", "ppr"), Plan(folds=3), registry).curve.sizes) <= 6
    x = np.random.default_rng(0).normal(size=(400, 4))
    frame = pl.DataFrame(x, list("abcd")).with_columns(y=(x**2).sum(axis=1))
    held_back = Recipe(Roles("y", tuple("abcd")), options={"n_terms": 1, "max_terms": 1, "transform": False})
    curve = validate(frame, held_back, Plan(folds=3), registry).curve
    assert curve.enough >= 4 and len(curve.sizes) < 12
