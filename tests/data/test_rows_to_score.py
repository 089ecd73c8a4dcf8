"""A file to be scored gives back every row, in the units of training."""

import pytest
import xlsxwriter

from ppr.data import load_table, options_like, parse_text
from ppr.errors import InputError

HEADER, ROWS = "name,a,b\n", "Ann,1,2\nBo,3,4\nCy,5,9\n"


def like(training):
    return options_like(parse_text(training), ["a", "b"])


@pytest.mark.parametrize(
    "rows",
    [
        ROWS + "Min,3,5\nMax,4,4\n",
        ROWS + "Sum,3,4\n",
        ROWS + "Mean,3,5\n",
        ",,\n" + ROWS,
        "Di,absent,ill\n" + ROWS,
        ROWS + ",,\nDi,,\n",
        ROWS + ",NA,NA\n",
        ",,\n",
    ],
)
def test_every_row_comes_back(rows):
    names = [line.partition(",")[0] or None for line in rows.splitlines()]
    assert parse_text(HEADER + rows, like(HEADER + ROWS)).frame["name"].to_list() == names


def test_so_does_a_blank_row_of_a_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for position, row in enumerate([["a", "b"], [], [1, 2], [], [3, 4]]):
            sheet.write_row(position, 0, row)
    assert load_table(tmp_path / "a.xlsx", like(HEADER + ROWS)).frame["a"].to_list() == [None, 1, None, 3]


@pytest.mark.parametrize(
    "text",
    [
        (HEADER + ROWS).replace("\n", "\n\n"),
        HEADER + ROWS + ",,\n,,\n",
        HEADER + ",kg,m\n" + ROWS,
        "Trial\n\n" + HEADER + "---,---,---\n" + ROWS,
        HEADER + ROWS + ",,\nTotal,9,15\nAverage,3,5\nSource: the lab\n",
    ],
)
def test_what_is_provably_no_row_does_not(text):
    assert parse_text(text, like(HEADER + ROWS)).frame["name"].to_list() == ["Ann", "Bo", "Cy"]


def test_people_called_min_and_max_are_also_trained_on():
    assert parse_text(HEADER + ROWS + "Min,3,5\nMax,4,4\n").frame.height == 5


@pytest.mark.parametrize(
    ("training", "new", "units"),
    [
        ("a,b\n80 kg,1\n70 kg,2\n", "a,b\n150 lb,1\n", "'a' is in 'lb', but the model was trained on 'kg'"),
        ("a,b\n80 kg,1\n70 kg,2\n", "a,b\n60 kg,1\n65 kg,1\n150 lb,1\n", "'lb'.*'kg'"),
        ("a,b\n$80,1\n$70,2\n", "a,b\n80 €,1\n", r"'€'.*'\$'"),
        ("a,b\nkg,m\n80,1\n70,2\n", "a,b\nlb,m\n150,1\n", "'lb'.*'kg'"),
    ],
)
def test_another_unit_is_refused(training, new, units):
    with pytest.raises(InputError, match=units):
        parse_text(new, like(training))


@pytest.mark.parametrize("new", ["a,b\n5 €,1\n", "a,b\nEUR 5,1\n", "a,b\n5,1\n"])
def test_the_same_unit_or_none_is_taken(new):
    table = parse_text(new, like("a,b\n80 €,1\n70 €,2\n"))
    assert (table.frame["a"][0], table.warnings) == (5, ())


def test_a_unit_that_training_lacked_is_pointed_out():
    assert "'lb'" in parse_text("a,b\n150 lb,1\n", like(HEADER + ROWS)).warnings[0]
