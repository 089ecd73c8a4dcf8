"""The Validate and Compare tabs, worked as a user would."""

import numpy as np
import polars as pl
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QComboBox, QLabel, QLineEdit, QSlider

from ppr.data import Roles, Table
from ppr.folders import user_folder
from ppr.pipeline import Decision
from ppr.plugin.registry import reload_registry
from ppr.selection import Plan
from ppr_gui import dialogs
from ppr_gui.state.sources import new_project

QUICK = {"n_terms": 2, "max_terms": 3, "starts": 2}


def open_houses(user, houses, target="price", learner="ppr", options=QUICK):
    roles = Roles((target,), ("area", "age", "town"))
    user.window.resize(1280, 720)
    user.session.open(new_project(Table(pl.read_csv(houses), "houses"), roles))
    user.session.edit_recipe(learner=learner, options=options if learner == "ppr" else {})
    user.session.set_plan(Plan(folds=2, max_terms=3))
    user.wait()


def validated(user):
    view = user.tab("Validate")
    user.click(view.run_button)
    user.wait()
    return view


def assert_named(view):
    for kind in (QAbstractButton, QComboBox, QSlider, QAbstractSpinBox, QLineEdit):
        for control in view.findChildren(kind):
            if control.isVisible() and not isinstance(control.parent(), QAbstractSpinBox):
                assert control.accessibleName() or (kind is QAbstractButton and control.text()), control


# Validate


def test_clicking_a_size_adopts_it_and_validates_that_size(user, houses):
    open_houses(user, houses)
    user.fit()
    view = user.tab("Validate")
    user.click(view.run_button)
    user.wait()
    before = user.session.entry.validation
    plot = view.results.sizes.content
    plot.grab()
    user.qtbot.mouseClick(
        plot.viewport(), Qt.MouseButton.LeftButton, pos=plot.pixel_at(1, before.curve.held_out.mean())
    )
    user.wait()
    entry = user.session.entry
    assert entry.trained.path.chosen.n_terms == entry.validation.recipe.options["n_terms"] == 1
    assert entry.validation.curve is before.curve and entry.validation.metrics != before.metrics
    assert view.results.metrics.block.rows[0][1] == entry.validation.metrics["rmse"]
    assert_named(view)


def test_a_validation_goes_to_its_own_model_whichever_is_selected(user, houses):
    open_houses(user, houses, learner="linear")
    user.fit()
    user.fit("baseline")
    view = user.tab("Validate")
    user.click(view.run_button)
    user.session.select_entry(0)
    user.wait()
    assert [entry.validation is not None for entry in user.session.project.entries] == [False, True]
    assert not view.results.isVisible()


def test_a_test_file_is_scored_and_a_wrong_one_is_named(user, houses, tmp_path, monkeypatch):
    open_houses(user, houses, learner="linear")
    user.fit()
    view, path = user.tab("Validate"), tmp_path / "next.csv"
    monkeypatch.setattr(dialogs, "ask_open", lambda *_: path)
    user.click(view.plan.file_button)
    for test in (user.session.frame.head(17), user.session.frame.drop("age")):
        test.write_csv(path)
        user.click(view.run_button)
        user.wait()
        assert len(user.session.entry.validation.predictions.rows) == 17
    assert "age" in view.problem.text()


def test_the_threshold_slider_moves_the_confusion_matrix_and_the_predictions(user, houses):
    open_houses(user, houses, "sold", "logistic")
    user.fit()
    view = user.tab("Validate")
    user.click(view.run_button)
    user.wait()
    view.sections.open(view.threshold)
    user.qtbot.keyClick(view.threshold.slider, Qt.Key.Key_Home)
    user.wait()
    assert [row[1] for row in view.threshold.confusion.matrix.block.rows] == [0, 0]
    assert set(user.session.entry.trained.predict(user.session.frame, user.session.registry)) == {"yes"}
    user.click(view.threshold.reset)
    user.wait()
    assert view.threshold.value.text() == "50%" and user.session.entry.trained.recipe.decision.threshold is None
    assert_named(view)


