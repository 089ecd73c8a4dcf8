"""Opening, saving and recovering: nothing is lost, whatever fails."""

import errno
import os
import shutil
import threading

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from ppr.folders import user_folder
from ppr.store import load_project, save_project
from ppr_gui import recovery
from ppr_gui.preferences import recall, recent_files


def predictions(session):
    return session.entry.trained.predict(session.frame, session.registry)


def test_a_dropped_file_opens(user, houses):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(houses)])
    buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, *buttons))
    user.wait()
    assert user.session.frame.shape == (120, 6) and not user.session.unsaved
    assert recent_files() == [houses]


def test_file_dialogs_start_beside_a_file_that_was_double_clicked(user, houses):
    user.window.documents.open_at_launch(houses)
    user.wait()
    assert recall("folder", "") == str(houses.parent)


def test_a_saved_project_reopens_whole_after_its_source_has_gone(opened, new_user, houses, tmp_path):
    opened.fit()
    houses.unlink()
    opened.menu("Import options")
    assert "houses.csv" in opened.message.text.text()
    opened.answer("Close")
    opened.menu("Save", tmp_path / "work.ppr")
    assert not opened.window.isWindowModified()
    other = new_user()
    other.open(tmp_path / "work.ppr")
    np.testing.assert_array_equal(predictions(other.session), predictions(opened.session))
    assert other.session.recipe == opened.session.recipe and not other.session.unsaved


@pytest.mark.parametrize("name", ["gone.csv", "damaged.ppr"])
def test_a_failed_open_keeps_the_work(opened, tmp_path, name):
    entry = opened.fit("linear")
    (tmp_path / "damaged.ppr").write_bytes(b"not a project")
    opened.open(tmp_path / name)
    assert name in opened.message.text.text()
    assert opened.session.entry is entry


def test_unsaved_work_is_asked_about(opened, tmp_path):
    opened.fit("linear")
    opened.menu("Close project")
    opened.answer("Cancel")
    assert opened.session.entry
    opened.menu("Close project", None)
    opened.answer("Save")  # and then no file is chosen
    assert opened.session.entry
    opened.menu("Close project", tmp_path / "work.ppr")
    opened.answer("Save")
    assert opened.window.start.isVisible()
    assert len(load_project(tmp_path / "work.ppr").entries) == 1


def test_a_failed_save_keeps_the_window_the_work_and_the_old_file(opened, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    opened.fit("linear")
    opened.menu("Save", tmp_path / "nowhere" / "work.ppr")
    opened.answer("Close")
    assert opened.session.unsaved and opened.session.path is None
    opened.menu("Save", tmp_path / "work.ppr")
    opened.fit("baseline")
    monkeypatch.setattr(os, "fsync", full)
    opened.menu("Quit")
    opened.answer("Save")
    assert "No space left" in opened.message.text.text()
    assert opened.window.isVisible() and opened.session.unsaved
    assert len(load_project(tmp_path / "work.ppr").entries) == 1


def test_a_project_is_never_saved_over_a_table(opened, houses):
    before = houses.read_bytes()
    opened.menu("Save", houses)
    assert houses.read_bytes() == before and opened.session.path.name == "houses.csv.ppr"


def test_an_edit_during_a_save_stays_unsaved(opened, tmp_path):
    opened.menu("Save", tmp_path / "work.ppr", wait=False)
    opened.session.edit_recipe(seed=7)
    opened.wait()
    assert opened.session.unsaved and opened.session.path == tmp_path / "work.ppr"


def test_two_windows_do_not_overwrite_each_other_unasked(opened, new_user, tmp_path):
    opened.menu("Save", tmp_path / "work.ppr")
    other = new_user()
    other.open(tmp_path / "work.ppr")
    other.fit("linear")
    other.menu("Save")
    opened.session.edit_recipe(seed=7)
    opened.menu("Save", tmp_path / "mine.ppr")
    opened.answer("Save as…")
    assert len(load_project(tmp_path / "work.ppr").entries) == 1
    assert load_project(tmp_path / "mine.ppr").recipe.seed == 7


def test_unsaved_work_is_recovered_but_never_from_a_running_window(new_user, houses, tmp_path, monkeypatch):
    monkeypatch.setattr(recovery, "DELAY_MS", 10)
    user = new_user()
    user.open(houses)
    user.fit("linear")
    user.until(lambda: any(load_project(file).entries for file in user_folder("recovery").glob("*/project.ppr")))
    user.wait()
    assert recovery.leftovers() == []
    (folder,) = user_folder("recovery").iterdir()
    shutil.copytree(folder, folder.with_name("killed"), ignore=shutil.ignore_patterns("lock"))

    other, (leftover,) = new_user(), recovery.leftovers()
    assert leftover.name == "houses"
    other.window.documents.recover(leftover)
    other.wait()
    np.testing.assert_array_equal(predictions(other.session), predictions(user.session))
    assert other.session.unsaved and leftover.file.exists() and recovery.leftovers() == []
    other.menu("Save", tmp_path / "work.ppr")
    assert not leftover.folder.exists() and folder.exists()


def test_reopening_a_file_after_a_crash_offers_the_lost_work(opened, new_user, houses):
    folder = user_folder("recovery") / "killed"
    folder.mkdir(parents=True)
    (folder / recovery.NAME).write_text("houses")
    opened.fit("linear")
    save_project(opened.session.project, folder / recovery.COPY)
    other = new_user()
    other.window.documents.open_at_launch(houses)
    other.answer("Recover")
    assert other.session.entry.trained.recipe.learner == "linear"


def test_a_file_being_written_outlives_its_project_and_holds_up_closing(opened, tmp_path):
    go = threading.Event()
    opened.jobs.write(tmp_path / "slow.csv", lambda task: go.wait(30) and task.check())
    opened.menu("Close project", wait=False)
    opened.window.close()
    opened.answer("Wait", wait=False)
    go.set()
    opened.wait()
    assert opened.window.isVisible() and opened.window.status.notice.text() == f"Saved {tmp_path / 'slow.csv'}"
