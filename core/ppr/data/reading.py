"""The ways in: a file of any supported format, or pasted text."""

from pathlib import Path
from typing import Any

import polars as pl

from ppr.data.table import ReadOptions, Table
from ppr.task import Task

SUFFIXES = (".csv", ".tsv", ".txt")


def load_table(path: str | Path, options: ReadOptions | None = None, task: Task | None = None) -> Table:
    return Table(pl.read_csv(path, infer_schema_length=None, null_values="NA"), Path(path).name)


def read_table(path: str | Path, **options: Any) -> pl.DataFrame:
    return load_table(path, ReadOptions(**options)).frame


def parse_text(text: str, options: ReadOptions | None = None, task: Task | None = None) -> Table:
    return Table(pl.read_csv(text.encode(), infer_schema_length=None, null_values="NA"), "Pasted table")


def sheet_names(path: str | Path) -> list[str]:
    return []
