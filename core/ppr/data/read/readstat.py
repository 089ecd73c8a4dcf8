"""A program that reads one SPSS, Stata or SAS file, because a damaged one can crash pyreadstat's C code.

Its arguments are the format, the path and an encoding or "". It writes a line of JSON, with either what the
file says of its columns or what went wrong, and then the table as an Arrow stream.
"""

import codecs
import json
import sys
from pathlib import Path
from typing import Any

import polars as pl
import pyreadstat

from ppr.data.limits import check_shape
from ppr.errors import InputError


def _iconv_name(encoding: str) -> str:
    """pyreadstat does not know Python's spellings, such as latin-1."""
    return codecs.lookup(encoding).name.replace("iso8859", "iso-8859")


def _read(kind: str, path: str, encoding: str) -> tuple[dict[str, Any], pl.DataFrame]:
    read = getattr(pyreadstat, f"read_{kind}")
    extra = {"encoding": _iconv_name(encoding)} if encoding and kind != "por" else {}
    with Path(path).open("rb") as stream:
        _, about = read(stream, metadataonly=True, output_format="dict", **extra)
        check_shape(about.number_rows or 0, about.number_columns)
        stream.seek(0)
        values, about = read(stream, output_format="dict", disable_datetime_conversion=True, **extra)
    labels = {name: [list(known), list(known.values())] for name, known in about.variable_value_labels.items() if known}
    columns = {"labels": labels, "formats": about.original_variable_types, "measures": about.variable_measure}
    return columns, pl.DataFrame({name: pl.Series(values.pop(name), strict=False) for name in list(values)})


def main() -> None:
    try:
        about, frame = _read(*sys.argv[1:])
    except Exception as error:
        about, frame = {"refusal" if isinstance(error, InputError) else "damage": str(error)}, pl.DataFrame()
    with open(1, "wb") as out:  # a windowed program has no sys.stdout
        out.write(json.dumps(about).encode() + b"\n")
        frame.write_ipc_stream(out)


if __name__ == "__main__":
    main()
