"""Runs exported code: the Python file, and the query on each real database."""

import os
import runpy
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import polars as pl
import pytest

from ppr.data import as_labels
from ppr.report import export_python, export_sql
from ppr.workflows.predict import predict

TYPES = {
    pl.Float64: "DOUBLE PRECISION",
    pl.Boolean: "BOOLEAN",
    pl.Date: "DATE",
    pl.Datetime: "TIMESTAMP",
    pl.Time: "TIME",
    pl.Duration: "INTERVAL",
}
TABLE = 'my "rows"'


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


class Database:
    table = quoted(TABLE)

    def __init__(self, dialect, connection):
        self.dialect = dialect
        self.connection = connection

    def load(self, frame):
        """With the engine's own types. SQLite has none for dates and times, and holds them as text."""
        columns = []
        for column in frame:
            kind = "BIGINT" if column.dtype.is_integer() else TYPES.get(column.dtype.base_type(), "TEXT")
            columns.append(quoted(column.name) + f" {kind}" * (self.dialect != "sqlite"))
        cells = [(as_labels(c) if c.dtype.is_temporal() else c).to_list() for c in frame]
        rows = ", ".join(f"({', '.join(map(self.literal, row))})" for row in zip(*cells, strict=True))
        self.run(f"DROP TABLE IF EXISTS {self.table}")
        self.run(f"CREATE TABLE {self.table} ({', '.join(columns)})")
        self.run(f"INSERT INTO {self.table} VALUES {rows}")

    def literal(self, cell):
        if isinstance(cell, str):
            return "'" + cell.replace("'", "''") + "'"
        return "NULL" if cell is None else f"{cell:.17e}" if isinstance(cell, float) else str(cell)

    def run(self, query):
        """The names of the result's columns, and its rows."""
        if self.dialect == "postgresql":
            rows = self.connection.run(query)
            return [column["name"] for column in self.connection.columns or ()], rows
        cursor = self.connection.execute(query)
        return [column[0] for column in cursor.description or ()], cursor.fetchall()

    def score(self, trained, frame, **options):
        if frame is not None:
            self.load(frame)
        names, rows = self.run(export_sql(trained, TABLE, self.dialect, **options))
        assert len(set(names)) == len(names)
        return dict(zip(names, zip(*rows, strict=True), strict=True))


class Script:
    dialect = "python"

    def __init__(self, folder):
        self.path = folder / "model.py"

    def score(self, trained, frame, **options):
        self.path.write_text(export_python(trained, **options), encoding="utf-8")
        return runpy.run_path(self.path)["predict"](frame.to_dict(as_series=False))


@contextmanager
def own_postgresql():
    """A server in a temporary folder, which listens only on a socket there."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    initdb = next((Path(path).resolve() for path in found if path), None)
    if initdb is None or sys.platform == "win32":
        pytest.skip("PostgreSQL is not installed")
    native = pytest.importorskip("pg8000.native")
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:  # pytest's folders are too deep for a socket's name
        if user:
            shutil.chown(folder, user)

        def call(program, *arguments):
            command = [initdb.with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, capture_output=True)

        call("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        settings = f"-c listen_addresses='' -k {folder} -p 5432 -c fsync=off -c jit=off -c timezone=Asia/Tokyo"
        call("pg_ctl", "-w", "-l", f"{folder}/log", "-o", settings, "start")
        try:
            with closing(native.Connection("test", database="postgres", unix_sock=f"{folder}/.s.PGSQL.5432")) as own:
                yield own
        finally:
            call("pg_ctl", "-w", "-m", "immediate", "stop")


@pytest.fixture(scope="session", params=["python", "sqlite", "postgresql", "duckdb"])
def engine(request, tmp_path_factory):
    if request.param == "python":
        yield Script(tmp_path_factory.mktemp("script"))
        return
    if request.param == "postgresql":
        opened = own_postgresql()
    elif request.param == "duckdb":
        settings = {"threads": 1, "autoinstall_known_extensions": False}
        opened = closing(pytest.importorskip("duckdb").connect(config=settings))
    else:
        opened = closing(sqlite3.connect(":memory:"))
    with opened as connection:
        yield Database(request.param, connection)


@pytest.fixture
def agrees(engine, registry):
    """Checks that the export scores `frame` as the app scores it, or `read`: the same file after reading."""

    def check(trained, frame, read=None, **options):
        read = frame if read is None else read
        result = engine.score(trained, frame, **options)
        for column in predict(trained, read, registry, level=None)[:, read.width : -1]:
            if column.dtype.is_float():
                found = [float("nan") if value is None else value for value in result[column.name]]
                assert found == pytest.approx(column.to_numpy().tolist(), rel=1e-9, abs=1e-9, nan_ok=True)
            else:
                assert list(result[column.name]) == column.to_list()

    return check
