"""Undo and redo of roles, exclusions and deleted models."""

import numpy as np
from PySide6.QtCore import Qt

from ppr.pipeline import Decision
from ppr_gui.views.data.column_lines import ROLE


def test_roles_and_exclusions_are_undone_and_redone_in_turn(opened):
    session, view, actions = opened.session, opened.tab("Data"), opened.window.menus.actions
    assert not actions["Undo"].isEnabled() and not actions["Redo"].isEnabled()
    first = session.roles
    view.columns.change(["age"], ROLE, "weight")
    second = session.roles
    session.select_rows(np.array([4, 9]))
    opened.click(view.rows.exclude)
    assert actions["Undo"].text() == "&Undo excluding rows"
    opened.menu("Undo")
    assert session.roles == second and not view.rows.grid.rows.dimmed.any()
    opened.menu("Undo")
    assert session.roles == first and view.columns.model().index(2, ROLE).data() == "Predictor"
    assert not actions["Undo"].isEnabled()
    opened.menu("Redo")
    opened.menu("Redo")
    assert (session.roles.weight, session.roles.excluded_rows) == ("age", (4, 9))
    opened.menu("Undo")
    view.columns.change(["town"], ROLE, "ignored")
    assert not actions["Redo"].isEnabled()


def test_undoing_a_target_brings_back_what_went_with_it_and_leaves_the_rest(opened):
    session = opened.session
    opened.settings.target.choose("sold")
    opened.wait()
    session.set_decision(Decision(threshold=0.2))
    opened.settings.target.choose("price")
    opened.settings.seed.setValue(7)
    opened.window.activateWindow()
    opened.until(opened.window.isActiveWindow)
    opened.qtbot.keyClick(opened.tab("Data").columns, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert (session.roles.targets, session.recipe.decision.threshold, session.recipe.seed) == (("sold",), 0.2, 7)


def test_a_deleted_model_comes_back_in_its_place_with_its_results(opened):
    session = opened.session
    opened.fit("linear")
    opened.menu("Validate")
    validated, key = session.entry, session.entry_key
    opened.fit("tree")
    session.select_entry(0)
    opened.window.workspace.models.delete()
    assert [entry.name for entry in session.project.entries] == ["Model 2"]
    opened.menu("Undo")
    assert session.project.entries[0] is session.entry is validated and validated.validation is not None
    assert session.entry_key == key
    session.update_entry(key, name="Straight")
    opened.menu("Redo")
    assert len(session.project.entries) == 1
    opened.menu("Undo")
    assert session.entry.name == "Straight"


def test_a_restored_model_does_not_take_a_name_in_use(opened):
    opened.fit("linear")
    opened.window.workspace.models.delete()
    opened.fit()
    opened.menu("Undo")
    assert [entry.name for entry in opened.session.project.entries] == ["Model 1 (restored)", "Model 1"]


def test_history_ends_with_the_project(opened):
    opened.fit("linear")
    opened.window.workspace.models.delete()
    opened.window.documents.open_sample("concrete")
    opened.wait()
    opened.answer("Don't save")
    assert not opened.window.menus.actions["Undo"].isEnabled() and not opened.session.history.done
