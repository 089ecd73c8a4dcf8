"""The Fit tab and the smoother playground."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit, QMenu, QSlider

from ppr.data import Roles, Table
from ppr.figures import Line, Points, Tree
from ppr.pipeline import Unusual
from ppr_gui import dialogs
from ppr_gui.plots.plot import Plot
from ppr_gui.state.sources import new_project
from ppr_gui.views.fit.board import Board
from ppr_gui.views.fit.player import EXPECTED
from ppr_gui.views.playground.view import Playground

QUICK = {"n_terms": 2, "max_terms": 3, "starts": 2}

LEFT = Qt.MouseButton.LeftButton


def open_table(user, frame, target="y", learner="ppr", options=QUICK, predictors=None):
    roles = Roles((target,), predictors or tuple(frame.drop(target).columns))
    user.window.resize(1280, 720)
    user.session.open(new_project(Table(frame, "table"), roles))
    user.session.edit_recipe(learner=learner, options=options if learner == "ppr" else {})
    user.wait()


def open_houses(user, houses, target="price", **settings):
    open_table(user, pl.read_csv(houses), target, predictors=("area", "age", "town"), **settings)


def ridges(rows, seed=0):
    """Two terms of two predictors each, and four predictors of no use."""
    x = np.random.default_rng(seed).normal(size=(9, rows))
    y = 2 * np.sin(x[0] + x[1]) + 0.3 * (x[2] - x[3]) ** 2 + 0.2 * x[8]
    return pl.DataFrame(dict(zip("abcdefgh", x, strict=False)) | {"y": y})


def settle(user, player):
    user.until(lambda: not (user.jobs.running() or player.motion.running))


def watch_fit(user):
    user.fit()
    player = user.tab("Fit").player
    player.show_result()
    settle(user, player)
    return player


def click_at(user, plot, x, y=None):
    spot = plot.pixel_at(x, 1 if y is None else y)
    if y is None:
        spot.setY(round(plot.area.geometry().center().y()))
    user.qtbot.mouseClick(plot.viewport(), LEFT, pos=spot)
    user.wait()


def layer(chart, kind):
    return next(each for each in chart.layers if isinstance(each, kind))


def assert_named(view):
    for kind in (QAbstractButton, QComboBox, QSlider, QAbstractSpinBox, QLineEdit):
        for control in view.findChildren(kind):
            if control.isVisible() and not isinstance(control.parent(), QAbstractSpinBox):
                assert control.accessibleName() or (kind is QAbstractButton and control.text()), control


@pytest.fixture
def player(user):
    open_table(user, ridges(300))
    return watch_fit(user)


def largest_card(player):
    return max(player.board.shown.values(), key=lambda card: card.term.share)


def test_a_quick_fit_is_replayed_and_ends_on_the_chosen_model(user, houses, monkeypatch):
    monkeypatch.setattr("ppr_gui.views.fit.timeline.SLOWEST", 0.03)
    open_houses(user, houses)
    player, seen = user.tab("Fit").player, []
    player.timeline.moved.connect(lambda _: seen.append(player.timeline.position))
    path = user.fit().trained.path
    user.until(lambda: not player.timeline.playing)
    settle(user, player)
    assert seen[-len(path.steps) :] == list(range(1, len(path.steps) + 1))
    assert sorted(player.board.shown) == sorted(term.id for term in path.model.terms)
    assert player.caption.text().startswith("PPR, 2 terms")
    assert_named(player)


def test_scrubbing_shows_each_step_and_terms_keep_colour_and_place(user, player):
    trained, places = user.session.entry.trained, {}
    for position, step in enumerate(trained.path.steps):
        player.timeline.slider.setValue(position)
        settle(user, player)
        assert step.text in player.caption.text()
        assert sorted(player.board.shown) == sorted(term.id for term in step.model.terms)
        for term in step.model.terms:
            card = player.board.shown[term.id]
            line = layer(card.ridge.block, Line)
            assert line.colour in (term.id, None)
            assert card.term.axis or np.allclose(line.y, term.coefficients[0] * term.curve(line.x))
            assert places.setdefault(term.id, card.geometry()) == card.geometry()
    assert len(places) == 3 and len(player.figures.pruned) == 1
    assert user.session.entry.trained is trained  # looking changes nothing


def test_the_timeline_steps_plays_and_pauses_and_a_zoom_stays(user, player):
    timeline, fitted = player.timeline, player.fitted.content
    click_at(user, player.scores.steps.content, 3)
    assert player.caption.text().startswith("Step 3 of")
    user.click(timeline.back)
    user.qtbot.keyClick(timeline.slider, Qt.Key.Key_Left)
    settle(user, player)
    assert timeline.position == 0
    ridge = player.board.shown[0].ridge
    ridge.area.zoom_to((-1, 1), (0, 2))
    fitted.area.zoom_to(y=(0, 1))
    user.click(timeline.play_button)
    user.until(lambda: player.figures.position > 0)
    user.click(timeline.play_button)
    settle(user, player)
    assert not timeline.playing and timeline.position < timeline.slider.maximum()
    assert ridge.area.spans == [(-1, 1), (0, 2)] and fitted.area.spans[1] == (0, 1)


def test_clicking_a_size_selects_that_model(user, player):
    click_at(user, player.scores.sizes.content, 3)
    settle(user, player)
    assert len(user.session.entry.trained.path.model.terms) == len(player.board.shown) == 3
    assert len(user.session.project.entries) == 1


def test_predictors_leave_on_the_timeline_and_sliding_brings_them_back(user, player):
    path, view = user.session.entry.trained.path, player.scores.loadings
    thinning = [at + 1 for at, step in enumerate(path.steps) if step.phase == "thin"]
    assert thinning in [each.x.tolist() for each in player.scores.steps.block.layers]
    richest = path.thinned[0].n_loadings
    assert view.content.mark == path.chosen.n_loadings < richest
    view.content.area.swept.emit(QPointF(), QPointF(richest + 1, 0), False, False)
    settle(user, player)
    assert user.session.entry.trained.path.model.n_loadings == view.content.mark == richest
    assert sum(len(card.loadings.block.names) for card in player.board.shown.values()) == richest


def test_a_skewed_predictors_transform_is_shown_in_its_own_units(user):
    frame = ridges(400).with_columns(pl.col("a").mul(1.5).exp())
    open_table(user, frame)
    player = watch_fit(user)
    player.pages.open(player.transforms)
    settle(user, player)
    chart = next(view.block for view in player.transforms.views if view.block.x_label == "a")
    assert layer(chart, Line).x.max() == pytest.approx(frame["a"].max())


def test_a_clicked_point_is_selected_in_the_table_and_in_every_card(user, player):
    points = layer(player.fitted.block, Points)
    top = points.y.argmax()
    click_at(user, player.fitted.content, points.x[top], points.y[top])
    assert user.session.rows.tolist() == [user.session.frame["y"].arg_max()]
    player.grab()
    assert all(len(card.ridge.drawn[0].chosen.dots.data) == 1 for card in player.board.shown.values())


def test_a_card_made_ahead_while_the_terms_arrive_is_shown(qtbot, player):
    qtbot.addWidget(board := Board())
    board.show()
    aiming = board.aim(player.figures.cards, 2, {})
    next(aiming)
    list(board.stock(4))
    list(aiming)
    assert [card.isVisible() for card in board.shown.values()] == [True, True]


def test_terms_share_a_scale_a_card_opens_and_points_take_colours(user, player):
    cards = list(player.board.shown.values())
    assert len({card.ridge.area.spans[1] for card in cards}) == 2
    player.toolbar.one_scale.click()
    settle(user, player)
    assert len({card.ridge.area.spans[1] for card in cards}) == 1

    user.click(cards[1].open_button)
    user.until(lambda: cards[1].height() > 0.8 * player.height())
    assert cards[1].width() == player.width() and not cards[0].isVisible() and cards[1].meaning.isVisible()
    user.click(cards[1].open_button)
    assert cards[0].isVisible() and player.fitted.isVisible()

    player.toolbar.colour.choose("h")
    player.grab()  # a plot is drawn when it is painted
    for plot in (cards[0].ridge, player.fitted.content):
        assert len({brush.color().name() for brush in plot.drawn[0].all.dots.data["brush"]}) == 6
    assert player.toolbar.key.isVisible()
    open_table(user, ridges(50).drop("h"))
    assert player.toolbar.colour.value() is None


def test_two_projections_are_plotted_against_each_other_in_the_targets_colours(user, player):
    player.pages.open(pair := player.pair)
    settle(user, player)
    trained, (first, second) = user.session.entry.trained, pair.shown
    pair.across.choose(second)
    pair.up.choose(first)
    points = layer(pair.plot.block, Points)
    model = trained.path.model
    z = dict(
        zip([term.id for term in model.terms], model.projections(trained.encoder.x(user.session.frame)).T, strict=True)
    )
    assert np.allclose(points.x, z[second][points.rows]) and np.allclose(points.y, z[first][points.rows])
    pair.grab()
    assert "y:" in [label.item.toPlainText() for _, label in pair.plot.legend.item.items]
    assert_named(player)


@pytest.mark.parametrize("classes", [False, True])
def test_on_a_large_table_a_box_selects_undrawn_rows_and_any_selected_row_is_drawn(user, monkeypatch, classes):
    monkeypatch.setattr("ppr.explain.sample.SAMPLE_ROWS", 400)
    frame = ridges(1500)
    open_table(user, frame.with_columns(pl.col("y") > 0.5) if classes else frame)
    player = watch_fit(user)
    card, trained = largest_card(player), user.session.entry.trained
    terms = [term.id for term in trained.path.model.terms]
    z = trained.path.model.projections(trained.encoder.x(frame))[:, terms.index(card.term.id)]
    card.ridge.area.swept.emit(QPointF(0, -99), QPointF(99, 99), False, True)
    settle(user, player)
    wrong = np.setxor1d(user.session.rows, np.flatnonzero(z >= 0))
    assert len(wrong) <= (50 if classes else 0)  # a group of rows is selected as a whole

    absent = np.setdiff1d(np.arange(1500), player.figures.sample.rows)[:1]
    user.session.select_rows(absent)
    settle(user, player)
    card.grab()
    assert len(card.ridge.drawn[0].chosen.dots.data) == 1


def test_the_family_an_unsettled_fit_and_unusual_rows_are_told_of(user, player):
    trained = user.session.entry.trained
    path = replace(trained.path, chosen=replace(trained.path.chosen, converged=False))
    told = {"family_reason": "Because.", "unusual": (Unusual(7, "far"),), "state": trained.state | {"path": path}}
    user.session.update_entry(user.session.entry_key, trained=replace(trained, **told))
    settle(user, player)
    remarks = player.remarks
    assert "Because." in remarks.text.text() and "Row 8" in remarks.text.text()
    assert remarks.text.property("role") == "warning"
    assert [each.rows.tolist() for each in largest_card(player).ridge.block.layers if getattr(each, "marked", 0)] == [
        [7]
    ]
    user.click(remarks.select_button)
    assert user.session.rows.tolist() == [7]


def test_a_card_is_saved_from_its_menu(user, player, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_save", lambda *_: tmp_path / "term.svg")
    card = largest_card(player)
    user.click(card.menu_button)
    menu = card.findChild(QMenu)
    menu.actions()[-1].trigger()
    menu.close()
    svg = (tmp_path / "term.svg").read_text()
    assert "Added to y" in svg and f">{card.term.loadings.names[0]}<" in svg


def test_terms_show_while_the_fit_runs_and_go_when_other_data_opens(gate, user, houses):
    open_houses(user, houses, options=QUICK | {"smoother": "gated"})
    gate.shut = lambda: bool(user.session.live and len(user.session.live.snapshots) > 1) or gate.opened.wait(0.002)
    player = user.tab("Fit").player
    user.click(user.window.workspace.fit_button)
    user.until(lambda: gate.reached.is_set() and player.board.shown)
    assert user.session.entry is None and player.caption.text().startswith("Step")
    open_houses(user, houses, "sold")
    assert user.tab("Fit").empty.isVisible() and not player.board.shown


def test_an_average_shows_which_directions_recur(user, houses):
    open_houses(user, houses, options=QUICK | {"n_average": 3})
    card = watch_fit(user).board.shown[0]
    assert card.heading.title == "Direction 1" and "of 3 fits" in card.note.detail


def test_another_learner_shows_its_own_view(user, houses):
    open_houses(user, houses, learner="tree")
    user.fit()
    view = user.tab("Fit")
    assert any(isinstance(each.block, Tree) for each in view.summary.views) and not view.player.isVisible()


def test_pure_noise_shows_a_flat_model_and_says_so(user):
    open_table(
        user,
        pl.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), ["a", "b", "y"]),
        options={"criterion": "bic"},
    )
    player = watch_fit(user)
    assert not player.board.shown and "flat" in player.notice.text()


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


def test_a_usual_fit_finds_its_plots_already_made(user):
    open_table(user, ridges(300))
    player = user.tab("Fit").player
    user.until(lambda: len(player.board.cards) == EXPECTED)
    plots = set(player.findChildren(Plot))
    watch_fit(user)
    assert player.board.shown and set(player.findChildren(Plot)) == plots


def test_the_largest_terms_come_first_when_not_all_fit(player, qtbot):
    term = largest_card(player).term
    terms = [replace(term, id=place, share=share) for place, share in enumerate((0.3, 0.1, 0.6))]
    board = Board()
    qtbot.addWidget(board)
    for width, expected in ((900, [0, 1, 2]), (450, [2, 0, 1])):
        board.resize(width, 300)
        list(board.aim(terms, len(terms), {}))
        assert sorted(board.shown, key=lambda place: board.cards[place].pos().toTuple()[::-1]) == expected
