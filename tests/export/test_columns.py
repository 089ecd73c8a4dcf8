"""What the app does to columns before the learner, and to predictions after it, the exports do too."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import cache

import numpy as np
import polars as pl
import pytest

from ppr.data import ReadOptions, Roles, load_table
from ppr.data.calendar import Calendar, SpecialDay
from ppr.data.formulas import OPERATIONS
from ppr.pipeline import Recipe, train
from ppr.pipeline.trend import Trend
from ppr.report.export.sql import cells

N = 120


def noise(n=N):
    return np.random.default_rng(n).normal(size=n)


def linear(registry, frame, family="gaussian", options=None, **roles):
    """Every feature counts in a linear model, so a wrong one shows."""
    roles = {"predictors": tuple(name for name in frame.columns if name not in ("y", "years")), **roles}
    recipe = Recipe(Roles("y", task="regression", **roles), "linear", options or {}, family=family)
    return train(frame, recipe, registry)


def test_exposure_and_gaps_in_it(registry, agrees):
    frame = pl.DataFrame({"x": noise(), "years": np.arange(N) % 4 + 0.5, "y": np.arange(N) % 5})
    trained = linear(registry, frame, "poisson", exposure="years")
    agrees(trained, pl.DataFrame({"x": [0.0, 1, 2, 1e9, 1], "years": [2.5, 0, None, 1, -1]}))


def test_bounds(registry, agrees):
    frame = pl.DataFrame({"x": np.arange(N), "y": np.arange(N) + noise() ** 2})
    trained, far = linear(registry, frame), pl.DataFrame({"x": [-500, 5]})
    assert trained.predict(far, registry)[0] == 0
    agrees(trained, far)


FORMULAS = [
    *(f"{function}(a)" for function in ("log", "log1p", "log10", "exp", "sqrt", "abs", "floor", "ceil", "sin", "cos")),
    *(f"a {sign} b" for sign in ("+", "-", "*", "/", "^", "<", "<=", ">", ">=", "=", "<>")),
    *(
        "min(a, b, 1)",
        "max(a, b)",
        "-a",
        "a + 1 / 2",
        "a + 1 / 0",
        "0 ^ a",
        "(-2) ^ b",
        "d0 * d1 - flag",
        "day - 19000",
    ),
]


@cache
def with_formulas(registry):
    derived = {f"d{k}": formula for k, formula in enumerate(FORMULAS)}
    frame = pl.DataFrame(
        {"a": noise() + 1, "b": np.round(2 * noise(N + 1)[1:]), "flag": noise() > 0, "y": noise(N + 2)[2:]}
    )
    frame = frame.with_columns(day=pl.Series([date(2024, 1, 1) + timedelta(k % 9) for k in range(N)]))
    options = {"penalty": 1.0}
    return linear(
        registry, frame, options=options, predictors=tuple(derived), derived=derived, kinds={"d15": "category"}
    )


def test_derived_columns_where_they_are_defined_and_where_not(registry, agrees):
    assert set(cells.OPERATIONS) == set(OPERATIONS)
    values = [None, -800.0, -2.5, -1.0, 0.0, 1e-12, 0.5, 2.0, 3.0]
    frame = pl.DataFrame([(a, b) for a in values for b in values[:1] + values[2:]], ["a", "b"], orient="row")
    frame = frame.vstack(pl.DataFrame({"a": [800.0], "b": [200.0]}))
    agrees(with_formulas(registry), frame.with_columns(flag=pl.col("a") > 0, day=date(2024, 1, 3)))


@pytest.mark.parametrize(("family", "link"), [("gaussian", "identity"), ("gamma", "log"), ("proportion", "logit")])
def test_calendar_and_trend(registry, agrees, family, link):
    start = datetime(2023, 1, 1)
    frame = pl.DataFrame({"when": [start + timedelta(hours=7 * k) for k in range(N)], "y": 0.5 + noise() / 10})
    trained = linear(registry, frame, family)
    special = SpecialDay(12, 25), SpecialDay(11, 22, 3), SpecialDay(5, -7, 0), SpecialDay(2, -7, 3)
    when = replace(trained.encoder.predictors[0], calendar=Calendar(True, 2, 2, special))
    encoder = replace(trained.encoder, predictors=(when,))
    width = len(encoder.features)
    scaling = {"centre": np.append(19400, np.zeros(width - 1)), "scale": np.append(1e4, np.ones(width - 1))}
    state = trained.state | {"x": scaling, "weights": noise(width)[:, None] / 20}
    trained = replace(trained, encoder=encoder, state=state, trends=(Trend(0, 19500.0, (1e-3,), link),))
    days = [(1969, 12, 25), (2022, 11, 24), (2023, 11, 23), (2023, 11, 30), (2024, 5, 20), (2024, 5, 27), (2024, 2, 29)]
    agrees(trained, pl.DataFrame({"when": [None, *(datetime(*day, 3 * k, 30) for k, day in enumerate(days))]}))
    agrees(trained, pl.DataFrame({"when": [date(*day) for day in days]}))
    zoned = pl.DataFrame({"when": ["2023-12-24T23:30:00-02:00", "2023-12-25T01:30:00Z", "2023-12-25 01:30", "NA"]})
    agrees(trained, zoned, pl.DataFrame({"when": [datetime(2023, 12, 25, 1, 30)] * 3 + [None]}))


def test_unseen_pooled_and_respelled_levels(registry, agrees):
    levels = ["North_Ames", "A-", "A", "1.5", "15", "Île-de-France", "Москва", "NA", "00123", "O'Neil & Co."]
    frame = pl.DataFrame({"place": [*levels * 12, "Rare one", "rare two", None], "y": noise(N + 3)})
    trained = linear(registry, frame)
    respelled = [
        "north ames",
        "NORTH-AMES",
        "a-",
        "a",
        "1,5",
        "ÎLE DE FRANCE",
        "Москва".upper(),
        "123",
        "oneil co",
        "RARE ONE",
    ]
    agrees(trained, pl.DataFrame({"place": [*levels, *respelled, "rare two", "new", None]}))
    agrees(trained, pl.DataFrame({"place": [123, 15, 7]}))
    agrees(trained, pl.DataFrame({"place": [123.0, 1.5, None]}))
    agrees(trained, pl.DataFrame({"place": [" A- ", "", "N/A"]}), pl.DataFrame({"place": ["A-", None, None]}))


def test_ordered_levels_and_very_many(registry, agrees):
    n, grades = 1500, ["low", "middle", "high"]
    shop = np.arange(n) % 250
    frame = pl.DataFrame({"grade": [grades[k % 3] for k in range(n)], "shop": [f"shop {k}" for k in shop]})
    frame = frame.with_columns(y=np.arange(n) % 3 + np.sin(shop) + noise(n) / 5)
    trained = linear(registry, frame, orders={"grade": tuple(grades)}, monotone={"grade": 1}, automatic=False)
    assert [predictor.scheme for predictor in trained.encoder.predictors] == ["steps", "scores"]
    agrees(
        trained, pl.DataFrame({"grade": [*grades, "top", None], "shop": ["shop 3", "Shop 249", "new", None, "shop 0"]})
    )


@cache
def with_clocks(registry):
    frame = pl.DataFrame(
        {
            "start": [time(k % 24, k % 60) for k in range(N)],
            "took": [timedelta(minutes=k * k % 97) for k in range(N)],
            "shift": [time(6 + 8 * (k % 3)) for k in range(N)],
            "y": noise(),
        }
    )
    return linear(registry, frame, kinds={"shift": "category"})


def test_times_and_durations(registry, agrees):
    spans = [
        timedelta(hours=53, seconds=10.5),
        timedelta(minutes=-90),
        timedelta(days=2),
        timedelta(seconds=83.45),
        None,
    ]
    frame = pl.DataFrame(
        {
            "start": [time(8, 30), time(20, 30), time(0, 5, 1, 250000), time(12, 15), None],
            "took": spans,
            "shift": [time(6), time(14), time(22), time(7), None],
        }
    )
    agrees(with_clocks(registry), frame)
    written = {
        "start": ["8:30", "8:30 PM", "12:05:01.25 a.m.", "12:15pm", ""],
        "took": ["2 days, 5:00:10.5", "-1:30", "2 days 00:00:00", "1:23.45", "n/a"],
        "shift": ["6:00", "2:00 pm", "22:00:00", "07:00", "NA"],
    }
    agrees(with_clocks(registry), pl.DataFrame(written), frame)
    race = pl.DataFrame({"start": [time(8)], "took": [timedelta(minutes=59, seconds=30)], "shift": [time(6)]})
    agrees(with_clocks(registry), race.with_columns(took=pl.lit("59:30")), race, units={"took": "minutes:seconds"})


def test_intervals_as_databases_write_them(registry, engine):
    if engine.dialect not in ("postgresql", "duckdb"):
        pytest.skip("It has no type for durations")
    frame = pl.DataFrame(
        {"start": [time(8)] * 3, "took": [timedelta(hours=h) for h in (24, 51, -23)], "shift": time(6)}
    )
    expected = engine.score(with_clocks(registry), frame)["prediction"]
    engine.run(f"UPDATE {engine.table} SET took = took - INTERVAL '24 hours' + INTERVAL '1 day'")
    assert engine.score(with_clocks(registry), None)["prediction"] == pytest.approx(expected)


def test_codes_for_missing_values(registry, agrees, tmp_path):
    def read(rows, options):
        (tmp_path / "rows.csv").write_text("x,code,place,y\n" + "\n".join(rows))
        return load_table(tmp_path / "rows.csv", options).frame

    options = ReadOptions(missing=("-999", "not asked", "9x9"))
    rows = [
        f"{-999 if k % 9 == 0 else x},{k % 3},{'ab'[k % 2]},{y}" for k, (x, y) in enumerate(noise(2 * N).reshape(N, 2))
    ]
    trained = linear(registry, read(rows, options), kinds={"code": "category"})
    new = ["-999,-999,-999,0", "-999.0,1.0,not asked,0", "9x9,2,b,0", "#DIV/0!,7,c,0", "0.5,not asked,a,0"]
    frame = read(new, trained.encoder.read_options(training=options))
    agrees(trained, pl.read_csv(tmp_path / "rows.csv", infer_schema=False), frame, missing=options.missing)
    agrees(trained, pl.DataFrame({"x": [-999], "code": [-999], "place": [-999], "y": 0}), frame[:1], missing=["-999"])


@pytest.mark.parametrize(("column", "cell"), [("x", "12%"), ("x", "1,5"), ("day", "01/02/2024"), ("took", "5 min")])
def test_a_cell_that_only_the_app_could_read_is_refused_by_name(registry, engine, column, cell):
    frame = pl.DataFrame(
        {
            "x": noise(),
            "day": [date(2024, 1, 1 + k % 9) for k in range(N)],
            "took": [timedelta(minutes=k % 7) for k in range(N)],
            "y": noise(N + 1)[1:],
        }
    )
    with pytest.raises(Exception, match=f"Cannot read '?{cell}'? in the column '?{column}"):
        engine.score(linear(registry, frame), frame[:2].with_columns(pl.lit(cell).alias(column)))


def test_added_columns_take_no_name_that_the_table_has(registry, engine):
    if engine.dialect == "python":
        pytest.skip("`predict` returns only the added columns")
    frame = pl.DataFrame({"Prediction": noise(), "y": noise() + 1})
    scored = engine.score(linear(registry, frame), frame[:3].with_columns(prediction_2=0), columns=["prediction_2"])
    assert list(scored) == ["ppr_row", "Prediction", "y", "prediction_2", "prediction_3"]
    if engine.dialect != "postgresql":  # the others also rename one that the export was not told of
        frame = frame.rename({"Prediction": "x"})
        *kept, added = engine.score(linear(registry, frame), frame[:3].with_columns(prediction=0)).values()
        assert (kept[-1], added) == ((0, 0, 0), pytest.approx(frame["y"][:3].to_list()))
