"""The values to try for each setting."""

from math import prod

from PySide6.QtWidgets import QLineEdit, QWidget

from ppr.selection.grid import Grid, setting_text
from ppr_gui.layout import clear, column
from ppr_gui.views.parts import Adder
from ppr_gui.widgets import describe, label


class GridEditor(QWidget):
    """A line of comma-separated values for each setting. An empty line is left out of the grid."""

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, QLineEdit] = {}
        self._keys: dict[str, tuple[str, str]] = {}
        self._lines = column(gap=8)
        self.adder = Adder("Add a setting", "Try several values of another setting too.")
        self.adder.picked.connect(lambda key: self.add(key).setFocus())
        self.count = label(role="muted", wrap=True)
        self.setLayout(column(label("Values to try", "strong"), self._lines, self.adder, self.count, None))

    def set_grid(self, keys: dict[str, tuple[str, str]], grid: Grid) -> None:
        clear(self._lines)
        self.fields, self._keys = {}, keys
        for key, values in grid.items():
            self.add(key).setText(", ".join(setting_text(value).replace(",", "") for value in values))
        self._update()

    def add(self, key: str) -> QLineEdit:
        name, hint = self._keys.get(key, (key, ""))
        field = self.fields[key] = QLineEdit(placeholderText="values, with commas between")
        describe(field, f"Values of {name}", hint.strip())
        field.textChanged.connect(self._update)
        self._lines.addLayout(column(label(name, wrap=True), field, gap=2))
        self._update()
        return field

    def grid(self) -> Grid:
        typed = {key: [part.strip() for part in field.text().split(",")] for key, field in self.fields.items()}
        return {key: list(filter(None, values)) for key, values in typed.items() if any(values)}

    def _update(self) -> None:
        self.adder.set_items({key: name for key, (name, _) in self._keys.items() if key not in self.fields})
        grid = self.grid()
        count = prod(map(len, grid.values()))
        self.count.setText(
            f"{count:,} combination{'s' * (count > 1)}, on the same folds." if grid else "Nothing to try yet."
        )
