"""The controls for exploring the Fit tab's plots, and the key to their colours."""

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QSizePolicy, QWidget

from ppr_gui import theme
from ppr_gui.layout import column, row
from ppr_gui.plots.colouring import Colouring
from ppr_gui.plots.legend import ROW, Legend, colouring_keys
from ppr_gui.plots.linking import TOOLS, Linking
from ppr_gui.plots.style import style_of
from ppr_gui.widgets import Choice, describe, label

DRAG = (
    "What dragging in a plot does. At any time, Ctrl+drag zooms to a box, Ctrl+scroll zooms, Alt+drag or the middle "
    "button pans, and a double click shows all again. On an axis, these act on that axis alone."
)


class ColourKey(pg.GraphicsView):
    """One key for all the plots of the tab, which have no room for one each."""

    def __init__(self) -> None:
        self._colouring: Colouring | None = None
        super().__init__(background=None)
        self.legend = Legend(self.scene())
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(ROW)
        self.hide()
        theme.events.changed.connect(self._draw)

    def set_colouring(self, colouring: Colouring | None) -> None:
        self._colouring = colouring
        self.setVisible(colouring is not None)
        self._draw()

    def _draw(self) -> None:
        if self._colouring:
            style = style_of(self)
            self.setBackground(style.paper)
            self.setFixedHeight(self.legend.show(colouring_keys(self._colouring), style, self.width()))
            self.setAccessibleName(f"Colours of {self._colouring.name}: {', '.join(self._colouring.key)}")

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._draw()


class Toolbar(QWidget):
    def __init__(self, pages: QBoxLayout) -> None:
        """`pages` holds the buttons that choose what the tab shows."""
        super().__init__()
        self.linking: Linking | None = None
        self.one_scale = QCheckBox("One scale")
        self.key = ColourKey()
        self.colour = Choice()
        self.tool = Choice(TOOLS.items())
        self.colour.setMinimumContentsLength(10)
        self.tool.setMinimumContentsLength(4)
        describe(self.one_scale, "One scale", "Give all terms one vertical scale, so that a slight term looks slight.")
        describe(self.colour, "Colour by", "Colour the points of every scatter by a column of the table.")
        describe(self.tool, "Drag to", DRAG)
        self.colour.chosen.connect(lambda name: self.linking and self.linking.colour_by(name))
        self.tool.chosen.connect(lambda tool: self.linking and self.linking.use(tool))
        colour = row(label("Colour by"), self.colour, gap=6)
        tool = row(label("Drag to"), self.tool, gap=6)
        self.setLayout(column(row(pages, None, self.one_scale, colour, tool, gap=14), self.key, gap=4))

    def suit(self, terms: bool) -> None:
        """Only the page of `terms` has a scale to share, and plots without keys of their own."""
        self.one_scale.setEnabled(terms)
        self._follow()

    def showEvent(self, event: QShowEvent) -> None:
        if self.linking is None and (linking := Linking.of(self)):
            self.linking = linking
            linking.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        if linking := self.linking:
            self.colour.offer([(None, "Nothing"), *((name, name) for name in linking.columns)])
            self.colour.set_value(linking.colouring.name if linking.colouring else None)
            self.tool.set_value(linking.tool)
            self.key.set_colouring(linking.colouring if self.one_scale.isEnabled() else None)
