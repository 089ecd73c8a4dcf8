"""Each kind of mess in a text table, and the messages for what cannot be settled."""

from datetime import date, datetime

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ppr.data import ReadOptions, load_table, options_like, parse_text, suggest_roles, summarise
from ppr.data.read import dialect
from ppr.errors import Cancelled, InputError
from ppr.task import Task

HEADER, ROWS = "site,x,y\n", "a,1.5,10\nb,2.5,20\na,4,35\nb,7.25,40\na,3,55\nb,1,60\n"
CLEAN = pl.read_csv((HEADER + ROWS).encode())


def read(text, **options):
    return parse_text(text, ReadOptions(**options))


def column(*cells, **options):
    return read("k\tv\n" + "".join(f"r{n}\t{cell}\n" for n, cell in enumerate(cells)), **options)


def numbered(header, start):
    return header + "".join(f"{n},{row}\n" for n, row in enumerate(ROWS.split(), start))


SAME = {
    "pipes": (HEADER + ROWS).replace(",", " | "),
    "markdown": "|site|x|y|\n|---|--:|---|\n" + "".join(f"|{row.replace(',', '|')}|\n" for row in ROWS.split()),
    "aligned": "".join(f"  {row.replace(',', '    ')} \n" for row in (HEADER + ROWS).split()),
    "spaces and decimal commas": (HEADER + ROWS).replace(",", " ").replace(".", ","),
    "sep line": "sep=:\n" + (HEADER + ROWS).replace(",", ":"),
    "old mac": (HEADER + ROWS).replace("\n", "\r"),
    "spaced quotes": "".join('"' + row.replace(",", '" , "') + '"\n' for row in (HEADER + ROWS).split()),
    "trailing separator": (HEADER + ROWS).replace("\n", ",\n"),
    "trailing separator in rows": HEADER + ROWS.replace("\n", ",\n"),
    "blank first column": "".join(f",{row}\n" for row in (HEADER + ROWS).split()),
    "title": "Trial\n" + HEADER + ROWS,
    "title as wide as the table": "Trial, spring, Oslo\n\n" + HEADER + ROWS,
    "title as wide as the table, with no gap": "Trial, spring, Oslo\n" + HEADER + ROWS,
    "spaced header over units": "site, x, y\n,m,kg\n" + ROWS,
    "metadata": "Year:,2024\nBy:,Ann\n\n" + HEADER + ROWS,
    "metadata with no gap": "Year:,2024\nBy:,Ann\n" + HEADER + ROWS,
    "comments": "# made by a, b, c\n# second\n" + HEADER + ROWS.replace("a,4", "# check, please\na,4"),
    "group header": ",measured,\n" + HEADER + ROWS,
    "units": HEADER + ",m,kg\n" + ROWS,
    "units as dashes": HEADER + ",-,-\n" + ROWS,
    "blank rows": "\n\n" + HEADER + "\n" + ROWS.replace("a,4", ",,\n  \na,4") + "\n,,\n",
    "header again": HEADER + ROWS.replace("a,4", HEADER + "a,4"),
    "total": HEADER + ROWS + "Total,19.25,220\n",
    "total and mean": HEADER + ROWS + "\nSum,19.25,220\nAverage,3.208,36.67\n",
    "total of one column": HEADER + ROWS + "Grand Total,,220\n",
    "total with no label": HEADER + ROWS + ",19.25,220\n",
    "total among numbers": HEADER + ROWS + ",Total,220\n",
    "subtotals": HEADER + ROWS.replace("a,4", "Subtotal,4,30\na,4") + "Subtotal,15.25,190\nTotal,19.25,220\n",
    "footnotes": HEADER + ROWS + "Total,19.25,220\n\nMeasured by Ann, in May\nSource: the lab\n",
    "row count": HEADER + ROWS + "(6 rows)\n",
    "fence": "```csv\n" + HEADER + ROWS + "```\n",
    "pandas index": numbered("," + HEADER, 0),
    "pandas index twice saved": numbered("Unnamed: 0," + HEADER, 0),
    "row names with no header cell": numbered(HEADER, 1),
}


@pytest.mark.parametrize("name", SAME)
def test_mess_gives_the_clean_table(name):
    frame = read(SAME[name]).frame
    assert (frame.schema, frame.rows()) == (CLEAN.schema, CLEAN.rows())


