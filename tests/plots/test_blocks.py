"""Drawing, picking, selecting and saving blocks."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtGui import QColor, QImage, QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QGraphicsTextItem

from ppr.errors import InputError
from ppr.figures import PALETTE, Band, Bars, Chart, Line, Node, Points, Rug, Rule, Surface, Table, Text, Tree
from ppr_gui import theme
from ppr_gui.plots import BlockList, motion

NAME = '<b>a & "b"</b>'
X = np.arange(5.0)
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
    Chart("Kinds", "x", "y", [Line(1e9 * X, X), Rug(GAPS)], x_kind="date", y_kind="factor"),
    Bars("Factors", "", ["a", "b", "c"], X[:3], kind="factor", beside=GAPS, beside_label=NAME),
    Bars("None", "", [], NONE),
    Bars("Gaps", "", ["a", "b", "c"], GAPS, GAPS, GAPS),
    Bars("Many", "", [str(k) for k in range(1000)], np.arange(1000.0)),
    Surface("Flat", "x", "y", "z", X, X, np.full((5, 5), np.nan)),
    Tree("Stump", Node("")),
    Table("Empty", [], []),
]


def colour_at(view, x, y):
    return view.content.grab().toImage().pixelColor(view.content.pixel_at(x, y))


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


def test_a_crowd_is_a_density_in_which_an_outlier_still_shows(shown):
    x, y = np.append(np.random.default_rng(0).normal(size=(2, 50_000)), [[20], [20]], axis=1)
    view = shown(Chart("Crowd", "x", "y", [Points(x, y, colour=0)]))
    assert colour_at(view, 0, 0).red() < colour_at(view, 2.5, 1).red() < colour_at(view, 12, 12).red()
    picture, spot = view.content.grab().toImage(), view.content.pixel_at(20, 20)
    assert min(picture.pixelColor(spot + QPoint(dx, -1)).red() for dx in range(-3, 4)) < 245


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
    old, new = [Line(X, 0 * X), Points(X[:2], X[:2])], [Line(X, 2 * X), Points(X, X)]
    line, points = motion.blend(motion.matched(old, new), new, 0.5)
    assert line.y.tolist() == X.tolist() and points.x.tolist() == X.tolist()
    mirror, _ = motion.rescaled(new, [(0, 4), (0, 8)], [(-4, 0), (0, 16)], mirrored=True)
    assert mirror.x.tolist() == [-4, -3, -2, -1, 0] and mirror.y.tolist() == [16, 12, 8, 4, 0]
    assert motion.values_in_order(Bars("", "", ["a", "b"], X[1:3]), Bars("", "", ["b", "c"], X[3:])).tolist() == [2, 0]


def test_items_are_pyqtgraphs_and_are_reused(shown):
    view = shown(PICTURES[0])
    items = set(view.content.scene().items())
    for kind in (pg.ViewBox, pg.AxisItem, pg.PlotCurveItem, pg.ScatterPlotItem, pg.LegendItem):
        assert any(isinstance(item, kind) for item in items), kind
    view.set_block(replace(PICTURES[0], layers=[Line(X, -X, "fit"), Points(X, 2 * X)]))
    assert set(view.content.scene().items()) == items
    assert any(isinstance(item, pg.BarGraphItem) for item in shown(PICTURES[1]).content.scene().items())


@pytest.mark.parametrize("text", [NAME, "<img src=x>", "a  &amp;  b", "{value} %s", "x < 3"])
def test_every_label_shows_as_typed(shown, text):
    view = shown(Chart("", text, text, [Line(X, X, text), Rule("vertical", 1, text)]))
    labels = [item for item in view.content.scene().items() if isinstance(item, QGraphicsTextItem)]
    assert [label.toPlainText() for label in labels] == [text] * 4


def test_every_level_of_a_long_factor_is_named_in_full(qtbot):
    names = [f"South_and_West_of_Iowa_State_University_{k}" for k in range(60)]
    page = BlockList(narrowest=250)
    qtbot.addWidget(page)
    page.set_blocks([Bars("", "", names, np.linspace(9, 8, 60), dots=True, from_base=False), SCATTER])
    page.resize(600, 400)
    page.show()
    plot = page.views[0].content
    qtbot.waitUntil(lambda: [text for _, text in plot.left.ticks] == names)
    assert plot.x_axis.low > 7


def test_a_marked_point_is_ringed_even_in_a_crowd(shown):
    x, y = np.random.default_rng(0).normal(size=(2, 5000))
    view = shown(Chart("", "", "", [Points(X[:1], X[:1], marked=True), Points(x, y)]))
    picture, spot = view.content.grab().toImage(), view.content.pixel_at(0, 0)
    reds = [picture.pixelColor(spot + QPoint(dx, 0)) for dx in range(3, 8)]
    assert any(colour.red() > colour.green() + 80 for colour in reds)


def test_a_list_keeps_its_text_as_typed(shown):
    view = shown(Text(f"• {NAME}\nplain"))
    assert QTextDocumentFragment.fromHtml(view.content.text()).toPlainText() == f"• {NAME}\nplain"


def test_a_long_page_fills_by_turns_with_its_newest_blocks(qtbot):
    page = BlockList()
    qtbot.addWidget(page)
    page.set_blocks([Text("old")] * 30)
    assert len(page.views) < 30
    page.set_blocks(blocks := [Text(str(k)) for k in range(25)])
    qtbot.waitUntil(lambda: [view.block for view in page.views] == blocks)


def test_a_band_is_filled_between_its_edges_only(shown):
    plot = shown(Chart("Band", "x", "y", [Band(X, X**2 - 2, X**2 + 2)])).content
    image = plot.viewport().grab().toImage()
    below, inside, above = (image.pixelColor(plot.pixel_at(2, y)) for y in (1.2, 4, 7))
    assert below == above == plot.look.paper != inside


def test_a_saved_svg_keeps_its_ticks_as_text(shown, tmp_path):
    shown(SCATTER).save(tmp_path / "plot.svg")
    assert "10" in [text.strip() for text in ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()]
