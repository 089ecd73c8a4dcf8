"""Files that carry their own names and types: Parquet, SPSS, Stata and SAS."""

import io
import json
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from ppr.data.columns import as_labels
from ppr.data.limits import check_bytes, check_shape
from ppr.data.read.cells import Cells
from ppr.data.read.log import Log
from ppr.data.table import ReadOptions
from ppr.data.wording import listing, quote
from ppr.errors import InputError
from ppr.process import running
from ppr.task import Task

READERS = {".sav": "sav", ".zsav": "sav", ".por": "por", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}


def read_parquet(path: Path, options: ReadOptions, log: Log, task: Task) -> Cells:
    with path.open("rb") as stream:  # given a name, polars would expand wildcards and follow URLs
        scan = pl.scan_parquet(stream)
        schema = scan.collect_schema()
        check_shape(scan.select(pl.len()).collect().item(), len(schema))
        odd = [name for name, dtype in schema.items() if dtype.is_nested() or dtype in (pl.Binary, pl.Object)]
        if odd:
            log.warn(f"Left out {listing([*map(quote, odd)])}: lists, records and bytes cannot be used.")
        frame = scan.select(pl.nth([p for p, name in enumerate(schema) if name not in odd])).collect()
    # A text that repeats is stored once, so a small file may hold far more than it seems to.
    texts = [c.str if c.dtype == pl.String else c.cat for c in frame if c.dtype in (pl.String, pl.Categorical, pl.Enum)]
    check_bytes(sum(int(text.len_bytes().cast(pl.Int64).sum()) for text in texts))
    return _cells(frame.rechunk(), options)


def read_statistical(path: Path, options: ReadOptions, log: Log, task: Task) -> Cells:
    frame, value_labels = _read_apart(path, options.encoding, task)
    labelled, wanted = [], {**options.expected, **options.types}
    for name, (codes, labels) in value_labels.items():
        if wanted.get(name) != "number":
            column, codes = as_labels(frame[name]), as_labels(pl.Series(codes, strict=False))
            # A scale that names only its ends, or only its code for "refused", stays a number.
            if wanted.get(name) == "text" or column.is_in(codes.to_list()).all():
                frame = frame.with_columns(column.replace(codes, pl.Series(labels, dtype=pl.String)).alias(name))
                labelled.append(quote(name))
    if labelled:
        log.note(f"The codes of {listing(labelled)} were replaced by their labels.")
    return _cells(frame, options)


def _read_apart(path: Path, encoding: str | None, task: Task) -> tuple[pl.DataFrame, dict[str, Any]]:
    """The table, and each column's codes and labels."""
    with running("ppr.data.read.readstat", READERS[path.suffix.lower()], str(path), encoding or "") as child:
        output = None
        while output is None:
            task.check()
            with suppress(subprocess.TimeoutExpired):
                output = io.BytesIO(child.communicate(timeout=0.05)[0])
    if child.returncode:
        raise ValueError("the reader crashed on it")
    about = json.loads(output.readline())
    if "labels" not in about:
        raise InputError(about["refusal"]) if "refusal" in about else ValueError(about["damage"])
    return pl.read_ipc_stream(output.read()), about["labels"]


def _cells(frame: pl.DataFrame, options: ReadOptions) -> Cells:
    return Cells(frame, tuple(" ".join(name.split()) for name in frame.columns), options.decimal, from_sheet=False)
