"""Files that are easily misread, each with its right values. Those in awkward/ are made up."""

import re
import zipfile
from pathlib import Path

import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlsxwriter

from ppr.data import ReadOptions, as_frame, load_table, options_like, parse_text, read_table
from ppr.data.columns import level_order
from ppr.errors import InputError

AWKWARD = Path(__file__).parent / "awkward"


def workbook(path, rows):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for position, row in enumerate(rows):
            sheet.write_row(position, 0, row)
    return path


@pytest.mark.parametrize(
    ("cells", "beside", "values"),
    [
        ([12, "1.500", 31], "1.234,50", [12, 1500, 31]),
        (["12", "1.500", "31"], "87,25", [12, 1500, 31]),
        ([1.234, "1.500", 2.5], "87,25", [1.234, 1500, 2.5]),
        ([1.234, "1,500", 2.5], "87.25", [1.234, 1500, 2.5]),
        ([1.234, "NA", 950], "87,25", [1.234, None, 950]),
        ([1.234, "2,5", 950], "a", [1.234, 2.5, 950]),
        ([1.234, "5 €", 950], "87,25", [1.234, 5, 950]),
    ],
)
def test_typed_and_stored_numbers_in_a_workbook(cells, beside, values, tmp_path):
    path = workbook(tmp_path / "a.xlsx", [["v", "other"], *([cell, beside] for cell in cells)])
    assert read_table(path)["v"].to_list() == values


@pytest.mark.parametrize("cells", [[12, "1.500", 2.5], ["12", "1.500", "2.250"]])
def test_typed_numbers_that_nothing_explains_are_asked_about(cells, tmp_path):
    path = workbook(tmp_path / "a.xlsx", [["v"], *([cell] for cell in cells)])
    with pytest.raises(InputError, match=r"'1.500' in row 2 of 'v' may mean 1500 or 1.500"):
        read_table(path)
    assert [read_table(path, decimal=mark)["v"][1] for mark in ".,"] == [1.5, 1500]


def test_an_old_workbook_that_declares_a_code_page():
    assert read_table(AWKWARD / "codepage_1252.xls").columns == ["dose", "gain"]


def test_a_sheet_that_only_declares_a_vast_size(tmp_path):
    small = zipfile.ZipFile(workbook(tmp_path / "a.xlsx", [["a", "b"], [1, 2]]))
    with small, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as vast:
        for name in small.namelist():
            part = small.read(name).replace(b'ref="A1:B2"', b'ref="A1:XFD1048576"')
            vast.writestr(
                name, part.replace(b"</sheetData>", b'<row r="999999"><c r="XFD999999" s="0"/></row></sheetData>')
            )
    assert read_table(tmp_path / "b.xlsx").rows() == [(1, 2)]


def test_labels_never_merge_or_lose_answers(tmp_path):
    assert read_table(AWKWARD / "likert_dot_labels.sav")["agree"][:5].to_list() == [1, 2, 3, 4, 5]
    labels = {
        "ends": {1: "low", 2: " ", 3: " ", 4: " ", 5: " ", 6: "high"},
        "job": {1: "cook", 2: "other", 3: "other", 4: "N/A", 5: "nurse", 6: "pilot"},
        "size": {1: "small", 2: "medium", 3: ".", 4: "large", 5: "huge", 6: "vast"},
    }
    frame = pl.DataFrame({name: [6.0, 5, 4, 3, 2, 1] for name in labels})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels, variable_measure={"size": "ordinal"})
    frame = read_table(tmp_path / "a.sav")
    assert frame["ends"].to_list() == [6, 5, 4, 3, 2, 1]
    assert frame["job"].to_list() == ["pilot", "nurse", "N/A", "other (3)", "other (2)", "cook"]
    assert level_order(frame["size"]) == ("small", "medium", "3", "large", "huge", "vast")
    assert level_order(frame["job"]) is None


def test_an_order_of_levels_is_kept(tmp_path):
    sizes = pd.Categorical(["large", None, "small", "?"], ["small", "large", "?"], ordered=True)
    frame = as_frame(pd.DataFrame({"size": sizes}))
    assert level_order(frame["size"]) == ("small", "large", "?")
    frame.write_parquet(tmp_path / "a.parquet")
    size = read_table(tmp_path / "a.parquet", missing="?")["size"]
    assert (level_order(size), size.to_list()) == (("small", "large"), ["large", None, "small", None])


def test_the_order_that_pandas_wrote_is_kept():
    frame = read_table(AWKWARD / "pandas_ordered.parquet")
    assert frame["size"].to_list() == ["large", "small", None, "medium"]
    assert (level_order(frame["size"]), level_order(frame["kind"])) == (("small", "medium", "large", "huge"), None)


