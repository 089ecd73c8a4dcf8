"""Every export is run, and must agree with the library."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

import numpy as np
import polars as pl
import pytest

from ppr.data import Encoder, Number, Roles
from ppr.errors import InputError
from ppr.model import Curve, Model, Shape
from ppr.pipeline import Decision, Recipe, train
from ppr.plugin import find_scaling
from ppr.report import export_python, export_sql
from ppr.report.export import can_export

A, B, C = 'a"; DROP TABLE data; --', "'''\"\"\"\nimport os\\", "{{ 7 * 7 }} 価格 */ %s ?"
LEVELS = ["O'Brien", '"); raise SystemExit #', "line\nbreak\\", "NULL", "\u202e é"]
PREDICTORS = (A, B, C, "ppr_row", "day", "flag", "code", "z")


def table(n, seed, odd=False):
    rng = np.random.default_rng(seed)
    a, b, level = rng.normal(size=n) * (5 if odd else 1), rng.uniform(0.1, 4, n), rng.integers(0, 5, n)
    days = rng.uniform(0, 500, n)
    y = np.sin(a) + np.log(b) + level / 3 + days / 500 + rng.normal(0, 0.1, n)
    frame = pl.DataFrame(
        {
            A: pl.Series(a).scatter([3, 9], None),
            B: pl.Series(b).scatter([4, 5, 6], [None, 0, -1] if odd else [1, 2, 3]),
            C: pl.Series([LEVELS[k] for k in level]).scatter([0, 1, 2], [f"rare {seed}", "rare too", None]),
            "ppr_row": rng.uniform(0, 9, n),
            "day": [datetime(2024, 1, 1) + timedelta(seconds=int(86400 * d)) for d in days],
            "flag": pl.Series(rng.random(n) < 0.4).scatter([7] if odd else [], None),
            "code": rng.integers(1, 6 if odd else 4, n),
            "z": rng.normal(1e6, 1, n),
        }
    )
    classes = [LEVELS[k] for k in np.digitize(y, np.quantile(y, [0.3, 0.7]))]
    return frame.with_columns(y=np.exp(y), root=b + a**2, kind=pl.Series(classes), yes=y > 1.5)


COSTS = {LEVELS[0]: {LEVELS[1]: 5.0, LEVELS[2]: 3.0}}
QUICK = {"ppr": {"n_terms": 2}, "neural_net": {"iterations": 20}, "boosting": {"rounds": 8}, "mars": {"max_terms": 15}}
CASES = {
    "number": ("y", {}),
    "two targets": (("y", "root"), {}),
    "backfit": ("y", {"options": {"n_terms": 2, "smoother": "supersmoother"}}),
    "average": ("y", {"options": {"n_terms": 2, "n_average": 3}}),
    "threshold": ("yes", {"decision": Decision(threshold=0.2)}),
    "costs": ("kind", {"decision": Decision(priors={LEVELS[0]: 0.05}, costs=COSTS)}),
    "largest score": ("kind", {"classifier": "largest_score", "decision": Decision(LEVELS[1], threshold=0.3)}),
    **{
        f"{learner} {'+'.join(targets)}": (targets, {"learner": learner})
        for learner, tried in {
            "linear": [("y", "root"), ("kind",)],
            "lasso": [("yes",)],
            "pls": [("y",)],
            "lda": [("kind",)],
            "logistic": [("yes",)],
            "baseline": [("y",), ("kind",)],
            "neural_net": [("y",), ("yes",)],
            "mars": [("y", "root"), ("yes",)],
            "tree": [("y",), ("kind",)],
            "boosting": [("y", "root"), ("yes",), ("kind",)],
        }.items()
        for targets in tried
    },
}


@cache
def fitted(registry, case):
    targets, changes = CASES[case]
    transforms = {B: "log", "ppr_row": "sqrt", "y": "log", "root": "sqrt"}
    roles = Roles(targets, PREDICTORS, kinds={"code": "category"}, transforms=transforms)
    recipe = Recipe(roles, options=QUICK.get(changes.get("learner", "ppr"), {}))
    return train(table(200, 0), replace(recipe, **changes), registry)


@pytest.mark.long
@pytest.mark.parametrize("case", CASES)
def test_every_learner_with_awkward_names_and_odd_rows(registry, agrees, case):
    agrees(fitted(registry, case), table(40, 1, odd=True))


def test_cells_that_are_all_text_as_a_csv_import_leaves_them(registry, agrees):
    frame = table(20, 1, odd=True)
    agrees(fitted(registry, "linear y+root"), frame.cast(pl.String).fill_null(""), frame)


def with_model(trained, **changes):
    model = changes.pop("model", None) or replace(trained.path.model, **changes)
    chosen = replace(trained.path.chosen, build=lambda: model)
    return replace(trained, state={"path": replace(trained.path, chosen=chosen)})


@pytest.mark.parametrize(("case", "link"), [("number", "log"), ("number", "logit"), ("costs", "identity")])
def test_links(registry, agrees, case, link):
    agrees(with_model(fitted(registry, case), link=link), table(20, 1))


def test_shapes_of_a_value_and_of_a_level(registry, agrees):
    trained = fitted(registry, "number")
    model = trained.path.model
    curve = Curve(np.array([-1.0, 0.3, 2.0]), np.array([-1.0, 1.0, 0.5]), np.array([0.5, 0.0, -1.0]))
    level = next(j for j, feature in enumerate(trained.encoder.features) if feature.kind == "level")
    shapes = (*model.shapes, Shape(0, curve, "effect"), Shape(level, curve, "scale"))
    terms = tuple(replace(term, direction=np.append(term.direction, [0.4, -0.3])) for term in model.terms)
    agrees(with_model(trained, shapes=shapes, terms=terms), table(30, 1, odd=True))


def test_no_terms(registry, agrees):
    agrees(with_model(fitted(registry, "threshold"), terms=()), table(12, 1))


def test_more_terms_than_a_database_has_columns(registry, agrees, engine):
    if engine.dialect == "duckdb":
        pytest.skip("DuckDB has no such limit")
    trained = fitted(registry, "number")
    first = trained.path.model.terms[0]
    curve = Curve(np.array([-2.0, 2.0]), np.array([-1.0, 1.0]), np.zeros(2))
    one = np.eye(len(first.direction))[0]
    terms = [
        replace(first, curve=curve, direction=one * k / 2100, coefficients=np.array([1e-3])) for k in range(1, 2101)
    ]
    agrees(with_model(trained, terms=tuple(terms)), table(12, 1))


def test_more_predictors_than_an_expression_may_be_deep(registry, agrees, engine):
    if engine.dialect != "sqlite":
        pytest.skip("The limit is SQLite's")
    x = np.random.default_rng(0).normal(size=(3, 1200))
    frame, trained = pl.DataFrame(x), fitted(registry, "number")
    term = replace(trained.path.model.terms[0], direction=x[0] / np.linalg.norm(x[0]))
    model = Model(find_scaling(x, np.ones(3)), np.zeros(1), (term,))
    encoder = Encoder(tuple(Number.of_values(c.name, c.to_numpy()) for c in frame), trained.encoder.targets)
    agrees(replace(with_model(trained, model=model), encoder=encoder, trends=()), frame)


def test_a_table_that_lacks_a_column_is_refused(registry, engine):
    with pytest.raises(Exception, match="z"):
        engine.score(fitted(registry, "linear y+root"), table(20, 1).drop("z"))


def test_what_cannot_be_exported_is_named(registry):
    trained = fitted(registry, "linear kind")
    with pytest.raises(InputError, match="no dialect 'oracle'"):
        export_sql(trained, dialect="oracle")
    assert can_export(trained)
    for plugin in ("learner", "classifier"):
        own = replace(trained, recipe=replace(trained.recipe, **{plugin: "mine"}))
        assert not can_export(own)
        with pytest.raises(InputError, match=f"{plugin} 'mine' is a plugin"):
            export_python(own)
