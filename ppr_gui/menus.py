"""The menus, their shortcuts, and when each item applies."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from ppr.folders import user_folder
from ppr_gui import theme
from ppr_gui.dialogs import reveal
from ppr_gui.documents import Documents
from ppr_gui.handover import Handover
from ppr_gui.jobs import Jobs
from ppr_gui.preferences import recall, recent_files, remember
from ppr_gui.startup import TABS, load, preload
from ppr_gui.state import Change, Session
from ppr_gui.widgets import as_typed

if TYPE_CHECKING:
    from ppr_gui.views.workspace import Workspace

Key = QKeySequence.StandardKey
Condition = Callable[[], object]
DIALECTS = {"sqlite": "&SQLite", "postgresql": "&PostgreSQL", "duckdb": "&DuckDB"}


class Menus(QObject):
    def __init__(
        self,
        window: QMainWindow,
        *,
        session: Session,
        jobs: Jobs,
        documents: Documents,
        handover: Handover,
        workspace: Callable[[], Workspace],  # built when first asked for
        paste: Callable[[], object],
    ) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._jobs = jobs
        self._documents = documents
        self._handover = handover
        self._workspace = workspace
        self._paste = paste
        self._conditions: dict[QAction, Condition] = {}
        self.actions: dict[str, QAction] = {}  # by their text, without "&" and "…"
        self.windows: dict[str, Any] = {}
        for title, fill in [
            ("&File", self._file),
            ("&Edit", self._edit),
            ("&View", self._view),
            ("M&odel", self._model),
            ("&Plugins", self._plugins),
            ("&Help", self._help),
        ]:
            fill(window.menuBar().addMenu(title))
        self._session.subscribe(Change.SAVED | Change.ENTRY, lambda _: self._update())
        self._jobs.changed.connect(self._update)
        self._update()

    def _add(
        self, menu: QMenu, text: str, action: Callable[[], object], *keys: Key | str, when: Condition | None = None
    ) -> QAction:
        made = self.actions[text.replace("&", "").rstrip("…")] = menu.addAction(text)
        found = [each for key in keys for each in _bindings(key)]
        made.setShortcuts(list({each.toString(): each for each in found}.values()))
        made.triggered.connect(lambda: action())
        if when:
            self._conditions[made] = when
        return made

    def _update(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))
        history = self._session.history
        for name, steps in (("Undo", history.done), ("Redo", history.undone)):
            self.actions[name].setText(f"&{name} {as_typed(steps[-1].name)}" if steps else f"&{name}")

    def _is_open(self) -> bool:
        return self._session.is_open

    def _has_model(self) -> bool:
        return self._session.entry is not None

    def _file(self, menu: QMenu) -> None:
        documents, handover = self._documents, self._handover
        self._add(menu, "&Open…", documents.choose, Key.Open)
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(lambda: self._list_recent(recent))
        self._add(menu, "&Import options…", documents.reimport, when=lambda: self._session.source)
        menu.addSeparator()
        self._add(menu, "&Save", documents.save, Key.Save, when=self._is_open)
        self._add(menu, "Save &as…", documents.save_as, "Ctrl+Shift+S", when=self._is_open)
        menu.addSeparator()
        self._add(menu, "Save repor&t…", handover.report, "Ctrl+Shift+R", when=self._has_model)
        self._add(menu, "Export model as &Python…", partial(handover.export, "python"), when=self._has_model)
        sql = menu.addMenu("Export model as S&QL")
        self._conditions[sql.menuAction()] = self._has_model
        for dialect, title in DIALECTS.items():
            self._add(sql, f"For {title}…", partial(handover.export, "sql", dialect=dialect), when=self._has_model)
        menu.addSeparator()
        self._add(menu, "&Close project", documents.close, "Ctrl+W", when=self._is_open)
        self._add(menu, "Q&uit", self._window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in (paths := recent_files()):
            text = as_typed(f"{path.name}   ({path.parent})")
            menu.addAction(text).triggered.connect(lambda _=False, path=path: self._documents.open(path))
        menu.addSeparator()
        menu.addAction("Clear list", self._documents.forget_recent).setEnabled(bool(paths))

    def _edit(self, menu: QMenu) -> None:
        self._add(menu, "&Undo", self._undo, Key.Undo, when=lambda: self._session.history.done)
        self._add(menu, "&Redo", self._redo, Key.Redo, "Ctrl+Y", when=lambda: self._session.history.undone)
        menu.addSeparator()
        self._add(menu, "Add a &derived column…", self._in_tab("Data", "add_column"), "Ctrl+D", when=self._is_open)
        self._add(menu, "&Paste a table", self._paste, Key.Paste)
        menu.addSeparator()
        self._add(menu, "Copy as &command", partial(self._handover.copy, "command"), when=self._is_open)
        self._add(menu, "Copy as P&ython", partial(self._handover.copy, "Python"), when=self._is_open)

    def _undo(self) -> None:
        self._jobs.noticed.emit(f"Undone: {self._session.history.undo().name}.")

    def _redo(self) -> None:
        self._jobs.noticed.emit(f"Done again: {self._session.history.redo().name}.")

    def _view(self, menu: QMenu) -> None:
        for number, tab in enumerate(TABS, 1):
            shown = partial(lambda tab: self._workspace().show_tab(tab), tab)
            self._add(menu, f"{tab} tab", shown, f"Ctrl+{number}", when=self._is_open)
        menu.addSeparator()
        group = QActionGroup(menu)
        for mode, text in {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}.items():
            action = group.addAction(self._add(menu, text, partial(_set_theme, mode)))
            action.setCheckable(True)
            action.setChecked(mode == recall("theme", "system"))

    def _model(self, menu: QMenu) -> None:
        self._add(menu, "&Fit", lambda: self._workspace().fit(), "Ctrl+R", "F5", when=self._is_open)
        self._add(menu, "&Stop", self._jobs.stop, "Esc", "Ctrl+.", when=lambda: self._jobs.stoppable)
        menu.addSeparator()
        self._add(menu, "&Validate", self._in_tab("Validate", "run"), "Ctrl+Shift+V", when=self._has_model)
        self._add(menu, "&Compare methods", self._in_tab("Compare", "run"), "Ctrl+Shift+M", when=self._is_open)
        menu.addSeparator()
        self._add(menu, "&Predict a file…", self._in_tab("Predict", "choose_file"), "Ctrl+P", when=self._has_model)
        self._add(menu, "Save pr&edictions…", self._in_tab("Predict", "save"), "Ctrl+E", when=self._has_model)

    def _in_tab(self, tab: str, method: str) -> Callable[[], object]:
        return lambda: getattr(self._workspace().show_tab(tab), method)()

    def _plugins(self, menu: QMenu) -> None:
        self._add(menu, "&Manage plugins…", self.show_plugins, "Ctrl+Shift+P")
        playground = partial(self._show, "playground", "PlaygroundWindow")
        self._add(menu, "&Smoother playground…", playground, when=self._is_open)

    def _help(self, menu: QMenu) -> None:
        self._add(menu, "&Manual", partial(self._show, "manual", "ManualWindow"), "F1")
        self._add(menu, "Open the &log folder", lambda: reveal(self._window, user_folder("logs")))
        menu.addSeparator()
        self._add(menu, "&About", lambda: load("ppr_gui.views.about").show_about(self._window))

    def show_plugins(self) -> None:
        self._show("plugins", "PluginsWindow")

    def _show(self, module: str, name: str) -> None:
        """Raise one of the side windows, building it the first time."""

        def find(_: object) -> Any:
            preload(self._session)
            return getattr(load(f"ppr_gui.views.{module}"), name)

        def show(cls: Callable[..., QWidget]) -> None:
            if module not in self.windows:
                self.windows[module] = cls(self._window, self._session, self._jobs)
            self.windows[module].show()
            self.windows[module].raise_()
            self.windows[module].activateWindow()

        self._jobs.start(module, find, show, lasting=True)

    def close_windows(self) -> None:
        for window in self.windows.values():
            window.close()


def _bindings(key: Key | str) -> list[QKeySequence]:
    return [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)


def _set_theme(mode: str) -> None:
    remember("theme", mode)
    theme.apply(mode)
