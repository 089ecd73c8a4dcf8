"""The Plugins window: what is loaded, from where, why one failed, and the ways to add more."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from ppr.folders import user_folder
from ppr.plugin.conformance import check_plugin
from ppr.plugin.disabled import set_enabled
from ppr.plugin.hooks import KINDS, Kind
from ppr.plugin.install import install_plugin
from ppr.plugin.registry import Record, Registry, default_registry, reload_registry
from ppr.plugin.scaffold import new_plugin
from ppr.task import Task
from ppr_gui.dialogs import Dialog, Message, SideWindow, ask_open, fixed_text, in_words, reveal
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, row
from ppr_gui.options_form import about_plugin
from ppr_gui.state import Change, Session
from ppr_gui.theme import MARGIN, colours
from ppr_gui.widgets import Banner, Choice, Form, button, label

JOB, CHECK = "change plugins", "check plugin"
ORIGINS = {"built-in": "Built in", "package": "Package", "file": "File"}


class PluginsWindow(SideWindow):
    def __init__(self, parent: QWidget, session: Session, jobs: Jobs) -> None:
        super().__init__(parent, "Plugins", 860, 640)
        self._session, self._jobs = session, jobs
        self._records: list[Record] = []
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setAccessibleName("Plugins")
        self.list.setHeaderLabels(["Plugin", "Status", "From", "Offers"])
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setMinimumSectionSize(110)
        self.list.currentItemChanged.connect(self._show_record)
        self.message, self.details = Banner(), fixed_text("", "Details of the plugin")
        self.details.setFixedHeight(150)
        self.switch = button("Disable", self._switch, hint="A disabled plugin's code is never run.")
        self.check = button("Check", self._check, hint="Try the plugin on ordinary and awkward inputs.")
        tools = row(
            button("Install from file…", self._choose_file, hint="Copy a .py or .whl file into your plugin folder."),
            button("New from template…", self._ask_template, hint="Start a plugin that already works."),
            button("Open folder", lambda: reveal(self, user_folder("plugins"))),
            None,
            button("Reload", self.reload, hint="Load every plugin afresh, after you have edited one."),
        )
        self._name = label(role="strong")
        about = label(
            "Plugins add smoothers, families, classifiers and whole methods. Install only code that you trust.", "muted"
        )
        chosen = row(self._name, None, self.check, self.switch)
        self.setLayout(column(about, tools, self.message, self.list, chosen, self.details, margin=MARGIN, gap=10))
        session.subscribe(Change.PLUGINS, lambda _: self._list())
        self._list()

    @property
    def _record(self) -> Record | None:
        position = self.list.currentIndex().row()
        return self._records[position] if 0 <= position < len(self._records) else None

    def _list(self) -> None:
        current, known = self._record, {record.source.key for record in self._records}
        self.list.clear()
        self._records = sorted(
            self._session.registry.records, key=lambda r: (not r.error, r.source.origin == "built-in")
        )
        for record in self._records:
            offers = ", ".join(f"{kind} {name}" for kind, name in record.classes) or record.error
            item = QTreeWidgetItem(
                [record.source.name, record.status.capitalize(), ORIGINS[record.source.origin], offers]
            )
            if record.status != "loaded":
                item.setForeground(1, QColor(colours().danger if record.error else colours().muted))
            item.setSizeHint(1, QSize(0, self.fontMetrics().height() + 8))
            self.list.addTopLevelItem(item)
        keys = [record.source.key for record in self._records]
        wanted = [*(key for key in keys if key not in known), *([current.source.key] if current else [])]
        self.list.setCurrentIndex(self.list.model().index(next((keys.index(k) for k in wanted if k in keys), 0), 0))

    def _show_record(self) -> None:
        self._jobs.drop(CHECK)
        record = self._record
        self.check.setEnabled(bool(record and record.classes))
        self.switch.setEnabled(record is not None and record.source.origin != "built-in")
        if record:
            self._name.setText(record.source.name)
            self.switch.setText("Disable" if record.enabled else "Enable")
            about = dict.fromkeys(map(about_plugin, record.classes.values()))
            self.details.setPlainText(
                "\n\n".join(filter(None, [record.error, *about, record.source.location, record.details]))
            )

    def _change(self, action: Callable[[], str], load: Callable[[], Registry] = default_registry) -> None:
        """Run `action`, which may run a plugin's code, and then load the plugins as they now are."""

        def done(result: tuple[str, Registry]) -> None:
            self._session.set_registry(result[1])
            failed = ", ".join(record.source.name for record in result[1].failures)
            self.message.say(
                f"{result[0]} Failed to load: {failed}." if failed else result[0], "warning" if failed else "note"
            )

        self._jobs.start(
            JOB,
            lambda _: (action(), load()),
            done,
            title="Loading plugins",
            on_error=self._fail,
            lasting=True,
            stoppable=False,
        )

    def _fail(self, error: BaseException) -> None:
        self.message.say(in_words(error), "error")

    def reload(self) -> None:
        self._change(lambda: "The plugins were loaded afresh.", reload_registry)

    def _switch(self) -> None:
        if record := self._record:

            def switch() -> str:
                set_enabled(record.source, not record.enabled)
                return f"{record.source.name} is {'disabled' if record.enabled else 'enabled'}."

            self._change(switch)

    def _choose_file(self) -> None:
        if path := ask_open(self, "Install a plugin", {"Plugins": (".py", ".whl")}):
            self.install(path)

    def install(self, path: Path, replace: bool = False) -> None:
        if (user_folder("plugins") / path.name).exists() and not replace:
            answers = {"Cancel": None, "Replace": lambda: self.install(path, True)}
            Message(self, f"Replace {path.name}?", "A plugin of that name is already installed.", answers).open()
        else:
            self._change(lambda: f"Installed {install_plugin(path, replace)}.")

    def _ask_template(self) -> None:
        dialog, form = Dialog(self, "New plugin"), Form()
        kind, name = Choice((kind, kind.capitalize()) for kind in KINDS), QLineEdit("my_plugin")
        form.add(
            "Kind",
            kind,
            "A smoother draws curves, a classifier turns scores into probabilities, a learner is a whole method, "
            "and a family says what kind of number the target is.",
        )
        form.add("Name", name, "Letters, digits and underscores.")
        buttons = row(None, button("Cancel", dialog.reject), dialog.default_button("Create", dialog.accept))
        dialog.setLayout(column(form, buttons, margin=MARGIN, gap=MARGIN))
        dialog.setMinimumWidth(380)
        dialog.accepted.connect(lambda: self.start_plugin(kind.value(), name.text().strip()))
        name.selectAll()
        name.setFocus(Qt.FocusReason.OtherFocusReason)
        dialog.open()

    def start_plugin(self, kind: Kind, name: str) -> None:
        self._change(lambda: f"Created {new_plugin(kind, name)}. Edit it in any text editor, then press Reload.")

    def _check(self) -> None:
        if not (record := self._record):
            return
        registry = self._session.registry

        def check(task: Task) -> str:
            lines = []
            for (kind, name), cls in record.classes.items():
                report = check_plugin(kind, cls, registry, task)
                lines.append(f"The {kind} {name} {'passes' if report.passed else 'FAILS'}.")
                results = sorted(report.results, key=lambda result: result.passed)
                lines += [f"  {'ok' if r.passed else 'FAILED':6}  {r.check}  {r.detail}" for r in results]
            return "\n".join(lines)

        self.details.setPlainText("Checking…")
        self._jobs.start(CHECK, check, self.details.setPlainText, title="Checking a plugin", on_error=self._fail)
