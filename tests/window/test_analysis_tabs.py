"""The Fit, Validate, Compare and Explain tabs and the playground, worked as a user would."""

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit, QMenu, QSlider

from ppr.data import Roles, Table
from ppr.figures import Line, Points, Tree
from ppr.folders import user_folder
from ppr.plugin.registry import reload_registry
from ppr.selection import Plan
from ppr_gui import dialogs
from ppr_gui.state.sources import new_project
from ppr_gui.views.playground.view import Playground

LEFT = Qt.MouseButton.LeftButton
QUICK = {"n_terms": 2, "max_terms": 3, "starts": 2}


def open_houses(user, houses, target="price", learner="ppr", options=QUICK):
    roles = Roles((target,), ("area", "age", "town"))
    user.window.resize(1280, 720)
    user.session.open(new_project(Table(pl.read_csv(houses), "houses"), roles))
    user.session.edit_recipe(learner=learner, options=options if learner == "ppr" else {})
    user.session.set_plan(Plan(folds=2, max_terms=3))
    user.wait()


def settle(user, theatre):
    user.until(lambda: not (user.jobs.running() or theatre.motion.running))


def click_at(user, canvas, x, y=None):
    canvas.grab()
    down = canvas.frame.area.center().y() if y is None else canvas.frame.down(y)
    user.qtbot.mouseClick(canvas, LEFT, pos=QPoint(round(float(canvas.frame.across(x))), round(float(down))))
    user.wait()


def layer(chart, kind):
    return next(each for each in chart.layers if isinstance(each, kind))


def assert_named(view):
    for kind in (QAbstractButton, QComboBox, QSlider, QAbstractSpinBox, QLineEdit):
        for control in view.findChildren(kind):
            if control.isVisible() and not isinstance(control.parent(), QAbstractSpinBox):
                assert control.accessibleName() or (kind is QAbstractButton and control.text()), control


@pytest.fixture
def theatre(user, houses):
    open_houses(user, houses)
    user.fit()
    theatre = user.tab("Fit").theatre
    user.click(theatre.timeline.last)
    settle(user, theatre)
    return theatre


# Fit


def test_a_quick_fit_is_replayed_and_ends_on_the_chosen_model(user, houses, monkeypatch):
    monkeypatch.setattr("ppr_gui.views.fit.timeline.SLOWEST", 0.03)
    open_houses(user, houses)
    theatre, seen = user.tab("Fit").theatre, []
    theatre.timeline.moved.connect(lambda _: seen.append(theatre.timeline.position))
    path = user.fit().trained.path
    user.until(lambda: not theatre.timeline.playing)
    settle(user, theatre)
    assert seen[-len(path.steps) :] == list(range(1, len(path.steps) + 1))
    assert sorted(theatre.board.shown) == sorted(term.id for term in path.model.terms)
    assert theatre.caption.text().startswith("PPR, 2 terms")
    assert_named(theatre)


def test_scrubbing_shows_each_step_and_terms_keep_colour_and_place(user, theatre):
    trained, places = user.session.entry.trained, {}
    for position, step in enumerate(trained.path.steps):
        theatre.timeline.slider.setValue(position)
        settle(user, theatre)
        assert step.text in theatre.caption.text()
        assert sorted(theatre.board.shown) == sorted(term.id for term in step.model.terms)
        for term in step.model.terms:
            card = theatre.board.shown[term.id]
            line = layer(card.ridge.block, Line)
            assert np.allclose(line.y, term.coefficients[0] * term.curve(line.x)) and line.colour == term.id
            assert places.setdefault(term.id, card.geometry()) == card.geometry()
    assert len(places) == 3 and len(theatre.scene.ghosts) == 1
    assert user.session.entry.trained is trained  # looking changes nothing


def test_the_timeline_steps_plays_and_pauses(user, theatre):
    timeline = theatre.timeline
    click_at(user, theatre.steps.content, 3)
    assert theatre.caption.text().startswith("Step 3 of")
    user.click(timeline.back)
    user.qtbot.keyClick(timeline.slider, Qt.Key.Key_Left)
    assert timeline.position == 0
    user.click(timeline.play_button)
    user.until(lambda: timeline.position > 0)
    user.click(timeline.play_button)
    assert not timeline.playing and timeline.position < timeline.slider.maximum()


def test_clicking_a_size_selects_that_model(user, theatre):
    click_at(user, theatre.sizes.content, 3)
    settle(user, theatre)
    assert len(user.session.entry.trained.path.model.terms) == len(theatre.board.shown) == 3
    assert len(user.session.project.entries) == 1


def test_clicking_a_point_selects_its_row(user, theatre):
    points = layer(theatre.fitted.block, Points)
    top = points.y.argmax()
    click_at(user, theatre.fitted.content, points.x[top], points.y[top])
    assert user.session.rows.tolist() == [user.session.frame["price"].arg_max()]


