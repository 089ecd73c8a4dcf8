"""Figures and sentences for a model that is built by hand, so that every right answer is known.

log(claims per year) = -1 + 0.5 z1 + 0.3 z2 + 0.02 z3, where z1 follows log(area), z2 = 0.8 rooms - 0.6 age, and z3 is
the town. `idle` takes no part.
"""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from ppr.data import Roles
from ppr.explain.directions import find_directions
from ppr.explain.progress import criteria_chart, loadings_chart
from ppr.explain.scales import TIMES
from ppr.explain.stability import find_survivals, survival_text
from ppr.figures import Line, Points, Rug, Text
from ppr.model import Curve, FitPath, Model, Scaling, Size, Term
from ppr.model.model import Shape
from ppr.model.path import built
from ppr.pipeline import Recipe, Unusual, train
from ppr.workflows.explain import Explainer
from ppr.workflows.predict import predict

TOWNS = [f"A town with a long name, number {k}" for k in range(8)]
TOWN_EFFECTS = np.array([3, -1, 0, 2, -3, 1, -2, 4.0])
STRAIGHT = Curve(np.array([-20.0, 20.0]), np.array([-20.0, 20.0]), np.ones(2))


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    rooms, age, idle = rng.normal(size=(3, 600))
    area, town, years = np.exp(rng.normal(4, 1, 600)), rng.integers(0, 8, 600), rng.uniform(1, 3, 600)
    rate = np.exp(-1 + 0.5 * (np.log(area) - 4) + 0.3 * (0.8 * rooms - 0.6 * age) + 0.02 * TOWN_EFFECTS[town])
    columns = {"idle": idle, "area": area, "rooms": rooms, "age": age, "town": np.array(TOWNS)[town]}
    return pl.DataFrame(columns | {"years": years, "claims": rng.poisson(rate * years)})


def term(number, direction, coefficient, **known):
    return Term(number, np.array(direction, float), STRAIGHT, np.array([coefficient]), -4.0, 4.0, 2.0, **known)


def size_of(model, score):
    return Size(len(model.terms), built(model), 0.5, 5.0, {"blend": score}, np.zeros((0, 1)))


@pytest.fixture(scope="module")
def trained(table, registry):
    roles = Roles("claims", ("idle", "area", "rooms", "age", "town"), exposure="years")
    linear = train(table, Recipe(roles, "linear"), registry)
    knots = np.geomspace(table["area"].min(), table["area"].max(), 60)
    inputs = np.eye(13)  # four numbers, eight towns, and the transform of the area
    terms = (
        term(0, inputs[12], 0.5, parts=np.eye(12)[1], loading_errors=np.zeros(12), evidence=20.0),
        term(2, 0.8 * inputs[2] - 0.6 * inputs[3], 0.3, loading_errors=0.25 * np.eye(12)[3], evidence=9.0),
        term(3, TOWN_EFFECTS @ inputs[4:12], 0.02, loading_errors=np.ones(12), evidence=2.0),
    )
    scaling = Scaling(np.full(12, -np.inf), np.full(12, np.inf), np.zeros(12), np.ones(12), np.ones(12))
    shape = Shape(1, Curve(knots, np.log(knots) - 4, 1 / knots), "scale")
    size = size_of(Model(scaling, np.array([-1.0]), terms, "log", (shape,)), 1.0)
    path = FitPath((size,), size, (), np.zeros(0, int), "joint", "blend")
    return replace(linear, recipe=replace(linear.recipe, learner="ppr"), method="PPR", state={"path": path})


@pytest.fixture(scope="module")
def explainer(trained, table, registry):
    return Explainer(trained, table, registry)


def layer(chart, kind):
    return next(each for each in chart.layers if isinstance(each, kind))


def test_terms_are_named_after_what_they_hold(explainer, trained, registry):
    assert [(card.number, card.title) for card in explainer.cards()] == [
        ("Term 1", "area"),
        ("Term 3", "rooms - age"),
        ("Term 4", "town"),
    ]
    terms = next(block for block in trained.blocks(registry) if block.title == "Terms")
    assert [row[0] for row in terms.rows[:3]] == ["1: area", "3: rooms - age", "4: town"]


