"""Roles, effects, orders, derived columns and the plot on the Data tab."""

from dataclasses import replace
from datetime import date, time, timedelta

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import Qt

from ppr.data import Table
from ppr.figures import Points
from ppr.pipeline.trained import Unusual
from ppr_gui.state.sources import new_project
from ppr_gui.views.data.column_lines import EFFECT, HISTOGRAM, KIND, ROLE, SUMMARY
from ppr_gui.views.data.formula import FormulaDialog
from ppr_gui.views.data.levels import LevelsDialog


def cell(user, name, field):
    lines = user.tab("Data").columns.lines
    return lines.index(lines.names.index(name), field).data()


def show(user, **columns):
    user.session.open(new_project(Table(pl.DataFrame(columns), "table")))
    return user.tab("Data")


def derive(user, formula, name=""):
    user.menu("Add a derived column")
    (dialog,) = user.dialogs(FormulaDialog)
    dialog.formula.setText(formula)
    dialog.name.setText(name)
    if dialog.ok.isEnabled():
        user.click(dialog.ok)
        user.wait()
    return dialog


@pytest.mark.parametrize("role", ["exposure", "count", "time"])
def test_a_role_for_one_column_moves_from_column_to_column(opened, role):
    columns = opened.tab("Data").columns
    columns.change(["age"], ROLE, role)
    columns.change(["area"], ROLE, role)
    assert getattr(opened.session.roles, role) == "area" and opened.session.roles.predictors == ("town", "sold")
    assert (cell(opened, "area", ROLE), cell(opened, "age", ROLE)) == (role.capitalize(), "Ignored")


def test_a_recognised_group_is_announced_and_stays_away_once_removed(user):
    rng = np.random.default_rng(0)
    view = show(user, patient_id=np.arange(240) // 4, x=rng.normal(size=240), y=rng.normal(size=240))
    assert cell(user, "patient_id", ROLE) == "Group" and "'patient_id' is the group" in view.recognised.text()
    view.columns.change(["patient_id"], ROLE, "ignored")
    assert cell(user, "patient_id", ROLE) == "Ignored" and not view.recognised.isVisible()
    assert user.fit("linear").trained.recipe.roles.group is None and not user.settings.automatic.isChecked()


def test_a_recognised_time_is_shown_and_can_be_taken_away(user):
    rng = np.random.default_rng(0)
    days = [date(2020, 1, 1) + timedelta(days=k) for k in range(300)]
    view = show(user, x=rng.normal(size=300), y=rng.normal(size=300).cumsum(), day=days)
    assert cell(user, "day", ROLE) == "Time, predictor" and "'day'" in view.recognised.text()
    assert user.session.has_settings_of(user.fit("linear").trained.recipe)
    view.columns.change(["day"], ROLE, "predictor")
    assert cell(user, "day", ROLE) == "Predictor" and not user.session.has_roles_of(user.session.entry.trained.recipe)


def test_taking_away_a_group_of_ones_own_leaves_recognition_on(opened):
    for role in ("group", "predictor"):
        opened.tab("Data").columns.change(["town"], ROLE, role)
    assert opened.session.roles.automatic and opened.session.roles.group is None


def test_a_direction_for_a_category_asks_for_its_order_and_goes_with_the_target(opened):
    columns = opened.tab("Data").columns
    columns.change(["area"], EFFECT, 1)
    columns.change(["town"], EFFECT, -1)
    (dialog,) = opened.dialogs(LevelsDialog)
    opened.click(dialog.down)
    opened.click(dialog.reverse)
    opened.click(dialog.ok)
    roles = opened.session.roles
    assert roles.monotone == {"area": 1, "town": -1} and roles.orders == {"town": ("Oslo", "<b>Bern</b>", "Lima")}
    assert (cell(opened, "town", KIND), cell(opened, "town", EFFECT)) == ("Ordered", "Decreasing")
    columns.change(["town"], KIND, "category")
    assert opened.session.roles.monotone == {"area": 1} and not opened.session.roles.orders
    opened.settings.target.choose("sold")
    assert not opened.session.roles.monotone


def test_a_derived_column_is_fitted_saved_and_applied_to_a_file_without_it(opened, houses, tmp_path):
    session = opened.session
    derive(opened, "area / (age + 1)", "per year")
    expected = (session.frame["area"] / (session.frame["age"] + 1)).to_list()
    assert session.frame["per year"].to_list() == expected and "per year" not in session.project.table.frame
    assert cell(opened, "per year", ROLE) == "Predictor" and "= area / (age + 1)" in cell(opened, "per year", SUMMARY)
    trained = opened.fit("linear").trained
    from_file = trained.predict(pl.read_csv(houses), session.registry)
    assert np.array_equal(from_file, trained.predict(session.frame, session.registry))
    opened.menu("Save as", tmp_path / "p.ppr")
    opened.open(tmp_path / "p.ppr")
    assert session.frame["per year"].to_list() == expected


def test_a_model_keeps_its_own_formula_when_the_column_changes_or_goes(opened):
    session = opened.session
    derive(opened, "sqrt(area)", "side")
    trained = opened.fit("linear").trained
    before = trained.predict(session.frame, session.registry)
    columns = opened.tab("Data").columns
    columns.edit_formula("side")
    (dialog,) = opened.dialogs(FormulaDialog)
    dialog.formula.setText("area ^ 2")
    opened.click(dialog.ok)
    assert np.array_equal(before, trained.predict(session.frame, session.registry))
    columns.remove("side")
    for tab in ("Fit", "Explain", "Predict", "Data"):
        opened.tab(tab)
    assert "side" not in session.frame and not opened.dialogs()
    opened.menu("Undo")
    assert session.roles.derived == {"side": "area ^ 2"} and cell(opened, "side", ROLE) == "Predictor"


@pytest.mark.parametrize(
    ("formula", "name", "said"),
    [("aera * 2", "", "Did you mean 'area'"), ("area * 2", "age", "already a column"), ("town + 1", "", "holds text")],
)
def test_a_mistake_in_a_formula_is_named_as_it_is_typed(opened, formula, name, said):
    assert said in derive(opened, formula, name).outcome.text() and not opened.session.roles.derived


def test_formulas_do_not_let_the_target_in_among_the_predictors(opened):
    derive(opened, "price / area", "rate")
    assert cell(opened, "rate", ROLE) == "Ignored" and "derived from the target" in cell(opened, "rate", HISTOGRAM)
    opened.settings.target.choose("rate")
    assert opened.session.roles.predictors == ("age", "town", "sold")


def test_the_plot_follows_the_column_and_shares_its_selection(opened):
    view, frame = opened.tab("Data"), opened.session.frame
    opened.session.edit_roles(replace(opened.session.roles, excluded_rows=(0,)))
    view.columns.selectRow(2)
    opened.wait()
    points = next(layer for layer in view.scatter.plot.block.layers if isinstance(layer, Points))
    assert points.x.tolist() == frame["age"][1:].to_list() and points.y.tolist() == frame["price"][1:].to_list()
    plot, top = view.scatter.plot.content, points.y.argmax()
    opened.qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=plot.pixel_at(points.x[top], points.y[top]))
    opened.wait()
    assert view.rows.grid.rows.order.tolist() == [frame["price"].arg_max()]


