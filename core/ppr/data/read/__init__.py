"""The ways in: a file of any supported format, or pasted text."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import polars as pl

from ppr.data.limits import check_bytes
from ppr.data.read.cells import Cells
from ppr.data.read.delimited import read_delimited, read_text_file
from ppr.data.read.log import Log
from ppr.data.read.statistical import READERS, read_parquet, read_statistical
from ppr.data.read.tidy import tidy
from ppr.data.read.workbook import COMPOUND_FILE, open_workbook, read_workbook
from ppr.data.table import ReadOptions, Table
from ppr.errors import InputError
from ppr.task import Task

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", *READERS)
_WORKBOOK, _PARQUET = (b"PK\x03\x04", COMPOUND_FILE), b"PAR1"  # how such files begin, whatever their suffix
_UNUSED = {
    "text file": ("sheet",),
    "workbook": ("separator", "encoding"),
    "Parquet file": ("sheet", "separator", "encoding", "skip_rows", "header"),
}


def load_table(path: str | Path, options: ReadOptions | None = None, task: Task | None = None) -> Table:
    """The table in a file, with notes on all that was done to read it."""
    path, options, task, log = Path(path), options or ReadOptions(), task or Task(), Log()
    task.progress(None, f"Reading {path.name}")
    with _naming(f"'{path.name}'"):
        frame = tidy(_read_cells(path, options, log, task), options, log, task)
    return _table(frame, path.name, options, log)


def read_table(path: str | Path, **options: Any) -> pl.DataFrame:
    """The table in a file. Keywords are the fields of `ReadOptions`; doubts about the file become warnings."""
    table = load_table(path, ReadOptions(**options))
    for text in table.warnings:
        warnings.warn(text, stacklevel=2)
    return table.frame


def parse_text(text: str, options: ReadOptions | None = None, task: Task | None = None) -> Table:
    """The table in text from the clipboard."""
    options, task, log = options or ReadOptions(), task or Task(), Log()
    with _naming("the pasted text"):
        check_bytes(len(text))
        text = text.encode(errors="replace").decode()  # a clipboard may hold half of a surrogate pair
        frame = tidy(read_delimited(io.StringIO(text, newline=None), len(text), options, log, task), options, log, task)
    return _table(frame, "Pasted table", options, log)


def sheet_names(path: str | Path) -> list[str]:
    """Empty unless the file is a workbook."""
    path = Path(path)
    with _naming(f"'{path.name}'"):
        if _signature(path) not in _WORKBOOK:
            return []
        with _library("workbook", Task()):
            return open_workbook(path).sheet_names


def _table(frame: pl.DataFrame, name: str, options: ReadOptions, log: Log) -> Table:
    found = options if options.scoring else replace(options, units=log.units)
    return Table(frame, name, tuple(log.notes), found, tuple(log.warnings))


def _signature(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"There is no such file: {path}" if not path.exists() else "It is not a file.")
    check_bytes(path.stat().st_size)
    with path.open("rb") as stream:
        return stream.read(4)


def _read_cells(path: Path, options: ReadOptions, log: Log, task: Task) -> Cells:
    signature, suffix = _signature(path), path.suffix.lower()
    for matches, kind, read in (
        (signature in _WORKBOOK, "workbook", read_workbook),
        (signature == _PARQUET or suffix == ".parquet", "Parquet file", read_parquet),
        (suffix in READERS, f"{suffix} file", read_statistical),
    ):
        if matches:
            _tell_unused(options, kind, log)
            with _library(kind, task):
                return read(path, options, log, task)
    _tell_unused(options, "text file", log)
    with path.open("rb") as stream:
        return read_text_file(stream, options, log, task)


def _tell_unused(options: ReadOptions, kind: str, log: Log) -> None:
    """Only a warning, because one set of options may serve a training file and a test file of another format."""
    unused = _UNUSED.get(kind, ("sheet", "separator", "skip_rows", "header"))
    for option in fields(options):
        if option.name in unused and getattr(options, option.name) is not None:
            log.warn(f"The option '{option.metadata['title']}' does not apply to a {kind}, and had no effect.")


@contextmanager
def _naming(source: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot read {source}. {error}") from error
    except OSError as error:
        raise InputError(f"Cannot read {source}. {error.strerror or error}.") from error


@contextmanager
def _library(kind: str, task: Task) -> Iterator[None]:
    """Each format's library has its own errors for a damaged file, and those in Rust may also panic."""
    try:
        yield
    except InputError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:
        task.check()
        cause = str(error).strip().partition("\n")[0][:200]
        raise InputError(f"It is damaged, protected by a password, or not a {kind} ({cause}).") from error
