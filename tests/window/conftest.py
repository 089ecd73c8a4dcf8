"""A window, and a user who works it."""

import gc
import sys
import threading
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication

from ppr.folders import user_folder
from ppr_gui import dialogs, theme
from ppr_gui.window import MainWindow

PATIENCE_MS = 60_000  # the first fit of a fresh clone compiles the kernels

GATED = """
import sys
from dataclasses import dataclass
import numpy as np
from ppr.plugin import hookimpl

@dataclass(frozen=True)
class Gated:
    name = "gated"
    degree: int = 3

    def smooth(self, z, y, w):
        gate = sys.modules["test_gate"]
        if gate.shut():
            gate.reached.set()
            gate.opened.wait(60)
        return (basis := np.vander(z, self.degree + 1)) @ np.linalg.lstsq(basis, y)[0]

@hookimpl
def ppr_smoothers():
    return [Gated]
"""


class User:
    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self._monkeypatch = qtbot, monkeypatch
        self.window = MainWindow()
        self.session, self.jobs = self.window.session, self.window.jobs
        self.window.show()

    @property
    def settings(self):
        return self.window.workspace.settings

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def wait(self):
        self.until(lambda: not self.jobs.running())

    def click(self, widget):
        assert widget.isVisible() and widget.isEnabled()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)

    def menu(self, text, file=None, wait=True):
        """Choose a menu item, and `file` if a file is asked for."""
        for chooser in ("ask_open", "ask_save"):
            self._monkeypatch.setattr(dialogs, chooser, lambda *_: file)
        assert self.window.menus.actions[text].isEnabled()
        self.window.menus.actions[text].trigger()
        if wait:
            self.wait()

    def open(self, path):
        self.menu("Open", path)

    def tab(self, name):
        view = self.window.workspace.show_tab(name)
        self.wait()
        return view

    def fit(self, learner=None):
        if learner:
            self.settings.method.choose(learner)
        self.click(self.window.workspace.fit_button)
        self.wait()
        assert not self.dialogs(), self.message.text.text()
        return self.session.entry

    def dialogs(self, kind=dialogs.Dialog):
        return [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]

    @property
    def message(self):
        (box,) = self.dialogs(dialogs.Message)
        return box

    def answer(self, text, wait=True):
        self.click(self.message.buttons[text])
        if wait:
            self.wait()

    def leave(self):
        self.jobs.drop_all()
        self.window.documents.recovery.clear()
        self.window.hide()
        self.window.deleteLater()


@pytest.fixture
def new_user(qtbot, monkeypatch):
    """Opens a window each time it is called."""
    users = []

    def launch():
        users.append(User(qtbot, monkeypatch))
        return users[-1]

    gc.disable()  # as in the program: Qt objects must not be collected on a job's thread
    theme.apply("light")
    yield launch
    for user in users:
        user.leave()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    for thread in threading.enumerate():
        if thread.name.startswith("job "):
            thread.join(5)
    users.clear()
    gc.collect(0)
    gc.enable()


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture
def houses(tmp_path):
    """A small table: an identifier, two numbers, a category, a class and a price."""
    rng = np.random.default_rng(0)
    area, age = rng.uniform(40, 200, 120).round(1), rng.integers(0, 80, 120)
    price = (50 + area + 40 * np.sin(age / 12) + rng.normal(0, 5, 120)).round(2)
    sold = np.where(area + rng.normal(0, 40, 120) > 140, "yes", "no")
    town = rng.choice(["Oslo", "Lima", "<b>Bern</b>"], 120)
    columns = {"house_id": np.arange(500, 620), "area": area, "age": age, "town": town, "sold": sold, "price": price}
    pl.DataFrame(columns).write_csv(tmp_path / "houses.csv")
    return tmp_path / "houses.csv"


@pytest.fixture
def opened(user, houses):
    user.open(houses)
    return user


@pytest.fixture
def gate(new_user, monkeypatch):
    """Installs the smoother "gated", which sticks while `shut()` is true, until `opened` is set."""
    gate = SimpleNamespace(shut=lambda: True, reached=threading.Event(), opened=threading.Event())
    monkeypatch.setitem(sys.modules, "test_gate", gate)
    user_folder("plugins").mkdir(parents=True)
    (user_folder("plugins") / "gated.py").write_text(GATED)
    yield gate
    gate.opened.set()
