"""Every file in files/ holds the same made-up table as clean.csv, saved another way."""

import datetime
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import polars as pl
import pyreadstat
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

from ppr.data import ReadOptions, limits, load_sample, load_table, read_table, samples, sheet_names, usable_rows
from ppr.errors import InputError

FILES = Path(__file__).parent / "files"
CLEAN = pl.read_csv(FILES / "clean.csv")
BINARY = ["clean.parquet", "clean.ods", "clean.xls", "labelled.sav", "labelled.dta", "clean.sas7bdat"]


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for position, row in enumerate(rows):
                sheet.write_row(position, 0, row)
    return path


@pytest.mark.parametrize("path", sorted(FILES.iterdir()), ids=lambda path: path.name)
def test_every_format_reads_as_the_clean_file(path):
    table = load_table(path)
    assert_frame_equal(table.frame, CLEAN, check_exact=True)
    assert table.warnings == ()


@pytest.mark.parametrize(
    ("source", "name"),
    [("unicode-text.txt", "a.xls"), ("title-and-text-numbers.xlsx", "a.csv"), ("clean.parquet", "a[1]*.PARQUET")],
)
def test_the_content_decides_the_format(source, name, tmp_path):
    assert read_table(shutil.copy(FILES / source, tmp_path / name.replace("*", " é"))).equals(CLEAN)


@pytest.mark.parametrize("name", BINARY)
def test_a_cut_file_is_refused(name, tmp_path):
    (tmp_path / name).write_bytes((FILES / name).read_bytes()[:700])
    with pytest.raises(InputError, match=f"Cannot read '{name}'. It is damaged"):
        load_table(tmp_path / name)


def test_absent_and_empty_files(tmp_path):
    (tmp_path / "empty.csv").touch()
    for name, cause in [("gone.csv", "no such file"), ("empty.csv", "every row is empty"), ("", "not a file")]:
        with pytest.raises(InputError, match=cause):
            load_table(tmp_path / name)


def test_sheets(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx", Notes=[["Read me"]], Empty=[], Data=[CLEAN.columns, *CLEAN.rows()], B=["k", "7"]
    )
    assert sheet_names(path) == ["Notes", "Empty", "Data", "B"]
    assert sheet_names(FILES / "clean.csv") == []
    table = load_table(path)
    assert table.frame.equals(CLEAN) and "Read the sheet 'Data'" in table.warnings[0]
    assert read_table(path, sheet="B").rows(named=True) == [{"k": 7}]
    with pytest.raises(InputError, match="no sheet 'C', only 'Notes'"):
        read_table(path, sheet="C")


def test_a_workbook_keeps_precision_dates_codes_and_truth(tmp_path):
    day = datetime.date(2024, 2, 1)
    rows = [[1.23456789012345e-12, day, "00123", True, 1.234, "1,5"], [2.5, day, "04567", False, "NA", "2,25"]]
    frame = read_table(workbook(tmp_path / "a.xlsx", S=[[], [None, *"abcdef"], *([None, *row] for row in rows)]))
    assert frame.columns == list("abcdef")
    assert frame.rows() == [(*rows[0][:5], 1.5), (*rows[1][:4], None, 2.25)]


def test_numbers_in_a_workbook_keep_their_precision_beside_text(tmp_path):
    path = workbook(tmp_path / "a.xlsx", S=[["a", "b"], [1.23456789012345e-12, 1], ["$2.5", 2], [3, 3], [4, 4]])
    assert read_table(path)["a"].to_list() == [1.23456789012345e-12, 2.5, 3, 4]
    assert read_table(path, types={"b": "text"})["b"].to_list() == ["1", "2", "3", "4"]


@pytest.mark.parametrize(("rows", "cause"), [([], "every row is empty"), ([["a", "b"]], "no rows")])
def test_a_workbook_without_data(rows, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        load_table(workbook(tmp_path / "a.xlsx", S=rows))


def test_labels_replace_codes_only_when_all_have_one(tmp_path):
    frame = pl.DataFrame({"sex": [1.0, 2.0, None], "mood": [1.0, 3.0, 5.0]})
    labels = {"sex": {1: "f", 2: "m"}, "mood": {1: "low", 5: "high"}}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    assert read_table(tmp_path / "a.sav").rows() == [("f", 1), ("m", 3), (None, 5)]
    assert read_table(tmp_path / "a.sav", types={"sex": "number"})["sex"].to_list() == [1, 2, None]


def test_a_file_that_crashes_its_library_is_refused(tmp_path):
    data = bytearray((FILES / "labelled.sav").read_bytes())
    data[212], data[411] = 236, 244  # pyreadstat 1.3.9 ends with a segmentation fault
    (tmp_path / "a.sav").write_bytes(data)
    with pytest.raises(InputError, match="Cannot read"):
        load_table(tmp_path / "a.sav")


def test_the_reading_process_imports_nothing_from_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "pyreadstat.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    assert load_table(FILES / "labelled.sav").frame.height


def test_parquet_types_are_made_plain(tmp_path):
    columns = {
        "level": pl.Series(["a", "b"], dtype=pl.Categorical),
        "small": pl.Series([0.5, float("nan")], dtype=pl.Float32),
        "money": pl.Series(["1.25", "2"]).cast(pl.Decimal(5, 2)),
        "nested": [[1], [2]],
        "^a.*$": [True, None],
        "__index_level_0__": [4, 9],
    }
    pl.DataFrame(columns).write_parquet(tmp_path / "a.parquet")
    table = load_table(tmp_path / "a.parquet")
    assert table.frame.rows() == [("a", 0.5, 1.25, True), ("b", None, 2.0, None)]
    assert "'nested'" in table.warnings[0]


@pytest.mark.parametrize("name", ["clean.csv", "title-and-text-numbers.xlsx", *BINARY])
@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_ROWS", 20), ("MAX_COLUMNS", 3), ("MAX_CELLS", 99), ("MAX_BYTES", 99)]
)
def test_limits(name, limit, value, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match="limit"):
        load_table(FILES / name)


def test_one_far_cell_does_not_take_all_memory(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    assert zipfile.is_zipfile(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="reaches to cell XFD1048576"):
        load_table(tmp_path / "a.xlsx")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
def test_encodings(encoding, tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN.write_csv(), encoding=encoding)
    assert read_table(tmp_path / "a.csv").equals(CLEAN)


def test_the_encoding_can_be_set(tmp_path):
    (tmp_path / "a.csv").write_text("город,n\nМосква,1\n", encoding="cp1251")  # noqa: RUF001
    assert read_table(tmp_path / "a.csv", encoding="cp1251").columns == ["город", "n"]
    for encoding, cause in [("utf-8", "not utf-8"), ("klingon", "no encoding")]:
        with pytest.raises(InputError, match=cause):
            load_table(tmp_path / "a.csv", ReadOptions(encoding=encoding))


@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample.key)
def test_samples_are_credited_and_ready_to_fit(sample):
    table = load_sample(sample.key)
    assert sample.credit in table.notes[0]
    assert len(usable_rows(table.frame, sample.roles)) == table.frame.height
    assert ("encodes race" in " ".join(table.notes)) == (sample.key == "boston")


def test_reading_a_plain_file_loads_no_heavy_library():
    heavy = {"bs4", "fastexcel", "numba", "pandas", "pyarrow", "pydantic", "pyreadstat", "scipy", "xlsxwriter"}
    code = "import sys, ppr.data; ppr.data.load_sample('boston'); print(*sys.modules)"
    assert not heavy & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
