"""Zooming, brushing and colouring."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from ppr.data import Table
from ppr.figures import PALETTE, Bars, Chart, Line, Points
from ppr_gui import theme
from ppr_gui.layout import row
from ppr_gui.plots import BlockView
from ppr_gui.plots.colouring import Colouring
from ppr_gui.state import Session
from ppr_gui.state.sources import new_project

X = np.arange(5.0)
LEFT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton
KEY = Qt.KeyboardModifier
SCATTER = Chart("Scatter", "x", "y", [Points(X, X**2, rows=np.array([40, 30, 20, 10, 0]))])


@pytest.fixture
def drag(qtbot):
    def go(plot, start, end, keys=KEY.NoModifier, button=LEFT, release=True):
        """Between pixels, or between pairs of values."""
        start, end = (spot if isinstance(spot, QPoint) else plot.pixel_at(*spot) for spot in (start, end))
        port = plot.viewport()
        qtbot.mousePress(port, button, keys, start)
        qtbot.wait(12)  # pyqtgraph takes a hundred moves a second at most
        move = QMouseEvent(QEvent.Type.MouseMove, end, port.mapToGlobal(end), Qt.MouseButton.NoButton, button, keys)
        QApplication.sendEvent(port, move)
        if release:
            qtbot.mouseRelease(port, button, keys, end)

    return go


def scroll(plot, spot, keys=KEY.ControlModifier):
    state = Qt.MouseButton.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False
    event = QWheelEvent(QPointF(spot), plot.viewport().mapToGlobal(QPointF(spot)), QPoint(), QPoint(0, 240), *state)
    QApplication.sendEvent(plot.viewport(), event)


def colour_at(plot, x, y):
    return plot.grab().toImage().pixelColor(plot.pixel_at(x, y))


def is_near(colour, name):
    return np.abs(np.subtract(colour.getRgb(), QColor(name).getRgb())).max() < 60


# Zoom


def test_the_wheel_zooms_around_the_pointer_only_with_ctrl(shown, qtbot):
    view = shown(SCATTER)
    plot, home = view.content, view.content.area.spans
    spot = plot.pixel_at(1, 1)
    scroll(plot, spot, KEY.NoModifier)
    assert plot.area.spans == home and not view.home_button.isVisible()
    scroll(plot, spot)
    assert (plot.pixel_at(1, 1) - spot).manhattanLength() <= 2
    assert np.ptp(plot.area.spans[0]) < 0.7 * np.ptp(home[0])
    qtbot.mouseClick(view.home_button, LEFT)
    assert plot.area.spans == home and not view.home_button.isVisible()


def test_a_box_zooms_and_a_flat_box_zooms_one_axis(shown, drag, qtbot):
    plot = shown(SCATTER).content
    home = plot.area.spans
    drag(plot, (1, 2), (3, 12), KEY.ControlModifier)
    assert np.ravel(plot.area.spans) == pytest.approx([1, 3, 2, 12], abs=0.1)
    assert not len(plot.selected)
    qtbot.mouseDClick(plot.viewport(), LEFT)
    qtbot.mouseRelease(plot.viewport(), LEFT)
    assert plot.area.spans == home
    drag(plot, (1, 8), (3, 8), KEY.ControlModifier)
    assert plot.area.spans[0] == pytest.approx((1, 3), abs=0.1) and plot.area.spans[1] == home[1]


def test_an_axis_zooms_and_pans_by_itself(shown, drag):
    plot = shown(SCATTER).content
    home, on_axis = plot.area.spans, plot.left.geometry().center().toPoint()
    scroll(plot, on_axis)
    assert plot.area.zoomed == [False, True]
    before = plot.area.spans[1]
    drag(plot, on_axis, on_axis + QPoint(30, 40))
    assert plot.area.spans[0] == home[0] and plot.area.spans[1][0] > before[0]
    assert np.ptp(plot.area.spans[1]) == pytest.approx(np.ptp(before))


@pytest.mark.parametrize(("keys", "button"), [(KEY.AltModifier, LEFT), (KEY.NoModifier, MIDDLE)])
def test_panning_carries_the_point_under_the_pointer(shown, drag, keys, button):
    plot = shown(SCATTER).content
    end = plot.pixel_at(3, 10)
    drag(plot, (1, 1), end, keys, button)
    assert (plot.pixel_at(1, 1) - end).manhattanLength() <= 4


def test_a_zoomed_axis_stays_through_new_data_but_not_another_subject(shown):
    view = shown(SCATTER)
    plot = view.content
    plot.area.zoom_to(x=(1, 2))
    plot.aim(Chart("Scatter", "x", "y", [Points(3 * X, 10 * X**2)]))
    during = plot.area.spans
    plot.advance(1)
    assert plot.area.spans == during and during[0] == (1, 2) and during[1][1] > 160
    view.set_block(SCATTER)
    assert plot.area.spans[0] == (1, 2)
    view.set_block(Chart("Scatter", "other", "y", SCATTER.layers))
    assert plot.area.zoomed == [False, False]


def test_bars_zoom_along_their_values_only(shown):
    plot = shown(Bars("", "size", ["a", "b"], X[1:3])).content
    scroll(plot, plot.pixel_at(1, 0))
    assert plot.area.zoomed == [True, False]


def test_zooming_into_a_density_shows_its_dots(shown):
    plot = shown(Chart("", "", "", [Points(*np.random.default_rng(0).normal(size=(2, 20_000)))])).content
    cloud = plot.drawn[0].all
    assert cloud.density.isVisible() and not cloud.dots.isVisible()
    plot.area.zoom_to((2, 4), (0, 4))
    assert cloud.dots.isVisible() and not cloud.density.isVisible() and cloud.dots.getData()[0].min() >= 2


# Picking and brushing


def test_dragging_and_clicking_select_table_rows(shown, drag, qtbot):
    view, selections = shown(SCATTER), []
    plot = view.content
    view.rows_selected.connect(lambda rows: selections.append(rows.tolist()))
    right, spot = Qt.MouseButton.RightButton, QPointF(plot.pixel_at(2, 8))  # whose release would go to the menu
    QApplication.sendEvent(
        plot.viewport(), QMouseEvent(QEvent.Type.MouseButtonPress, spot, spot, right, right, KEY.NoModifier)
    )
    drag(plot, (0.5, 0), (2.5, 6))
    qtbot.mouseClick(plot.viewport(), LEFT, KEY.ShiftModifier, plot.pixel_at(4, 16))
    assert colour_at(plot, 4, 16) == QColor(theme.LIGHT.text) != colour_at(plot, 3, 9)
    qtbot.mouseClick(plot.viewport(), LEFT, pos=plot.pixel_at(1, 14))
    assert selections == [[20, 30], [0, 20, 30], []]
    assert plot.tip_at(QPointF(plot.pixel_at(3, 9))) == "Row 11\nx: 3\ny: 9"


def test_markers_are_picked_by_mouse_by_sliding_and_by_keyboard(shown, drag, qtbot):
    view, picks, slid = shown(Chart("Sizes", "x", "y", [Line(X, X, markers=True)]), pickable=True), [], []
    view.clicked.connect(picks.append)
    view.clicked.connect(view.set_mark)
    view.slid.connect(slid.append)
    qtbot.mouseClick(view.content.viewport(), LEFT, pos=view.content.pixel_at(2.8, 0))
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Left):
        qtbot.keyClick(view.content, key)
    drag(view.content, (3, 2), (0.9, 2))
    assert picks == [3, 4, 3, 1] and slid == [1]


@pytest.fixture
def linked(qtbot):
    """Shows charts side by side in a window that has a session."""
    theme.apply("light")
    window = QWidget()
    qtbot.addWidget(window)
    window.session = Session()
    frame = pl.DataFrame({"size": np.arange(300_000.0), "kind": np.resize(["<b>a</b>", "b"], 300_000)})
    window.session.open(new_project(Table(frame, "rows"), None))

    def show(*charts):
        views = [BlockView(chart) for chart in charts]
        window.setLayout(row(*views))
        window.resize(400 * len(views), 360)
        window.show()
        return window.session, views

    return show


def test_a_drag_shows_in_other_plots_at_once_and_reaches_the_table_at_its_end(linked, drag, qtbot):
    groups = Chart("", "", "", [Points(X[:3], X[:3], members=[np.array([0, 10]), np.array([20, 30]), np.array([40])])])
    session, views = linked(SCATTER, groups)
    scatter, means = (view.content for view in views)
    drag(scatter, (0.5, 0), (2.5, 6), release=False)
    assert session.rows is None
    assert colour_at(means, 1, 1) == QColor(theme.LIGHT.text) != colour_at(means, 2, 2)
    qtbot.mouseRelease(scatter.viewport(), LEFT, pos=scatter.pixel_at(2.5, 6))
    assert session.rows.tolist() == [20, 30]
    drag(means, (-0.05, -0.05), (0.5, 0.5))
    assert session.rows.tolist() == scatter.selected.tolist() == [0, 10]


def test_a_huge_scatter_selects_every_row_and_shows_any_one(linked, drag):
    x, y = np.random.default_rng(0).uniform(size=(2, 300_000))
    session, (view,) = linked(Chart("", "", "", [Points(x, y, rows=np.arange(len(x)))]))
    drag(view.content, (-0.02, -0.02), (0.5, 1.02))
    assert len(session.rows) == pytest.approx(150_000, rel=0.02) and x[session.rows].max() < 0.51
    session.select_rows(np.array([1]))  # which the density's sample leaves out
    assert colour_at(view.content, x[1], y[1]) == QColor(theme.LIGHT.text)


# Colouring


def test_the_menu_colours_every_scatter_by_a_column(linked):
    halves = np.arange(10_000)
    crowd = Points(halves % 2 + np.random.default_rng(0).normal(0, 0.03, 10_000), halves % 7.0, rows=halves)
    _, views = linked(Chart("", "", "", [Points(X, X, rows=np.arange(5))]), Chart("", "", "", [crowd]))
    few, many = (view.content for view in views)
    menu = QMenu()
    views[0].fill_menu(menu)
    columns = {action.text(): action for action in menu.actions()[0].menu().actions()}
    columns["kind"].trigger()
    assert is_near(colour_at(few, 2, 2), PALETTE[0]) and is_near(colour_at(few, 3, 3), PALETTE[1])
    many.grab()
    pixels = many.drawn[0].all.density.image
    left, right = (
        {QColor(*rgba[:3]).name() for rgba in side[side[..., 3] > 0].tolist()} for side in np.array_split(pixels, 2, 1)
    )
    assert left == {PALETTE[0].lower()} and right == {PALETTE[1].lower()}
    assert [label.item.toPlainText() for _, label in few.legend.item.items] == ["kind:", "<b>a</b>", "b"]
    assert few.tip_at(QPointF(few.pixel_at(3, 3))).endswith("kind: b")
    columns["Nothing"].trigger()
    assert few.legend.item is None and is_near(colour_at(few, 3, 3), theme.LIGHT.muted)


@pytest.mark.parametrize(
    ("values", "key", "codes"),
    [
        ([2005, 1999, None], ["1999", "2005", "Missing"], [1, 0, 2]),
        ([True, False], ["false", "true"], [1, 0]),
        ([date(2020, 3, 1), date(2019, 1, 1)], ["2019-01-01", "2020-03-01"], [1, 0]),
        ([0] * 90 + list(range(1, 11)), ["≤ 0", "> 0"], [0] * 90 + [1] * 10),
        (list("abcdefghij" * 2 + "k"), [*"abcdefghij", "Other"], [*range(10)] * 2 + [10]),
        (pl.Series(["high", "low"], dtype=pl.Enum(["low", "high"])), ["low", "high"], [1, 0]),
        (pl.Series([None], dtype=pl.Float64), ["Missing"], [0]),
        (pl.Series([None], dtype=pl.String), ["Missing"], [0]),
    ],
)
def test_any_column_sorts_rows_into_a_few_named_colours(values, key, codes):
    colouring = Colouring.by(pl.Series("column", values))
    assert list(colouring.key) == key and colouring.codes(np.arange(len(values))).tolist() == codes
