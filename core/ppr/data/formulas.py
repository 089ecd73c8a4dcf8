"""Derived columns: formulas such as `Claims / Holders` or `log1p("Living area")`.

Python's own parser reads a formula into a tree of columns, constants and operations. Nothing is compiled or run: what
is not in the short lists below is refused.
"""

import ast
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce

import numpy as np
import polars as pl

from ppr.arrays import Floats
from ppr.data.columns import as_numbers, safe_name, type_of
from ppr.data.wording import name_rows, quote, require_columns
from ppr.errors import InputError

# Far above what people type, and low enough that a damaged project cannot tie up the parser or an export.
MAX_CHARACTERS = 2000
MAX_DEPTH = 50
MAX_DERIVED = 200


@dataclass(frozen=True)
class Column:
    name: str


@dataclass(frozen=True)
class Constant:
    value: float


@dataclass(frozen=True)
class Operation:
    """The numpy function of this name, on one argument or two. Comparisons give 1 or 0.

    The result is a gap where an argument is one, and where it is not a finite number.
    """

    name: str
    arguments: tuple[Formula, ...]


Formula = Column | Constant | Operation

FUNCTIONS = ("log", "log1p", "log10", "exp", "sqrt", "abs", "floor", "ceil", "sin", "cos")
_EXTREMES = {"min": "minimum", "max": "maximum"}
_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.Pow: "power",
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
}
OPERATIONS = (*FUNCTIONS, *_EXTREMES.values(), *_OPERATORS.values(), "negative")
HELP = (
    f"Use columns, numbers, + - * / ^, comparisons such as >=, and the functions {', '.join(FUNCTIONS)}, min and max. "
    "Put a name in double quotes if it holds punctuation or starts with a digit."
)