def test_a_term_of_one_predictor_is_drawn_in_its_units_and_as_factors(explainer, table):
    ridge = explainer.cards()[0].ridge
    line = layer(ridge, Line)
    assert (ridge.x_label, ridge.y_label, ridge.y_kind) == ("area", "Multiplies claims", "factor")
    assert (line.x[0], line.x[-1]) == (table["area"].min(), table["area"].max())
    assert line.y == pytest.approx(np.sqrt(line.x / np.exp(4)), rel=1e-3)
    groups = layer(ridge, Points)  # single counts of zero have no logarithm
    assert sorted(np.concatenate(groups.members)) == list(range(600))
    assert abs(np.log(groups.y / np.interp(groups.x, line.x, line.y)).mean()) < 0.1


def test_loadings_come_with_errors_and_correlations_and_without_zeros(explainer):
    bars = explainer.cards()[1].loadings
    assert bars.names == ["rooms", "age"] and bars.values == pytest.approx([0.8, -0.6])
    assert bars.high - bars.low == pytest.approx([0, 2 * 1.96 * 0.25])
    assert bars.beside == pytest.approx([0.8, -0.6], abs=0.06)
    rows = explainer.loadings().rows
    assert [row[0] for row in rows[:4]] == ["area", "rooms", "age", "town, all levels"] and rows[0][1:] == [
        1,
        None,
        None,
    ]
    assert "idle" not in [row[0] for row in rows]
    assert explainer.loading_errors().rows[2][:4] == ["Term 3", "age", -0.6, 0.25]


def test_many_levels_are_sideways_sorted_and_whole(explainer):
    by_effect = [TOWNS[k] for k in np.argsort(-TOWN_EFFECTS)]
    assert explainer.cards()[2].loadings.names == explainer.dependence("town").names == by_effect
    assert f"{TIMES}1.00" in explainer.dependence("town").texts


def test_the_sentences_say_what_the_model_does(explainer):
    effects, accuracy = (block.text for block in explainer.findings())
    assert f"1 more rooms: about +27% ({TIMES}1.27)." in effects and f"1 more age: about -16% ({TIMES}0.84)." in effects
    assert effects.index("area") < effects.index("rooms") and "does not use idle" in effects
    assert "per unit of years" in accuracy and "fitted as a rate" in accuracy
    assert "Raises claims where rooms is high and age is low" in explainer.term_findings()[0].text


def test_a_term_survives_if_other_fits_have_its_like(trained, table):
    model = trained.path.model
    area, blend, _ = model.terms

    def refit(*terms):
        size = size_of(replace(model, terms=terms), 1.0)
        return replace(trained, state={"path": replace(trained.path, chosen=size)})

    mirrored = replace(blend, direction=-blend.direction)
    refits = [refit(area, blend)] * 2 + [refit(mirrored, area)] * 3 + [refit()]
    directions = find_directions(model, trained.encoder, trained.encoder.x(table))
    text = survival_text(find_survivals(trained, model, directions, refits, table)).text
    assert "Term 1 should survive: it came back in 5 of them." in text
    assert "Term 3 should survive: it came back in 5 of them, with the same signs." in text
    assert "Term 4 seldom came back" in text
    padded = replace(
        directions[1], loadings=directions[1].loadings + 0.05 * np.eye(12)[0], predictors=("rooms", "age", "idle")
    )
    text = survival_text(find_survivals(trained, model, [padded], refits, table)).text
    assert "firm for rooms and age, but idle could drop out" in text


def test_transforms_are_drawn_in_the_predictors_units(explainer):
    (chart,) = explainer.transforms()
    line = layer(chart, Line)
    assert (chart.x_label, line.label, len(layer(chart, Rug).x)) == ("area", "scale(area)", 600)
    assert line.y == pytest.approx(np.log(line.x) - 4, abs=1e-3)


def test_the_equation_has_the_link_the_exposure_and_the_transform(explainer):
    text = explainer.equation().text
    assert text.startswith("log(claims) = log(years) - 1 + 0.5 f1(z1) + 0.3 f3(z3)")
    assert re.search(r"z1 = 1 scale\(area\)\n", text) and "z3 = 0.8 rooms - 0.6 age\n" in text


