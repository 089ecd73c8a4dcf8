from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from ppr.data import Roles
from ppr.errors import Cancelled, InputError
from ppr.figures.axis import chart_axes
from ppr.pipeline import Recipe, train
from ppr.task import Task
from ppr.workflows.explain import Explainer


@pytest.mark.parametrize(("target", "learner"), [("y", "ppr"), ("high", "ppr"), ("y", "tree"), ("high", "mars")])
def test_noise_is_least_important(fit, frame, registry, target, learner):
    bars = Explainer(fit(target, learner), frame, registry).importance()
    assert bars.names[-1] == "noise"
    assert bars.values[-1] < 0.2 * bars.values[0]


def test_importance_can_be_stopped(model, frame, registry):
    task = Task()
    task.cancel()
    with pytest.raises(Cancelled):
        Explainer(model, frame, registry).importance(task)


def test_dependence_and_surface_follow_the_true_function(model, frame, registry):
    explainer = Explainer(model, frame, registry)
    line, rug = explainer.dependence("a").layers
    assert (line.x[0], line.x[-1]) == (frame["a"].min(), frame["a"].max())
    assert np.sort(rug.x) == pytest.approx(frame["a"].sort().to_numpy())
    assert np.std(line.y - line.x**2) < 0.08
    bars = explainer.dependence("colour")
    assert bars.names == ["blue", "green", "red"] and bars.beside.sum() == pytest.approx(100, abs=0.2)
    assert bars.values[0] - bars.values[2] == pytest.approx(1, abs=0.1)
    surface = explainer.surface("a", "b")
    assert np.std(surface.z - (surface.x[:, None] + surface.y / 100) ** 2) < 0.1
    with pytest.raises(InputError, match="'colour'"):
        explainer.surface("a", "colour")


def test_effects_are_drawn_on_one_scale(model, frame, registry):
    a, b, colour = Explainer(model, frame, registry).dependences(["a", "b", "colour"], Task())
    assert chart_axes(a)[1] == chart_axes(b)[1] and colour.covers


def test_a_profile_of_a_row_is_its_prediction_in_original_units(fit, frame, registry):
    table = frame.with_columns(pl.col("y").exp(), pl.col("b") + 101)
    trained = fit(table=table, transforms={"y": "log", "b": "sqrt"})
    explainer = Explainer(trained, table, registry)
    profile = explainer.profile(explainer.row_values(5))
    assert profile.value == pytest.approx(trained.predict(table, registry)[5])
    line = profile.charts["b"].layers[1]
    moved = table[5].with_columns(b=line.x[3])
    assert line.y[3] == pytest.approx(trained.predict(moved, registry)[0])


@pytest.mark.parametrize(
    ("values", "message"),
    [({"colour": "pink"}, "no level 'pink'"), ({"a": "x"}, "takes a number"), ({"z": 1}, "not a predictor")],
)
def test_a_wrong_setting_is_named(model, frame, registry, values, message):
    with pytest.raises(InputError, match=message):
        Explainer(model, frame, registry).profile(values)


def test_dates_and_gaps_can_be_profiled(registry):
    days = [date(2020, 1, 1) + timedelta(days=10 * k) for k in range(60)]
    frame = pl.DataFrame({"day": days, "kind": ["p", "q", None] * 20, "y": np.arange(60.0)})
    explainer = Explainer(train(frame, Recipe(Roles("y", ("day", "kind")), "linear"), registry), frame, registry)
    day, kind = explainer.predictors
    assert (day.label(day.low), kind.levels) == ("2020-01-01", ("p", "q", "(missing)"))
    assert explainer.profile({"day": "2020-01-31", "kind": "(missing)"}).value == pytest.approx(3, abs=0.01)
    assert explainer.dependence("day").x_kind == "date"
    assert explainer.dependence_table("day").rows[0][0] == "2020-01-01"


@pytest.mark.parametrize("target", ["y", "high"])
def test_points_carry_their_table_rows(fit, frame, registry, target):
    trained = fit(target, excluded_rows=(0, 1, 17))
    explainer = Explainer(trained, frame, registry)
    residuals, normal, *_ = (chart.layers[0] for chart in explainer.residuals())
    expected = frame[target].to_numpy() - trained.outputs(frame, registry)[:, explainer.output]
    assert residuals.y == pytest.approx(expected[residuals.rows])
    assert set(normal.rows) == set(range(400)) - {0, 1, 17}
    assert np.corrcoef(normal.x, normal.y)[0, 1] > 0.98
    if target == "y":
        assert (np.diff(expected[normal.rows]) >= -1e-12).all()