@pytest.mark.parametrize(
    "row", ["Average,2,31", "Total Energies,2,31", "Max,2,31", "c,,", "NA,NA,NA", "All Saints,1,2"]
)
def test_a_last_row_of_data_is_kept(row):
    assert read(HEADER + ROWS + row).frame.height == 7


@pytest.mark.parametrize("level", ["Average", "Total"])
def test_a_level_that_sounds_like_a_total_is_kept(level):
    assert read("rating,n\n" + f"Good,1\nPoor,1\n{level},2\nGood,3\nPoor,5\n{level},1\n{level},4\n").frame.height == 7


def test_rows_left_out_are_named_and_can_be_kept():
    assert read(SAME["total"]).warnings == ("Left out 1 total or summary row, starting with 'Total'.",)
    assert read(SAME["total"], keep_all=True).frame.height == 7


@pytest.mark.parametrize(
    ("text", "names", "height"),
    [
        (ROWS, ["x1", "x2", "x3"], 6),
        ("1.5,,\n2,3,4\n5,6,7\n8,9,1\n", ["x1", "x2", "x3"], 4),
        ("Trial\n" + ROWS, ["x1", "x2", "x3"], 6),
        ("0,1,2\n.5,.1,.2\n.3,.4,.6\n", ["0", "1", "2"], 2),
        ("2021,2022,2023\n5,1,2\n3,4,6\n", ["2021", "2022", "2023"], 2),
        ("fat,850,852.5\n5,1,2\n3,4,6\n", ["fat", "850", "852.5"], 2),
        ("kind,1.5,2.5\n" + ROWS * 2, ["kind", "1.5", "2.5"], 12),
        ("a,a,a_2, b \n1,2,3,4\n", ["a", "a_3", "a_2", "b"], 1),
        ('"two\nlines",,c\n1,2,3\n', ["two lines", "x2", "c"], 1),
        (",mpg\nMazda,21\nFiat,32\n", ["row_name", "mpg"], 2),
        ("town,colour\nOslo,red\nLima,blue\n", ["town", "colour"], 2),
        ("home town\nNew York\nSan Jose\n", ["home town"], 2),
        ("y\n1,5\n2,25\n", ["y"], 2),
        ("# x y\n1.5 2\n3 4.5\n", ["x", "y"], 2),
        ("id,v\nr0,oops\nr1,2\nr2,3\nr3,3\n", ["id", "v"], 4),
        ("Trial, spring\n\nx,y\n1,2\n3,4\n", ["x", "y"], 2),
        ("Trial,Ann,2024-02-01\nx,y,z\n1,2,3\n4,5,6\n", ["x", "y", "z"], 2),
        ('"x","y"\n"Mazda",1,2\n"Fiat",3,4\n', ["row_name", "x", "y"], 2),
        ("x,y\n<5,<0.1\n6,7\n8,5\n7,8\n", ["x", "y"], 4),
        ("*,^a$,\n1,2,\n", ["*", "^a$_"], 1),
        ("x,y,z\nNA,NA,NA\n", ["x", "y", "z"], 1),
        ("x,y,z\n1,,\n2,,\n3,,\n", ["x", "y", "z"], 3),
    ],
)
def test_headers(text, names, height):
    frame = read(text).frame
    assert (frame.columns, frame.height) == (names, height)


