"""One smoother: its curve, its figures and its options."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QToolButton, QWidget

from ppr.figures import Chart
from ppr_gui.dialogs import in_words
from ppr_gui.jobs import Jobs
from ppr_gui.layout import clear, column, holder, scrolling
from ppr_gui.options_form import OptionsForm
from ppr_gui.plots import BlockView
from ppr_gui.state import Session
from ppr_gui.views.latest import Latest
from ppr_gui.views.playground.smoothing import Projection, smooth
from ppr_gui.widgets import describe, label

SLOW_MS = 400
WAITING = "Still working. You can change the options, or close this smoother."


class Lane(QWidget):
    closed = Signal()

    def __init__(self, session: Session, jobs: Jobs, name: str, colour: int) -> None:
        super().__init__()
        self.name = name
        self._session = session
        self._colour = colour
        self._points: Projection | None = None
        self.latest = Latest(jobs, self._fail, self)
        self.view = BlockView()
        self.figures = label(role="muted", wrap=True)
        self.view.setMinimumSize(300, 240)
        self.figures.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.figures.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        close = QToolButton()
        describe(close, f"Close {name}", "Close this smoother.")
        close.clicked.connect(self.closed)
        self.view.add_tool(close, "\N{MULTIPLICATION SIGN}")
        self.form: OptionsForm | None = None
        self._options = column()
        self._slow = QTimer(self, singleShot=True, interval=SLOW_MS)
        self._slow.timeout.connect(lambda: self.figures.setText(WAITING))
        self.view.body.addWidget(self.figures)
        layout = column()
        layout.addWidget(self.view, 5)
        layout.addWidget(scrolling(holder(column(self._options, None))), 2)
        self.setLayout(layout)

    def rebuild(self) -> None:
        """Make the form from the plugin as it is now, keeping the options that it still has."""
        cls = self._session.registry.get("smoother", self.name)
        values = {key: value for key, value in (self.form.values() if self.form else {}).items() if hasattr(cls, key)}
        clear(self._options)
        self.form = OptionsForm(cls, values)
        self.form.changed.connect(self._redraw)
        self._options.addWidget(self.form)

    def set_points(self, points: Projection | None) -> None:
        self._points = points
        self.latest.cancel()
        self._say("")
        self._redraw()

    def _redraw(self) -> None:
        if self._points and self.form and not self.form.problem:
            work = partial(smooth, self._points, self._session.registry, self.name, self.form.values(), self._colour)
            self.latest.ask(work, self._draw)
            self._slow.start()

    def _draw(self, result: tuple[Chart, str]) -> None:
        self._slow.stop()
        self.view.set_block(result[0])
        self.figures.setText(result[1])

    def _fail(self, error: BaseException) -> None:
        self._say(in_words(error))

    def _say(self, text: str) -> None:
        self._slow.stop()
        self.figures.setText("")
        self.view.set_message(text, self._session.registry.title("smoother", self.name))
