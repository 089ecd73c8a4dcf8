"""A drop-in that uses the window from inside the frozen app, through its real menus, controls and dialogs.

ROBOT_TOUR names the function to run. It works in the current folder, and leaves what it found in robot.json.
"""

import json
import os
import time
import traceback
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QCollator, QEventLoop, QLocale, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from ppr.plugin import hookimpl

PATIENCE = 300  # seconds; a first launch compiles, and a shared machine may be slow


class Robot:
    def __init__(self):
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)  # it cannot type into the system's
        self.window = QApplication.instance().window
        self.session, self.jobs = self.window.session, self.window.jobs
        self.errors = []
        self.jobs.failed.connect(lambda _, error: self.errors.append("".join(traceback.format_exception(error))))

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert not self.errors, self.errors[0]
            assert time.monotonic() < deadline, f"Gave up waiting, with {QApplication.activeModalWidget()} in front"
            self.answer()
            loop = QEventLoop()
            QTimer.singleShot(10, loop.quit)
            loop.exec()

    def answer(self):
        """Accept an import preview, and give up unsaved work."""
        dialog = QApplication.activeModalWidget()
        if button := getattr(dialog, "ok", None) or getattr(dialog, "buttons", {}).get("Don't save"):
            button.click()

    def settle(self):
        self.wait(lambda: not self.jobs.running())

    def menu(self, item, file=None):
        """Trigger a menu item, and type a file's name into the dialog that it opens."""

        def choose():
            dialog = QApplication.activeModalWidget()
            if not isinstance(dialog, QFileDialog):
                return QTimer.singleShot(10, choose)
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(Path(file).absolute()))
            dialog.accept()

        if file:
            QTimer.singleShot(0, choose)
        assert self.window.menus.actions[item].isEnabled(), item
        self.window.menus.actions[item].trigger()

    def open(self, file):
        before = self.session.generation
        self.menu("Open", file)
        self.wait(lambda: self.session.generation != before and self.session.review)

    def open_sample(self, key):
        before = self.session.generation
        self.wait(lambda: key in self.window.start.samples)
        self.window.start.samples[key].click()
        self.wait(lambda: self.session.generation != before)

    def fit(self):
        before = len(self.session.project.entries)
        self.window.workspace.fit_button.click()
        self.wait(lambda: len(self.session.project.entries) > before)
        return self.session.entry.trained.recipe

    def write(self, item, file):
        self.menu(item, file)
        self.wait(Path(file).exists)

    def predict(self, table, out):
        self.menu("Predict a file", table)
        self.settle()
        self.write("Save predictions", out)


def everything(robot):
    window, session = robot.window, robot.session
    found = {"shapes": {}, "learners": [], "platform": QApplication.platformName()}
    for file in sorted(Path("formats").iterdir()):
        robot.open(file)
        found["shapes"][file.name] = session.frame.shape

    settings = window.workspace.settings
    for table, target in (("classes.csv", "class"), ("numbers.csv", "y")):
        robot.open(table)
        settings.target.choose(target)
        robot.settle()
        for position in range(settings.method.count()):
            settings.method.setCurrentIndex(position)
            settings.method.activated.emit(position)
            found["learners"].append(robot.fit().learner)
    settings.method.choose("ppr")
    settings.learner_fields.form.fields["smoother"].choose("kernel")
    found["smoother"] = robot.fit().options["smoother"]

    for item in ("Validate", "Compare methods", "Explain tab", "Smoother playground", "Manage plugins", "Manual"):
        robot.menu(item)
        robot.settle()
    found["manual"] = window.menus.windows["manual"].contents.count()
    window.menus.close_windows()

    robot.predict("numbers.csv", "before.csv")
    robot.write("Save as", "project é.ppr")
    robot.settle()
    robot.menu("Close project")
    robot.open("project é.ppr")
    robot.predict("numbers.csv", "after.csv")
    robot.write("Save predictions", "after.xlsx")
    for report in ("report.html", "report.pdf"):
        robot.write("Save report", report)
    robot.settle()
    found |= plugins(robot)
    # As Qt's file dialog sorts. On Linux it takes ICU's data, which the build trims.
    found["sorts accents"] = QCollator(QLocale("fr_FR")).compare("été", "hiver") < 0
    for name in Path("plugin-imports.txt").read_text().split():
        import_module(name)
    return found


