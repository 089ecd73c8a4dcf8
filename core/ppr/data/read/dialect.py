"""How a text file is written: its separator, and its use of quotation marks."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import TextIO

import polars as pl

from ppr.data.read.layout import HEAD_ROWS
from ppr.errors import InputError

BLOCK = 4_000_000  # characters; also the longest that a line or a quoted cell may be


def next_block(text: TextIO) -> str:
    """Whole lines, ending outside quotation marks if that is possible."""
    block = text.read(BLOCK)
    block += (rest := text.readline(BLOCK))
    if len(rest) >= BLOCK:
        raise InputError(f"It has a line of over {BLOCK:,} characters, so it is not a table of text.")
    more: list[str] = []
    odd = '"' in block and block.count('"') % 2 == 1
    while odd and len(more) < 1000 and (line := text.readline(BLOCK)):
        more.append(line)
        odd ^= line.count('"') % 2 == 1
    return block + "".join(more)


def split_rows(lines: list[str], separator: str, strict: bool) -> Iterator[tuple[list[str], int]]:
    """Each row's cells, and how many lines have been read by its end."""
    csv.field_size_limit(max(csv.field_size_limit(), 4 * BLOCK))
    cleaned = (line.replace("\t", " ").strip() + "\n" for line in lines) if separator == " " else lines
    reader = csv.reader(cleaned, delimiter=separator, skipinitialspace=True, strict=strict)
    for row in reader:
        yield row, reader.line_num


def find_separator(lines: list[str]) -> str:
    """The character that splits the most lines into the same number of cells."""
    lines = [line for line in lines[:HEAD_ROWS] if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines

    def agreement(separator: str) -> float:
        lengths = [len(row) for row, _ in split_rows(lines, separator, strict=False)]
        lengths = lengths[len(lengths) // 3 :]  # titles and comments come first
        length, rows = max(Counter(lengths).items(), key=lambda item: (item[0] > 1, item[1]), default=(0, 0))
        return (rows + sum(1 < other != length for other in lengths) / 2) / len(lengths) if length > 1 else 0.0

    scores = {separator: agreement(separator) for separator in "\t;|,"}
    if lines and "," not in lines[0] and all(_only_decimal_commas(line) for line in lines[1:]):
        scores[","] = 0.0
    # Commas turn up in numbers and in prose, so the others win when they come close.
    best = max(scores, key=lambda separator: scores[separator] - 0.2 * (separator == ","))
    if scores[best] >= 0.4:
        return best
    spaced = sum(bool(re.search(r'(^|\s)[-+]?[0-9.,]+(e[-+]?[0-9]+)?(\s|$)|" "', line.strip()[:500])) for line in lines)
    if agreement(" ") >= 0.6 and 2 * spaced >= len(lines) and any(len(line.split()) > 1 for line in lines[:1]):
        return " "
    return ";" if scores[","] == 0 and any("," in line for line in lines) else ","


def _only_decimal_commas(line: str) -> bool:
    return all(re.fullmatch(r"[^,]*|[-+]?[0-9.]+,[0-9]+", word) for word in line.split())


def is_prose(line: str, separator: str) -> bool:
    """Whether a space follows each separator, as it follows a comma in a sentence."""
    return 0 < line.count(separator) == line.count(f"{separator} ")


def regular(block: str, separator: str, line: int) -> str:
    """The block in the strict form that polars reads: no stray quotes, and no runs of separating spaces."""
    gap = f"\\x{ord(separator):02x}"
    spaced = separator == " "
    cell = r'(?:"(?:[^"]|"")*"|[^"\s]+)' if spaced else rf'(?:"(?:[^"]|"")*"|[^"\n{gap}]*)'
    if not (spaced or '"' in block) or pl.Series([block]).str.contains(rf"^(?:{cell}[\n{gap}])*{cell}?$").item():
        return block
    block = block if spaced else re.sub(rf'" +(?={gap}|$)', '"', block, flags=re.MULTILINE)
    rewritten, end = io.StringIO(), 0
    writer = csv.writer(rewritten, delimiter=separator, lineterminator="\n")
    try:
        for row, end in split_rows(list(io.StringIO(block)), separator, strict=True):  # noqa: B007 - names the line
            writer.writerow(row)
    except csv.Error as error:
        raise InputError(f"Line {line + end + 1} has a quotation mark that is unclosed or out of place.") from error
    return rewritten.getvalue()


def empty_lines(data: bytes, separator: str) -> pl.Series:
    """For each row of a `regular` block, whether it has nothing at all, not even a separator."""
    lines = re.sub(b'"[^"]*"', b"x", data).removesuffix(b"\n").split(b"\n")
    blanks = b" \t".replace(separator.encode(), b"")
    return pl.Series([not line.strip(blanks) for line in lines])
