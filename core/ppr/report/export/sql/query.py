"""Building one query from many small expressions.

SQL has no variables, so each named value is a column of a step, in the first step after those that it uses. Steps are
materialised, since a planner that folded them together would work each value out again at every use.
"""

import re
from collections.abc import Iterable, Sequence

from ppr.data.wording import quote
from ppr.errors import InputError

GROUP = 20  # parts of a sum between two brackets, since databases limit the depth of an expression
_VALUE = re.compile("\0([0-9]+)\0")  # stands for a named value; no name or text in a query can hold that character


class Query:
    def __init__(self) -> None:
        self._values: dict[str, int] = {}  # by expression
        self._steps: list[int] = []  # by value
        self._earliest = 0

    def let(self, expression: str) -> str:
        """Name a value, so that other expressions can use it many times. Only the first step sees the table."""
        if _VALUE.fullmatch(expression):
            return expression
        if expression not in self._values:
            steps = [self._steps[used] for used in _uses(expression)]
            self._values[expression] = len(self._steps)
            self._steps.append(max(self._earliest, 1 + max(steps)) if steps else 0)
        return f"\0{self._values[expression]}\0"

    def wait(self) -> None:
        """Put later values after all so far, so that a large model's steps are not too wide."""
        self._earliest = max(self._steps, default=0) + 1

    def steps(self, outputs: Sequence[str]) -> list[list[str]]:
        """The columns of each step. A value is carried as far as it is used, and left out if it never is."""
        expressions = list(self._values)
        needed = {value for output in outputs for value in _uses(output)}
        end = 1 + max((self._steps[value] for value in needed), default=0)
        until = dict.fromkeys(needed, end)
        for value in reversed(range(len(expressions))):
            for used in _uses(expressions[value]) if value in until else ():
                until[used] = max(until.get(used, 0), self._steps[value])
        steps: list[list[str]] = [[] for _ in range(end)]
        carried: list[list[str]] = [[] for _ in range(end)]
        for value in sorted(until):
            steps[self._steps[value]].append(f"{written(expressions[value])} AS v{value}")
            for step in range(self._steps[value] + 1, until[value]):
                carried[step].append(f"v{value}")
        return [[*old, *new] for k, (old, new) in enumerate(zip(carried, steps, strict=True)) if new or not k]


def _uses(expression: str) -> set[int]:
    return {int(value) for value in _VALUE.findall(expression)}


def written(expression: str, table: str = "") -> str:
    return _VALUE.sub(rf"{table}v\1", expression)


def number(value: float) -> str:
    """With an exponent, without which DuckDB would take it for an exact decimal, and overflow."""
    text = repr(float(value))
    text = text if "e" in text else f"{text.removesuffix('.0')}e0"
    return f"({text})" if text.startswith("-") else text


def as_double(value: str) -> str:
    """PostgreSQL would work constants out in decimals."""
    return f"CAST({value} AS DOUBLE PRECISION)"


def checked(text: str) -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot hold the zero character that is in {quote(ascii(text))}.")
    return text


def name(text: str) -> str:
    return '"' + checked(text).replace('"', '""') + '"'


def case(branches: Iterable[tuple[str, str]], otherwise: str = "NULL", of: str = "") -> str:
    """The result of the first condition that holds, or with `of`, of the first value that equals it."""
    whens = [f"WHEN {condition} THEN {result}" for condition, result in branches]
    if not whens:
        return otherwise
    parts = [f"CASE {of}".strip(), *whens, *([f"ELSE {otherwise}"] if otherwise != "NULL" else []), "END"]
    return (" " if len(whens) <= 3 else "\n      ").join(parts)


def clip(value: str, lower: float | None, upper: float | None) -> str:
    """NULL stays NULL, which the engines' own functions for this do not agree on."""
    ends = [(sign, number(end)) for sign, end in (("<", lower), (">", upper)) if end is not None]
    return case([(f"{value} {sign} {end}", end) for sign, end in ends], value)


def total(parts: Sequence[str]) -> str:
    if len(parts) <= GROUP:
        return (" + " if len(parts) <= 3 else "\n      + ").join(parts) or "0e0"
    return total([f"({total(parts[start : start + GROUP])})" for start in range(0, len(parts), GROUP)])
