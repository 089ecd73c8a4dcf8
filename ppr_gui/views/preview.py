"""The import preview: how a table was read, and the options that change that."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

import polars as pl
from PySide6.QtCore import QModelIndex, QTimer
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from ppr.data import COLUMN_TYPES, SEPARATORS, ReadOptions, type_of
from ppr.data.wording import count, quote
from ppr_gui.dialogs import Dialog, in_words
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, holder, row, rule
from ppr_gui.state.reading import Reading, Receiver, read_source
from ppr_gui.tables import RowsView
from ppr_gui.theme import MARGIN
from ppr_gui.widgets import Banner, Choice, Form, button, label, tick_box

JOB = "preview"
TYPING_MS = 350
_ABOUT = {item.name: item.metadata for item in fields(ReadOptions)}
_CHOICES: dict[str, list[tuple[Any, str]]] = {
    "separator": [(mark, name.capitalize()) for name, mark in SEPARATORS.items()],
    "decimal": [(".", "Point: 1.5"), (",", "Comma: 1,5")],
    "header": [(True, "Yes"), (False, "No")],
    "date_order": [("dmy", "Day, month, year"), ("mdy", "Month, day, year"), ("ymd", "Year, month, day")],
}


class ImportPreview(Dialog):
    def __init__(self, parent: QWidget, jobs: Jobs, reading: Reading, then: Receiver) -> None:
        super().__init__(parent, f"Import {reading.source.name}")
        self._jobs, self._reading, self._then = jobs, reading, then
        self._options = reading.source.options or ReadOptions()
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._read)
        self.fields: dict[str, Any] = {}
        self.shape, self.warnings, self.notes = label(role="heading"), Banner(), Banner()
        self.grid = RowsView("Preview of the table")
        self.grid.setSelectionBehavior(RowsView.SelectionBehavior.SelectItems)
        self.grid.setSelectionMode(RowsView.SelectionMode.SingleSelection)
        self.grid.selectionModel().currentColumnChanged.connect(self._follow_cell)
        self.grid.horizontalHeader().sectionClicked.connect(self._show_column)
        self.column, self.type = Choice(), Choice([(None, "Auto"), *((t, t.capitalize()) for t in COLUMN_TYPES)])
        self.column.chosen.connect(lambda _: self._show_column(self.column.currentIndex()))
        self.type.chosen.connect(self._set_type)
        types = Form()
        types.add("Column", self.column, "The column whose type you want to set.")
        types.add("Read as", self.type, "Cells that do not fit the type become missing.")
        side = holder(column(label("Options", "heading"), self._form(), rule(), types, None, gap=12))
        side.setFixedWidth(self.fontMetrics().averageCharWidth() * 20 + 150)
        self.ok = self.default_button("Import", self._accept)
        body = row(side, column(self.shape, self.warnings, self.notes, self.grid), gap=MARGIN + 8)
        self.setLayout(column(body, row(None, button("Cancel", self.reject), self.ok), margin=MARGIN, gap=MARGIN))
        self.finished.connect(self._pause.stop)
        self.finished.connect(lambda: jobs.drop(JOB))
        self.resize(1000, 580)
        self._show(reading)
        QTimer.singleShot(0, self, lambda: self._show_column(self.column.currentIndex()))  # once the grid has a size

    def _form(self) -> Form:
        form, options, sheets = Form(), self._options, self._reading.sheets
        choices = _CHOICES | ({"sheet": [(sheet, sheet) for sheet in sheets]} if sheets else {})
        for name, about in _ABOUT.items():
            value = getattr(options, name)
            field: QWidget
            if not about or name in (("separator", "encoding") if sheets else ("sheet",)):
                continue
            if name in choices:
                field = Choice([(None, "Auto"), *choices[name]])
                field.set_value(value)
                field.chosen.connect(self._setter(name, lambda value: value))
            elif name == "skip_rows":
                field = QSpinBox(minimum=-1, maximum=100_000)
                field.setSpecialValueText("Auto")
                field.setValue(-1 if value is None else value)
                field.valueChanged.connect(self._setter(name, lambda rows: None if rows < 0 else rows, TYPING_MS))
            elif name == "keep_all":
                field = tick_box(value)
                field.toggled.connect(self._setter(name, bool))
            elif name == "missing":
                field = QLineEdit("; ".join(value), placeholderText="such as -999; none")
                field.textChanged.connect(self._setter(name, _split, TYPING_MS))
            else:
                field = QLineEdit(value or "", placeholderText="Auto")
                field.textChanged.connect(self._setter(name, lambda text: text.strip() or None, TYPING_MS))
            self.fields[name] = field
            form.add(about["title"], field, about["description"])
        return form

    def _setter(self, name: str, convert: Callable[[Any], Any], pause: int = 0) -> Callable[[Any], None]:
        def set_option(value: Any) -> None:
            # Options that move the header rename the columns, so types set by name no longer apply.
            types = {} if name in ("sheet", "separator", "skip_rows", "header", "encoding") else self._options.types
            self._change(pause, **{"types": types, name: convert(value)})

        return set_option

    def _set_type(self, wanted: Any) -> None:
        types = {**self._options.types, self.column.value(): wanted}
        self._change(0, types={name: kind for name, kind in types.items() if kind and name is not None})

    def _change(self, pause: int, **changes: Any) -> None:
        self._options = replace(self._options, **changes)
        self._jobs.drop(JOB)
        self.ok.setEnabled(False)  # what is imported is always what is shown
        self._pause.start(pause)

    def _read(self) -> None:
        source = replace(self._reading.source, options=self._options)
        self.shape.setText("Reading…")
        self._jobs.start(
            JOB,
            lambda task: read_source(source, task),
            self._show,
            on_error=lambda error: self._show(replace(self._reading, table=None, problem=in_words(error))),
        )

    def _show(self, reading: Reading) -> None:
        self._reading, table = reading, reading.table
        frame = table.frame if table else pl.DataFrame()
        self.ok.setEnabled(table is not None)
        self.shape.setText(f"{count(frame.height, 'row')}, {count(frame.width, 'column')}" if table else "Not read yet")
        if table:
            self.warnings.say(_some(list(table.warnings)), "warning")
            self.notes.say(_some([note for note in table.notes if note not in table.warnings]))
        else:
            self.warnings.say(reading.problem, "error")
            self.notes.say("")
        self.grid.show_frame(frame, [type_of(series) for series in frame])
        if table:
            doubted = (each for each in frame.columns if any(text.startswith(quote(each)) for text in table.warnings))
            name = self.column.value() or next(doubted, None)
            self.column.offer((each, each) for each in frame.columns)
            self._show_column(frame.columns.index(name) if name in frame.columns else 0)

    def _follow_cell(self, current: QModelIndex) -> None:
        if current.isValid():
            self._show_column(current.column())

    def _show_column(self, position: int) -> None:
        self.column.setCurrentIndex(position)
        self.grid.scrollTo(self.grid.rows.index(max(self.grid.rowAt(0), 0), position))
        self.type.set_value(self._options.types.get(self.column.value()))

    def _accept(self) -> None:
        if table := self._reading.table:
            self.accept()
            self._then(table, self._reading.source)


def _split(text: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in text.split(";") if part.strip())


def _some(notes: list[str], most: int = 4) -> str:
    rest = [f"{count(len(notes) - most, 'more note')} will be shown with the data."] if len(notes) > most else []
    return "\n".join([*notes[:most], *rest])