def test_a_card_is_saved_from_its_menu(user, theatre, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_save", lambda *_: tmp_path / "term.svg")
    card = next(iter(theatre.board.shown.values()))
    user.click(card.menu_button)
    menu = card.findChild(QMenu)
    menu.actions()[-1].trigger()
    menu.close()
    svg = (tmp_path / "term.svg").read_text()
    assert "Added to price" in svg and "area" in svg


def test_terms_show_while_the_fit_runs_and_go_when_other_data_opens(gate, user, houses):
    open_houses(user, houses, options=QUICK | {"smoother": "gated"})
    gate.shut = lambda: bool(user.session.live and len(user.session.live.snapshots) > 1) or gate.opened.wait(0.002)
    theatre = user.tab("Fit").theatre
    user.click(user.window.workspace.fit_button)
    user.until(lambda: gate.reached.is_set() and theatre.board.shown)
    assert user.session.entry is None and theatre.caption.text().startswith("Step")
    open_houses(user, houses, "sold")
    assert user.tab("Fit").empty.isVisible() and not theatre.board.shown


def test_an_average_shows_which_directions_recur(user, houses):
    open_houses(user, houses, options=QUICK | {"n_average": 3})
    user.fit()
    theatre = user.tab("Fit").theatre
    user.click(theatre.timeline.last)
    settle(user, theatre)
    assert theatre.board.shown[0].heading.title == "Direction 1"
    assert "of 3 fits" in theatre.board.shown[0].note.detail


def test_another_learner_shows_its_own_view(user, houses):
    open_houses(user, houses, learner="tree")
    user.fit()
    view = user.tab("Fit")
    assert any(isinstance(each.block, Tree) for each in view.summary.views) and not view.theatre.isVisible()


def test_pure_noise_shows_a_flat_model_and_says_so(user):
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), ["a", "b", "y"])
    user.session.open(new_project(Table(frame, "noise"), Roles(("y",), ("a", "b"))))
    user.session.edit_recipe(options={"criterion": "bic"})
    user.wait()
    user.fit()
    theatre = user.tab("Fit").theatre
    user.click(theatre.timeline.last)
    settle(user, theatre)
    assert not theatre.board.shown and "flat" in theatre.notice.text()


# Validate


def test_clicking_a_size_adopts_it_and_validates_that_size(user, theatre):
    view = user.tab("Validate")
    user.click(view.run_button)
    user.wait()
    before = user.session.entry.validation
    click_at(user, view.results.sizes.content, 1)
    entry = user.session.entry
    assert entry.trained.path.chosen.n_terms == entry.validation.recipe.options["n_terms"] == 1
    assert entry.validation.curve is before.curve and entry.validation.metrics != before.metrics
    assert view.results.metrics.block.rows[0][1] == entry.validation.metrics["rmse"]
    assert_named(view)

    user.tab("Fit")
    click_at(user, theatre.sizes.content, 2)  # a validated model is kept, and the new size has no results
    assert user.session.project.entries[0] is entry and user.session.entry.validation is None
    assert not user.tab("Validate").results.isVisible()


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


def test_terms_forced_on_a_straight_line_are_marked_flat(user):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 300))
    user.session.open(new_project(Table(pl.DataFrame({"a": a, "b": b, "y": a + rng.normal(0, 0.3, 300)}), "line")))
    user.session.edit_recipe(options={"n_terms": 4, "max_terms": 4})
    user.fit()
    theatre = user.tab("Fit").theatre
    user.click(theatre.timeline.last)
    settle(user, theatre)
    cards = sorted((card.term for card in theatre.board.shown.values()), key=lambda term: term.share)
    assert cards[0].note.startswith("Flat") and cards[0].loadings.colour is None
    assert not cards[-1].note and cards[-1].loadings.colour == cards[-1].id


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
    assert view.threshold.value.text() == "50.0%" and user.session.entry.trained.recipe.decision.threshold is None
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
    assert "no longer the target" in user.tab("Compare").outdated.text()


# Explain


def test_every_page_explains_the_selected_model(user, theatre):
    view = user.tab("Explain")
    user.session.select_rows(np.array([6]))
    for position in range(view.sections.count()):
        view.sections.open(page := view.sections.widget(position))
        user.wait()
        assert not page.problem.text()
        assert_named(view)
    assert view.effects.importance.block.names[0] == "area" and len(view.effects.charts.views) == 3
    outcome, parts, _ = (each.block for each in view.one_row.blocks.views)
    assert f"price: {user.session.frame[6, 'price']:.4g}" in outcome.text and parts.title.startswith("Row 7")
    assert {view.surface.view.block.x_label, view.surface.view.block.y_label} == {"area", "age"}
    view.sections.open(view.terms)
    user.fit("linear")
    user.tab("Explain")
    assert view.sections.currentWidget() is view.effects and not view.terms.blocks.views


def test_the_profiler_predicts_what_its_sliders_say(user, houses):
    open_houses(user, houses, learner="linear")
    trained, view = user.fit().trained, user.tab("Explain")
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
    assert layer(age.block, Points).y == pytest.approx(trained.predict(row, user.session.registry))


# Playground


def test_the_playground_follows_options_and_outlives_a_stuck_or_failing_smoother(gate, user, houses):
    open_houses(user, houses)
    playground = Playground(user.session, user.jobs)
    user.qtbot.addWidget(playground)
    playground.show()
    own, spline, _ = playground.lanes
    user.until(lambda: gate.reached.is_set() and spline.view.block and "Still working" in own.figures.text())
    gate.opened.set()
    own.form.fields["degree"].editor.setText("1")
    user.wait()
    line = layer(own.view.block, Line)
    slope, level = np.polyfit(user.session.frame["area"], user.session.frame["price"], 1)
    assert np.allclose(line.y, level + slope * line.x)
    own.form.fields["degree"].editor.setText("-5")
    user.wait()
    assert own.view.block is None and "gated" in own.view.message and spline.view.block
    assert_named(playground)
