"""Files that carry their own names and types: Parquet, SPSS, Stata and SAS."""

import io
import json
import re
import subprocess
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from ppr.data.columns import as_labels
from ppr.data.limits import check_bytes, check_shape
from ppr.data.read.calendars import with_calendar
from ppr.data.read.cells import Cells
from ppr.data.read.log import Log
from ppr.data.table import ReadOptions
from ppr.data.wording import listing, quote
from ppr.errors import InputError
from ppr.process import running
from ppr.task import Task

READERS = {".sav": "sav", ".zsav": "sav", ".por": "por", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
_PROGRAMS = {"sav": "spss", "por": "spss", "dta": "stata", "sas7bdat": "sas", "xport": "sas"}
_FILLERS = " .-_…"  # a label of only these marks a point between the named ends of a scale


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
    for name, levels in _pandas_orders(path, frame).items():
        frame = frame.with_columns(frame[name].cast(pl.String).cast(pl.Enum(levels)))
    return _cells(frame.rechunk(), options)


def _pandas_orders(path: Path, frame: pl.DataFrame) -> dict[str, list[str]]:
    """The levels of each ordered factor that pandas wrote. polars reads such a column, but forgets its order."""
    if frame.is_empty() or pl.Categorical not in frame.dtypes:
        return {}
    from arro3.core import dictionary_dictionary
    from arro3.io import read_parquet as read_batches

    with path.open("rb") as stream:
        batches = read_batches(stream)
        described = json.loads(batches.schema.metadata_str.get("pandas", "{}")).get("columns", [])
        ordered = [each.get("field_name") for each in described if (each.get("metadata") or {}).get("ordered")]
        names = [name for name in ordered if frame.schema.get(name) == pl.Categorical]
        if not names:
            return {}
        first = batches.read_next_batch()
    orders = {name: pl.Series(dictionary_dictionary(first[name])).to_list() for name in names}
    return {name: levels for name, levels in orders.items() if frame[name].cast(pl.String).is_in(levels).all()}


def read_statistical(path: Path, options: ReadOptions, log: Log, task: Task) -> Cells:
    frame, about = _read_apart(path, options.encoding, task)
    program, wanted = _PROGRAMS[READERS[path.suffix.lower()]], {**options.expected, **options.types}
    columns, labelled = [], []
    for column in frame:
        name = column.name
        if wanted.get(name) != "number":
            column = with_calendar(column, program, about["formats"].get(name) or "")
        if name in about["labels"] and wanted.get(name) != "number" and not column.dtype.is_temporal():
            ordered = about["measures"].get(name) in ("ordinal", "scale")
            codes, labels = about["labels"][name]
            levels = _labelled(column, codes, labels, ordered=ordered, always=wanted.get(name) == "text")
            if levels is not None:
                column = levels
                labelled.append(quote(name))
        columns.append(column)
    if labelled:
        log.note(f"The codes of {listing(labelled)} were replaced by their labels.")
    return _cells(pl.DataFrame(columns), options)


def _labelled(column: pl.Series, codes: list[Any], labels: list[str], ordered: bool, always: bool) -> pl.Series | None:
    """Labels in place of codes, so that different codes stay different. None if the codes are better kept."""
    cells = as_labels(column)
    given = dict(zip(as_labels(pl.Series(codes, strict=False)), (label.strip() for label in labels), strict=True))
    present = as_labels(column.drop_nulls().unique().sort()).to_list()
    repeats = Counter(given.values())
    names = {}
    for code in present:
        label = given.get(code, "")
        if not label.strip(_FILLERS):
            names[code] = code
        else:
            names[code] = label if repeats[label] == 1 and label not in given.keys() - {code} else f"{label} ({code})"
    # A scale that names only its ends, or only its code for "refused", stays a number.
    named = sum(name == given.get(code) for code, name in names.items())
    if not always and (set(present) - given.keys() or (named < len(names) and named <= max(2, len(names) / 2))):
        return None
    levels = cells.replace_strict(names, default=None, return_dtype=pl.String)
    return levels.cast(pl.Enum(list(dict.fromkeys(names.values())))) if ordered else levels


def _read_apart(path: Path, encoding: str | None, task: Task) -> tuple[pl.DataFrame, dict[str, Any]]:
    """The table, and its columns' codes and labels, display formats and levels of measurement."""
    with running("ppr.data.read.readstat", READERS[path.suffix.lower()], str(path), encoding or "") as child:
        output = None
        while output is None:
            task.check()
            with suppress(subprocess.TimeoutExpired):
                output = io.BytesIO(child.communicate(timeout=0.05)[0])
    if child.returncode:
        raise ValueError("the reader crashed on it")
    about = json.loads(output.readline())
    if re.search("encoding|codec|character set", about.get("damage", "")):
        raise InputError(
            f"Some of its text cannot be read as {encoding or 'the file says it is stored'}. Set the encoding: cp1252 "
            "suits most Western files, and latin-1 reads any file, but may show wrong letters."
        )
    if "labels" not in about:
        raise InputError(about["refusal"]) if "refusal" in about else ValueError(about["damage"])
    return pl.read_ipc_stream(output.read()), about


def _cells(frame: pl.DataFrame, options: ReadOptions) -> Cells:
    return Cells(frame, tuple(" ".join(name.split()) for name in frame.columns), options.decimal, from_sheet=False)
