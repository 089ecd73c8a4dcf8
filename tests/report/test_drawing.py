from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader

from ppr.figures import Band, Bars, Chart, Line, Node, Points, Rule, Surface, Table, Text, Tree
from ppr.figures.axis import Axis
from ppr.report import Report, Section
from ppr.report.drawing import draw
from ppr.report.html import render_html
from ppr.report.pdf import render_pdf
from ppr.report.pdf_layout import lay_out

HOSTILE = '<script>alert("x")</script><img src=//a>&\x01'
X = np.linspace(0, 1, 5)


def every_block(text):
    layers = [Line(X, X, text), Points(X, X, text), Band(X, X - 1, X + 1), Rule("horizontal", 0, text)]
    return [
        Chart(text, text, text, layers, x_names=[text] * 2),
        Bars(text, text, [text] * 5, X, X - 1, X + 1),
        Surface(text, text, text, text, X, X, np.outer(X, X)),
        Tree(text, Node(text, (Node(text), Node(text)))),
        Table(text, [text, "n"], [[text, 1.5]], 0),
        Text(text, text),
        Text(text, text, fixed=True),
    ]


def test_users_text_stays_text_and_nothing_is_fetched():
    page = BeautifulSoup(render_html(Report(HOSTILE, HOSTILE, [Section(HOSTILE, every_block(HOSTILE))])), "html.parser")
    assert not page.select("script, img, link, iframe, image, [src]")
    assert all(tag["href"].startswith("#") for tag in page.select("[href]"))
    assert page.h1.text == page.td.text == HOSTILE
    assert len(page.select("figure > svg")) == 4


@settings(max_examples=8)
@given(st.text(max_size=60))
def test_pages_are_valid_xml_whatever_the_text(text):
    for sheet in lay_out(Report(f"{text}.", text, [Section(text, every_block(text))])):
        assert ElementTree.fromstring(sheet.svg()).findall(".//{*}text")


@pytest.mark.parametrize("values", [[], [3.0], [0.0, 0.0], [np.nan, np.inf, 1.0], [1e-200, 2e-200], [-1e200, 1e200]])
@pytest.mark.parametrize("log", [False, True])
def test_degenerate_numbers_are_drawn_at_finite_places(values, log):
    v = np.array(values)
    layers = [Line(v, v), Points(v, v), Band(v, v, v), Rule("diagonal"), Rule("vertical")]
    for figure in (Chart("", "", "", layers, log_x=log), Bars("", "", ["a"] * len(v), v, v, v, dots=log)):
        svg = draw(figure).svg()
        assert "nan" not in svg and "inf" not in svg


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [(0, 0.31, ["0.0", "0.1", "0.2", "0.3"]), (1999, 2003, ["1999", "2000", "2001", "2002", "2003"])],
)
def test_ticks_are_round(low, high, labels):
    assert list(Axis(low, high).ticks().values()) == labels


def test_a_crowded_scatter_stays_small():
    x, y = np.random.default_rng(0).normal(size=(2, 200_000))
    assert len(draw(Chart("", "", "", [Points(x, y)])).svg()) < 100_000


def test_the_pdf_holds_every_cell_of_a_long_wide_table_and_other_scripts():
    cells = [[f"r{i}c{j}x" for j in range(16)] for i in range(55)]
    blocks = [Table("Cells", [f"h{j}" for j in range(16)], cells), *every_block(HOSTILE)]
    reader = PdfReader(BytesIO(render_pdf(Report("Цена Ω", "", [Section("All", blocks)]))))
    text = "".join(page.extract_text() for page in reader.pages)
    assert "Цена" in text and "<script>" in text
    assert all(cell in text for row in cells for cell in row)
    assert reader.pages[0].mediabox.width == pytest.approx(595, abs=1)


def test_long_names_and_titles_are_whole():
    names = [f"South_and_West_of_Iowa_State_University_{k}" for k in range(40)]
    title = "Term 1: Gr_Liv_Area + Year_Built + Total_Bsmt_SF + 70 more"
    svg = draw(Bars(title, "", names, np.arange(40.0), dots=True, beside=np.full(40, 20.5))).svg()
    assert all(f">{name}<" in svg for name in names) and ">20.5<" in svg
    assert "…" not in draw(Chart(title, "", "", [])).svg()