def test_a_rows_factors_multiply_to_its_prediction(explainer, trained, table, registry):
    split = explainer.split(5)
    assert split.prediction == pytest.approx(trained.predict(table, registry)[5])
    pushes = dict(zip([predictor.name for predictor in split.predictors], split.pushes, strict=True))
    assert pushes["idle"] == 0
    assert pushes["area"] == pytest.approx(
        0.5 * np.log(table[5, "area"] / table["area"].quantile(0.5, "lower")), abs=1e-3
    )
    assert predict(trained, table, registry, reasons=5)["reason_5"].is_null().all()


def test_residuals_are_the_familys_own(explainer, trained, table, registry):
    pearson, normal, observed = explainer.residuals()
    mean, points = trained.predict(table, registry), layer(pearson, Points)
    assert points.y == pytest.approx((table["claims"].to_numpy() - mean) / np.sqrt(mean))
    assert "deviance" in normal.y_label and layer(observed, Points).x == pytest.approx(mean)


def test_unusual_rows_are_listed_and_marked_and_a_fit_that_did_not_settle_says_so(trained, table, registry):
    size = replace(trained.path.chosen, converged=False)
    path = replace(trained.path, sizes=(size,), chosen=size)
    unusual = Unusual(3, "stray", set_aside=True), Unusual(8, "far"), Unusual(20, "far")
    doubtful = replace(trained, state={"path": path}, unusual=unusual)
    explainer = Explainer(doubtful, table, registry)
    cautions = explainer.opening()[-1].text
    assert "had not settled" in cautions and "Row 4 was left out" in cautions and "Rows 9 and 21" in cautions
    assert any("had not settled" in block.text for block in doubtful.blocks(registry) if isinstance(block, Text))
    assert [row[0] for row in explainer.unusual_rows().rows] == ["4", "9", "21"]
    for chart in (explainer.cards()[0].ridge, *explainer.residuals()):
        (marked,) = (each for each in chart.layers if isinstance(each, Points) and each.marked)
        assert sorted(marked.rows) == [8, 20]
    assert 3 not in layer(explainer.residuals()[0], Points).rows


def test_the_charts_of_sizes_and_loadings_say_why_the_minimum_was_passed_over(trained):
    model = trained.path.model
    two, three = size_of(replace(model, terms=model.terms[:2]), 1.0), size_of(model, 0.998)
    path = replace(trained.path, sizes=(two, three), chosen=two)
    assert criteria_chart(path).note.startswith("3 terms: 0.2% better, which is too little")
    assert "you set the size" in criteria_chart(path, recipe=trained.recipe.with_terms(2)).note
    assert not criteria_chart(replace(path, chosen=three)).note and loadings_chart(path) is None
    rich = size_of(replace(model, terms=(model.terms[0], term(2, np.arange(13) < 12, 0.3))), 0.99)
    chart = loadings_chart(replace(path, thinned=(rich, two)))
    assert layer(chart, Line).x.tolist() == [3, 13] and chart.note.startswith("13 loadings: 1.0% better")


def test_a_term_that_is_nearly_one_predictor_is_drawn_in_its_units_and_shapes_are_told_apart(trained, table, registry):
    model, inputs = trained.path.model, np.eye(14)
    shapes = tuple(replace(model.shapes[0], kind="effect") for _ in range(2))
    terms = [term(0, 0.05 * inputs[3] - inputs[2], 0.3)]
    terms += [term(k, inputs[11 + k], 0.2, parts=np.eye(12)[1]) for k in (1, 2)]
    size = size_of(replace(model, terms=tuple(terms), shapes=shapes), 1.0)
    explainer = Explainer(replace(trained, state={"path": replace(trained.path, chosen=size)}), table, registry)
    ridge = explainer.cards()[0].ridge
    line = layer(ridge, Line)
    assert ridge.x_label == "rooms, slightly adjusted" and np.log(line.y) == pytest.approx(-0.3 * line.x, abs=0.01)
    assert [each.label for each in explainer.transforms()[0].layers[1:]] == ["shape1(area)", "shape2(area)"]
    assert "z3 = 1 shape2(area)" in explainer.equation().text
