"""The Plugins window, the manual and About."""

from PySide6.QtCore import QUrl

import ppr
from ppr.folders import user_folder


def plugins_window(user):
    user.menu("Manage plugins")
    return user.window.menus.windows["plugins"]


def offered(user):
    smoother = user.settings.learner_fields.form.fields["smoother"]
    return [smoother.itemText(k) for k in range(smoother.count())]


def test_a_plugin_from_the_template_is_usable_at_once_and_can_be_disabled(opened):
    window = plugins_window(opened)
    window.start_plugin("smoother", "mine")
    opened.wait()
    assert "Mine" in offered(opened) and window.list.currentItem().text(0) == "mine.py"
    opened.click(window.check)
    opened.wait()
    assert "passes" in window.details.toPlainText()
    opened.settings.learner_fields.form.fields["smoother"].choose("mine")
    opened.click(window.switch)
    opened.wait()
    assert window.list.currentItem().text(1) == "Disabled" and "Mine (not loaded)" in offered(opened)


def test_a_broken_plugin_is_named_and_loads_once_mended(user):
    window = plugins_window(user)
    window.start_plugin("smoother", "mine")
    user.wait()
    file = user_folder("plugins") / "mine.py"
    good = file.read_text()
    file.write_text("raise SystemExit('no licence')")
    window.reload()
    user.wait()
    assert "mine.py" in window.message.text() and "no licence" in window.details.toPlainText()
    file.write_text(good)
    window.reload()
    user.wait()
    assert "mine" in user.session.registry.names("smoother")


def test_a_file_that_is_no_plugin_is_not_installed(user, tmp_path):
    (tmp_path / "notes.py").write_text("1 / 0")
    window = plugins_window(user)
    window.install(tmp_path / "notes.py")
    user.wait()
    assert "notes.py" in window.message.text() and not (user_folder("plugins") / "notes.py").exists()


def test_the_manual_is_searched_and_its_links_are_followed(user):
    user.menu("Manual")
    manual = user.window.menus.windows["manual"]
    manual.search.setText("Recovery after a crash")
    assert manual.page.textCursor().selectedText() == "Recovery after a crash"
    manual.page.anchorClicked.emit(QUrl("install.md"))
    assert list(manual.texts)[manual.contents.currentRow()] == "install.md"


def test_about_gives_the_version(user):
    user.menu("About")
    assert ppr.__version__ in user.message.heading.text()
