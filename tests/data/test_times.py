"""Dates, times of day and durations, from every format and back."""

from datetime import date, datetime, time, timedelta
from pathlib import Path
from zipfile import ZipFile

import polars as pl
import pytest
import xlsxwriter

from ppr.data import ReadOptions, as_numbers, load_table, parse_text, read_table, type_of, write_table
from ppr.data.read.calendars import with_calendar

AWKWARD = Path(__file__).parent / "awkward"


def hours(*amounts):
    return [None if amount is None else timedelta(hours=amount) for amount in amounts]


def column(*cells, **options):
    return parse_text("k\tv\n" + "".join(f"r{n}\t{cell}\n" for n, cell in enumerate(cells)), ReadOptions(**options))


def sheet_column(path, cells, **book_options):
    """Each cell is text, or a number with its format."""
    with xlsxwriter.Workbook(path, book_options) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["n", "v"])
        for row, cell in enumerate(cells, 1):
            sheet.write(row, 0, row * row)
            value, style = cell if isinstance(cell, tuple) else (cell, "General")
            sheet.write(row, 1, value, book.add_format({"num_format": style}))
    return load_table(path)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["08:00", "7:05:30", "NA", "24:00"], [time(8), time(7, 5, 30), None, time(0)]),
        (["12:30 AM", "12:30 pm", "1:15 p.m."], [time(0, 30), time(12, 30), time(13, 15)]),
        (["20:00", "53:30", "-1:00"], hours(20, 53.5, -1)),
        (["2 days 03:00:00", "1 day, 0:30:00", "-1 days +23:00:00"], hours(51, 24.5, -1)),
        (["PT1H30M", "P1DT2H"], hours(1.5, 26)),
        (["1:23.5", "0:59,25"], [timedelta(seconds=83.5), timedelta(seconds=59.25)]),
        (["59:30", "1:02:00"], [timedelta(minutes=59.5), timedelta(minutes=62)]),
        (["36:00", "0", "30:30"], hours(36, 0, 30.5)),
        (["08:00", "00:00:00", "17:30"], [time(8), time(0), time(17, 30)]),
        (["2:1", "3:0"], ["2:1", "3:0"]),
        (["2022-01", "2022/12", "2022M03", "2022m4"], [date(2022, month, 1) for month in (1, 12, 3, 4)]),
        (["Jan 2022", "02/2022", "March 2022", "2022-Apr"], [date(2022, month, 1) for month in (1, 2, 3, 4)]),
        (["2022Q1", "Q4 2022"], [date(2022, 1, 1), date(2022, 10, 1)]),
        (["2009-10", "2010-11", "2011-12"], ["2009-10", "2010-11", "2011-12"]),
        (["4711-03", "5120-04"], ["4711-03", "5120-04"]),
        (["2020-02-03", "43900", "43934"], [date(2020, 2, 3), date(2020, 3, 10), date(2020, 4, 13)]),
    ],
)
def test_text(cells, values):
    assert column(*cells).frame["v"].to_list() == values


def test_a_column_that_stays_text_is_not_also_called_durations():
    (note,) = column("20:00", "53:00", "<1:00").notes[1:]
    assert "read as text" in note and "'<1:00' in row 3" in note


def test_plain_numbers_among_dates_are_named():
    assert "'43900' in row 2 is 10 March 2020" in column("2020-02-03", "43900").warnings[0]
    assert "'99999' in row 2" in column("2020-02-03", "99999", "2020-02-05").warnings[0]


def test_a_time_of_day_too_late_for_one_is_still_scored():
    assert as_numbers(column("25:00", expected={"v": "time"}).frame["v"]).tolist() == [90_000]
    assert column("1:00", expected={"v": "number"}).frame["v"].to_list() == [3600]


@pytest.mark.parametrize("old_mac", [False, True])
@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([(0.5, "hh:mm"), "n/a", (0.25, "hh:mm")], [time(12), None, time(6)]),
        ([(0.5, "hh:mm"), "06:00", (0, "hh:mm")], [time(12), time(6), time(0)]),
        ([(0.5, "[h]:mm"), (0.25, "[h]:mm")], hours(12, 6)),
        ([(0.5, "[h]:mm"), "-", (400, "[h]:mm")], hours(12, None, 9600)),
        ([(0.5, "h:mm"), (1.25, "h:mm")], hours(12, 30)),
        ([(1.5, "[h]:mm"), "30:00", (2, "[h]:mm")], hours(36, 30, 48)),
        ([(1.5, "[h]:mm"), 0, (2, "[h]:mm")], hours(36, 0, 48)),
    ],
)
def test_workbook(cells, values, old_mac, tmp_path):
    assert sheet_column(tmp_path / "a.xlsx", cells, date_1904=old_mac).frame["v"].to_list() == values


