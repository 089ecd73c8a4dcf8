"""A titled card around one or more plots, which saves or copies them as a picture."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QFont, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QHBoxLayout, QMenu, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from ppr.data import replacing
from ppr.errors import InputError
from ppr_gui import dialogs
from ppr_gui.plots.buttons import IconButton
from ppr_gui.plots.canvas import LEFT, Canvas, Sheet
from ppr_gui.plots.chart import ChartPlot
from ppr_gui.plots.menu import add_exploring
from ppr_gui.plots.plot import Plot
from ppr_gui.plots.style import style_of
from ppr_gui.widgets import tip

MARGIN = 10
SMALLEST_PICTURE = QSize(620, 340)
MOST_PIXELS = 30e6  # in a saved picture; a huge tree is drawn smaller


class Heading(QWidget):
    """One line of plain text: a title, then a quieter detail, shortened to fit."""

    def __init__(self) -> None:
        super().__init__()
        self.title = self.detail = self.hint = ""
        self.colour: int | None = None
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def set_text(self, title: str, detail: str = "", colour: int | None = None) -> None:
        if (title, detail, colour) != (self.title, self.detail, self.colour):
            self.title = title
            self.detail = detail
            self.colour = colour
            self.refresh_tip()
            self.setAccessibleName(f"{title} {detail}".strip())
            self.update()

    def refresh_tip(self) -> None:
        self.setToolTip(tip("\n".join(filter(None, (self.title, self.detail, self.hint)))))

    def sizeHint(self) -> QSize:
        return QSize(100, self.fontMetrics().height())

    def paint(self, painter: QPainter) -> None:
        sheet = Sheet(painter, style_of(self))
        box = QRectF(self.rect())
        if self.colour is not None:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(sheet.style.colour(self.colour))
            painter.drawRoundedRect(QRectF(0, box.center().y() - 5, 10, 10), 3, 3)
            box.setLeft(16)
        font = QFont(self.font())
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        painter.setPen(sheet.style.text)
        title = painter.fontMetrics().elidedText(self.title, Qt.TextElideMode.ElideRight, int(box.width()))
        painter.drawText(box, LEFT | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, title)
        box.setLeft(box.left() + painter.fontMetrics().horizontalAdvance(title) + 8 * bool(title))
        painter.setFont(sheet.style.font)
        detail = sheet.style.metrics.elidedText(self.detail, Qt.TextElideMode.ElideRight, box.width())
        sheet.text(box, detail, LEFT)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint(painter)


class Panel(QWidget):
    """Put plots in `body`, and any small controls in `header`."""

    def __init__(self) -> None:
        super().__init__()
        self.heading = Heading()
        self.header = QHBoxLayout()
        self.header.setSpacing(4)
        self.header.addWidget(self.heading, 1)
        self.home_button = IconButton("home", "Show all of the plot (or double-click it)", self.zoom_out)
        self.home_button.hide()
        self.add_tool(self.home_button)
        self.menu_button = QToolButton()
        self.menu_button.setToolTip("Options, copying and saving")
        self.menu_button.setAccessibleName("Options")
        self.menu_button.clicked.connect(self._menu_below_button)
        self.add_tool(self.menu_button, "\N{MIDLINE HORIZONTAL ELLIPSIS}")
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(MARGIN, 6, MARGIN, 8)
        self.body.setSpacing(3)
        self.body.addLayout(self.header)

    def add_tool(self, tool: QToolButton, symbol: str = "", before: QWidget | None = None) -> None:
        tool.setText(symbol)
        tool.setStyleSheet("QToolButton { padding: 0 } QToolButton:!focus { border-color: transparent }")
        tool.setFixedSize(22, 20)
        self.header.insertWidget(self.header.indexOf(before) if before else -1, tool)

    def watch_zoom(self) -> None:
        """Call this after adding plots, so that the way back is offered while one is zoomed."""
        for plot in self.findChildren(Plot):
            plot.zoomed.connect(self._offer_way_back, Qt.ConnectionType.UniqueConnection)
        self._offer_way_back()

    def _offer_way_back(self) -> None:
        self.home_button.setVisible(any(any(plot.area.zoomed) for plot in self.findChildren(Plot)))

    def zoom_out(self) -> None:
        for plot in self.findChildren(Plot):
            plot.area.go_home()

    def explain(self, hint: str) -> None:
        """Say how to read the plot, in the tooltip of its title."""
        self.heading.hint = hint
        self.heading.refresh_tip()
        self.setAccessibleDescription(hint)

    def paintEvent(self, event: QPaintEvent) -> None:
        style = style_of(self)
        box = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        with QPainter(self) as painter:
            painter.fillRect(self.rect().adjusted(3, 3, -3, -3), style.paper)
            # Only the rim is smoothed: filling the whole card that way is slow.
            painter.setClipRegion(event.region().subtracted(self.rect().adjusted(3, 3, -3, -3)))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(style.edge, 1))
            painter.setBrush(style.paper)
            painter.drawRoundedRect(box, 6, 6)

    @contextmanager
    def _enlarged(self) -> Iterator[None]:
        """A small card is laid out afresh for its picture, so that less is shortened."""
        size = self.size()
        self.resize(size.expandedTo(SMALLEST_PICTURE))
        self.body.activate()
        try:
            yield
        finally:
            self.resize(size)

    def _parts(self) -> list[tuple[Canvas | Plot | Heading, QRect]]:
        parts: list[Canvas | Plot | Heading] = [
            *self.findChildren(Heading),
            *self.findChildren(Canvas),
            *self.findChildren(Plot),
        ]
        top = self.heading.geometry().bottom()  # a scrolled plot is saved whole
        corners = [(part, part.mapTo(self, QPoint())) for part in parts if part.isVisibleTo(self)]
        return [
            (
                part,
                QRect(QPoint(max(at.x(), MARGIN), at.y() if part is self.heading else max(at.y(), top)), part.size()),
            )
            for part, at in corners
        ]

    def _picture_size(self) -> QSize:
        boxes = [box for _, box in self._parts()]
        return QSize(max(box.right() for box in boxes) + MARGIN, max(box.bottom() for box in boxes) + MARGIN)

    def _draw(self, painter: QPainter) -> None:
        painter.fillRect(QRect(QPoint(), self._picture_size()), QColor(style_of(self).paper))
        for part, box in self._parts():
            painter.save()
            painter.translate(box.topLeft())
            part.paint(painter)
            painter.restore()

    def image(self) -> QImage:
        with self._enlarged():
            size = self._picture_size()
            ratio = min(2.0, (MOST_PIXELS / (size.width() * size.height())) ** 0.5)
            image = QImage(size * ratio, QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(ratio)
            with QPainter(image) as painter:
                self._draw(painter)
        return image

    def save(self, path: Path) -> None:
        """As SVG if the name ends so, and otherwise as PNG."""
        data = QBuffer()
        data.open(QBuffer.OpenModeFlag.WriteOnly)
        if path.suffix.lower() == ".svg":
            svg = QSvgGenerator()
            svg.setOutputDevice(data)
            svg.setResolution(self.logicalDpiX())
            with self._enlarged():
                svg.setSize(self._picture_size())
                svg.setViewBox(QRect(QPoint(), svg.size()))
                with QPainter(svg) as painter:
                    self._draw(painter)
        else:
            self.image().save(data, "PNG")  # type: ignore[call-overload]
        with replacing(path) as file:
            file.write(bytes(data.data().data()))

    def copy(self) -> None:
        QApplication.clipboard().setImage(self.image())

    def fill_menu(self, menu: QMenu) -> None:
        charts = [chart for chart in self.findChildren(ChartPlot) if chart.isVisibleTo(self)]
        if linking := next((chart.linking for chart in charts), None):
            add_exploring(menu, linking, any(chart.has_rows for chart in charts))
        menu.addAction("&Copy picture", self.copy)
        menu.addAction("Save as &PNG…", lambda: self._ask_to_save("png"))
        menu.addAction("Save as &SVG…", lambda: self._ask_to_save("svg"))

    def _ask_to_save(self, kind: str) -> None:
        path = dialogs.ask_save(
            self, "Save plot", self.heading.title[:80] or "Plot", {f"{kind.upper()} picture": f".{kind}"}
        )
        try:
            if path:
                self.save(path)
        except InputError as error:
            dialogs.show_error(self, "The plot was not saved", error)

    def _show_menu(self, at: QPoint) -> None:
        if self.menu_button.isVisible():
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self.fill_menu(menu)
            menu.popup(at)

    def _menu_below_button(self) -> None:
        self._show_menu(self.menu_button.mapToGlobal(self.menu_button.rect().bottomLeft()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._show_menu(event.globalPos())
