"""A fit as a command line and as a Python script.

`source` is where the table came from: a data file, a project file, or `sample:KEY`.
"""

import csv
import io
import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from ppr.data import SEPARATORS, ReadOptions, Roles
from ppr.pipeline import Decision, Recipe

SAMPLE_PREFIX = "sample:"
_FLAGS = {
    "n_terms": "--terms",
    "max_terms": "--max-terms",
    "smoother": "--smoother",
    "n_average": "--average",
    "max_predictors": "--max-predictors",
}
_COLUMN_ROLES = ("weight", "group", "exposure", "count", "time", "task")
_WIDTH = 100


def as_command(recipe: Recipe, source: str | Path, options: ReadOptions | None = None) -> str:
    """Quoted for a POSIX shell, or on Windows for PowerShell."""
    source = str(source)
    words = ["ppr", "fit", f"./{source}" if source.startswith("-") else source]
    if options and _is_data_file(source):
        words += _reading_words(_as_given(options))
    words += [*_role_words(recipe.roles), *_method_words(recipe), *_decision_words(recipe.decision)]
    words += ["--out", "refit.ppr" if Path(source).name.lower() == "model.ppr" else "model.ppr"]
    return " ".join(map(_for_powershell, words)) if os.name == "nt" else shlex.join(words)


def as_python(recipe: Recipe, source: str | Path, options: ReadOptions | None = None) -> str:
    """A script that leaves the fitted model in `model`."""
    source, names = str(source), ["Roles"]
    if source.startswith(SAMPLE_PREFIX):
        names.append("load_sample")
        frame = f"load_sample({source.removeprefix(SAMPLE_PREFIX)!r}).frame"
    elif _is_data_file(source):
        names.append("read_table")
        frame = _call("read_table", [repr(source), *_arguments(_as_given(options), "    ")], "")
    else:
        frame = f"load_project({source!r}).table.frame"
    lines = [
        f"from ppr.data import {', '.join(names)}",
        f"from ppr.pipeline import {'Decision, ' * (recipe.decision != Decision())}Recipe",
        "from ppr.plugin.registry import default_registry",
        *["from ppr.store import load_project"] * (len(names) == 1),
        "from ppr.workflows.fit import fit",
        "from ppr.workflows.predict import predict",
        "",
        f"frame = {frame}",
        f"recipe = {_literal(recipe, '')}",
        "registry = default_registry()",
        "model = fit(frame, recipe, registry)",
        "print(model.title)",
        "print(predict(model, frame, registry))",
    ]
    return "\n".join(lines) + "\n"


def _is_data_file(source: str) -> bool:
    return not source.startswith(SAMPLE_PREFIX) and Path(source).suffix.lower() != ".ppr"


def _as_given(options: ReadOptions | None) -> ReadOptions:
    """Without the units, which the reader found by itself and will find again."""
    return replace(options or ReadOptions(), units={})


def _changed(record: Any) -> dict[str, Any]:
    """A dataclass's fields that differ from their defaults."""
    defaults = {f.name: f.default if f.default_factory is MISSING else f.default_factory() for f in fields(record)}
    return {name: getattr(record, name) for name, default in defaults.items() if getattr(record, name) != default}


def _reading_words(options: ReadOptions) -> Iterator[str]:
    for name, value in _changed(options).items():
        flag = name.replace("_", "-")
        if name in ("types", "expected"):
            yield from _pairs("--type", value)
        elif isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        elif name == "separator":
            yield from ("--separator", next((word for word, mark in SEPARATORS.items() if mark == value), value))
        else:
            yield from (word for each in (value if name == "missing" else [value]) for word in (f"--{flag}", str(each)))


def _role_words(roles: Roles) -> Iterator[str]:
    named = [("--target", name) for name in roles.targets] + [("-x", name) for name in roles.predictors]
    named += [(f"--{how}", name) for name, how in [*roles.kinds.items(), *roles.transforms.items()]]
    named += [(f"--{role}", value) for role, value in _changed(roles).items() if role in _COLUMN_ROLES]
    named += [("--increasing" if sign > 0 else "--decreasing", name) for name, sign in roles.monotone.items()]
    yield from (word for pair in named for word in pair)
    yield from _pairs("--order", {name: _record(levels, ",") for name, levels in roles.orders.items()})
    yield from _pairs("--derive", roles.derived)
    yield from ["--no-auto-roles"] * (not roles.automatic) + ["--keep-strays"] * roles.keep_strays
    if roles.excluded_rows:
        numbered = enumerate(sorted(set(roles.excluded_rows)))
        runs = ([row + 1 for _, row in run] for _, run in groupby(numbered, key=lambda pair: pair[1] - pair[0]))
        yield from ("--exclude-rows", ",".join(f"{run[0]}-{run[-1]}" if run[1:] else f"{run[0]}" for run in runs))


def _method_words(recipe: Recipe) -> Iterator[str]:
    changed = _changed(recipe)
    for name in ("learner", "family", "classifier", "seed"):
        yield from (f"--{name}", str(changed[name])) if name in changed else ()
    for name, value in recipe.family_options.items():
        yield from ("--quantile", str(value)) if name == "quantile" else _pairs("--family-option", {name: value})
    for name, value in recipe.options.items():
        if name == "smoother_options":
            yield from _pairs("--smoother-option", value or {})
        elif name in _FLAGS and value is not None:
            yield from (_FLAGS[name], _typed(value))
        else:
            yield from _pairs("--option", {name: value})
    yield from _pairs("--classifier-option", recipe.classifier_options)


def _decision_words(decision: Decision) -> Iterator[str]:
    for name in ("positive", "threshold"):
        yield from () if getattr(decision, name) is None else (f"--{name}", str(getattr(decision, name)))
    yield from _pairs("--prior", decision.priors or {})
    for actual, row in (decision.costs or {}).items():
        for predicted, cost in row.items():
            yield from _pairs("--cost", {_record([actual, predicted], ":"): cost})


def _record(cells: Sequence[str], delimiter: str) -> str:
    """As one line of a CSV file, so that a cell may hold the delimiter."""
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter).writerow(cells)
    return line.getvalue().removesuffix("\r\n")


def _pairs(flag: str, values: Mapping[str, Any]) -> list[str]:
    return [word for name, value in values.items() for word in (flag, f"{name}={_typed(value)}")]


def _typed(value: Any) -> str:
    if isinstance(value, tuple | list):
        return ",".join(map(str, value))
    return json.dumps(value) if isinstance(value, Mapping) else "none" if value is None else str(value)


def _for_powershell(word: str) -> str:
    if re.fullmatch(r"--?[a-z-]+|[A-Za-z_][\w=./\\:-]*|[1-9]\d{0,8}", word):
        return word
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"


def _arguments(record: Any, indent: str) -> list[str]:
    return [f"{name}={_literal(value, indent)}" for name, value in _changed(record).items()]


def _literal(value: Any, indent: str) -> str:
    if is_dataclass(value):
        return _call(type(value).__name__, _arguments(value, indent + "    "), indent)
    return repr(dict(value) if isinstance(value, Mapping) else value)


def _call(name: str, arguments: list[str], indent: str) -> str:
    if len(short := f"{name}({', '.join(arguments)})") + len(indent) <= _WIDTH:
        return short
    return f"{name}(\n" + "".join(f"{indent}    {argument},\n" for argument in arguments) + f"{indent})"
