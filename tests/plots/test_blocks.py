"""Drawing, picking, selecting and saving blocks."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QTextDocumentFragment, QWheelEvent
from PySide6.QtWidgets import QApplication

from ppr.errors import InputError
from ppr.figures import PALETTE, Band, Bars, Chart, Line, Node, Points, Rule, Surface, Table, Text, Tree
from ppr_gui import theme
from ppr_gui.plots import BlockList, BlockView
from ppr_gui.plots.motion import blend_bars, blend_charts, mirrored

NAME = '<b>a & "b"</b>'
X = np.arange(5.0)
LEFT = Qt.MouseButton.LeftButton
SCATTER = Chart("Scatter", NAME, "y", [Points(X, X**2, rows=np.array([40, 30, 20, 10, 0]))])
PICTURES = [
    Chart(NAME, "x", "y", [Points(X, X), Band(X, X - 1, X + 1), Line(X, X, "fit"), Rule("diagonal")]),
    Bars("Bars", "size", [NAME, "c"], np.array([2.0, -1]), np.array([1.0, -2]), np.array([3.0, 0])),
    Surface("Surface", NAME, "y", "z", X, X, np.outer(X, X)),
    Tree("Tree", Node(NAME, (Node("yes\nn = 3"), Node("no")))),
]
GAPS, NONE = np.array([np.nan, 1.0, np.inf]), np.zeros(0)
AWKWARD = [
    Chart("", "", "", []),
    Chart("Empty", "x", "y", [Points(NONE, NONE), Line(NONE, NONE), Band(NONE, NONE, NONE)]),
    Chart("Gaps", "x", "y", [Points(GAPS, GAPS), Line(GAPS, GAPS, markers=True), Band(GAPS, GAPS, GAPS, bars=True)]),
    Chart("Flat", "x", "y", [Line(0 * X, 0 * X + 1e15), Rule("vertical", np.nan)]),
    Chart("Tiny", "x", "y", [Line(1e-12 * X, 1e12 + X)], log_x=True),
    Chart("Many", "x", "y", [Line(X, X + k, f"{NAME} {k}", k) for k in range(40)], x_names=[NAME * 9] * 5),
    Bars("None", "", [], NONE),
    Bars("Gaps", "", ["a", "b", "c"], GAPS, GAPS, GAPS),
    Bars("Many", "", [str(k) for k in range(1000)], np.arange(1000.0)),
    Surface("Flat", "x", "y", "z", X, X, np.full((5, 5), np.nan)),
    Tree("Stump", Node("")),
    Table("Empty", [], []),
]


@pytest.fixture
def shown(qtbot):
    theme.apply("light")

    def show(block, **options):
        view = BlockView(block, **options)
        qtbot.addWidget(view)
        view.resize(640, 360)
        view.show()
        view.grab()
        return view

    return show


def at(view, x, y):
    return QPoint(round(float(view.content.frame.across(x))), round(float(view.content.frame.down(y))))


def colour_at(view, x, y):
    return view.content.grab().toImage().pixelColor(at(view, x, y))


@pytest.mark.parametrize("block", PICTURES, ids=lambda block: type(block).__name__)
def test_a_picture_saves_and_copies_with_names_as_typed(shown, tmp_path, block):
    view = shown(block)
    view.save(tmp_path / "plot.svg")
    view.save(tmp_path / "plot.png")
    view.copy()
    assert NAME in [node.text for node in ElementTree.parse(tmp_path / "plot.svg").iterfind(".//{*}text")]
    saved = QImage(str(tmp_path / "plot.png"))
    assert saved.width() >= 1200
    assert len({saved.pixel(x, y) for x in range(0, saved.width(), 9) for y in range(0, saved.height(), 9)}) > 5
    assert QApplication.clipboard().image().size() == saved.size()


def test_a_plot_that_cannot_be_saved_says_so(shown, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"plot\.png"):
        shown(SCATTER).save(tmp_path / "file" / "plot.png")


def test_awkward_blocks_draw_at_any_size(shown):
    view = shown(None)
    for block in [*AWKWARD, *PICTURES]:
        view.set_block(block)
        for size in ((900, 400), (40, 40)):
            view.setFixedSize(*size)
            assert not view.grab().isNull()  # pytest-qt fails the test if painting raised


def test_a_plot_is_redrawn_in_place_and_follows_the_theme(shown):
    view = shown(SCATTER)
    canvas = view.content
    view.set_block(Chart("Line", "x", "y", [Line(X, X, colour=1, markers=True)]))
    view.grab()
    assert view.content is canvas and colour_at(view, 2, 2) == QColor(PALETTE[1])
    theme.apply("dark")
    assert view.grab().toImage().pixelColor(300, 4) == QColor(theme.DARK.surface)


def test_dragging_and_clicking_select_table_rows(shown, qtbot):
    view, selections = shown(SCATTER), []
    view.rows_selected.connect(lambda rows: selections.append(rows.tolist()))
    qtbot.mousePress(view.content, LEFT, pos=at(view, 0.5, 0))
    qtbot.mouseMove(view.content, at(view, 2.5, 6))
    qtbot.mouseRelease(view.content, LEFT, pos=at(view, 2.5, 6))
    qtbot.mouseClick(view.content, LEFT, Qt.KeyboardModifier.ShiftModifier, at(view, 4, 16))
    assert colour_at(view, 4, 16) == QColor(theme.LIGHT.text) != colour_at(view, 3, 9)
    qtbot.mouseClick(view.content, LEFT, pos=at(view, 1, 14))
    assert selections == [[20, 30], [0, 20, 30], []]
    assert view.content.tip_at(QPointF(at(view, 3, 9))) == f"Row 11\n{NAME}: 3\ny: 9"


def test_markers_are_picked_by_mouse_and_keyboard(shown, qtbot):
    view, picks = shown(Chart("Sizes", "x", "y", [Line(X, X, markers=True)]), pickable=True), []
    view.clicked.connect(picks.append)
    view.clicked.connect(view.set_mark)
    qtbot.mouseClick(view.content, LEFT, pos=at(view, 2.8, 0))
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Left):
        qtbot.keyClick(view.content, key)
    assert picks == [3, 4, 3]


def test_a_crowd_is_a_density_in_which_an_outlier_still_shows(shown):
    x, y = np.append(np.random.default_rng(0).normal(size=(2, 50_000)), [[20], [20]], axis=1)
    view = shown(Chart("Crowd", "x", "y", [Points(x, y, colour=0)]))
    assert colour_at(view, 0, 0).red() < colour_at(view, 2.5, 1).red() < colour_at(view, 12, 12).red()
    picture, spot = view.content.grab().toImage(), at(view, 20, 20)
    assert min(picture.pixelColor(spot + QPoint(dx, -1)).red() for dx in range(-3, 4)) < 245


def test_zooming_keeps_the_point_under_the_pointer(shown, qtbot):
    view = shown(SCATTER)
    spot, far = at(view, 1, 1), at(view, 2, 4)
    keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.ControlModifier, Qt.ScrollPhase.NoScrollPhase
    view.content.wheelEvent(QWheelEvent(QPointF(spot), QPointF(), QPoint(), QPoint(0, 240), *keys, False))
    view.grab()
    assert (at(view, 1, 1) - spot).manhattanLength() <= 2 and at(view, 2, 4).x() > far.x() + 50
    qtbot.mouseDClick(view.content, LEFT)
    view.grab()
    assert at(view, 2, 4) == far


def test_a_long_name_is_shortened_and_whole_in_its_tooltip(shown):
    view = shown(Chart(NAME, NAME * 20, "y", [Line(X, X)]))
    assert view.content.tip_at(QPointF(320, view.content.height() - 8)) == NAME * 20
    assert QTextDocumentFragment.fromHtml(view.heading.toolTip()).toPlainText() == NAME


def test_a_copied_table_keeps_its_digits_and_holds_no_formula(shown):
    shown(Table("T", ["=name", "value"], [["-x", -1.23456789], ["a\tb", None]])).copy()
    assert QApplication.clipboard().text() == "'=name\tvalue\n'-x\t-1.23456789\n\"a\tb\"\t\n"


def test_a_page_pairs_charts_only_when_they_fit(qtbot):
    page = BlockList()
    qtbot.addWidget(page)
    page.set_blocks([Text("lead"), SCATTER, SCATTER])
    page.resize(900, 600)
    page.show()
    _, first, second = page.views
    qtbot.waitUntil(lambda: first.y() == second.y() > 0)
    page.resize(500, 600)
    qtbot.waitUntil(lambda: first.y() < second.y())


def test_blending_moves_what_corresponds_and_jumps_the_rest():
    old = Chart("", "", "", [Line(X, 0 * X), Points(X[:2], X[:2])])
    new = Chart("", "", "", [Line(X, 2 * X), Points(X, X)])
    line, points = blend_charts(old, new, 0.5).layers
    assert line.y.tolist() == X.tolist() and points is new.layers[1]
    assert mirrored(new).layers[0].x.tolist() == [-4, -3, -2, -1, 0] and mirrored(new).layers[0].y[0] == 8
    bars = blend_bars(Bars("", "", ["a", "b"], X[1:3]), Bars("", "", ["b", "c"], X[3:]), 0.5)
    assert bars.values.tolist() == [2.5, 2]
