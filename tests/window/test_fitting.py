"""Fit and Stop, and all that can happen while a fit runs."""

import gc
import threading
import time
import weakref

from PySide6.QtCore import Qt

from ppr_gui import jobs
from ppr_gui.state import Change
from ppr_gui.views.data.columns import TRANSFORM


def start_stuck_fit(user, houses, gate):
    user.open(houses)
    user.session.edit_recipe(options={"n_terms": 30})
    user.settings.learner_fields.form.fields["smoother"].choose("gated")
    user.click(user.window.workspace.fit_button)
    user.until(gate.reached.is_set)


def test_a_sample_is_two_clicks_from_a_model(user):
    user.window.start.list_samples()
    user.wait()
    user.click(user.window.start.samples["radial"])
    user.wait()
    live = []
    user.session.subscribe(Change.LIVE, lambda _: live.append(user.session.live))
    path = user.fit().trained.path
    assert path.chosen.error < 0.2
    assert user.window.workspace.current == "Fit"
    assert live[-1] is None and live[-2].encoder.feature_names == ("x1", "x2")
    assert [snapshot.step for snapshot in live[-2].snapshots] == [snapshot.step for snapshot in path.steps]


def test_stop_keeps_the_best_model_so_far(gate, user, houses):
    gate.shut = lambda: user.session.live is not None and len(user.session.live.snapshots) >= 2
    start_stuck_fit(user, houses, gate)
    user.click(user.window.workspace.stop_button)
    gate.opened.set()
    user.wait()
    path = user.session.entry.trained.path
    assert path.stopped and 1 <= path.chosen.n_terms < 30


def test_a_stuck_plugin_is_left_behind_after_stop(gate, user, houses, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 0.05)
    gate.shut = lambda: user.session.live is not None and len(user.session.live.snapshots) > 0
    start_stuck_fit(user, houses, gate)
    user.menu("Stop")
    assert "left behind" in user.window.status.notice.text()
    assert user.session.live is None and user.session.entry is None
    assert user.fit("linear").trained.recipe.learner == "linear"


def test_stop_answers_at_once_when_there_is_nothing_to_keep(gate, user, houses):
    start_stuck_fit(user, houses, gate)
    user.menu("Stop", wait=False)
    assert not user.jobs.running("fit") and user.session.live is None


def test_closing_does_not_wait_for_a_stuck_fit(gate, user, houses):
    start_stuck_fit(user, houses, gate)
    user.window.close()
    user.answer("Don't save")
    assert not user.window.isVisible()
    (stuck,) = [thread for thread in threading.enumerate() if thread.name == "job fit"]
    assert stuck.daemon


def test_a_fit_never_lands_in_data_opened_after_it_began(gate, user, houses):
    start_stuck_fit(user, houses, gate)
    (stuck,) = [thread for thread in threading.enumerate() if thread.name == "job fit"]
    user.window.documents.open_sample("penguins")
    user.until(user.dialogs)
    user.answer("Don't save")
    gate.opened.set()
    stuck.join(30)
    user.qtbot.wait(3 * jobs.TICK_MS)
    assert user.session.project.table.name == "Palmer penguins"
    assert user.session.live is None and not user.session.project.entries


def test_fit_and_stop_in_quick_turns(opened):
    for turn in range(10):
        opened.menu("Fit", wait=False)
        opened.qtbot.wait(turn)
        opened.jobs.stop()
    entry = opened.fit()
    assert not entry.trained.path.stopped and opened.session.live is None
    assert not opened.window.workspace.stop_button.isEnabled()


def test_an_error_is_told_in_plain_words_and_the_window_goes_on(opened, qapp):
    opened.tab("Data").columns.change(["age"], TRANSFORM, "log")
    opened.menu("Fit")
    assert "Cannot take the log of 'age'" in opened.message.text.text()
    assert "Cannot take the log of 'age'" in opened.settings.alert.text()
    opened.click(opened.message.buttons["Copy details"])
    assert "InputError" in qapp.clipboard().text()
    opened.answer("Close")
    opened.tab("Data").columns.change(["age"], TRANSFORM, None)
    assert opened.fit("linear")


def test_deleted_models_and_finished_threads_are_let_go(opened):
    opened.fit("linear")
    threads, models = threading.active_count(), []
    for _ in range(5):
        models.append(weakref.ref(opened.fit().trained))
        opened.window.workspace.models.delete()
    opened.session.history.done.clear()  # it keeps deleted models, for Undo
    time.sleep(0.05)
    gc.collect(0)
    assert threading.active_count() <= threads
    assert [model() for model in models] == [None] * 5


def test_models_are_selected_renamed_and_give_their_settings_back(opened):
    models = opened.window.workspace.models
    opened.fit("linear")
    opened.fit("baseline")
    opened.qtbot.keyClick(models.list, Qt.Key.Key_Up)
    assert opened.session.entry.trained.recipe.learner == "linear"
    models.use_settings()
    assert opened.settings.method.value() == "linear"
    key = opened.session.entry_key
    opened.session.select_entry(1)
    opened.session.update_entry(key, name="Plain")
    assert [entry.name for entry in opened.session.project.entries] == ["Plain", "Model 2"]


def test_the_warm_up_and_a_fit_take_turns(opened, monkeypatch):
    in_step, go, fitted_by_second_step = threading.Event(), threading.Event(), []

    def warm_up(registry, task):
        in_step.set()
        go.wait(30)
        task.progress(0.5, "Loading the rest")
        fitted_by_second_step.append(opened.session.entry is not None)

    monkeypatch.setattr("ppr.workflows.warmup.warm_up", warm_up)
    opened.settings.method.choose("baseline")
    opened.window.get_ready()
    opened.until(in_step.is_set)
    opened.menu("Fit", wait=False)
    opened.qtbot.wait(100)
    assert opened.session.entry is None and "Getting ready" in opened.window.status.activity.text()
    go.set()
    opened.wait()
    assert fitted_by_second_step == [True]
