"""Past each stated limit, at its real size, the refusal is clear and needs little memory."""

import re
import subprocess
import sys
import zipfile

import numpy as np
import polars as pl
import pytest
import xlsxwriter

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to a cap on memory"),
]

FIT_EACH = """
import resource, sys
from contextlib import redirect_stderr
from ppr.cli import main

resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
with redirect_stderr(sys.stdout):
    for name in sys.argv[1:]:
        print(name, main(["fit", name, "--target", "y"]), end="\\0", flush=True)
"""
CAUSES = {
    "rows.csv": "more than 10,000,000 rows",
    "rows.parquet": "more than 10,000,000 rows",
    "columns.csv": "more than 5,000 columns",
    "cells.parquet": "more than 200,000,000 cells",
    "line.csv": "line of over 4,000,000 characters",
    "bytes.csv": "the limit is 4 GB",
    "text.parquet": "the limit is 4 GB",
    "far.xlsx": "reaches to cell XFD1000000",
    "undeclared.xlsx": "reaches to cell XFD1000000",
    "unpacked.xlsx": "the limit is 4 GB",
    "unpacked.ppr": "the limit is 4,000 MB",
    "classes.csv": "the limit is 100 classes",
    "features.csv": "the limit is 5,000 features",
}


def write_workbooks(folder):
    with xlsxwriter.Workbook(folder / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "y")
        sheet.write("XFD1000000", 1)
    with zipfile.ZipFile(folder / "far.xlsx") as old, zipfile.ZipFile(folder / "undeclared.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<dimension[^>]*>", b"", old.read(name)))
    for name in ("unpacked.xlsx", "unpacked.ppr"):
        with zipfile.ZipFile(folder / name, "w") as archive:
            archive.writestr("part", "")
            archive.getinfo("part").file_size = 5 * 10**9


def write_tables(folder):
    (folder / "rows.csv").write_text("y\n" + "1\n" * 10_000_001)
    (folder / "columns.csv").write_text("y," * 100_000 + "\n" + "1," * 100_000)
    (folder / "line.csv").write_text("y" * 9_000_000)
    with (folder / "bytes.csv").open("wb") as sparse:
        sparse.truncate(5 * 10**9)
    column = pl.repeat(True, 10_000_001, eager=True)
    pl.DataFrame({"y": column}).write_parquet(folder / "rows.parquet")
    pl.DataFrame({f"x{j}": column[1:] for j in range(21)}).write_parquet(folder / "cells.parquet", statistics=False)
    pl.select(y=pl.repeat("a" * 10**6, 4100).cast(pl.Categorical)).write_parquet(folder / "text.parquet")
    rows = np.arange(202)
    pl.DataFrame({"x": rows % 7, "y": [f"k{row // 2}" for row in rows]}).write_csv(folder / "classes.csv")
    levels = [f"k{row % 50}" for row in rows]
    pl.DataFrame({"y": rows} | {f"x{j}": levels for j in range(101)}).write_csv(folder / "features.csv")


@pytest.fixture(scope="module")
def endings(tmp_path_factory):
    """What `ppr fit` said of each file, and then its exit code."""
    folder = tmp_path_factory.mktemp("limits")
    write_workbooks(folder)
    write_tables(folder)
    with pytest.MonkeyPatch.context() as patch:
        for pool in ("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"):  # each thread reserves memory of its own
            patch.setenv(pool, "2")
        run = subprocess.run([sys.executable, "-c", FIT_EACH, *CAUSES], cwd=folder, capture_output=True, timeout=120)
    (folder / "bytes.csv").unlink()
    assert run.returncode == 0, run.stderr
    return dict(zip(CAUSES, run.stdout.decode().split("\0"), strict=False))


@pytest.mark.parametrize("name", CAUSES)
def test_the_refusal_names_the_limit(endings, name):
    assert CAUSES[name] in endings[name]
    assert endings[name].endswith(f"{name} 1")