def test_a_threshold_is_typed_and_gains_are_listed(user, houses):
    open_houses(user, houses, "sold", "logistic")
    user.fit()
    view = validated(user)
    view.sections.open(view.threshold)
    field = view.threshold.value
    for text, threshold in [("0.1234", 0.1234), ("7.5 %", 0.075), ("high", 0.075), ("0,3", 0.3), ("120", 0.3)]:
        field.selectAll()
        user.qtbot.keyClicks(field, text)
        user.qtbot.keyClick(field, Qt.Key.Key_Return)
        user.wait()
        assert user.session.entry.trained.recipe.decision.threshold == threshold
        assert field.property("invalid") == (text in ("high", "120"))
    view.sections.open(view.gains)
    assert view.gains.table.block.rows[-1][-2] == "1.00"


def test_dated_rows_are_validated_forward_and_drawn_for_each_target(user):
    rng = np.random.default_rng(0)
    walks = dict(zip("ab", rng.normal(size=(2, 200)).cumsum(axis=1), strict=True))
    frame = pl.DataFrame({"day": np.datetime64("2020-01-01") + np.arange(200), "x": rng.normal(size=200), **walks})
    user.session.open(new_project(Table(frame, "walks"), Roles(("a", "b"), ("day", "x"))))
    user.wait()
    user.fit("linear")
    view = validated(user)
    assert "5 forward folds" in view.plan.plan_button.text()
    assert [row[0] for row in view.results.targets.block.rows] == ["a", "b"]
    view.sections.open(view.over_time)
    view.over_time.response.choose(1)
    assert (view.over_time.values.block.y_label, view.over_time.residuals.block.x_kind) == ("b", "date")
    assert_named(view)


def test_an_edited_grid_is_tuned_and_a_picked_row_is_fitted(user, houses):
    open_houses(user, houses, learner="tree")
    user.fit()
    view = user.tab("Validate")
    view.sections.open(page := view.tuning)
    user.wait()
    for field in page.editor.fields.values():
        field.clear()
    page.editor.fields["min_split"].setText("7, many")
    user.click(view.run_button)
    user.wait()
    assert "many" in view.problem.text()
    page.editor.fields["min_split"].setText("7, 33")
    user.click(view.run_button)
    user.wait()
    page.table.content.selectRow(1)
    user.click(page.adopt_button)
    user.wait()
    assert user.session.entry.trained.recipe.options == {"min_split": 33}


# Compare


def test_compare_ranks_the_ticked_methods_and_names_one_that_fails(user, houses):
    user_folder("plugins").mkdir(parents=True)
    (user_folder("plugins") / "broken.py").write_text(
        "from ppr.plugin import hookimpl\n"
        "class Broken:\n    name = 'broken'\n"
        "    def fit(self, problem, context): raise RuntimeError('no luck')\n"
        "    def predict(self, state, x): return x\n"
        "@hookimpl\ndef ppr_learners(): return [Broken]\n"
    )
    user.session.set_registry(reload_registry())
    open_houses(user, houses)
    view = user.tab("Compare")
    for name, box in view.boxes.items():
        box.setChecked(name in ("linear", "baseline", "broken"))
    user.click(view.run_button)
    user.wait()
    comparison = user.session.project.comparison
    assert [row.name for row in comparison.rows] == ["linear", "baseline", "broken"]
    assert view.verdict.text() == comparison.verdict and "no luck" in view.blocks.views[-1].block.text
    assert_named(view)
    user.click(view.adopt_button)
    user.wait()
    assert user.session.entry.trained.recipe.learner == "linear"
    user.session.edit_recipe(roles=Roles(("age",), ("area",)))
    assert not user.tab("Compare").verdict.isVisible()
    assert any("no longer the target" in label.text() for label in view.findChildren(QLabel) if label.isVisible())


def test_compare_shows_nothing_that_another_threshold_or_costs_would_change(user, houses):
    open_houses(user, houses, "sold", "logistic")
    view = user.tab("Compare")
    for name, box in view.boxes.items():
        box.setChecked(name in ("logistic", "baseline"))
    user.click(view.run_button)
    user.wait()
    assert "Error rate" in view.blocks.views[0].block.columns
    user.session.set_decision(Decision(threshold=0.2))
    assert view.verdict.isVisible() and "Error rate" not in view.blocks.views[0].block.columns
    user.session.set_decision(Decision(costs={"yes": {"no": 5}}))
    assert not view.verdict.isVisible()
    user.session.set_decision(Decision())
    assert view.verdict.isVisible() and "Error rate" in view.blocks.views[0].block.columns