def plugins(robot):
    """Fit with a family made from the template, and replace and delete a wheel that is loaded."""
    robot.menu("Manage plugins")
    robot.settle()
    manager = robot.window.menus.windows["plugins"]
    manager.start_plugin("family", "from_template")
    robot.settle()
    (wheel,) = Path.cwd().glob("*.whl")
    for _ in range(2):
        manager.install(wheel, replace=True)
        robot.settle()
        assert manager.message.text().startswith("Installed"), manager.message.text()
        assert "neighbours" in robot.session.registry.names("learner")
    (Path(os.environ["PPR_HOME"]) / "plugins" / wheel.name).unlink()
    manager.reload()
    robot.settle()
    robot.window.menus.close_windows()

    robot.open("counts.csv")
    settings = robot.window.workspace.settings
    settings.target.choose("count")
    robot.settle()
    settings.family.choose("from_template")
    robot.settle()
    robot.fit()
    gone = "neighbours" not in robot.session.registry.names("learner")
    return {"family": robot.session.entry.trained.family, "wheel replaced and removed": gone}


def house_prices(robot):
    robot.open("houses.csv")
    robot.fit()
    robot.write("Save report", "houses.html")
    robot.predict("new_houses.csv", "scored_houses.csv")


def insurance_claims(robot):
    robot.open("claims.csv")
    return _claims_scored(robot)


def forecast(robot):
    robot.open("days.csv")
    recipe = robot.fit()
    robot.predict("new_days.csv", "scored_days.csv")
    return {"time": recipe.roles.time}


def monotone_credit(robot):
    effect = import_module("ppr_gui.views.data.column_lines").EFFECT
    robot.open("credit.csv")
    columns = robot.window.workspace.show_tab("Data").columns
    robot.settle()
    columns.change(["Income"], effect, -1)
    columns.change(["Amount", "Records"], effect, 1)
    robot.settle()
    robot.fit()
    robot.predict("new_credit.csv", "scored_credit.xlsx")


def own_family(robot):
    robot.menu("Manage plugins")
    robot.settle()
    robot.window.menus.windows["plugins"].start_plugin("family", "mine")
    robot.settle()
    robot.window.menus.close_windows()
    robot.open("claims.csv")
    robot.window.workspace.settings.family.choose("mine")
    robot.settle()
    return _claims_scored(robot)


def _claims_scored(robot):
    robot.window.workspace.settings.exposure.choose("Holders")
    robot.settle()
    robot.fit()
    robot.predict("new_claims.csv", "scored_claims.csv")
    return {"family": robot.session.entry.trained.family}


def first_fit(robot):
    """When a sample's fit was on screen and when the warm-up ended, and what the status line said."""
    said = set()
    robot.jobs.progressed.connect(lambda: said.add(robot.window.status.activity.text()))
    robot.open_sample("boston")
    robot.fit()
    robot.wait(lambda: set(robot.jobs._jobs) <= {"warm-up"})  # the plots are worked out by jobs too
    robot.window.repaint()
    fitted = time.time()
    robot.settle()
    return {"fitted": fitted, "ready": time.time(), "compiled": any("ompiling" in text for text in said)}


def tour(name):
    try:
        robot = Robot()
        found = globals()[name](robot)
        robot.settle()  # a file exists a moment before its job ends, and Quit would ask about that
        assert not robot.errors, robot.errors[0]
        Path("robot.json").write_text(json.dumps(found))
        robot.menu("Quit")
        robot.answer()
    except BaseException:
        Path("robot.error").write_text(traceback.format_exc(), "utf-8")
        os._exit(1)


class Line:
    """A plugin file has to offer something."""

    name = "robot"

    def smooth(self, z, y, w):
        return z * (w @ (z * y)) / w.sum()


@hookimpl
def ppr_smoothers():
    return [Line]


if wanted := os.environ.pop("ROBOT_TOUR", None):  # once only, since reloading the plugins runs this file again
    QTimer.singleShot(0, QApplication.instance(), lambda: tour(wanted))
