"""The list of fitted models."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QSize, Qt
from PySide6.QtGui import QAction, QColor, QFontMetrics, QKeySequence, QPainter
from PySide6.QtWidgets import QInputDialog, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from ppr.store import Entry
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, holder, row
from ppr_gui.state import Change, Session
from ppr_gui.tables import LEFT, RIGHT, TOP, Index, Role
from ppr_gui.theme import GAP, colours
from ppr_gui.views.base import View
from ppr_gui.widgets import FIELD_HEIGHT, button, label, tip

SHOWN = 3


def _detail(entry: Entry) -> str:
    """What the model predicts, and what sets it apart from its neighbours."""
    trained = entry.trained
    target = trained.recipe.roles.targets[0] if trained.classes else ", ".join(trained.encoder.outputs)
    smoother = trained.recipe.options.get("smoother", "").replace("_", " ")
    family = "" if trained.classes or trained.family == "gaussian" else trained.family
    if "quantile" in trained.family_options:
        family = f"{trained.family_options['quantile']:g} quantile"
    stopped = "stopped early" if trained.path and trained.path.stopped else ""
    return " · ".join(filter(None, [target, family, smoother, stopped, "validated" if entry.validation else ""]))


def _line_height(metrics: QFontMetrics) -> int:
    return 2 * metrics.height() + 14


class _Entries(QAbstractListModel):
    entries: tuple[Entry, ...] = ()

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.entries)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        entry = self.entries[index.row()]
        if role in (Role.DisplayRole, Role.ToolTipRole):
            text = f"{entry.name}: {entry.trained.title}\n{_detail(entry)}"
            return tip(text) if role == Role.ToolTipRole else text
        return None


class _TwoLines(QStyledItemDelegate):
    def __init__(self, model: _Entries) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, _line_height(option.fontMetrics))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, ink, metrics = self._model.entries[index.row()], colours(), option.fontMetrics
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(ink.accent if option.state & QStyle.StateFlag.State_HasFocus else ink.selection))
            painter.setBrush(QColor(ink.selection))
            painter.drawRoundedRect(option.rect.toRectF().adjusted(0.5, 1.5, -0.5, -1.5), 5, 5)
        first = option.rect.adjusted(8, 6, -8, -8 - metrics.height())
        second = first.translated(0, metrics.height() + 2)
        name = metrics.elidedText(entry.name, Qt.TextElideMode.ElideRight, first.width() // 2)
        room = second.width() - metrics.horizontalAdvance(name) - 8
        painter.setPen(QColor(ink.muted))
        painter.drawText(second, RIGHT, name)
        painter.drawText(second, LEFT, metrics.elidedText(_detail(entry), Qt.TextElideMode.ElideRight, room))
        painter.setPen(QColor(ink.text))
        painter.drawText(
            first, LEFT, metrics.elidedText(entry.trained.title, Qt.TextElideMode.ElideRight, first.width())
        )
        painter.restore()


class ModelsList(View):
    watches = Change.ENTRIES | Change.ENTRY

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self._model = _Entries(self)
        self.list = QListView(uniformItemSizes=True)
        self.list.setProperty("role", "bare")
        self.list.setAccessibleName("Models")
        self.list.setModel(self._model)
        self.list.setItemDelegate(_TwoLines(self._model))
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.selectionModel().currentRowChanged.connect(self._select)
        for text, action, key in [
            ("Use its settings", self.use_settings, "Return"),
            ("Rename…", self.rename, "F2"),
            ("Delete", self.delete, "Del"),
        ]:
            item = QAction(text, self.list, shortcut=QKeySequence(key))
            item.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            item.triggered.connect(action)
            self.list.addAction(item)
        self._tools = [
            button("Rename", self.rename, "link", "Rename the selected model (F2)."),
            button("Delete", self.delete, "link", "Delete the selected model (Del)."),
        ]
        self._empty = label("Each model you fit is kept here.", "muted", wrap=True)
        heading = label("Models", "strong")
        heading.setFixedHeight(FIELD_HEIGHT)
        top = row(heading, None, *self._tools)
        top.setContentsMargins(GAP, 0, GAP, 0)
        self._empty.setContentsMargins(GAP, 6, GAP, 0)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._body = holder(column(self._empty, self.list))
        self.setLayout(column(top, self._body, margin=GAP, gap=0))

    def refresh(self, changes: Change) -> None:
        project = self.session.project
        if project.entries is not self._model.entries:
            self._model.beginResetModel()
            self._model.entries = project.entries
            self._model.endResetModel()
        self._empty.setVisible(not project.entries)
        for widget in (self.list, *self._tools):
            widget.setVisible(bool(project.entries))
        if project.selected is not None:
            self.list.setCurrentIndex(self._model.index(project.selected))

    def suit_height(self, room: int) -> None:
        """The height does not depend on how many models there are, so that Fit stays under the pointer."""
        self._body.setFixedHeight(_line_height(self.fontMetrics()) * max(SHOWN, room // 220))

    def _select(self, current: QModelIndex) -> None:
        if current.isValid():
            self.session.select_entry(current.row())

    def use_settings(self) -> None:
        if entry := self.session.entry:
            self.session.set_recipe(entry.trained.recipe)
            self.jobs.noticed.emit(f"The settings are now those of {entry.name}.")

    def rename(self) -> None:
        if not (entry := self.session.entry):
            return
        key = self.session.entry_key

        def apply(name: str) -> None:
            name = " ".join(name.split())
            if name != entry.name and any(name == other.name for other in self.session.project.entries):
                self.jobs.noticed.emit(f"Not renamed: there is already a model called {name}.")
            elif name:
                self.session.update_entry(key, name=name)

        dialog = QInputDialog(self.window())
        dialog.setWindowTitle("Rename model")
        dialog.setLabelText("Name")
        dialog.setTextValue(entry.name)
        dialog.textValueSelected.connect(apply)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def delete(self) -> None:
        if entry := self.session.entry:
            self.session.remove_entry(self.session.entry_key)
            self.jobs.noticed.emit(f"Deleted {entry.name}. Edit > Undo brings it back.")
