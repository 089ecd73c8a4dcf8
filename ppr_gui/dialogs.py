"""Questions, file choosers and the error dialog.

Questions and errors return at once and answer through callbacks, so jobs carry on behind them.
"""

import platform
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from traceback import format_exception

from PySide6.QtCore import QByteArray, Qt, QUrl
from PySide6.QtGui import QCloseEvent, QDesktopServices, QFontDatabase, QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QFileDialog, QLayout, QPlainTextEdit, QPushButton, QWidget

import ppr
from ppr.errors import PPRError
from ppr_gui.layout import column, row, scrolling
from ppr_gui.preferences import recall, remember
from ppr_gui.theme import MARGIN
from ppr_gui.widgets import Disclosure, button, label

APP_NAME = "PPR Workbench"
WIDTH, TALLEST = 460, 360


class Dialog(QDialog):
    """A dialog that is destroyed when it closes."""

    def __init__(self, parent: QWidget, title: str = APP_NAME) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.finished.connect(self.deleteLater)

    def default_button(self, text: str, action: Callable[[], object]) -> QPushButton:
        made = button(text, action, "primary")
        made.setParent(self)
        made.setDefault(True)
        return made


class SideWindow(QWidget):
    """A window that stays open beside the main one, and remembers its size."""

    def __init__(self, parent: QWidget, title: str, width: int, height: int) -> None:
        super().__init__(
            parent, Qt.WindowType.Dialog | Qt.WindowType.WindowMaximizeButtonHint | Qt.WindowType.WindowCloseButtonHint
        )
        self.setWindowTitle(title)
        if not self.restoreGeometry(recall(f"{title} geometry", QByteArray())):
            self.resize(width, height)
        for keys in ("Esc", "Ctrl+W"):
            QShortcut(QKeySequence(keys), self).activated.connect(self.close)

    def closeEvent(self, event: QCloseEvent) -> None:
        remember(f"{self.windowTitle()} geometry", self.saveGeometry())
        super().closeEvent(event)


class Message(Dialog):
    """A heading, a text and buttons. The last button is the default; Escape chooses none."""

    def __init__(
        self, parent: QWidget, heading: str, text: str, answers: Mapping[str, Callable[[], object] | None]
    ) -> None:
        super().__init__(parent)
        self.heading, self.text = label(heading, "heading", wrap=True), label(text, wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setFixedWidth(WIDTH)
        self.heading.setFixedWidth(WIDTH)
        self.setAccessibleName(heading)
        self.setAccessibleDescription(text)
        *others, last = answers
        self.buttons = {name: button(name, self._answer(answers[name])) for name in others}
        self.buttons[last] = self.default_button(last, self._answer(answers[last]))
        words: QWidget = self.text
        if self.text.heightForWidth(WIDTH) > TALLEST:
            words = scrolling(self.text)
            words.setFixedSize(WIDTH + MARGIN, TALLEST)
        self.body, self.footer = column(self.heading, words), row(None, *self.buttons.values())
        layout = column(self.body, self.footer, margin=MARGIN + 4, gap=MARGIN + 4)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.buttons[last].setFocus()

    def _answer(self, action: Callable[[], object] | None) -> Callable[[], None]:
        def answer() -> None:
            self.accept()
            if action:
                action()

        return answer


def in_words(error: BaseException) -> str:
    """An error in plain words."""
    if isinstance(error, PPRError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Try fewer rows or predictors."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    return (
        f"This is a fault in {APP_NAME}, not in your data. Your work is still open. ({type(error).__name__}: {error})"
    )


def fixed_text(text: str, name: str) -> QPlainTextEdit:
    box = QPlainTextEdit(text, readOnly=True, tabChangesFocus=True)
    box.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    box.setAccessibleName(name)
    return box


def show_error(parent: QWidget, heading: str, error: BaseException) -> None:
    text = in_words(error)
    if any(box.isVisible() and box.text.text() == text for box in parent.window().findChildren(Message)):
        return  # a fault in painting would otherwise open dialogs without end
    details = f"{APP_NAME} {ppr.__version__} on {platform.platform()}\n\n{''.join(format_exception(error))}"
    box = Message(parent, heading, text, {"Close": None})
    box.body.addWidget(Disclosure("Details", fixed_text(details, "Details of the error")))
    box.buttons["Copy details"] = button("Copy details", lambda: QGuiApplication.clipboard().setText(details))
    box.footer.insertWidget(0, box.buttons["Copy details"])
    box.open()


def reveal(parent: QWidget, path: Path) -> None:
    """Hand a file or folder to the program that the system has for it. A folder is made if need be."""
    with suppress(OSError):
        if not path.suffix:
            path.mkdir(parents=True, exist_ok=True)
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
        Message(parent, "No program was found to open it", f"You will find it at {path}", {"Close": None}).open()


def ask_open(parent: QWidget, title: str, kinds: Mapping[str, Sequence[str]]) -> Path | None:
    """`kinds` maps a name such as "Tables" to its suffixes."""
    filters = [f"{name} ({' '.join(f'*{suffix}' for suffix in suffixes)})" for name, suffixes in kinds.items()]
    dialog = _file_dialog(parent, title, [*filters, "All files (*)"])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def ask_save(parent: QWidget, title: str, name: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` maps a name such as "Excel workbook" to its suffix; `name` is the proposed name without one."""
    suffixes = {f"{kind} (*{suffix})": suffix for kind, suffix in kinds.items()}
    dialog, first = _file_dialog(parent, title, list(suffixes)), next(iter(kinds.values()))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(first)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    dialog.selectFile(re.sub(r'[\\/:*?"<>|]', " ", name) + first)
    return _chosen(dialog)


def _file_dialog(parent: QWidget, title: str, filters: list[str]) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title, recall("folder", str(Path.home())))
    dialog.setNameFilters(filters)
    dialog.resize(760, 480)
    return dialog


def _chosen(dialog: QFileDialog) -> Path | None:
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        remember("folder", str(path.parent))
    return path