def test_old_dates_in_a_workbook_stay_dates(tmp_path):
    table = sheet_column(tmp_path / "a.xlsx", [(100, "yyyy-mm-dd"), (200, "yyyy-mm-dd")])
    assert table.frame["v"].to_list() == [date(1900, 4, 9), date(1900, 7, 18)]


def test_long_and_negative_durations_in_open_document(tmp_path):
    with ZipFile(AWKWARD / "duration_column.ods") as source, ZipFile(tmp_path / "a.ods", "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b"PT01H10", b"PT53H30").replace(b"PT02H10", b"-PT02H00"))
    for options in ({}, {"expected": {"y": "number"}}):
        assert read_table(tmp_path / "a.ods", **options)["lap"][:2].to_list() == hours(53.5, -2)


def test_sample_files():
    frame = read_table(AWKWARD / "time_and_duration.xlsx")
    assert frame.row(-1)[:2] == (time(19, 11), timedelta(hours=53))
    assert [type_of(each) for each in frame] == ["time", "duration", "number"]
    laps = read_table(AWKWARD / "duration_column.ods")["lap"]
    assert laps.to_list() == [timedelta(hours=whole, minutes=10) for whole in range(1, 7)]
    assert read_table(AWKWARD / "long_durations.sav")["dur"][:2].to_list() == hours(1, 25)
    assert read_table(AWKWARD / "date_formats.dta").row(0) == (date(2020, 3, 26),) * 6


@pytest.mark.parametrize(
    ("program", "display", "number", "value"),
    [
        ("spss", "MOYR8", 13_797_216_000, datetime(2020, 1, 1)),
        ("spss", "TIME8", 3600, time(1)),
        ("spss", "DTIME11", 3600, timedelta(hours=1)),
        ("spss", "DOLLAR8", 5, 5),
        ("stata", "%-tcDDmonCCYY_HH:MM", 86_400_000, datetime(1960, 1, 2)),
        ("stata", "%tcHH:MM:SS", 3_600_000, time(1)),
        ("stata", "%tm", 721, date(2020, 2, 1)),
        ("stata", "%tq", -1, date(1959, 10, 1)),
        ("stata", "%tw", 53, date(1961, 1, 8)),
        ("stata", "%ty", 2020, 2020),
        ("sas", "yymmddn8", 1, datetime(1960, 1, 2)),
        ("sas", "DATETIME20", 60, datetime(1960, 1, 1, 0, 1)),
        ("sas", "HHMM", 90_000, timedelta(hours=25)),
        ("sas", "BEST12", 5, 5),
    ],
)
def test_display_formats(program, display, number, value):
    assert with_calendar(pl.Series([number, None]), program, display).to_list() == [value, None]


def test_an_impossible_date_is_missing_and_named(tmp_path):
    pl.DataFrame({"seen": pl.Series([0, 1, 2**31 - 1]).cast(pl.Date)}).write_parquet(tmp_path / "a.parquet")
    for path in (AWKWARD / "one_far_date.sav", tmp_path / "a.parquet"):
        table = load_table(path)
        assert table.frame["seen"].is_null().to_list() == [False, False, True]
        assert "row 3" in table.warnings[0]


def test_a_date_can_be_called_missing(tmp_path):
    pl.DataFrame({"d": [datetime(1900, 1, 1), datetime(2020, 1, 1)]}).write_parquet(tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.parquet", missing="1900-01-01")["d"].to_list() == [None, date(2020, 1, 1)]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_they_come_back_as_written(suffix, tmp_path):
    frame = pl.DataFrame(
        {"start": [time(8), None, time(23, 59, 59, 500_000)], "wait": hours(51, 0.5, None), "late": hours(-1.5, 0, 30)}
    )
    write_table(frame, tmp_path / f"a{suffix}")
    assert read_table(tmp_path / f"a{suffix}").rows() == frame.rows()
