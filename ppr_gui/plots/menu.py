"""The part of a chart's menu that is about exploring it."""

from functools import partial

from PySide6.QtWidgets import QMenu

from ppr_gui.plots.linking import TOOLS, Linking
from ppr_gui.widgets import as_typed

SHORTCUTS = {"select": "Shift adds", "pan": "Alt+drag", "zoom": "Ctrl+drag"}


def add_exploring(menu: QMenu, linking: Linking, has_rows: bool) -> None:
    if has_rows:
        columns = menu.addMenu("Colour &by")
        columns.setStyleSheet("QMenu { menu-scrollable: 1 }")
        current = linking.colouring.name if linking.colouring else None
        for name in (None, *linking.columns):
            action = columns.addAction("Nothing" if name is None else as_typed(name), partial(linking.colour_by, name))
            action.setCheckable(True)
            action.setChecked(name == current)
        menu.addSeparator()
    for tool, title in TOOLS.items():
        action = menu.addAction(f"Drag to {title.lower()}\t{SHORTCUTS[tool]}", partial(linking.use, tool))
        action.setCheckable(True)
        action.setChecked(tool == linking.tool)
    menu.addSeparator()
