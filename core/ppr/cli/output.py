"""Results on standard output, as text or JSON, and remarks on standard error."""

import json
import math
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ppr.figures import Bars, Block, Cell, Node, Table

BAR = 24  # characters in the longest bar
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """Without the characters that would steer a terminal."""
    return _CONTROL.sub(" ", text)


def say(text: str) -> None:
    print(plain(text), file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(_jsonable(value), indent=2, allow_nan=False))


def _jsonable(value: Any) -> Any:
    if is_dataclass(value):
        return _jsonable(vars(value))
    if isinstance(value, Mapping):
        return {str(key): _jsonable(inner) for key, inner in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_jsonable(inner) for inner in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)


def print_blocks(blocks: Iterable[Block]) -> None:
    """Text, tables, bars and trees. Charts and surfaces are left to the report."""
    from ppr.figures import Bars, Table, Text, Tree

    for block in blocks:
        match block:
            case Text(fixed=True):
                lines = block.text.splitlines()
            case Text():
                lines = _wrapped(block.text)
            case Table():
                lines = _table_lines(block)
            case Bars():
                lines = _table_lines(_bar_table(block)) + _wrapped(block.note)
            case Tree():
                lines = list(_tree_lines(block.root, "", ""))
            case _:
                continue
        title = [_bold(plain(block.title))] if block.title else []
        print(*title, *map(plain, lines), "", sep="\n")


def _wrapped(text: str) -> list[str]:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    return [part for line in text.splitlines() for part in textwrap.wrap(line, width, break_long_words=False) or [""]]


def _bold(text: str) -> str:
    return f"\x1b[1m{text}\x1b[0m" if sys.stdout.isatty() and sys.platform != "win32" else text


def _table_lines(table: Table) -> list[str]:
    """No cell is cut or folded: a wide table is better scrolled than garbled."""
    from rich.cells import cell_len

    from ppr.digits import table_text
    from ppr.report.document import numeric_columns

    rows = [[plain(cell).replace("\n", " ") for cell in row] for row in (table.columns, *table_text(table))]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    numeric, lines = numeric_columns(table), []
    for position, row in enumerate(rows, -2):
        gaps = [" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)]
        cells = (gap + text if right else text + gap for text, gap, right in zip(row, gaps, numeric, strict=True))
        lines.append((("> " if position == table.highlight else "  ") + "  ".join(cells)).rstrip())
    return lines


def _bar_table(bars: Bars) -> Table:
    from ppr.figures import Table, show_as

    values = bars.values.tolist()
    sizes = [math.log(value) if value > 0 else math.nan for value in values] if bars.kind == "factor" else values
    longest = max((abs(size) for size in sizes if math.isfinite(size)), default=0) or 1
    lengths = [round(BAR * size / longest) if math.isfinite(size) else 0 for size in sizes]

    def written(numbers: list[float]) -> Sequence[Cell]:
        return numbers if bars.kind == "number" else [show_as(number, bars.kind) for number in numbers]

    columns: list[tuple[str, Sequence[Cell]]] = [("", bars.names), (bars.label, bars.texts or written(values))]
    if bars.low is not None and bars.high is not None:
        columns += [("From", written(bars.low.tolist())), ("To", written(bars.high.tolist()))]
    if bars.beside is not None:
        columns.append((bars.beside_label, bars.beside.tolist()))
    if bars.from_base:
        columns.append(("", [("#" if length > 0 else "-") * abs(length) for length in lengths]))
    return Table(bars.title, [name for name, _ in columns], list(zip(*(cells for _, cells in columns), strict=True)))


def _tree_lines(node: Node, indent: str, answer: str) -> Iterator[str]:
    yield indent + answer + ", ".join(node.text.splitlines())
    for word, child in zip(("yes: ", "no:  "), node.children, strict=False):
        yield from _tree_lines(child, indent + "|  ", word)