def test_overrides_of_layout():
    assert "looks like data" in read(ROWS).warnings[0]
    assert read(ROWS, header=True).frame.columns == ["a", "1.5", "10"]
    assert read(HEADER + ROWS, header=False).frame.height == 7
    assert read("p,q,r\n1,2,3\n" + HEADER + ROWS, skip_rows=2).frame.equals(CLEAN)
    assert read((HEADER + ROWS).replace(",", "~"), separator="~").frame.equals(CLEAN)
    with pytest.raises(InputError, match=r"no column 'sit'. Did you mean 'site'"):
        read(HEADER + ROWS, types={"sit": "text"})


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12,34,567", "7"], [1234.5, 1234567, 7]),
        (["1.234,5", "1.234", "7"], [1234.5, 1234, 7]),
        (["1 234,5", "2\u202f000", "1'000"], [1234.5, 2000, 1000]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1,234", "950"], [1234, 950]),
        (["0,234", "1,234"], [0.234, 1.234]),
        (["1.5", "2,5"], [1.5, 2.5]),
        (["26.3%", "5 %", "0"], [0.263, 0.05, 0]),
        (["$1,234", "-$5", "$-6", "($7)", "$ (8)"], [1234, -5, -6, -7, -8]),
        (["1.234,50 €", "5 €"], [1234.5, 5]),
        (["EUR 5", "EUR 6.5"], [5, 6.5]),
        (["5 kg", "6.5 kg"], [5, 6.5]),
        (["\u22125", "6-", "+7", "1E-3", "\uff18"], [-5, -6, 7, 0.001, 8]),
        (["1", "NA", "n/a", "-", ".", "?", "None", "#DIV/0!", "NULL", "missing", "inf", ".a"], [1] + [None] * 11),
        (["1,5", "k.A.", "#WERT!"], [1.5, None, None]),
        (["None", "Unknown", "-", "NA", ""], ["None", "Unknown", "-", None, None]),
        (["EU", "NA", "AS"], ["EU", "NA", "AS"]),
        (["01234", "98765", '="00001"'], ["01234", "98765", "00001"]),
        (["01", "12"], [1, 12]),
        (["12345678901234567891", "12345678901234567892"], ["12345678901234567891", "12345678901234567892"]),
        (["TRUE", "false", ""], [True, False, None]),
        (["1.2.3", "1.10.0"], ["1.2.3", "1.10.0"]),
        (['5" pipe', '"say ""hi"""', '"a\nb"'], ['5" pipe', 'say "hi"', "a\nb"]),
        (["e\u0301 a", "é\u00a0a"], ["é a", "é a"]),
        (["2024-02-01", "2024/2/13"], [date(2024, 2, 1), date(2024, 2, 13)]),
        (["01/02/2024", "13/02/24"], [date(2024, 2, 1), date(2024, 2, 13)]),
        (["02/01/2024", "2/13/1999"], [date(2024, 2, 1), date(1999, 2, 13)]),
        (["01.02.2024", "1 Feb 2024", "February 1st, 2024", "01FEB2024", "1-Feb-24"], [date(2024, 2, 1)] * 5),
        (["2024-02-01T14:30:00+01:00", "2/13/2024 1:30 PM"], [datetime(2024, 2, d, 13, 30) for d in (1, 13)]),
        (["10.2.3", "11.1.4"], ["10.2.3", "11.1.4"]),
        (["98-03-15", "99-11-02"], [date(1998, 3, 15), date(1999, 11, 2)]),
        (["13/02/24", "25/02/24"], [date(2024, 2, 13), date(2024, 2, 25)]),
    ],
)
def test_cells(cells, values):
    assert column(*cells).frame["v"].to_list() == values


@pytest.mark.parametrize(
    ("text", "cause", "option", "value"),
    [
        ('v,k\n"1,234",a\n"2,345",b\n', "'1,234' in row 1 of 'v' may mean 1234 or 1.234", {"decimal": ","}, 1.234),
        ("v\tk\n1.234\ta\n950\tb\n", "Set the decimal mark", {"decimal": ","}, 1234),
        ("v;k\n1.234;a\n2.345;b\n", "Set the decimal mark", {"decimal": ","}, 1234),
        ("v,k\n01/02/2024,a\n03/04/2024,b\n", "February 2024 or 02 January", {"date_order": "mdy"}, date(2024, 1, 2)),
        ("v,k\n24-01-31,a\n24-02-07,b\n", "1931 or 31 January 2024", {"date_order": "ymd"}, date(2024, 1, 31)),
        ("v,k\n24.01.31,a\n24.02.07,b\n", "Set the date order", {"date_order": "ymd"}, date(2024, 1, 31)),
        ("v,k\n24-01-31,a\n24-02-07,b\n", "Set the date order", {"date_order": "dmy"}, date(1931, 1, 24)),
    ],
)
def test_an_ambiguous_file_names_the_cause_and_an_option_settles_it(text, cause, option, value):
    with pytest.raises(InputError, match=cause):
        read(text)
    assert read(text, **option).frame["v"][0] == value
    assert read(text, expected={"k": "text"}).frame["v"].dtype == pl.String


def test_a_new_file_keeps_the_year_first():
    training = read("v\n24-01-31\n24-02-07\n", date_order="ymd")
    assert parse_text("v\n24-03-15\n", options_like(training, ["v"])).frame["v"][0] == date(2024, 3, 15)


