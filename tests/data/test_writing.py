import csv
import zipfile
from datetime import date, datetime

import fastexcel
import polars as pl
import pytest

from ppr.data import OUTPUT_SUFFIXES, as_pasted, read_table, write_table
from ppr.errors import Cancelled, InputError
from ppr.task import Task

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "{=1+1}", "-1+cmd|'x'!A1", "https://example.org"]


@pytest.mark.parametrize("suffix", OUTPUT_SUFFIXES)
def test_tables_come_back_as_written(suffix, tmp_path):
    frame = pl.DataFrame(
        {"é": [-0.1, None, 1e-20], "n": [1, -2, 3], "t": ['a,"b"', "-", None], "d": date(2024, 2, 1), "b": True}
    )
    write_table(frame, tmp_path / f"a{suffix}")
    assert read_table(tmp_path / f"a{suffix}").equals(frame)


def test_text_in_csv_cannot_become_a_formula(tmp_path):
    write_table(pl.DataFrame({"=h": [*FORMULAS, "-5"]}).cast(pl.Categorical), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="") as file:
        *cells, number = (row[0] for row in csv.reader(file))
    assert [cell.removeprefix("'") for cell in cells] == ["=h", *FORMULAS] and number == "-5"
    assert not any(cell.lstrip()[0] in "=+-@" for cell in cells)


def test_copied_text_cannot_become_a_formula():
    assert as_pasted(pl.DataFrame({"a": ["=1"], "é": [-2]})) == "a\té\n'=1\t-2\n"


def test_text_in_excel_stays_text(tmp_path):
    write_table(pl.DataFrame({"=h": FORMULAS, "id": 12345678901234567}), tmp_path / "a.xlsx")
    sheet = zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert "<f" not in sheet and "hyperlink" not in sheet
    assert "{=1+1}" in sheet and ">12345678901234567</t>" in sheet


def test_awkward_cells_come_back_from_excel(tmp_path, monkeypatch):
    monkeypatch.setattr("ppr.data.writing.PART_CELLS", 10)
    frame = pl.DataFrame(
        {
            "text": [" a<b>&amp; ", "_x0041_x0042_", "bell\x07\r\n{}", "é☃", None],
            "when": [datetime(2024, 2, 29, 13, 5, 9), None, *[datetime(1900, 3, 1)] * 3],
            "old": [date(1815, 6, 18), *[None] * 4],
            "row": [0.1 + 0.2, float("nan"), float("inf"), None, -1e300],
        }
    )
    write_table(frame, tmp_path / "a.xlsx")
    back = fastexcel.read_excel(tmp_path / "a.xlsx").load_sheet(0).to_polars()
    assert back.columns == frame.columns
    assert [back.to_series(k).to_list() for k in (0, 1)] == [frame.to_series(k).to_list() for k in (0, 1)]
    assert back["old"][0] == "1815-06-18" and back["row"].to_list() == [0.1 + 0.2, None, None, None, -1e300]


def test_amounts_kept_as_text_are_numbers_in_excel(tmp_path):
    codes = {"code": ["007", "1.5", "2"], "section": ["1.1", "1.10", "1.2"]}
    write_table(pl.DataFrame({"amount": ["5.50", None, "-3"], **codes}), tmp_path / "a.xlsx")
    back = fastexcel.read_excel(tmp_path / "a.xlsx").load_sheet(0).to_polars()
    assert back.to_dict(as_series=False) == {"amount": [5.5, None, -3], **codes}


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_stopped_write_leaves_the_old_file(name, tmp_path):
    (tmp_path / name).write_text("old")
    task = Task()
    task.cancel()
    with pytest.raises(Cancelled):
        write_table(pl.DataFrame({"a": [1]}), tmp_path / name, task)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "rows", "cause"),
    [("a.doc", 1, "must end in"), ("no/a.csv", 1, "Could not save"), ("a.xlsx", 2**20, "CSV")],
)
def test_refusals(name, rows, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        write_table(pl.DataFrame({"a": range(rows)}), tmp_path / name)