def test_every_type_is_named_listed_and_drawn_against_every_other(user):
    n = np.arange(60)
    view = show(
        user,
        day=[date(2024, 1, 1) + timedelta(days=k) for k in range(60)],
        start=[time(8, k) for k in range(60)],
        shop=[f"shop {k % 12}" for k in n],
        kind=["a", "b", None] * 20,
        paid=n % 2 == 0,
        took=[timedelta(hours=k, minutes=30) for k in range(60)],
    )
    assert [cell(user, name, KIND) for name in ("day", "start", "took")] == ["Date", "Time of day", "Duration"]
    assert cell(user, "took", SUMMARY) == "0:30 to 59:30, median 30:00"
    assert (view.rows.grid.rows.cell(50, 1), view.rows.grid.rows.cell(50, 5)) == ("08:50:00", "50:30:00")
    for target in ("took", "paid", "shop"):
        user.settings.target.choose(target)
        for name in set(user.session.frame.columns) - {target}:
            view.scatter.column.choose(name)
            user.wait()
            assert name in view.scatter.plot.block.title and target in view.scatter.plot.block.title


def test_rows_that_the_fit_named_can_be_selected_and_excluded(opened):
    trained = opened.fit("linear").trained
    unusual = (Unusual(70, "It pulls hard."), Unusual(5, "Far from the rest.", set_aside=True))
    opened.session.update_entry(opened.session.entry_key, trained=replace(trained, unusual=unusual))
    rows = opened.tab("Data").rows
    opened.click(rows.unusual)
    assert rows.reasons.text() == "Row 6: Far from the rest. It was set aside.\nRow 71: It pulls hard."
    opened.click(rows.exclude)
    assert opened.session.roles.excluded_rows == (5, 70)


def test_a_stray_response_is_named_after_the_fit_unless_it_is_kept(user):
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    show(user, x=x, y=np.where(np.arange(300) == 41, -999, x + rng.normal(size=300)))
    assert user.fit("linear").trained.n_rows == 299
    user.click(user.tab("Data").rows.unusual)
    assert user.session.rows.tolist() == [41]
    user.settings.keep_strays.click()
    assert user.fit().trained.n_rows == 300
