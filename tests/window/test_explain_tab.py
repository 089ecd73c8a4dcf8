"""The Explain and Predict tabs, worked as a user would."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import Qt

from ppr.data import Roles, Table
from ppr.figures import Points
from ppr.pipeline import Unusual
from ppr.selection import Plan
from ppr_gui.state.sources import new_project


def fit_houses(user, houses, learner):
    user.window.resize(1280, 720)
    user.session.open(new_project(Table(pl.read_csv(houses), "houses"), Roles(("price",), ("area", "age", "town"))))
    user.session.edit_recipe(learner=learner)
    user.session.set_plan(Plan(folds=2, max_terms=0))
    user.wait()
    return user.fit().trained


def test_every_page_explains_the_selected_model(user, houses):
    fit_houses(user, houses, "ppr")
    view = user.tab("Explain")
    assert view.sections.currentWidget() is view.summary
    findings, accuracy, terms = (each.block.text for each in view.summary.blocks.views[:3])
    assert "10 more area: about +" in findings and "typically off by" in accuracy and "area is high" in terms
    assert "should survive" in view.summary.blocks.views[3].block.text
    user.session.select_rows(np.array([6]))
    for position in range(view.sections.count()):
        view.sections.open(page := view.sections.widget(position))
        user.wait()
        assert not page.problem.text()
    assert view.effects.importance.block.names[0] == "area"
    parts, _ = (each.block for each in view.one_row.blocks.views)
    assert parts.title.startswith("Row 7") and f"area = {user.session.frame[6, 'area']:g}" in parts.names
    assert {view.surface.view.block.x_label, view.surface.view.block.y_label} == {"area", "age"}
    view.sections.open(view.terms)
    user.fit("linear")
    user.tab("Explain")
    assert view.sections.currentWidget() is view.summary and not view.terms.blocks.views
    view.sections.open(view.one_row)
    user.wait()
    assert view.one_row.blocks.views[0].block.title.startswith("Row 7")


def test_unusual_rows_are_named_and_can_be_selected(user, houses):
    trained = fit_houses(user, houses, "linear")
    unusual = Unusual(4, "far from the rest", set_aside=True), Unusual(9, "very large")
    user.session.add_entry(replace(trained, unusual=unusual))
    view = user.tab("Explain")
    assert "Row 5 was left out" in view.caution.text() and "Row 10 would have swayed" in view.caution.text()
    user.click(view.select_button)
    assert user.session.rows.tolist() == [4, 9]


def test_the_profiler_predicts_what_its_sliders_say(user, houses):
    trained = fit_houses(user, houses, "linear")
    view = user.tab("Explain")
    view.sections.open(view.profiler)
    user.wait()
    area, age, town = view.profiler.dials
    user.qtbot.keyClick(area.slider, Qt.Key.Key_End)
    user.qtbot.keyClick(town.slider, Qt.Key.Key_End)
    for text in ("nan", "12"):
        age.field.selectAll()
        user.qtbot.keyClicks(age.field, text)
        user.qtbot.keyClick(age.field, Qt.Key.Key_Return)
        assert age.field.property("invalid") == (text == "nan")
    user.wait()
    row = pl.DataFrame({"area": user.session.frame["area"].max(), "age": 12, "town": town.field.text()})
    here = next(layer for layer in age.block.layers if isinstance(layer, Points))
    assert here.y == pytest.approx(trained.predict(row, user.session.registry))


def test_the_predict_tab_gives_three_reasons_unless_told_otherwise(user, houses):
    fit_houses(user, houses, "linear")
    view = user.tab("Predict")
    view.use_own_table()
    user.wait()
    assert view.scored.frame.columns[-4:] == ["reason_1", "reason_2", "reason_3", "status"]
    assert view.scored.frame["reason_1"].str.starts_with("area = ").mean() > 0.6
    view.reasons.choose(0)
    user.wait()
    assert "reason_1" not in view.scored.frame.columns


def test_the_profiler_lists_many_levels_whole_and_takes_a_click_on_one(user):
    towns = [f"A town called number {k % 9}" for k in range(90)]
    frame = pl.DataFrame({"town": towns, "y": np.arange(90) % 9 + np.arange(90) / 1000})
    user.session.open(new_project(Table(frame, "towns"), Roles(("y",), ("town",))))
    user.fit("linear")
    view = user.tab("Explain")
    view.sections.open(view.profiler)
    user.wait()
    (dial,) = view.profiler.dials
    assert dial.block.names == towns[8::-1] and not dial.slider.isVisible()
    dial.row_picked.emit(0)
    user.wait()
    assert dial.block.highlight == 0 and view.profiler.answer.text().startswith("Predicted y: 8.0")
