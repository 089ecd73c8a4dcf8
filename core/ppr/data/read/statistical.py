"""Files that carry their own names and types: Parquet, SPSS, Stata and SAS."""

import io
from pathlib import Path

import polars as pl

from ppr.data.columns import as_labels
from ppr.data.limits import check_bytes, check_shape
from ppr.data.read.cells import Cells
from ppr.data.read.log import Log
from ppr.data.table import ReadOptions
from ppr.data.wording import listing, quote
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


class _Watched(io.BufferedReader):
    """pyreadstat holds the GIL, except while it calls Python to read. That lets the window draw, and hears Stop."""

    def __init__(self, path: Path, task: Task) -> None:
        super().__init__(io.FileIO(path))
        self._task = task

    def read(self, size: int | None = -1) -> bytes:
        return b"" if self._task.cancelled else super().read(size)


def read_statistical(path: Path, options: ReadOptions, log: Log, task: Task) -> Cells:
    import pyreadstat

    read = getattr(pyreadstat, f"read_{READERS[path.suffix.lower()]}")
    extra = {"encoding": options.encoding} if options.encoding and read is not pyreadstat.read_por else {}
    with _Watched(path, task) as stream:
        _, about = read(stream, metadataonly=True, output_format="dict", **extra)
        check_shape(about.number_rows or 0, about.number_columns)
        stream.seek(0)
        values, about = read(stream, output_format="dict", **extra)
    task.check()
    columns, labelled, wanted = {}, [], {**options.expected, **options.types}
    for name in list(values):
        column = pl.Series(name, values.pop(name), strict=False)
        labels = about.variable_value_labels.get(name)
        if labels and wanted.get(name) != "number":
            codes = as_labels(pl.Series(list(labels), strict=False))
            # A scale that names only its ends, or only its code for "refused", stays a number.
            if wanted.get(name) == "text" or as_labels(column).is_in(codes.to_list()).all():
                column = as_labels(column).replace(codes, pl.Series(list(labels.values()), dtype=pl.String))
                labelled.append(quote(name))
        columns[name] = column
    if labelled:
        log.note(f"The codes of {listing(labelled)} were replaced by their labels.")
    return _cells(pl.DataFrame(columns), options)


def _cells(frame: pl.DataFrame, options: ReadOptions) -> Cells:
    return Cells(frame, tuple(" ".join(name.split()) for name in frame.columns), options.decimal, from_sheet=False)
