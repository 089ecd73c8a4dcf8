"""Which encoding a text file has, and where it departs from it."""

import codecs
import io
import logging
from typing import BinaryIO

from ppr.data.read import dialect
from ppr.task import Task

_USUAL = ["utf-8", "cp1252"]
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # or it prints a remark beside our own message


def find_encoding(stream: BinaryIO) -> str:
    """Judged by the first stretch of the file that is not plain ASCII."""
    while (block := stream.read(dialect.BLOCK)).isascii():
        if not block:
            return "utf-8"
    from bs4 import UnicodeDammit

    block += b"" if block[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else stream.readline(dialect.BLOCK)
    return UnicodeDammit(block, user_encodings=_USUAL).original_encoding or "utf-8"


def explain_undecodable(stream: BinaryIO, encoding: str, task: Task) -> str:
    """Name the first line that is not in this encoding, and an encoding that the whole file does fit."""
    if not (line := _first_bad_line(stream, encoding, task)):
        return f"It is not {encoding} text. If it is text, set the encoding."
    faults = f"Line {line} is not {encoding} text"
    for other in _USUAL:
        if other != encoding:
            if not (line := _first_bad_line(stream, other, task)):
                return f"{faults}. Correct it, or set the encoding: the whole file can be read as {other}."
            faults += f", and line {line} is not {other}"
    return f"{faults}. Correct it, or set the encoding: latin-1 reads any file, but may show wrong letters."


def _first_bad_line(stream: BinaryIO, encoding: str, task: Task) -> int | None:
    stream.seek(0)
    text, line = io.TextIOWrapper(stream, encoding, errors="replace"), 1
    try:
        while block := text.read(dialect.BLOCK):
            task.check()
            before, bad, _ = block.partition("\N{REPLACEMENT CHARACTER}")
            line += before.count("\n")
            if bad:
                return line
    except UnicodeError:  # UTF-16 without its byte-order mark
        return 1
    finally:
        text.detach()
    return None