_BARE_NAME = r"[^\W\d][\w.]*(?: +\w[\w.]*)*"
_WORD = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |"(?P<quoted>(?:[^"]|"")*)"
    |`(?P<ticked>[^`]*)`
    |(?P<bare>(?-x:{_BARE_NAME}))
    |(?P<sign>\*\*|[<>=!]=|<>|[-+*/^()<>=,])
    |(?P<other>\S)""",
    re.VERBOSE,
)
_PYTHON_SIGNS = {"^": "**", "=": "==", "<>": "!="}  # as a spreadsheet writes them


@lru_cache(maxsize=MAX_DERIVED)
def parse_formula(text: str) -> Formula:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A formula can have at most {MAX_CHARACTERS:,} characters.")
    source, leaves = _with_placeholders(text)
    try:
        formula = _convert(ast.parse(source, mode="eval").body, leaves, depth=0)
    except SyntaxError, RecursionError, MemoryError:  # the last two are how the parser reports deep nesting
        fault = "its brackets do not match" if source.count("(") != source.count(")") else "it is not complete"
        raise InputError(f"Cannot read the formula {quote(text)}: {fault}. {HELP}") from None
    if not columns_in(formula):
        raise InputError(f"The formula {quote(text)} uses no column.")
    return formula


def _with_placeholders(text: str) -> tuple[str, dict[str, Column | Constant]]:
    """Names and numbers become v0, v1 and so on, since `class` and `Living area` are not names to Python."""
    words, leaves = [], dict[str, Column | Constant]()
    for match in _WORD.finditer(text.strip().removeprefix("=")):
        kind = match.lastgroup or "other"
        word = match[kind]
        if kind == "other":
            raise InputError(f"A formula cannot hold {quote(word)}. {HELP}")
        if kind == "sign":
            words.append(_PYTHON_SIGNS.get(word, word))
            continue
        if kind == "number" and not math.isfinite(float(word)):
            raise InputError(f"The number {quote(word)} is too large.")
        words.append(f"v{len(leaves)}")
        name = word.replace('""', '"') if kind == "quoted" else word
        leaves[words[-1]] = Constant(float(word)) if kind == "number" else Column(name)
    return " ".join(words), leaves


def _convert(node: ast.expr, leaves: Mapping[str, Column | Constant], depth: int) -> Formula:
    if depth > MAX_DEPTH:
        raise InputError(f"A formula can be at most {MAX_DEPTH} operations deep. Build it from several columns.")

    def parts(*nodes: ast.expr) -> tuple[Formula, ...]:
        return tuple(_convert(part, leaves, depth + 1) for part in nodes)

    match node:
        case ast.Name(id=placeholder):
            return leaves[placeholder]
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return parts(operand)[0]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return Operation("negative", parts(operand))
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            return Operation(_OPERATORS[type(sign)], parts(left, right))
        case ast.Compare(left=left, ops=[comparison], comparators=[right]):
            return Operation(_OPERATORS[type(comparison)], parts(left, right))
        case ast.Compare():
            raise InputError("Compare two things at a time. For a range, multiply: (x > 1) * (x < 5).")
        case ast.Call(func=ast.Name(id=placeholder), args=arguments, keywords=[]):
            return _call(leaves[placeholder], parts(*arguments))
        case ast.Tuple(elts=[_, *_]):
            raise InputError("A comma only separates the arguments of min and max. Write decimals as 1.5.")
    raise SyntaxError


def _call(function: Column | Constant, arguments: tuple[Formula, ...]) -> Formula:
    if isinstance(function, Constant):
        raise InputError("Write * between a number and a bracket.")
    name = "log" if function.name.lower() == "ln" else function.name.lower()
    if name in _EXTREMES:
        if not 2 <= len(arguments) <= MAX_DEPTH:
            raise InputError(f"{name} takes from 2 to {MAX_DEPTH} values of the same row, as in {name}(x, 0).")
        return _paired(_EXTREMES[name], arguments)
    if name not in FUNCTIONS:
        raise InputError(f"There is no function {quote(function.name)}. {HELP}")
    if len(arguments) != 1:
        raise InputError(f"{name} takes one value, as in {name}(x).")
    return Operation(name, arguments)


def _paired(name: str, arguments: tuple[Formula, ...]) -> Formula:
    """Halves rather than a chain, so that the tree stays shallow."""
    half = len(arguments) // 2
    if not half:
        return arguments[0]
    return Operation(name, (_paired(name, arguments[:half]), _paired(name, arguments[half:])))


def written(name: str) -> str:
    """A column's name as a formula must spell it."""
    return name if re.fullmatch(_BARE_NAME, name) else '"' + name.replace('"', '""') + '"'


def columns_in(formula: Formula) -> tuple[str, ...]:
    if isinstance(formula, Operation):
        return tuple(dict.fromkeys(name for argument in formula.arguments for name in columns_in(argument)))
    return (formula.name,) if isinstance(formula, Column) else ()


def formulas_for(derived: Mapping[str, str], wanted: Iterable[str] | None = None) -> dict[str, Formula]:
    """The formulas behind the `wanted` columns, or all of them, each after those whose results it uses."""
    if len(derived) > MAX_DERIVED:
        raise InputError(f"A table can have at most {MAX_DERIVED} derived columns.")
    ordered: dict[str, Formula] = {}

    def visit(name: str, users: tuple[str, ...]) -> None:
        if name in users:
            raise InputError(f"The formula for {quote(name)} depends on its own result. Give it a new name.")
        if name in derived and name not in ordered:
            if not name.strip() or safe_name(name) != name:
                raise InputError(f"A derived column cannot be called {quote(name)}.")
            formula = parse_formula(derived[name])
            for used in columns_in(formula):
                visit(used, (*users, name))
            ordered[name] = formula

    for name in derived if wanted is None else wanted:
        visit(name, ())
    return ordered


def ingredients(derived: Mapping[str, str], name: str) -> tuple[str, ...]:
    """Every column, derived or not, that a column is made from. None for a column of the file."""
    formulas = formulas_for(derived, [name]).values()
    return tuple(dict.fromkeys(used for formula in formulas for used in columns_in(formula)))


def source_columns(derived: Mapping[str, str], wanted: Iterable[str]) -> tuple[str, ...]:
    """The columns that a file must hold to give the `wanted` ones."""
    needed = (used for name in wanted for used in (name, *ingredients(derived, name)))
    return tuple(name for name in dict.fromkeys(needed) if name not in derived)


def add_derived(frame: pl.DataFrame, derived: Mapping[str, str], wanted: Iterable[str] | None = None) -> pl.DataFrame:
    """The frame with all derived columns, or those `wanted` needs. Any already there are worked out anew."""
    for name, formula in formulas_for(derived, wanted).items():
        frame = frame.with_columns(pl.Series(name, evaluate(formula, frame), nan_to_null=True))
    return frame


def evaluate(formula: Formula, frame: pl.DataFrame) -> Floats:
    """A number for each row, with NaN for a gap. Dates count days, and true is 1."""
    names = columns_in(formula)
    require_columns(names, frame.columns)
    with np.errstate(all="ignore"):
        return _evaluate(formula, {name: _numbers(frame[name]) for name in names})


def _evaluate(formula: Formula, columns: Mapping[str, Floats]) -> Floats:
    if isinstance(formula, Column):
        return columns[formula.name]
    if isinstance(formula, Constant):
        return np.array(formula.value)
    arguments = [_evaluate(argument, columns) for argument in formula.arguments]
    result = getattr(np, formula.name)(*arguments)
    known = reduce(np.logical_and, map(np.isfinite, [result, *arguments]))
    return np.where(known, result, np.nan)


def _numbers(column: pl.Series) -> Floats:
    values = as_numbers(column)
    if type_of(column) == "text":
        filled = (column.cast(pl.String).str.strip_chars() != "").fill_null(False).to_numpy()
        if len(rows := np.flatnonzero(filled & np.isnan(values))):
            raise InputError(
                f"A formula needs numbers, but {quote(column.name)} holds text in {name_rows(rows)}, "
                f"such as {quote(column[int(rows[0])])}."
            )
    return np.where(np.isfinite(values), values, np.nan)