def test_a_word_stays_where_the_format_has_its_own_gaps(tmp_path):
    pl.DataFrame({"word": ["Full", "Null", None], "n": ["1", "NA", "3"]}).write_parquet(tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.parquet").rows() == [("Full", 1), ("Null", None), (None, 3)]
    assert read_table(tmp_path / "a.parquet", missing="Null")["word"].null_count() == 2


@pytest.mark.parametrize(
    ("first", "kept"),
    [
        ([1998, 2001, 2002, 2005], True),
        ([18, 19, 20, 21], True),
        ([0, 10, 20, 50], True),
        ([90410077, 90410039, 90409927, 90409741], True),
        ([2, 0, 3, 1], False),
        ([3, 4, 8, 11], False),
    ],
)
def test_an_unnamed_column_goes_only_if_it_numbers_the_rows(first, kept):
    frame = parse_text(",a,b\n" + "".join(f"{cell},0.5,{cell % 7}\n" for cell in first)).frame
    assert ("row_name" in frame) == kept


def test_two_header_rows(tmp_path):
    rows = [line.split(",") for line in (AWKWARD / "survey_two_headers.csv").read_text().splitlines()]
    names = ["Respondent ID", "Do you own a bike?", *(f"Which do you use?: {way}" for way in ("Bus", "Tram", "Train"))]
    for path in (AWKWARD / "survey_two_headers.csv", workbook(tmp_path / "a.xlsx", rows)):
        table = load_table(path)
        assert (table.frame.columns, table.frame.height) == ([*names, "Your age", "Trips per week"], 12)
        assert load_table(path, options_like(table, table.frame.columns)).frame.equals(table.frame)


@pytest.mark.parametrize(
    ("text", "names", "height"),
    [
        ("site,2020,,2021,\n,m,f,m,f\na,1,2,3,4\nb,7,6,5,1\n", ["site", "2020: m", "2020: f", "2021: m", "2021: f"], 2),
        ("a,a,b,b\nx,y,x,y\n1,2,3,4\n7,6,5,1\n", ["a: x", "a: y", "b: x", "b: y"], 2),
        ("who,uses,\n,bus,tram\nAnn,bus,\nBo,,tram\n", ["who", "uses: bus", "uses: tram"], 2),
        (";1990;1997;2004\noak;11;14;12\nash;18;19;21\n", ["row_name", "1990", "1997", "2004"], 2),
        ("land,2004,1997\nPeru,110,14000\nChad,1800,19\n", ["land", "2004", "1997"], 2),
        ("400,410,425\n.1,.3,.2\n.2,.1,.4\n.5,.2,.1\n", ["400", "410", "425"], 3),
        ("shop,2022-01,2022-02\nA,5,7\nB,6,1\n", ["shop", "2022-01", "2022-02"], 2),
        ("day,08:00,12:00\nMon,5,7\nTue,6,1\n", ["day", "08:00", "12:00"], 2),
        ("1990,1997\n1985,2001\n1970,1999\n", ["x1", "x2"], 3),
    ],
)
def test_headers(text, names, height):
    frame = parse_text(text).frame
    assert (frame.columns, frame.height) == (names, height)


@pytest.mark.parametrize(
    ("data", "encoding", "message"),
    [
        (b"a,n\ncaf\xe9,4\nsaid \x9d,7\n", None, "line 3 is not cp1252. Correct it, or set the encoding: latin-1"),
        (b"a,n\r\nok,1\r\ncaf\xe9,4\r\n", "utf-8", "Line 3 is not utf-8 text. Correct it, or set the encoding"),
    ],
)
def test_a_stray_byte_names_its_line_and_an_encoding_that_works(data, encoding, message, tmp_path):
    (tmp_path / "a.csv").write_bytes(data)
    with pytest.raises(InputError, match=message) as refusal:
        read_table(tmp_path / "a.csv", encoding=encoding)
    works = re.findall("cp1252|latin-1", str(refusal.value))[-1]
    assert "café" in read_table(tmp_path / "a.csv", encoding=works)["a"]


def test_so_does_one_in_a_statistical_file(tmp_path):
    pyreadstat.write_dta(pl.DataFrame({"a": ["cafQ x"]}), path := tmp_path / "a.dta")
    path.write_bytes(path.read_bytes().replace(b"cafQ", b"caf\xe9"))
    with pytest.raises(InputError, match=r"Set the encoding.*latin-1"):
        read_table(path)
    assert read_table(path, encoding="latin-1")["a"][0] == "café x"


def test_an_option_that_does_not_apply_is_named(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [["a", "b"], [1, 2]])
    assert "'Separator' does not apply" in load_table(path, ReadOptions(separator=";")).warnings[0]