def test_other_columns_settle_what_one_cannot():
    assert read("a;b\n1.234;0,5\n").frame.row(0) == (1234, 0.5)
    assert read("a,b\n01/02/2024,25/12/2024\n").frame["a"][0] == date(2024, 2, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + ROWS + "a,1,234.5,7\n", "Line 8 has more cells than the 3 columns"),
        (HEADER + ROWS.replace("a,4", '"a,4'), "Line 4 has a quotation mark"),
        ("a b c\n1 2 3\n4 5\n6 7 8\n9 1 2\n3 4 5\n", "separated by spaces"),
        ("a b c\n1 2 3\n6 7 8\n9 1 2\n4 5\n", "separated by spaces"),
        (HEADER, "no rows"),
        ('[{"a": 1}]', "JSON"),
    ],
)
def test_a_broken_file_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("odd", ["<5", "about 3", "12%", "1,23,4", "5 kg"])
def test_cells_that_keep_a_column_from_being_numeric_are_named(odd):
    cells = ["1", "2", odd, "4", "5.5"]
    table = column(*cells)
    assert table.frame["v"].to_list() == cells and f"'{odd}' in row 3" in table.warnings[0]
    forced = column(*cells, types={"v": "number"})
    assert forced.frame["v"].to_list() == [1, 2, None, 4, 5.5] and f"'{odd}' in row 3" in forced.warnings[0]


@pytest.mark.parametrize("text", ["name,pay\nAnn,45,000\nBo,52,500\n", "pay,age\n45,000,31\n52,500,47\n"])
def test_a_bare_thousands_comma_in_every_row_does_not_shift_the_columns(text):
    with pytest.raises(InputError, match="Line 2 has more cells"):
        read(text)


@pytest.mark.parametrize("cells", [(" $-   ", "$5.50"), ("- €", "5,50 €")])
def test_an_accounting_dash_is_zero(cells):
    assert column(*cells).frame["v"].to_list() == [0, 5.5]


def test_missing_codes_and_training_types():
    assert column("1", "-999.0", missing=["-999"]).frame["v"].to_list() == [1, None]
    assert column("1.10", "7", expected={"v": "text", "gone": "number"}).frame["v"].to_list() == ["1.10", "7"]
    assert column("1", "no", expected={"V": "boolean"}).frame["V"].to_list() == [True, False]
    assert column("0123", expected={"v": "number"}).frame["v"].to_list() == [123]
    assert column("45323", expected={"v": "date"}).frame["v"].to_list() == [date(2024, 2, 1)]
    assert column("TRUE", expected={"v": "number"}).frame["v"].to_list() == [1]


def test_what_first_appears_late(tmp_path, monkeypatch):
    monkeypatch.setattr(dialect, "BLOCK", 100_000)
    rows = ['7,1.10,8,"a\nb"'] * 29_999 + ['0.5,v2,"1,000.5",é']
    (tmp_path / "a.csv").write_text("\n".join(["p,q,r,s", *rows]), encoding="cp1252")
    frame = load_table(tmp_path / "a.csv").frame
    assert (frame.height, frame.row(0), frame.row(-1)) == (30_000, (7, "1.10", 8, "a\nb"), (0.5, "v2", 1000.5, "é"))


def test_reading_can_be_stopped():
    task = Task(on_progress=lambda *_: task.cancel())
    with pytest.raises(Cancelled):
        parse_text(HEADER + ROWS, task=task)


PIECES = [
    *',;\t|" \n\n\n#%$-.',
    "1",
    "2.5",
    "1,234",
    "007",
    "1e999",
    "NA",
    "a",
    "é",
    "Total",
    "01/02/2024",
    "true",
    "kg",
]
OPTIONS = st.builds(
    ReadOptions,
    separator=st.sampled_from([None, None, ",", " "]),
    header=st.sampled_from([None, None, True, False]),
    skip_rows=st.sampled_from([None, None, 0, 2]),
    expected=st.dictionaries(st.sampled_from(["x", "site"]), st.sampled_from(["number", "text", "date", "boolean"])),
)


@pytest.mark.long
@settings(max_examples=100)
@given(st.sampled_from(["", *SAME.values()]), st.lists(st.tuples(st.integers(0, 99), st.sampled_from(PIECES))), OPTIONS)
def test_any_text_gives_a_usable_table_or_a_message(text, insertions, options):
    for position, piece in insertions:
        text = text[:position] + piece + text[position:]
    try:
        frame = parse_text(text, options).frame
    except InputError:
        return
    assert frame.height and len(summarise(frame)) == frame.width
    assert set(suggest_roles(frame).roles.columns) <= set(frame.columns)
